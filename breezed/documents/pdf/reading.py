"""A PDF as a viewer shows it, filled-in forms and notes included."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from breezed.documents.document import Document, Raw, Unreadable
from breezed.documents.drafts import Anchors
from breezed.documents.layout.pages import blocks_of, in_reading_order
from breezed.documents.layout.pieces import Page
from breezed.documents.pdf import forms
from breezed.documents.pdf.drawings import Drawings
from breezed.documents.pdf.links import mark_links
from breezed.documents.pdf.strikes import mark_struck
from breezed.documents.pdf.text import Text
from breezed.documents.ranges import as_ranges
from breezed.limits import DOCUMENT_CHARS, PDF_PAGES

SCAN_SHARE = 0.3  # Of a page that pictures cover, where they are what the page has to say.
STAMP_CHARS = 200  # A scan may bear a stamp, a page number or the scanner's name as text.
PICTURE_SHARE = 0.08  # A smaller picture is a logo or an ornament.
OUTLINES = 30  # A page with no text and so many shapes may have its letters drawn.
OUT_OF_ORDER = "words and figures in its right-to-left text may be out of order"
# What a font gives that does not say which letters its shapes are.
_GARBLED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class _Read(NamedTuple):
    page: Page
    is_scan: bool
    is_recognised: bool  # Already, by whatever made the file.
    has_picture: bool
    runs_leftward: bool


@contextlib.contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """The PDF, with its forms. Raises Unreadable."""
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            pdf.init_forms()
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable("the PDF needs a password; save a copy without one") from None
        raise Unreadable("the PDF is damaged") from None


def read(raw: Raw) -> Document:
    with opened(raw.data) as pdf:
        if (count := len(pdf)) > PDF_PAGES:
            raise Unreadable(f"the PDF has {count} pages, and the limit is {PDF_PAGES}")
        anchors = Anchors() if raw.with_links else None
        pages, notes = _pages(pdf, anchors)
        title = pdf.get_metadata_value("Title")
    if pictured := [own.page.number for own in pages if own.has_picture]:
        notes.append(f"the pictures on {as_ranges('page', pictured)} were not read")
    return Document(
        blocks_of([own.page for own in pages]),
        title,
        pages=count,
        notes=tuple(notes),
        remarks=(OUT_OF_ORDER,) if any(own.runs_leftward for own in pages) else (),
        is_cut=len(pages) < count,
        scans=tuple(own.page.number for own in pages if own.is_scan),
        recognised=any(own.is_recognised for own in pages),
        links=anchors.urls if anchors else (),
    )


def _pages(pdf: Any, anchors: Anchors | None) -> tuple[list[_Read], list[str]]:
    pages, notes, damaged, size = [], [], [], 0
    for number in range(1, len(pdf) + 1):
        try:
            own = _page(pdf, number, anchors)
        except pypdfium2.PdfiumError:
            damaged.append(number)
            continue
        if (size := size + sum(len(piece.text) for piece in own.page.pieces)) > DOCUMENT_CHARS:
            notes.append(f"from page {number} on it is past {DOCUMENT_CHARS:,} characters")
            break
        pages.append(own)
    if damaged and not pages:
        raise Unreadable("the PDF is damaged")
    if damaged:
        notes.append(
            f"{as_ranges('page', damaged)} could not be read, as the file is damaged there"
        )
    return pages, notes


def _page(pdf: Any, number: int, anchors: Anchors | None) -> _Read:
    page = pdf[number - 1]
    if fields := forms.fields_of(pdf, page):
        forms.flatten(page)
        page.close()
        page = pdf[number - 1]
    with contextlib.closing(page):
        text = Text(page)
        drawn, (width, height) = Drawings(page, text.view), text.view.size
        letters = len(text.text) - text.text.count(" ")
        is_garbled = letters > 20 and len(_GARBLED.findall(text.text)) > letters / 3
        pieces = [] if is_garbled else text.pieces(drawn.down)
        mark_struck(pieces, drawn.across)
        if anchors:
            mark_links(pieces, pdf, page, text.view, anchors)
        if fields:  # Their text comes after all else, far from the labels that a reader sees it by.
            pieces = in_reading_order(forms.with_ticks(pieces, fields, text.view))
        shares = [(e - w) * (s - n) / (width * height) for w, n, e, s in drawn.pictures]
        is_covered = sum(shares) > SCAN_SHARE
        is_recognised = is_covered and bool(pieces) and text.is_invisible
    is_bare = not pieces and (bool(shares) or drawn.shapes > OUTLINES)
    is_scan = is_garbled or is_bare or (is_covered and letters < STAMP_CHARS and not is_recognised)
    # A picture with text upon it is a background.
    has_picture = any(
        share > PICTURE_SHARE and not any(w < p.x < e and n < p.y < s for p in pieces)
        for share, (w, n, e, s) in zip(shares, drawn.pictures, strict=True)
    )
    placed = Page(number, height, pieces, drawn.across, drawn.down)
    return _Read(placed, is_scan, is_recognised, has_picture and not is_scan, text.runs_leftward)
