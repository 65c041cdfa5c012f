"""A table that was found on a page, before it has a title and a header."""

from typing import NamedTuple

from breezed.documents.layout.pieces import Piece

Span = tuple[float, float]  # From left to right.


class Draft(NamedTuple):
    rows: list[list[str]]  # A merged cell's text is in every cell that it covers.
    pieces: list[Piece]
    columns: list[Span]
    header_rows: int | None = None  # None where only the cells' text can tell.
