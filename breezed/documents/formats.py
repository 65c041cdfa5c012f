"""Which module reads which bytes. A new format is a module with a `read`, and a row here."""

import importlib
import io
import re
from typing import NamedTuple

from breezed.documents.document import Document, Raw, Unreadable
from breezed.limits import MIB, OFFICE_BYTES, PDF_BYTES, UNPACKED_BYTES
from breezed.patterns import regex


class Format(NamedTuple):
    """How a format is recognised, and the module of this package that reads it."""

    module: str
    suffixes: str = ""
    media_type: str = ""  # A part of it is enough.
    # How a binary format's bytes begin. Native code parses these, and so a child process does.
    signature: re.Pattern[bytes] | None = None
    most_bytes: int = 0  # Of a binary format, which cannot be read in part.
    member: str = ""  # Of a zip file: the file within it that tells which format it is.


_ZIP, _COMPOUND = re.compile(rb"PK\x03\x04"), re.compile(rb"\xd0\xcf\x11\xe0")
PLAIN = Format("plain")
HTML = Format("html.page", "html htm xhtml", "html")
CSV = Format("csv", "csv tsv", "csv")
FORMATS = (
    Format("pdf", "pdf", "", re.compile(rb"[\xef\xbb\xbf\s]*%PDF-"), PDF_BYTES),
    Format("docx", "docx docm", "", _ZIP, OFFICE_BYTES, "word/document.xml"),
    Format("xlsx", "xlsx xlsm", "", _ZIP, OFFICE_BYTES, "xl/workbook.xml"),
    Format("pptx", "pptx pptm", "", _ZIP, OFFICE_BYTES, "ppt/presentation.xml"),
    Format("epub", "epub", "", _ZIP, OFFICE_BYTES, "META-INF/container.xml"),
    Format("opendocument", "odt ods", "", _ZIP, OFFICE_BYTES, "content.xml"),
    Format("xls", "xls", "", _COMPOUND, OFFICE_BYTES),
    HTML,
    CSV,
    Format("markdown", "md markdown mdx", "markdown"),
    Format("eml", "eml", "message/rfc822"),
    Format("notebook", "ipynb", "ipynb"),
)
# Documents that breezed cannot read, and what to save them as.
UNSUPPORTED = {"doc": "DOCX", "rtf": "DOCX", "pages": "DOCX", "ppt": "PPTX", "odp": "PPTX"}
UNSUPPORTED |= {"numbers": "XLSX", "xlsb": "XLSX", "msg": "EML", "mobi": "EPUB"}
SIGNATURE_BYTES = 1024
_OPENS_AS_HTML = regex(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table)", re.I)


def binary_format(data: bytes | bytearray) -> Format | None:
    """A format that these first bytes show, whatever a name or a server says."""
    opening = bytes(data[:SIGNATURE_BYTES])
    return next((row for row in FORMATS if row.signature and row.signature.match(opening)), None)


def by_suffix(suffix: str) -> Format | None:
    """The format that a file's name promises."""
    return next((row for row in FORMATS if suffix in row.suffixes.split()), None)


def read(raw: Raw) -> Document:
    """Read it here and now. The module, and the library behind it, load on first use."""
    row = _format_of(raw)
    module = importlib.import_module(f"breezed.documents.{row.module}")
    try:
        document: Document = module.read(raw)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("it needs too much memory") from None
    except Exception as error:  # Each library has errors of its own for a broken file.
        raise Unreadable(f"it is damaged ({type(error).__name__})") from error
    if not document.blocks:
        raise Unreadable("it has no text")
    return document


def _format_of(raw: Raw) -> Format:
    """By the bytes, else by a file's name or a page's media type."""
    if raw.is_file and raw.suffix in UNSUPPORTED:
        raise Unreadable(f"breezed cannot read .{raw.suffix}; save it as {UNSUPPORTED[raw.suffix]}")
    if binary := binary_format(raw.data):
        return _within_zip(raw.data) if binary.member else binary
    media_type, named = raw.media_type.lower(), by_suffix(raw.suffix)
    is_html = _OPENS_AS_HTML.match(raw.data) is not None
    if named and named.signature and raw.is_file:
        if named.module == "xls":  # Many programs export a web page or a CSV file by this name.
            return HTML if is_html else CSV
        raise Unreadable(f"it is damaged, or is no {raw.suffix.upper()} file")
    named = None if named and named.signature else named
    typed = next((row for row in FORMATS if row.media_type and row.media_type in media_type), None)
    if raw.is_file and raw.suffix:  # So `view.php` and `page.html.txt` are source code.
        return named or typed or PLAIN
    if not typed and is_html and not (raw.is_file and "text/plain" in media_type):
        return HTML
    return typed or (named if named is not HTML else None) or PLAIN


def _within_zip(data: bytes) -> Format:
    import zipfile

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Unreadable("it is damaged, or was not saved to its end") from None
    # zipfile never unpacks more of a member than this size.
    if sum(member.file_size for member in members) > UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to over {UNPACKED_BYTES // MIB} MiB")
    names = {member.filename for member in members}
    if found := next((row for row in FORMATS if row.member in names), None):
        return found
    raise Unreadable("it is a zip file, and no document; unpack it")
