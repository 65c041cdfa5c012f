"""Which module reads which bytes. A new format is a module with a `read`, and a row here."""

import contextlib
import importlib
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from breezed.documents.document import Document, Raw, Unreadable
from breezed.documents.limited import limited
from breezed.limits import MIB, OFFICE_BYTES, PDF_BYTES, PICTURE_BYTES, UNPACKED_BYTES
from breezed.patterns import regex


class Format(NamedTuple):
    """How a format is recognised, and the module of this package that reads it."""

    module: str
    suffixes: str = ""
    media_type: str = ""  # A part of it is enough.
    # How a binary format's bytes begin. Native code parses these, and so a child process does.
    signature: re.Pattern[bytes] | None = None
    most_bytes: int = 0  # Of a binary format, which cannot be read in part.
    member: str = ""  # Of a zip file: a pattern for the file within that tells its format.


_ZIP, _COMPOUND = regex(rb"PK\x03\x04"), regex(rb"\xd0\xcf\x11\xe0")
_PICTURE = regex(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<tiff>II\*\0|MM\0\*)|(?P<heic>\0...ftyp(?:hei[cxms]|hev[cx]|mif1))",
    re.S,
)
PLAIN = Format("plain")
HTML = Format("html.page", "html htm xhtml", "html")
CSV = Format("csv", "csv tsv", "csv")
PDF = Format("pdf.reading", "pdf", "", regex(rb"[\xef\xbb\xbf\s]*%PDF-"), PDF_BYTES)
PICTURE = Format(
    "pictures", "jpg jpeg png gif webp tif tiff heic heif", "", _PICTURE, PICTURE_BYTES
)
XLS = Format("office.xls", "xls", "", _COMPOUND, OFFICE_BYTES)
MSG = Format("msg", "msg", "", _COMPOUND, OFFICE_BYTES)
RTF = Format("office.rtf", "rtf", "", regex(rb"\{\\rtf"), OFFICE_BYTES)
EML = Format("eml", "eml", "message/rfc822", None, OFFICE_BYTES)
FORMATS = (
    PDF,
    PICTURE,
    Format("office.docx", "docx docm dotx", "", _ZIP, OFFICE_BYTES, r"word/document\d*\.xml"),
    Format("office.xlsx", "xlsx xlsm xltx", "", _ZIP, OFFICE_BYTES, r"xl/workbook\d*\.xml"),
    Format("office.pptx", "pptx pptm ppsx", "", _ZIP, OFFICE_BYTES, r"ppt/presentation\d*\.xml"),
    Format("epub", "epub", "", _ZIP, OFFICE_BYTES, r"META-INF/container\.xml"),
    Format("office.opendocument", "odt ods odp", "", _ZIP, OFFICE_BYTES, r"content\.xml"),
    XLS,
    MSG,
    RTF,
    HTML,
    CSV,
    Format("markdown", "md markdown mdx", "markdown"),
    EML,
    Format("notebook", "ipynb", "ipynb"),
)
# Documents that breezed cannot read, and what to save them as.
UNSUPPORTED = {"doc": "DOCX", "pages": "DOCX", "ppt": "PPTX", "mobi": "EPUB"}
UNSUPPORTED |= {"numbers": "XLSX", "xlsb": "XLSX"}
_OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")
SIGNATURE_BYTES = 1024
_OPENS_AS_HTML = regex(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table)", re.I)


def binary_format(data: bytes | bytearray) -> Format | None:
    """A format that these first bytes show, whatever a name or a server says."""
    opening = bytes(data[:SIGNATURE_BYTES])
    return next((row for row in FORMATS if row.signature and row.signature.match(opening)), None)


def picture_type(data: bytes) -> str | None:
    """The media type, if these bytes are a picture."""
    found = _PICTURE.match(data)
    return f"image/{found.lastgroup}" if found else None


def needing_a_child(raw: Raw) -> Format | None:
    """Its format, if that is binary, or is a mail, which may hold any other."""
    return binary_format(raw.data) or (EML if _of_text(raw) is EML else None)


def by_suffix(suffix: str) -> Format | None:
    """The format that a file's name promises."""
    return next((row for row in FORMATS if suffix in row.suffixes.split()), None)


@contextlib.contextmanager
def faults_as_unreadable() -> Iterator[None]:
    """Each library has errors of its own for a broken file."""
    try:
        yield
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("it needs too much memory") from None
    except Exception as error:
        raise Unreadable(f"it is damaged ({type(error).__name__})") from error


def read(raw: Raw) -> Document:
    """Read it here and now. The module, and the library behind it, load on first use."""
    row = format_of(raw)
    module = importlib.import_module(f"breezed.documents.{row.module}")
    with faults_as_unreadable():
        document: Document = module.read(raw)
    if not (document.blocks or document.scans):
        raise Unreadable("; ".join(["it has no text", *document.notes]))
    return limited(document)


def format_of(raw: Raw) -> Format:
    """By the bytes, else by a file's name or a page's media type."""
    binary = binary_format(raw.data)
    if raw.is_file and raw.suffix in UNSUPPORTED and binary is not RTF:  # Often saved as ".doc".
        raise Unreadable(f"breezed cannot read .{raw.suffix}; save it as {UNSUPPORTED[raw.suffix]}")
    if binary is XLS and _OUTLOOK_STREAM in raw.data:
        return MSG
    if binary:
        return _within_zip(raw.data) if binary.member else binary
    return _of_text(raw)


def _of_text(raw: Raw) -> Format:
    media_type, named = raw.media_type.lower(), by_suffix(raw.suffix)
    is_html = _OPENS_AS_HTML.match(raw.data) is not None
    if named and named.signature and raw.is_file:
        if named is XLS:  # Many programs export a web page or a CSV file by this name.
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
    names = "\n".join(member.filename for member in members)
    for row in FORMATS:
        if row.member and re.search(f"^{row.member}$", names, re.M):
            return row
    raise Unreadable("it is a zip file, and no document; unpack it")
