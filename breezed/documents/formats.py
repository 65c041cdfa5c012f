"""Which module reads which bytes.

A new format is a module with `read(raw) -> Document`, and a row.
"""

import importlib
import re
from typing import NamedTuple

from breezed.documents.document import Document, Raw
from breezed.limits import PDF_BYTES


class Format(NamedTuple):
    module: str
    suffixes: str = ""
    media_type: str = ""  # A part of it is enough.
    # How a binary format's bytes begin. These are parsed by native code, and so in a child process.
    signature: re.Pattern[bytes] | None = None
    most_bytes: int = 0  # Of a binary format, which cannot be read in part.


PLAIN = Format("plain")
HTML = Format("html.page", "html htm xhtml", "html")
FORMATS = (
    Format("pdf", "pdf", signature=re.compile(rb"[\xef\xbb\xbf\s]*%PDF-"), most_bytes=PDF_BYTES),
    HTML,
    Format("csv", "csv tsv", "csv"),
    Format("markdown", "md markdown mdx", "markdown"),
)
SIGNATURE_BYTES = 1024
_OPENS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)


def binary_format(data: bytes | bytearray) -> Format | None:
    """The format that these first bytes show, whatever a name or a server says."""
    opening = bytes(data[:SIGNATURE_BYTES])
    return next((row for row in FORMATS if row.signature and row.signature.match(opening)), None)


def format_of(raw: Raw) -> Format:
    """By the bytes, else by a file's name or a page's media type."""
    if binary := binary_format(raw.data):
        return binary
    media_type = raw.media_type.lower()
    textual = [row for row in FORMATS if not row.signature]
    by_name = next((row for row in textual if raw.suffix in row.suffixes.split()), None)
    by_type = next((row for row in textual if row.media_type in media_type), None)
    if raw.is_file and raw.suffix:  # So `view.php` and `page.html.txt` are source code.
        return by_name or by_type or PLAIN
    is_unlabelled = not (raw.is_file and "text/plain" in media_type)
    if not by_type and is_unlabelled and _OPENS_AS_HTML.match(raw.data):
        return HTML
    return by_type or (by_name if by_name is not HTML else None) or PLAIN


def read(raw: Raw) -> Document:
    """Read it here and now. The module, and the library behind it, load on first use."""
    module = importlib.import_module(f"breezed.documents.{format_of(raw).module}")
    document: Document = module.read(raw)
    return document
