"""What was filled in or noted on a page. It is no part of the text until the page is flattened."""

import ctypes
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from breezed.documents.layout.pieces import Piece
from breezed.documents.pdf.view import View

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_UNDRAWN = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_HIGHLIGHT)


class Field(NamedTuple):
    edges: list[float]  # Left, top, right and bottom, in the PDF's own coordinates.
    tick: str  # How a box to tick is written. Empty for any other field.


def fields_of(pdf: Any, page: Any) -> list[Field]:
    """The page's form fields, stamps and typed notes."""
    fields, form = [], pdf.formenv
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note, box = pdfium.FPDFPage_GetAnnot(page, at), pdfium.FS_RECTF()
        is_hidden = pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if pdfium.FPDFAnnot_GetSubtype(note) not in _UNDRAWN and not is_hidden:
            pdfium.FPDFAnnot_GetRect(note, ctypes.byref(box))
            tick = ""
            if form and pdfium.FPDFAnnot_GetFormFieldType(form, note) in _TICKED:
                tick = "☒" if pdfium.FPDFAnnot_IsChecked(form, note) else "☐"
            low, high = sorted([box.bottom, box.top])
            fields.append(Field([box.left, high, box.right, low], tick))
        pdfium.FPDFPage_CloseAnnot(note)
    return fields


def flatten(page: Any) -> None:
    """Make the fields a part of the page's text. The page has to be opened again afterwards."""
    page.set_mediabox(*page.get_bbox())  # Flattening forgets a size that is only inherited.
    pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)


def with_ticks(pieces: list[Piece], fields: list[Field], view: View) -> list[Piece]:
    """The pieces, with a sign for each box to tick in place of whatever glyph it drew."""
    ticks = [field for field in fields if field.tick]
    boxes = view.boxes([edge for field in ticks for edge in field.edges])
    for field, (left, top, right, bottom) in zip(ticks, boxes, strict=True):
        pieces = [
            p for p in pieces if len(p.text) > 1 or not (left < p.x < right and top < p.y < bottom)
        ]
        pieces.append(Piece.of([(field.tick, left, right)], top, bottom))
    return pieces
