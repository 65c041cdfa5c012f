"""Writes a page's links into its text, for a PDF that is to be checked."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from breezed.documents.drafts import Anchors
from breezed.documents.layout.pieces import Piece, Word
from breezed.documents.pdf.view import Box, View

ADDRESS_BYTES = 4000
_AROUND = "()[].,;:"  # A link's box often takes these in, and they are not its words.


def mark_links(pieces: list[Piece], pdf: Any, page: Any, view: View, anchors: Anchors) -> None:
    """Put anchors around the words that each link covers."""
    for url, (left, top, right, bottom) in _links(pdf, page, view):
        opening, closing = anchors.around(url)
        for piece in (own for own in pieces if opening and top < own.y < bottom):
            covered = [at for at, own in enumerate(piece.words) if _is_under(own, left, right)]
            if covered:
                _insert(piece, covered[0], opening, at_the_end=False)
                _insert(piece, covered[-1], closing, at_the_end=True)
                piece.text = " ".join(word[0] for word in piece.words)


def _is_under(word: Word, left: float, right: float) -> bool:
    _, start, end = word
    return min(end, right) - max(start, left) > min(end - start, right - left) / 2


def _insert(piece: Piece, at: int, anchor: str, *, at_the_end: bool) -> None:
    text, left, right = piece.words[at]
    cut = len(text.rstrip(_AROUND)) if at_the_end else len(text) - len(text.lstrip(_AROUND))
    piece.words[at] = text[:cut] + anchor + text[cut:], left, right


def _links(pdf: Any, page: Any, view: View) -> Iterator[tuple[str, Box]]:
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action, box = pdfium.FPDFLink_GetAction(link), pdfium.FS_RECTF()
        if not action or pdfium.FPDFAction_GetType(action) != pdfium.PDFACTION_URI:
            continue
        address = ctypes.create_string_buffer(ADDRESS_BYTES)
        pdfium.FPDFAction_GetURIPath(pdf, action, address, ADDRESS_BYTES)
        if pdfium.FPDFLink_GetAnnotRect(link, box):
            (west, east), (south, north) = (
                sorted([box.left, box.right]),
                sorted([box.bottom, box.top]),
            )
            yield address.value.decode(errors="replace"), view.boxes([west, north, east, south])[0]
