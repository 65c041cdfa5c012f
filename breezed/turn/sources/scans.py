"""Recognises the scans and photos among a chat's files, before anything is asked of them."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.documents.scans import with_scans_told
from breezed.errors import Invalid
from breezed.recognition.files import OFF
from breezed.recognition.host import TOO_MANY, Recognition
from breezed.turn.context import Material, SessionHost
from breezed.turn.intent import need_of
from breezed.turn.output import Output

NO_ORIGINAL = "its original is not here; attach it again"
CANNOT_SEE = "The model cannot see images. Choose a model that can, or set the `vision` role."


async def with_scans_read(
    material: Material,
    message: str,
    recognition: Recognition,
    session: SessionHost | None,
    out: Output,
    can_see: Callable[[], Awaitable[bool]],
) -> Material:
    """The material with its scans as text, and without the files that have none.

    Raises Invalid if that leaves a model nothing of the message's own files.
    """
    if not any(file.scans for file in material.all_files):
        return material
    is_shown = bool(material.images) and not material.images_are_earlier and await can_see()
    named = [place for place in need_of(message).places if place.kind == "page"]

    async def read(file: Document, *, is_own: bool) -> Document:
        only = [n for n in file.scans if any(low <= n <= high for _, low, high in named)]
        if not file.scans:
            return file
        # An earlier file that was begun goes on only at the pages that the message asks for.
        if not is_own and (recognition.obstacle or (file.recognised and not only)):
            return with_scans_told(file, recognition.obstacle or TOO_MANY)
        data = (
            await session.original(file.original) if session else material.originals[file.original]
        )
        if data is None:
            return with_scans_told(file, NO_ORIGINAL)
        order = [*only, *(number for number in file.scans if is_own and number not in only)]
        done, cause = await recognition.read(file, data, order, waits=is_own and not is_shown)
        if session and done.scans != file.scans:
            await session.save_document(done)
        return with_scans_told(done, cause)

    files = [await read(file, is_own=True) for file in material.files]
    earlier = [[await read(file, is_own=False) for file in own] for own in material.earlier_files]
    # A photo without text is no failure where the model sees it.
    failures = [
        f"{file.title}: {'; '.join(file.notes) or 'no text was found in it'}."
        for file in files
        if not file.blocks
        if file.pages or not is_shown or (file.notes and recognition.obstacle != OFF)
    ]
    if files and not any(file.blocks for file in files) and not is_shown:
        raise Invalid(" ".join([*failures, CANNOT_SEE] if material.images else failures))
    for failure in failures:
        out.notice(failure)
    return replace(
        material,
        files=[file for file in files if file.blocks],
        earlier_files=list(filter(None, ([f for f in own if f.blocks] for own in earlier))),
    )
