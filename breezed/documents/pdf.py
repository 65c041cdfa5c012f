"""PDF: what a viewer shows on each page, filled-in forms and notes included."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from breezed.documents.document import Block, Document, Raw, Unreadable
from breezed.documents.layout import Line, Word, blocks_of
from breezed.documents.ranges import as_ranges
from breezed.limits import DOCUMENT_CHARS, PDF_PAGES

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_WORD = re.compile(r"\S+")
# PDFium joins a word that a hyphen broke at the end of a line, and leaves one of these there.
_BROKEN_WORD = dict.fromkeys([0x02, 0xFFFE])
# A character's usual width is half its height. A line that is much wider has gaps, as a table does.
GAPPED_WIDTH = 0.62
Box = tuple[float, float, float, float]  # Left, bottom, right and top.


def read(raw: Raw) -> Document:
    try:
        with pypdfium2.PdfDocument(raw.data) as pdf:
            return _document(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable("the PDF needs a password; save a copy without one") from None
        raise Unreadable("the PDF is damaged") from None


def _document(pdf: Any) -> Document:
    if len(pdf) > PDF_PAGES:
        raise Unreadable(f"the PDF has {len(pdf)} pages, and the limit is {PDF_PAGES}")
    pdf.init_forms()
    blocks: list[Block] = []
    notes, without_text, size = [], [], 0
    for number in range(1, len(pdf) + 1):
        page = _as_shown(pdf, number - 1)
        lines = list(_Text(page).lines())
        if not lines and pdfium.FPDFPage_CountObjects(page):
            without_text.append(number)
        page.close()
        if (size := size + sum(len(line.text) for line in lines)) > DOCUMENT_CHARS:
            notes.append(f"from page {number} on it is past {DOCUMENT_CHARS:,} characters")
            break
        blocks += blocks_of(lines, number)
    if not blocks:
        raise Unreadable("the PDF has no text: it is probably a scan")
    if without_text:
        pages = as_ranges("page", without_text)
        notes.append(f"there is no text on {pages}, which may be a scan or a picture")
    return Document(blocks, pdf.get_metadata_value("Title"), pages=len(pdf), notes=tuple(notes))


def _as_shown(pdf: Any, index: int) -> Any:
    """Form fields, stamps and typed notes are no part of a page's text until it is flattened."""
    page = pdf[index]
    if pdfium.FPDFPage_GetAnnotCount(page):
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
        page.close()
        page = pdf[index]
    return page


class _Text:
    """One page's text, and where its characters stand."""

    def __init__(self, page: Any) -> None:
        self._page_box: Box = page.get_bbox()
        self._text_page = page.get_textpage()
        self._text: str = self._text_page.get_text_range()
        self._rectangle = pdfium.FS_RECTF()

    def lines(self) -> Iterator[Line]:
        for found in _LINE.finditer(self._text):
            first, last = self._box(found.start()), self._box(found.end() - 1)
            height = max(first[3] - first[1], 1)
            is_gapped = last[2] - first[0] > GAPPED_WIDTH * height * len(found[0])
            is_whole = self._is_shown(first) and self._is_shown(last)
            text, words = found[0], []
            if is_gapped or not is_whole:
                words = list(self._words(found))
                text = " ".join(word.text for word in words)
            if text:
                yield Line(text.translate(_BROKEN_WORD), first[3], last[1], height, words)

    def _words(self, line: re.Match[str]) -> Iterator[Word]:
        for word in _WORD.finditer(self._text, line.start(), line.end()):
            first, last = self._box(word.start()), self._box(word.end() - 1)
            if self._is_shown(first) or self._is_shown(last):
                yield Word(word[0].translate(_BROKEN_WORD), first[0], last[2])

    def _box(self, at: int) -> Box:
        if not self._text.isascii():  # PDFium counts in UTF-16.
            at = len(self._text[:at].encode("utf-16-le")) // 2
        box, handle = self._rectangle, self._text_page.raw
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(handle, at)
        pdfium.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(box))
        return box.left, box.bottom, box.right, box.top

    def _is_shown(self, box: Box) -> bool:
        """Text outside the crop box is in the file, and no viewer shows it."""
        left, bottom, right, top = self._page_box
        return box[2] >= left and box[0] <= right and box[3] >= bottom and box[1] <= top
