"""Finds the tables in a spreadsheet's cells: each one's header, and the titles above that."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from breezed.documents.cells import is_a_unit
from breezed.documents.document import Block, Document, Table
from breezed.documents.figures import is_figure, is_year, repeated_below
from breezed.documents.headers import MOST_ROWS, headed
from breezed.documents.omissions import Omissions
from breezed.limits import DOCUMENT_CHARS

TITLE_ROWS = 10  # How far down a header is looked for.
SAMPLE_ROWS = 30  # These show which columns hold figures.


class Row(NamedTuple):
    number: int
    cells: Sequence[str]  # As they are shown.
    values: Sequence[str] = ()  # In full, for those that the sheet holds as numbers.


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
    beside: Sequence[Block] = ()  # Its comments and text boxes.

    def filled_in(self) -> Iterator[Row]:
        """Its rows, with a merged cell's text in every cell that it covers.

        A title stays one cell.
        """
        starting: dict[int, list[Area]] = {}
        for area in self.merged:
            starting.setdefault(area.top, []).append(area)
        covering: list[tuple[Area, str]] = []
        for number, own, values in self.rows:
            cells, is_title = list(own), sum(map(bool, own)) == 1
            covering = [(area, text) for area, text in covering if area.bottom >= number]
            for area in starting.get(number, ()):
                if not (is_title and area.left == 1 and area.top == area.bottom):
                    covering.append((area, "".join(cells[area.left - 1 : area.left])))
            for area, text in covering if any(own) else ():
                cells += [""] * (area.right - len(cells))
                text = text if number == area.top else repeated_below(text, area.left - 1)
                cells[area.left - 1 : area.right] = [text] * (area.right - area.left + 1)
            yield Row(number, cells, values)


def workbook(sheets: Sequence[Sheet], notes: list[str], remarks: Sequence[str] = ()) -> Document:
    """The tables of each sheet that is shown."""
    blocks: list[Block] = []
    left, omissions = DOCUMENT_CHARS, Omissions()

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
            continue
        with omissions.guarding(f"sheet, {sheet.name},"):
            blocks += blocks_of(within_the_limit(sheet), sheet.name)
        blocks += [replace(block, sheet=sheet.name) for block in sheet.beside]
    whole = Document(blocks, notes=tuple(notes), remarks=tuple(remarks), is_cut=left < 0)
    return omissions.told_in(whole)


def blocks_of(rows: Iterable[Row], sheet: str = "") -> list[Block]:
    """The tables, without empty rows and margins. None at all if every cell is empty."""
    tidy = (row._replace(cells=[" ".join(cell.split()) for cell in row.cells]) for row in rows)
    filled = [row for row in tidy if any(row.cells)]
    tables = (table for own in _stacked(filled) if own for table in _side_by_side(own))
    return [replace(_table(own), sheet=sheet) for own in tables]


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty column parts two tables, where each has names and figures of its own."""
    sample, start = rows[:SAMPLE_ROWS], 0
    columns = list(zip_longest(*(row.cells for row in sample), fillvalue=""))
    figured = [_is_of_figures(column) for column in columns]
    for at in range(2, len(columns) - 2):
        is_gap = not any(columns[at]) and any(columns[at + 1]) and not figured[at + 1]
        if (
            is_gap
            and any(figured[start:at])
            and any(figured[at:])
            and not any("".join(row.cells[at : at + 1]) for row in rows)
        ):
            yield _columns(rows, slice(start, at))
            start = at + 1
    yield _columns(rows, slice(start, None)) if start else rows


def _columns(rows: list[Row], own: slice) -> list[Row]:
    return [
        Row(number, cells[own], values[own]) for number, cells, values in rows if any(cells[own])
    ]


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """A sheet's tables. After figures and an empty row, another header begins another table."""
    start = 0
    for at in range(2, len(rows) - 1):
        if rows[at].number == rows[at - 1].number + 1 or not _figures(rows[at - 1]):
            continue
        opening = rows[at : at + 4]
        first = next((n for n, row in enumerate(opening) if _figures(row)), 0)
        named = {column for column, cell in enumerate(opening[first - 1].cells) if cell}
        is_headed = first and len(named) > 1 and _figures(opening[first]) - {0} <= named
        head = rows[start : min(at, start + TITLE_ROWS)]
        # One line with a figure, such as an account's balance, is a note above the table.
        follows_a_table = at - start > TITLE_ROWS or sum(bool(_figures(row)) for row in head) > 1
        is_repeated = any(row.cells == opening[first - 1].cells for row in head)
        if is_headed and follows_a_table and not is_repeated:
            yield rows[start:at]
            start = at
    yield rows[start:]


def _figures(row: Row) -> set[int]:
    return {at for at, cell in enumerate(row.cells) if is_figure(cell)}


def _table(rows: list[Row]) -> Table:
    start = _header_row([row.cells for row in rows[:TITLE_ROWS]])
    title = "\n".join(" ".join(filter(None, row.cells)) for row in rows[:start])
    rows = rows[start:]
    left, right = min(_span(r.cells)[0] for r in rows), max(_span(r.cells)[1] for r in rows)

    def cut(cells: Sequence[str]) -> list[str]:
        return [*cells[left:right], *[""] * (right - max(left, len(cells)))]

    texts = [cut(row.cells) for row in rows]
    depth = _header_depth(texts[:SAMPLE_ROWS])
    header = [_spread(upper, lower) for upper, lower in pairwise(texts[:depth])]
    values = [cut(row.values) for row in rows[depth:]] if any(any(r.values) for r in rows) else []
    table = headed([*header, *texts[:depth][-1:]], texts[depth:])
    return replace(table, title=title, numbers=[row.number for row in rows[depth:]], values=values)


def _header_row(rows: list[Sequence[str]]) -> int:
    """The first row, unless it is too short to name the columns and a later one can."""
    width = max(_span(cells)[1] for cells in rows)
    for at, cells in enumerate(rows):
        filled, reach = sum(map(bool, cells)), _span(cells)[1]
        if reach == width or filled > 2:
            return at
        # Two cells are a note such as "Exported, 3 May", unless only data follows them, or they
        # name the groups of the next row.
        wider = next(later for later in rows[at:] if _span(later)[1] == width)
        if filled == 2 and (any(map(is_figure, wider)) or _has_repeats(rows[at + 1])):
            return at
    return 0


def _header_depth(rows: list[list[str]]) -> int:
    """None for a file that is only data, and more for groups of columns or a row of units."""
    figured = [
        at for at, column in enumerate(zip(*rows[1:], strict=True)) if _is_of_figures(column)
    ]
    first = [rows[0][at] for at in figured]
    is_a_count = len(first) > 2 and first == [str(n) for n in range(1, len(first) + 1)]
    if first and all(map(is_figure, first)) and rows[0][0] and not is_a_count:
        return 0
    depth = 2 if _begins_with_groups(rows, figured) else 1
    while depth < min(MOST_ROWS, len(rows) - 1) and _goes_on(rows[depth - 1], rows[depth], figured):
        depth += 1
    return depth


def _begins_with_groups(rows: list[list[str]], figured: list[int]) -> bool:
    """Whether the first row passes over a column in use, and the second has a name for each."""
    if len(rows) < 3 or not figured:
        return False
    columns = list(zip(*rows, strict=True))
    has_a_gap = any(not upper and rest.count("") < len(rest) / 3 for upper, *rest in columns[1:])
    return has_a_gap and all(
        _is_a_name(name, rest, is_figured=at in figured)
        for at, (_, name, *rest) in enumerate(columns)
    )


def _is_a_name(cell: str, below: list[str], *, is_figured: bool) -> bool:
    """Above figures, a name may be a year or have one. Above text, digits are a date or a code."""
    if not cell or cell in below:
        return False
    if is_figured:
        return not is_figure(cell) and not (is_year(cell) and any(map(is_year, below)))
    return not any(map(str.isdecimal, cell))


def _is_of_figures(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if cell]
    return bool(filled) and 2 * sum(is_figure(c) or is_year(c) for c in filled) >= len(filled)


def _goes_on(upper: list[str], lower: list[str], figured: list[int]) -> bool:
    """Whether the lower row is more of the header."""
    if any(map(is_figure, lower)):
        return False
    own = [lower[at] for at in figured if lower[at]]
    is_grouped = any(cell and cell == following for cell, following in pairwise(upper))
    if is_grouped or (_has_repeats(own) and not all(upper[at] for at in figured)):
        return True
    labels = [(upper[at], cell) for at, cell in enumerate(lower) if at not in figured]
    is_unnamed = bool(labels) and all(below in ("", above) or not above for above, below in labels)
    return bool(own) and (is_unnamed or all(map(is_a_unit, own)))


def _has_repeats(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 1 < len(set(filled)) < len(filled)


def _spread(upper: list[str], lower: list[str]) -> list[str]:
    """CSV keeps a merged heading in its first column alone."""
    spread = list(upper)
    for at in range(1, len(upper)):
        if lower[at] and lower[at - 1] and not upper[at]:
            spread[at] = spread[at - 1]
    return spread


def _span(cells: Sequence[str]) -> tuple[int, int]:
    filled = [at for at, cell in enumerate(cells) if cell]
    return filled[0], filled[-1] + 1
