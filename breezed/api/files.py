"""Downloads: a session as a file, and the original of an attachment."""

from collections.abc import AsyncIterator, Iterator
from urllib.parse import quote

import trio
from quart import Response

from breezed.actors import naming
from breezed.actors.compose import attach
from breezed.api.route import Core, Routes
from breezed.documents.formats import PDF, binary_format, picture_type
from breezed.errors import NotFound
from breezed.store import exports, originals, queries
from breezed.store.transfer import ReadOriginal
from breezed_protocol.chat import Attachment, AttachmentRequest, ExportQuery, FileQuery

# On top of the page's own policy. With it a file has no origin, and can run nothing.
SANDBOX = "sandbox; default-src 'none'"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
routes = Routes()


@routes("GET", "/api/chat/export", media_type="*/*")
async def export(core: Core, asked: ExportQuery) -> Response:
    """A session, one of its tables, or an answer's evidence sheet, as a file to download."""
    transcript = await core.shared.store.read(queries.require, naming.session_id(asked))
    kind, name = asked.format, exports.file_name(transcript.record, asked.format)
    content: bytes | AsyncIterator[bytes]
    if asked.sheet or kind == "docx":
        name = f"evidence-{name}"
        content = await trio.to_thread.run_sync(
            exports.sheet_of, transcript, kind, asked.message_id
        )
    else:
        pieces = await trio.to_thread.run_sync(
            exports.exported, transcript, kind, original_reader(core), asked.message_id
        )
        content = _made_in_a_thread(pieces)
    plain = name if name.isascii() else f"session.{asked.format}"
    in_full = "" if name.isascii() else f"; filename*=UTF-8''{quote(name)}"
    headers = {"Content-Disposition": f'attachment; filename="{plain}"{in_full}'}
    return Response(content, headers=headers, content_type=exports.MEDIA_TYPES.get(kind, DOCX))


def original_reader(core: Core) -> ReadOriginal:
    """For a worker thread. Each piece is a job of its own, so other chats go on meanwhile."""

    async def read(digest: str, offset: int, size: int) -> bytes | None:
        return await core.shared.store.read(originals.part, digest, offset, size)

    return lambda digest, offset, size: trio.from_thread.run(read, digest, offset, size)


async def _made_in_a_thread(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    while piece := await trio.to_thread.run_sync(next, pieces, b""):
        yield piece


@routes("POST", "/api/chat/attachment")
async def attachment(core: Core, asked: AttachmentRequest) -> Attachment:
    """Try to read a file before it is sent. One that has a `path` comes back with its data."""
    given = asked.attachment
    file = await attach(core.shared, given, folder=await naming.folder(core.shared, asked.cwd))
    return Attachment(file.name, file.media_type, file.data if given.data is None else None)


@routes("GET", "/api/chat/file", media_type="*/*")
async def original(core: Core, asked: FileQuery) -> Response:
    """An attachment, byte for byte, served so that it can run nothing."""
    found = await core.shared.store.read(originals.get, asked.id)
    if found is None:
        raise NotFound("There is no such file. It goes when the last chat that has it is deleted.")
    return inert(*found)


def inert(name: str, data: bytes) -> Response:
    """Its type follows from its bytes alone. HTML and SVG are shown as their source."""
    binary, disposition = binary_format(data), "inline"
    media_type = "text/plain; charset=utf-8"
    if picture := picture_type(data):
        media_type = picture
    elif binary is PDF:
        media_type = "application/pdf"
    elif binary:
        media_type, disposition = "application/octet-stream", "attachment"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": SANDBOX,
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",  # Or a deleted file would stay in the browser's cache.
    }
    return Response(data, headers=headers, content_type=media_type)
