"""Reads a PDF in a child process, so that a hostile file can cost only that process."""

import contextlib
import re
import subprocess
import sys

import msgspec
import trio

from breezed import children
from breezed.errors import UpstreamError
from breezed.evidence.document import PAGE_BREAK
from breezed.limits import DOCUMENT_CHARS, MIB, PDF_BYTES, PDF_MEMORY_BYTES, PDF_PAGES, PDF_SECONDS

# A PDF breaks lines to fit the page. A long line that does not end a sentence goes on in the next.
_WRAPPED = re.compile(r"(?<=[^\n]{40}[^\n.!?:。])\n")
_BROKEN_WORD = "\x02"  # What PDFium writes for a hyphen at the end of a line.


class _Result(msgspec.Struct):
    title: str = ""
    text: str = ""
    error: str = ""


def is_pdf(data: bytes | bytearray) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(b"%PDF-")


async def read_pdf(data: bytes) -> tuple[str, str]:
    """Its title and its text."""
    if len(data) > PDF_BYTES:
        raise UpstreamError(f"the PDF is over {PDF_BYTES // MIB} MiB")
    with trio.move_on_after(PDF_SECONDS):
        child = await trio.run_process(
            children.command(__name__),
            stdin=data,
            capture_stdout=True,
            stderr=subprocess.DEVNULL,
            check=False,
            env=children.environment(),
            start_new_session=True,
        )
        if child.returncode:
            raise UpstreamError("the PDF is damaged, or needs too much memory")
        result = msgspec.json.decode(child.stdout, type=_Result)
        if result.error:
            raise UpstreamError(result.error)
        return result.title, result.text
    raise UpstreamError(f"the PDF took over {PDF_SECONDS} s to read")


def _extract(data: bytes) -> _Result:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        return _Result(error="the PDF is damaged, or needs a password")
    if len(document) > PDF_PAGES:
        return _Result(error=f"the PDF has {len(document)} pages, and the limit is {PDF_PAGES}")
    pages = (
        page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace(PAGE_BREAK, "\n") for page in document
    )
    text = "".join(_WRAPPED.sub(" ", page).replace(_BROKEN_WORD, "") + PAGE_BREAK for page in pages)
    if not text.strip():
        return _Result(error="the PDF has no text: it is probably a scan")
    return _Result(document.get_metadata_value("Title"), text[:DOCUMENT_CHARS])


if __name__ == "__main__":
    import resource

    children.die_with_parent()
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (PDF_MEMORY_BYTES, PDF_MEMORY_BYTES))
    sys.stdout.buffer.write(msgspec.json.encode(_extract(sys.stdin.buffer.read())))
