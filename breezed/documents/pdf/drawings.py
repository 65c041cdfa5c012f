"""What a page draws besides its text: the lines of its tables, and its pictures."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from breezed.documents.layout.pieces import Rule
from breezed.documents.layout.ruled import merged
from breezed.documents.pdf import calls
from breezed.documents.pdf.view import Box, View

THIN = 4.0  # In points. A shape that is no thicker is a line.
MOST_SEGMENTS = 2000  # In one path. One with more is a drawing.
MOST_DEPTH = 6
DARK = 100  # Of 255. Rules may well be as dark as a dark header.
Edges = tuple[float, float, float, float]  # Left, top, right and bottom, with y upward.


class Drawings:
    """The shapes of one page."""

    def __init__(self, page: Any, view: View) -> None:
        self._numbers = (ctypes.c_float * 6)()
        self._slots = [ctypes.addressof(self._numbers) + 4 * at for at in range(6)]
        self._lines: list[float] = []
        self._pictures: list[float] = []
        self._shades: set[bytes] = set()  # The colours of shaded cells.
        self._strips: list[tuple[bytes, Edges]] = []  # Rules that run down, or narrow shaded cells.
        self.shapes = 0  # That are neither lines nor pictures, as letters in outline are.
        count = pdfium.FPDFPage_CountObjects(page)
        self._add(
            list(map(calls.page_object, repeat(calls.address(page.raw)), range(count))), None, 0
        )
        for colour, edges in self._strips:
            if colour not in self._shades:
                self._lines += edges
        lines = view.boxes(self._lines)
        self.pictures: list[Box] = view.boxes(self._pictures)
        self.across = merged([Rule((n + s) / 2, w, e) for w, n, e, s in lines if e - w >= s - n])
        self.down = merged([Rule((w + e) / 2, n, s) for w, n, e, s in lines if e - w <= s - n])

    def _add(self, objects: list[int], matrix: Any, depth: int) -> None:
        for shape, kind in zip(objects, map(calls.object_type, objects), strict=True):
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(shape, matrix)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                left, top, right, bottom = edges = self._bounds(shape, matrix)
                is_line = min(right - left, top - bottom) <= THIN
                (self._lines if is_line else self._pictures).extend(edges)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < MOST_DEPTH:
                inner = list(map(calls.form_object, repeat(shape), range(calls.form_size(shape))))
                self._add(inner, self._matrix(shape, matrix), depth + 1)

    def _add_path(self, path: int, matrix: Any) -> None:
        left, top, right, bottom = edges = self._bounds(path, matrix)
        if top - bottom <= THIN:
            return self._lines.extend(edges)
        calls.draw_mode(path, *self._slots[:2])
        is_stroked = bool(self._numbers[1])
        if right - left <= THIN:
            return self._strips.append((b"" if is_stroked else self._colour(path), edges))
        self.shapes += 1
        if (size := calls.path_size(path)) > MOST_SEGMENTS:
            return None
        if size <= 5 and not is_stroked:
            if max(colour := self._colour(path)) > DARK:
                self._shades.add(colour)
            return None
        for points in self._outlines(path, size, self._matrix(path, matrix)):
            parts = (
                map(list, zip(points, points[1:] + points[:1], strict=True))
                if is_stroked
                else [points]
            )
            for part in parts:
                xs, ys = zip(*part, strict=True)
                if min(max(xs) - min(xs), max(ys) - min(ys)) <= (1 if is_stroked else THIN):
                    self._lines += min(xs), max(ys), max(xs), min(ys)
        return None

    def _outlines(self, path: int, size: int, matrix: Any) -> Iterator[list[tuple[float, float]]]:
        points: list[tuple[float, float]] = []
        for segment in map(calls.path_segment, repeat(path), range(size)):
            if points and calls.segment_type(segment) != pdfium.FPDF_SEGMENT_LINETO:
                yield points
                points = []
            calls.segment_point(segment, *self._slots[:2])
            points.append(matrix.on_point(*self._numbers[:2]))
        if points:
            yield points

    def _colour(self, path: int) -> bytes:
        calls.fill_colour(path, *self._slots[:4])
        return ctypes.string_at(self._slots[0], 12)

    def _bounds(self, shape: int, matrix: Any) -> Edges:
        calls.object_bounds(shape, *self._slots[:4])
        left, bottom, right, top = (
            matrix.on_rect(*self._numbers[:4]) if matrix else self._numbers[:4]
        )
        return left, top, right, bottom

    def _matrix(self, shape: int, outer: Any) -> Any:
        calls.object_matrix(shape, self._slots[0])
        own = PdfMatrix(*self._numbers)
        return own.multiply(outer) if outer else own
