"""Finds the table in a spreadsheet's cells: its header, and the titles and notes above that."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from breezed.documents.document import Block, Table

TITLE_ROWS = 10  # How far down a header is looked for.
# A figure, such as 1,200, -4.5 or 12%. A year may as well name a column.
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-+($€£]*\d[\d,. ]*[%)]?")


class Row(NamedTuple):
    number: int
    cells: Sequence[str]


def blocks_of(rows: Iterable[Row], sheet: str = "") -> list[Block]:
    """The table, without its empty rows and margins. None at all if every cell is empty."""
    tidy = (Row(number, [" ".join(cell.split()) for cell in cells]) for number, cells in rows)
    filled = [row for row in tidy if any(row.cells)]
    if not filled:
        return []
    start = _header_row([row.cells for row in filled[:TITLE_ROWS]])
    title = "\n".join(" ".join(filter(None, row.cells)) for row in filled[:start])
    left = min(_span(row.cells)[0] for row in filled[start:])
    right = max(_span(row.cells)[1] for row in filled[start:])
    header, *body = (
        [*row.cells[left:right], *[""] * (right - len(row.cells))] for row in filled[start:]
    )
    numbers = [row.number for row in filled[start + 1 :]]
    return [Table(header, body, title, numbers, sheet=sheet)]


def _header_row(rows: list[Sequence[str]]) -> int:
    """The first row, unless it is too short to name the columns and a later one can."""
    width = max(_span(cells)[1] for cells in rows)
    for at, cells in enumerate(rows):
        filled, reach = sum(map(bool, cells)), _span(cells)[1]
        if reach == width or filled > 2:
            return at
        # Two cells are a note such as "Exported, 3 May", unless only data follows them.
        wider = next(later for later in rows[at:] if _span(later)[1] == width)
        if filled == 2 and any(map(_FIGURE.fullmatch, wider)):
            return at
    return 0


def _span(cells: Sequence[str]) -> tuple[int, int]:
    filled = [at for at, cell in enumerate(cells) if cell]
    return filled[0], filled[-1] + 1
