"""PDFium's functions that are called for every word or shape, without a wrapper's cost."""

import ctypes
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import pypdfium2.raw as pdfium

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int


def _plain(function: Any, result: Any, *arguments: Any) -> Any:
    """The function, taking addresses as plain numbers."""
    return ctypes.PYFUNCTYPE(result, *arguments)(address(function))


def address(handle: Any) -> int:
    return ctypes.cast(handle, _ADDRESS).value or 0


_char_box = _plain(pdfium.FPDFText_GetLooseCharBox, _INT, _ADDRESS, _INT, _ADDRESS)
page_object = _plain(pdfium.FPDFPage_GetObject, _ADDRESS, _ADDRESS, _INT)
form_size = _plain(pdfium.FPDFFormObj_CountObjects, _INT, _ADDRESS)
form_object = _plain(pdfium.FPDFFormObj_GetObject, _ADDRESS, _ADDRESS, ctypes.c_ulong)
object_type = _plain(pdfium.FPDFPageObj_GetType, _INT, _ADDRESS)
object_matrix = _plain(pdfium.FPDFPageObj_GetMatrix, _INT, _ADDRESS, _ADDRESS)
object_bounds = _plain(pdfium.FPDFPageObj_GetBounds, _INT, *[_ADDRESS] * 5)
fill_colour = _plain(pdfium.FPDFPageObj_GetFillColor, _INT, *[_ADDRESS] * 5)
draw_mode = _plain(pdfium.FPDFPath_GetDrawMode, _INT, *[_ADDRESS] * 3)
path_size = _plain(pdfium.FPDFPath_CountSegments, _INT, _ADDRESS)
path_segment = _plain(pdfium.FPDFPath_GetPathSegment, _ADDRESS, _ADDRESS, _INT)
segment_type = _plain(pdfium.FPDFPathSegment_GetType, _INT, _ADDRESS)
segment_point = _plain(pdfium.FPDFPathSegment_GetPoint, _INT, *[_ADDRESS] * 3)


def char_boxes(text_page: int, indexes: Sequence[int]) -> list[float]:
    """The left, top, right and bottom of each of these characters, one after another."""
    boxes = (ctypes.c_float * (4 * len(indexes)))()
    start, size = ctypes.addressof(boxes), 4 * ctypes.sizeof(ctypes.c_float)
    places = range(start, start + size * len(indexes), size)
    deque(map(_char_box, repeat(text_page), indexes, places), 0)
    return list(boxes[:])
