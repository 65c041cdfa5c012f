"""A placed table's header: how many lines it has, and which columns each heading stands over."""

import math

from breezed.documents.figures import is_figure, is_year
from breezed.documents.layout.columns import is_stacked, nearest, overlapped, parted
from breezed.documents.layout.draft import Span
from breezed.documents.layout.pieces import Line, Piece, Rule
from breezed.documents.layout.wrapping import Band, is_ruled_between

MOST_HEADER_LINES = 10
# A line with a heading for this share of the columns groups none, so a piece over two is two.
FULL_SHARE, FULL_SHARE_OF_THE_LAST = 0.6, 0.45


def depth_of(bands: list[Band], rules: list[Rule]) -> int:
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
    most_full = 3 if first and {first, first - 1}.intersection(ruled) else 2
    if first is not None and sum(at < first for at in full) <= most_full:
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


def rows_of(lines: list[Line], columns: list[Span], rules: list[Rule]) -> list[list[str]]:
    """A row for each line of the header, with a heading over every column that it stands for."""
    rows: list[list[str]] = []
    for at in reversed(range(len(lines))):  # What a heading groups shows in the line below it.
        pieces, below = lines[at].pieces, rows[0] if rows else None
        if len(pieces) > max(1, (FULL_SHARE if below else FULL_SHARE_OF_THE_LAST) * len(columns)):
            pieces = [part for piece in pieces for part in parted(piece, columns)]
        row = [""] * len(columns)
        for piece, span in zip(
            pieces, _spans(pieces, lines, at, below, columns, rules), strict=True
        ):
            for column in span:
                row[column] = f"{row[column]} {piece.text}".lstrip()
        rows.insert(0, row)
    return rows


def _spans(
    pieces: list[Piece],
    lines: list[Line],
    at: int,
    below: list[str] | None,
    columns: list[Span],
    rules: list[Rule],
) -> list[list[int]]:
    """The columns of each heading in line `at`. `below` has the headings of the next line."""
    line, share = lines[at], (len(columns) - 1) / len(pieces)
    floor = lines[at + 1].y if below else line.bottom + line.height / 2
    under = [rule for rule in rules if line.y < rule.at < floor]
    spans = [overlapped(piece, columns) or [nearest(piece, columns)] for piece in pieces]
    for number, (piece, span) in enumerate(zip(pieces, list(spans), strict=True)):
        taken = {column for other in spans if other is not span for column in other}
        # Even the last line may group columns, as years do under "Gross" and "Net".
        may_group = below or (share >= 2 and not (at and is_stacked(piece, lines[at - 1])))
        if span == [0] or not may_group:
            if taken.intersection(span) or span[0] == 0:
                spans[number] = [nearest(piece, columns)]
            continue
        free = set(range(1, len(columns))) - taken
        runs = _centred(piece, span, columns, free, math.ceil(share) + 1)
        if below and len(span) == 1:
            goes_on = is_stacked(piece, lines[at + 1])
            runs = [run for run in runs if _is_a_group(below, run, must_repeat=goes_on)]
        elif not below and share.is_integer():
            own = range(1 + number * int(share), 1 + (number + 1) * int(share))
            runs = [own] if set(span) <= set(own) else runs
        spans[number] = _underlined(piece, columns, under, free) or list(
            max(runs, key=len, default=span)
        )
    return spans


def _underlined(piece: Piece, columns: list[Span], rules: list[Rule], free: set[int]) -> list[int]:
    """The columns under the rule that runs beneath this heading alone."""
    for _, start, end in rules:
        span = [at for at, (left, right) in enumerate(columns) if start < (left + right) / 2 < end]
        if start < piece.x < end and free.issuperset(span):
            return span
    return []


def _centred(
    piece: Piece, span: list[int], columns: list[Span], free: set[int], widest: int
) -> list[range]:
    """The runs of free columns whose middle the heading stands over."""
    return [
        range(first, last + 1)
        for first in range(span[0] + 1)
        for last in range(span[-1], min(len(columns), first + widest))
        if abs((columns[first][0] + columns[last][1]) / 2 - piece.x) < 1.5 * piece.height
        if free.issuperset(range(first, last + 1))
    ]


def _is_a_group(headings: list[str], run: range, *, must_repeat: bool) -> bool:
    """Whether these columns all have headings, and the same ones as another run if they must."""
    own = headings[run.start : run.stop]
    repeats = sum(headings[at : at + len(own)] == own for at in range(len(headings))) > 1
    return all(own) and (repeats or not must_repeat)
