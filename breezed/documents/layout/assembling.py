"""Makes a table of lines that are known to be one, by the alignment of their pieces."""

from itertools import pairwise
from statistics import median

from breezed.documents.layout import heading
from breezed.documents.layout.columns import band_of, columns_of
from breezed.documents.layout.draft import Draft
from breezed.documents.layout.pieces import Line, Rule, joined, with_signs_joined
from breezed.documents.layout.wrapping import joined_rows

# The spaces of a justified line, in its heights.
WIDEST_SPACE = 1.6
SPACES_DIFFER = 0.06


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
    is_prose = 2 * sum(piece.text[0].islower() for piece in line.pieces) >= len(line.pieces)
    usual = median(gaps)
    even = sum(abs(gap - usual) < SPACES_DIFFER * line.height for gap in gaps)
    return is_prose and even > 0.6 * len(gaps) and usual < WIDEST_SPACE * line.height


def draft_of(lines: list[Line], rules: list[Rule]) -> Draft | None:
    """The table that these lines make."""
    rules = [rule for rule in rules if lines[0].top < rule.at < lines[-1].bottom]
    columns = columns_of(lines)
    if len(columns) < 2:
        return None
    depth = heading.depth_of(
        [band_of(line, columns) for line in lines[: heading.MOST_HEADER_LINES + 3]], rules
    )
    # Headings are wider than their figures, and may reach over several columns.
    if depth > 1:
        fullest = max(lines[:depth][::-1], key=lambda line: len(line.pieces))
        columns = max(columns_of([*lines[depth:], fullest]), columns_of(lines[depth:]), key=len)
        if len(columns) < 2:
            return None
    header = heading.rows_of(lines[:depth], columns, rules)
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
