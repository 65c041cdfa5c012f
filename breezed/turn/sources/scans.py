"""Recognises the scans and photos among a chat's files, before anything is asked of them."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.documents.scans import NO_TEXT, with_scans_told
from breezed.errors import Invalid
from breezed.recognition.files import OFF
from breezed.recognition.host import TOO_MANY, Recognition
from breezed.turn.context import Material, SessionHost
from breezed.turn.intent import need_of
from breezed.turn.output import Output

NO_ORIGINAL = "its original is not here; attach it again"
CANNOT_SEE = "The model cannot see images. Choose a model that can, or set the `vision` role."


def pages_named_in(message: str) -> list[range]:
    """The pages that a message asks about."""
    return [range(low, high + 1) for kind, low, high in need_of(message).places if kind == "page"]


async def with_scans_read(
    material: Material,
    recognition: Recognition,
    session: SessionHost | None,
    out: Output,
    can_see: Callable[[], Awaitable[bool | None]],
) -> Material:
    """The material with its scans as text, and without the files that have none.

    Raises Invalid if that leaves nothing of the message's own files to answer from. `can_see` tells
    whether the answering model does, and gives None where there will be no model.
    """
    if all(file.blocks and not file.scans for file in material.all_files):
        return material
    has_new_images = bool(material.images) and not material.images_are_earlier
    is_shown = await can_see() if has_new_images else None

    async def keep(document: Document) -> None:
        if session:
            await session.save_document(document)

    async def read(file: Document, *, is_own: bool) -> Document:
        if not file.scans:
            return file
        # An earlier file that was begun goes on only at the pages that the message asks for.
        is_begun = file.recognised and not is_own
        if not is_own and (recognition.obstacle or (is_begun and not recognition.named_in(file))):
            return with_scans_told(file, recognition.obstacle or TOO_MANY)
        data = (
            await session.original(file.original) if session else material.originals[file.original]
        )
        if data is None:
            return with_scans_told(file, NO_ORIGINAL)
        waits = is_own and not is_shown
        return with_scans_told(
            *await recognition.read(file, data, only_named=is_begun, waits=waits, keep=keep)
        )

    files = [await read(file, is_own=True) for file in material.files]
    earlier = [[await read(file, is_own=False) for file in own] for own in material.earlier_files]
    # A photo without text is no failure where the model sees it.
    failures = [
        _failure(file)
        for file in files
        if not file.blocks
        if file.pages or not is_shown or (file.notes and recognition.obstacle != OFF)
    ]
    if files and not any(file.blocks for file in files) and not is_shown:
        raise Invalid(" ".join([*failures, CANNOT_SEE] if is_shown is False else failures))
    failures += [
        _failure(f) for own in earlier for f in own if f.pages and f.scans and not f.blocks
    ]
    for failure in failures:
        out.notice(failure)
    return replace(
        material,
        files=[file for file in files if file.blocks],
        earlier_files=list(filter(None, ([f for f in own if f.blocks] for own in earlier))),
    )


def _failure(file: Document) -> str:
    return f"{file.title}: {'; '.join(file.notes) or NO_TEXT}."
