"""Finds the table in a spreadsheet's cells: its header, and the titles and notes above that."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from breezed.documents.document import Block, Document, Table
from breezed.documents.html.tables import joined_header
from breezed.limits import DOCUMENT_CHARS

TITLE_ROWS = 10  # How far down a header is looked for.
# A figure, such as 1,200, -4.5 or 12%. A year may as well name a column.
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-+($€£]*\d[\d,. ]*[%)]?")


class Row(NamedTuple):
    number: int
    cells: Sequence[str]


class Area(NamedTuple):
    """Merged cells. Rows and columns count from 1, and both ends are within."""

    top: int
    bottom: int
    left: int
    right: int


class Sheet(NamedTuple):
    name: str
    rows: Iterable[Row]
    merged: Sequence[Area] = ()
    is_hidden: bool = False

    def filled_in(self) -> Iterator[Row]:
        """Its rows, with a merged cell's text in every cell that it covers.

        A title stays one cell.
        """
        starting: dict[int, list[Area]] = {}
        for area in self.merged:
            starting.setdefault(area.top, []).append(area)
        covering: list[tuple[Area, str]] = []
        for number, own in self.rows:
            cells, is_title = list(own), sum(map(bool, own)) == 1
            covering = [(area, text) for area, text in covering if area.bottom >= number]
            for area in starting.get(number, ()):
                if not (is_title and area.left == 1 and area.top == area.bottom):
                    covering.append((area, "".join(cells[area.left - 1 : area.left])))
            for area, text in covering if any(own) else ():
                cells += [""] * (area.right - len(cells))
                cells[area.left - 1 : area.right] = [text] * (area.right - area.left + 1)
            yield Row(number, cells)


def workbook(sheets: Sequence[Sheet], notes: list[str]) -> Document:
    """A table for each sheet that is shown."""
    blocks: list[Block] = []
    left = DOCUMENT_CHARS

    def within_the_limit(sheet: Sheet) -> Iterator[Row]:
        nonlocal left
        for row in sheet.filled_in():
            if (left := left - sum(map(len, row.cells))) < 0:
                notes.append(f"{sheet.name} was left out from row {row.number} on, for its size")
                return
            yield row

    for sheet in sheets:
        if sheet.is_hidden:
            notes.append(f"the hidden sheet {sheet.name} was not read")
        else:
            blocks += blocks_of(within_the_limit(sheet), sheet.name)
    return Document(blocks, notes=tuple(notes))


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
    # "2030" twice, above "Cars" and "Lorries": the header takes two rows.
    is_grouped = any(cell and cell == following for cell, following in pairwise(header))
    if is_grouped and body[1:] and not any(map(_FIGURE.fullmatch, body[0])):
        header = joined_header([header, body.pop(0)])
    numbers = [row.number for row in filled[len(filled) - len(body) :]]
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
