"""Finds the tables that only the alignment of their columns shows."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from statistics import median

from breezed.documents.figures import is_figure, is_year
from breezed.documents.layout.assembling import draft_of, table_lines
from breezed.documents.layout.columns import (
    columns_of,
    is_stacked,
    overlapped,
)
from breezed.documents.layout.draft import Draft, Span
from breezed.documents.layout.heading import MOST_HEADER_LINES
from breezed.documents.layout.pieces import Line, Piece, Rule, lines_of
from breezed.documents.layout.prose import HEADING_SIZE

# In heights of a line.
ROW_GAP = 2.6  # A wider gap ends a table.
HEADER_GAP = 1.0
OTHER_TYPE = 1.6

LONE_LINES = 4  # Lines of one piece, such as "Current assets:", that a table can go on after.
MOST_COLUMNS = 60
PROSE_CHARS = 55  # A line this long that runs across the columns is no part of the table.
LEAST_FILLED = 0.4  # Of its cells. The labels of a chart fill fewer.


def tables(pieces: list[Piece], rules: list[Rule]) -> Iterator[Draft]:
    """The tables among the pieces of one column of a page."""
    as_found = lines_of(pieces)
    lines, done = table_lines(as_found), 0
    for start, end in _runs(lines):
        columns = columns_of(lines[start:end])
        if not 1 < len(columns) <= MOST_COLUMNS:
            continue
        while end - start > 2 and _is_caption(lines[start], columns):
            start += 1
        while start > done and _is_heading(lines[start - 1], lines[start], columns):
            start -= 1
        while end < len(lines) and _ends_a_cell(lines[end], lines[end - 1], columns):
            end += 1
        own = lines[start:end]
        if (draft := draft_of(own, rules)) and _is_table(draft, own):
            taken = [piece for line in as_found[start:end] for piece in line.pieces]
            yield draft._replace(pieces=taken)
            done = end


def _runs(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Each range of lines that have several pieces, and whose gaps lie above one another."""
    run: list[int] = []
    for at, line in enumerate(lines):
        if len(line.pieces) < 2:
            continue
        if run and not _goes_on(lines, run, at):
            if len(run) > 1:
                yield run[0], run[-1] + 1
            run = []
        run.append(at)
    if len(run) > 1:
        yield run[0], run[-1] + 1


def _goes_on(lines: list[Line], run: list[int], at: int) -> bool:
    """Whether line `at` belongs to the table that this run of lines has begun."""
    last, line, between = lines[run[-1]], lines[at], lines[run[-1] + 1 : at]
    gap = max(lower.top - upper.bottom for upper, lower in pairwise([last, *between, line]))
    height, larger = sorted([last.height, line.height])
    has_a_heading = any(own.height > HEADING_SIZE * larger for own in between)
    if gap > ROW_GAP * height or larger > OTHER_TYPE * height or has_a_heading:
        return False

    fullest = max((lines[own] for own in run[-4:]), key=lambda own: len(own.pieces))
    fuller, other = sorted([fullest, line], key=lambda own: -len(own.pieces))
    spans = [(piece.left, piece.right) for piece in fuller.pieces]
    names = [own.pieces[0] for own in between if own.pieces[0].left < spans[0][1]]
    has_prose = any(len(own.text) > PROSE_CHARS and own.right > spans[1][1] for own in names)
    if has_prose or len(names) > LONE_LINES:
        return False

    # A line of words may be the next table's header.
    has_figures = any(_figures(lines[own]) for own in run[-MOST_HEADER_LINES:])
    if has_figures and _looks_like_header(line) and (between or gap > HEADER_GAP * height):
        return False
    if not _figures(line):
        is_set_apart = gap > height and len(line.pieces) != len(fullest.pieces)
        # As an invoice's items are from the addresses above them.
        is_further = len(run) > 2 and gap > last.top - lines[run[-1] - 1].bottom + height / 2
        may_end = names or (is_further and not has_figures)
        if (names and is_set_apart) or (may_end and not _is_in_line(line, fullest)):
            return False

    if not has_figures and len(run) < MOST_HEADER_LINES and len(line.pieces) > 2:
        return True  # Headings need not be in line.
    crossing = sum(len(overlapped(piece, spans)) > 1 for piece in other.pieces)
    is_a_heading = 2 * len(other.pieces) < len(fuller.pieces) and len(other.text) < PROSE_CHARS
    return 2 * crossing < len(other.pieces) or (is_a_heading and gap < height)


def _is_in_line(line: Line, above: Line) -> bool:
    """Whether most of a line's later pieces are set as one of the other line's is."""
    return (
        2 * sum(is_stacked(piece, above, 0.5) for piece in line.pieces[1:]) >= len(line.pieces) - 1
    )


def _figures(line: Line) -> int:
    return sum(is_figure(piece.text) for piece in line.pieces[1:])


def _looks_like_header(line: Line) -> bool:
    named = [piece.text for piece in line.pieces[1:] if len(piece.text) > 3]
    return (
        not _figures(line)
        and len(named) == len(line.pieces) - 1
        and (len(named) > 1 or is_year(named[0]))
    )


def _is_caption(line: Line, columns: list[Span]) -> bool:
    """Whether it is a title in two pieces, such as "Table 3" and its name."""
    name = line.pieces[-1]
    is_long = len(name.text) > PROSE_CHARS and len(overlapped(name, columns)) > 1
    return len(line.pieces) <= 2 and is_long and name.left < columns[1][0]


def _is_heading(line: Line, below: Line, columns: list[Span]) -> bool:
    """Whether a line above the table stands over its later columns, as only a header does."""
    piece, height = line.pieces[0], line.height
    is_near = below.top - line.bottom < HEADER_GAP * height and height < 1.25 * below.height
    is_within = piece.left > columns[0][1] and piece.right < columns[-1][1] + 3 * height
    is_a_title = abs(piece.x - (columns[0][0] + columns[-1][1]) / 2) < height  # Centred on all.
    return len(line.pieces) == 1 and is_near and is_within and not is_a_title


def _ends_a_cell(line: Line, above: Line, columns: list[Span]) -> bool:
    """Whether a line under the table is the rest of a cell of its last row."""
    if len(line.pieces) > 1 or line.top - above.bottom > 0.35 * line.height:
        return False
    own = overlapped(line.pieces[0], columns)
    return len(own) == 1 and (own != [0] or line.text[0].islower())


def _is_table(draft: Draft, lines: list[Line]) -> bool:
    """Whether it is no chart, no sidebar, and no prose that happens to have gaps."""
    full = [row for row in draft.rows[draft.header_rows or 0 :] if sum(map(bool, row)) > 1]
    filled = [cell for row in full for cell in row if cell]
    if not full or len(filled) < LEAST_FILLED * len(full) * len(draft.columns):
        return False
    pieces = [piece for line in lines if len(line.pieces) > 1 for piece in line.pieces]
    crossing = sum(len(overlapped(piece, draft.columns)) > 1 for piece in pieces)
    if 3 * crossing > len(pieces) or _is_a_sidebar(draft, lines):
        return False
    rows = len(full) + bool(draft.header_rows)
    if any(is_figure(cell) for row in full for cell in row[1:]):
        return rows > 1
    widest_gap = max(after[0] - before[1] for before, after in pairwise(draft.columns))
    least_rows = 2 if len(draft.columns) > 2 else 3
    return rows >= least_rows and widest_gap > median(line.height for line in lines)


def _is_a_sidebar(draft: Draft, lines: list[Line]) -> bool:
    """A sidebar is written before or after the text beside it, and their lines meet by chance."""
    edge = draft.columns[0][1]
    sides = [piece.left < edge for piece in sorted(draft.pieces, key=attrgetter("order"))]
    paired = sum(len(line.pieces) > 1 and line.pieces[0].left < edge for line in lines)
    return sum(a != b for a, b in pairwise(sides)) == 1 and 2 < paired < 0.7 * len(lines)
