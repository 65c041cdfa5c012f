"""Tables that only the alignment of their columns shows."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from statistics import median

from breezed.documents.figures import is_figure, is_year
from breezed.documents.layout.columns import (
    band_of,
    columns_of,
    header_rows,
    is_stacked,
    overlapped,
)
from breezed.documents.layout.draft import Draft, Span
from breezed.documents.layout.pieces import Line, Piece, Rule, joined, lines_of, with_signs_joined
from breezed.documents.layout.prose import HEADING_SIZE
from breezed.documents.layout.wrapping import Band, is_ruled_between, joined_rows

# In heights of a line.
ROW_GAP = 2.6  # A wider gap ends a table.
HEADER_GAP = 1.0
LONE_LINES = 4  # Lines of one piece, such as "Current assets:", that a table can go on after.
MOST_HEADER_LINES = 10
MOST_COLUMNS = 60
PROSE_CHARS = 55  # A line this long that runs across the columns is no part of the table.
LEAST_FILLED = 0.4  # Of its cells. The labels of a chart fill fewer.


def table_lines(as_found: list[Line]) -> list[Line]:
    """The lines with a piece for each cell: a sign has joined its figure."""
    lines = [Line(line.pieces, line.top, line.bottom) for line in as_found]
    for line in lines:
        if len(line.pieces) > 1:
            line.pieces = list(with_signs_joined(line.pieces))
        if len(line.pieces) > 3 and _is_justified(line):
            line.pieces = [line.pieces[0].part([word for p in line.pieces for word in p.words])]
    return lines


def _is_justified(line: Line) -> bool:
    """Whether it is a line of prose whose spaces were all stretched alike."""
    gaps = [after.left - before.right for before, after in pairwise(line.pieces)]
    in_words = sum(piece.text[0].isalpha() for piece in line.pieces) > len(line.pieces) * 0.7
    usual = median(gaps)
    is_even = sum(abs(gap - usual) < 0.06 * line.height for gap in gaps) > 0.6 * len(gaps)
    return in_words and is_even and usual < 1.6 * line.height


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
    last, line, between = lines[run[-1]], lines[at], lines[run[-1] + 1 : at]
    gaps = [lower.top - upper.bottom for upper, lower in pairwise([last, *between, line])]
    height = min(last.height, line.height)
    if max(gaps) > ROW_GAP * height or max(last.height, line.height) > 1.6 * height:
        return False
    if any(own.height > HEADING_SIZE * max(last.height, line.height) for own in between):
        return False
    fullest = max((lines[other] for other in run[-4:]), key=lambda other: len(other.pieces))
    fuller, other = sorted([fullest, line], key=lambda one: -len(one.pieces))
    spans = [(piece.left, piece.right) for piece in fuller.pieces]
    lone = [own.pieces[0] for own in between]
    if any(
        len(p.text) > PROSE_CHARS and p.left < spans[0][1] and p.right > spans[1][1] for p in lone
    ):
        return False
    if sum(piece.left < spans[0][1] for piece in lone) > LONE_LINES:
        return False
    has_figures = any(_figures(lines[own]) for own in run[-MOST_HEADER_LINES:])
    if has_figures and _looks_like_header(line) and (between or max(gaps) > HEADER_GAP * height):
        return False
    is_named = any(piece.left < spans[0][1] for piece in lone)  # A new part, or a new table.
    is_set_apart = max(gaps) > height and len(line.pieces) != len(fullest.pieces)
    if is_named and not _figures(line) and (is_set_apart or not _is_in_line(line, fullest)):
        return False
    # As under an invoice's addresses.
    is_further = len(run) > 2 and max(gaps) > last.top - lines[run[-1] - 1].bottom + height / 2
    if is_further and not (has_figures or _figures(line) or _is_in_line(line, fullest)):
        return False
    if not has_figures and len(run) < MOST_HEADER_LINES and len(line.pieces) > 2:
        return True  # Headings need not be in line.
    crossing = sum(len(overlapped(piece, spans)) > 1 for piece in other.pieces)
    is_a_heading = 2 * len(other.pieces) < len(fuller.pieces) and len(other.text) < PROSE_CHARS
    return 2 * crossing < len(other.pieces) or (is_a_heading and max(gaps) < height)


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


def draft_of(lines: list[Line], rules: list[Rule]) -> Draft | None:
    """The table that these lines make."""
    rules = [rule for rule in rules if lines[0].top < rule.at < lines[-1].bottom]
    columns = columns_of(lines)
    if len(columns) < 2:
        return None
    depth = _header_depth(
        [band_of(line, columns) for line in lines[: MOST_HEADER_LINES + 3]], rules
    )
    # Headings are wider than their figures, and may reach over several columns.
    if depth > 1:
        fullest = max(lines[:depth][::-1], key=lambda line: len(line.pieces))
        columns = max(columns_of([*lines[depth:], fullest]), columns_of(lines[depth:]), key=len)
        if len(columns) < 2:
            return None
    header = header_rows(lines[:depth], columns, rules)
    body = joined_rows([band_of(line, columns) for line in lines[depth:]], rules)
    pieces = [piece for line in lines for piece in line.pieces]
    for at in reversed(range(2, len(columns))):
        if _is_astray(header, body, at):
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
            for row in (*header, *body):
                row[at - 1 : at + 1] = [joined(row[at - 1 : at + 1])]
    return Draft([*header, *body], pieces, columns, len(header))


def _is_astray(header: list[list[str]], body: list[list[str]], at: int) -> bool:
    """Whether this column and the one before it are one: a heading, and the cells beside it."""
    named = [any(row[column] for row in header) for column in (at - 1, at)]
    both = sum(bool(row[at - 1] and row[at]) for row in body)
    either = sum(bool(row[at - 1] or row[at]) for row in body)
    return named[0] != named[1] and 3 * both <= either


def _header_depth(bands: list[Band], rules: list[Rule]) -> int:
    """How many of the first lines are the header."""
    rows = [band.texts for band in bands]
    if all(row[0].endswith(":") and row[1] for row in rows[:2]):
        return 0  # A form, whose rows name themselves.
    first = next((at for at in range(len(rows)) if _opens_the_body(rows, at)), None)
    ruled = [
        at
        for at in range(1, min(len(bands), MOST_HEADER_LINES + 1))
        if is_ruled_between(bands[at - 1].line, bands[at].line, rules)
    ]
    full = [at for at, row in enumerate(rows) if row[0] and any(row[1:])]
    if ruled and all(rows[0]) and all(rows[ruled[0]]) and (first is None or ruled[0] <= first):
        return ruled[0]
    # More full lines than these before the first figure are rows of words.
    if first is not None and sum(at < first for at in full) <= 2 + (
        first in ruled or first - 1 in ruled
    ):
        while first > 1 and not any(rows[first - 1][1:]) and first not in ruled[:1]:
            first -= 1  # A part's name, or the start of a label.
        return min(first, MOST_HEADER_LINES)
    if ruled and ruled[0] <= 3:
        return ruled[0]
    return max(1, min(full[0] + 1, 3)) if full else 1


def _opens_the_body(rows: list[list[str]], at: int) -> bool:
    """Whether a line has figures, and these do not name the columns, as "$10,000 or more" does."""
    row, later = rows[at], rows[at + 1 :]
    if not any(map(is_figure, row[1:])):  # Under a whole header, "142/88 mmHg" or a date will do.
        is_measured = any(cell[:1].isdigit() and not is_year(cell) for cell in row[1:])
        return bool(row[0] and is_measured and any(all(own) for own in rows[:at]))
    if len(later) < 3:
        return True
    is_unnamed = not row[0] and all(own[0] for own in later[-3:])
    in_words = sum(
        cell[:4].isalpha() and len(cell) > 3 and all(is_figure(own[column]) for own in later[:3])
        for column, cell in enumerate(row)
        if column
    )
    return not (is_unnamed or in_words > 1)


def _is_table(draft: Draft, lines: list[Line]) -> bool:
    body = draft.rows[draft.header_rows or 0 :]
    full = [row for row in body if sum(map(bool, row)) > 1]
    if not full or sum(sum(map(bool, row)) for row in full) < LEAST_FILLED * len(full) * len(
        full[0]
    ):
        return False
    pieces = [piece for line in lines if len(line.pieces) > 1 for piece in line.pieces]
    if sum(len(overlapped(piece, draft.columns)) > 1 for piece in pieces) > len(pieces) / 3:
        return False
    # A sidebar is written before or after the text beside it, and their lines meet only by chance.
    edge = draft.columns[0][1]
    sides = [piece.left < edge for piece in sorted(draft.pieces, key=attrgetter("order"))]
    paired = sum(len(line.pieces) > 1 and line.pieces[0].left < edge for line in lines)
    if sum(a != b for a, b in pairwise(sides)) == 1 and 2 < paired < 0.7 * len(lines):
        return False
    has_figures = any(is_figure(cell) for row in full for cell in row[1:])
    height = median(line.height for line in lines)
    gaps = [after[0] - before[1] for before, after in pairwise(draft.columns)]
    is_clear = has_figures or max(gaps) > height
    return is_clear and len(full) + bool(draft.header_rows) >= (
        2 if has_figures or len(full[0]) > 2 else 3
    )
