"""Finds a table's columns in the way its pieces line up, and puts each piece in its own."""

from bisect import bisect
from itertools import pairwise

from breezed.documents.figures import is_figure
from breezed.documents.layout.draft import Span
from breezed.documents.layout.pieces import Line, Piece, Rule
from breezed.documents.layout.wrapping import Band


def columns_of(lines: list[Line]) -> list[Span]:
    """The fullest lines say where the columns are. A piece that reaches over two is merged."""
    columns: list[Span] = []
    for line in sorted(lines, key=lambda line: -len(line.pieces)):
        if len(line.pieces) < 2:
            break
        met, new = [overlapped(piece, columns) for piece in line.pieces], []
        for piece, own in zip(line.pieces, met, strict=True):
            if not own:
                new.append((piece.left, piece.right))
            elif len(own) == 1:
                left, right = columns[own[0]]
                if (piece.left < left or piece.right > right) and met.count(own) == 1:
                    columns[own[0]] = min(left, piece.left), max(right, piece.right)
        columns = sorted(columns + new) if new else columns
    return _without_strays(columns, lines)


def overlapped(piece: Piece, columns: list[Span]) -> list[int]:
    """The columns that the piece reaches into. They are in order, from left to right."""
    first = end = bisect(columns, (piece.right,))
    while first and columns[first - 1][1] > piece.left:
        first -= 1
    return [first] if end - first == 1 else list(range(first, end))


def _without_strays(columns: list[Span], lines: list[Line]) -> list[Span]:
    """Neighbours that no line fills both of are one column.

    So a centred heading meets its figures, which are set right, and a label its indented ones.
    """
    while len(columns) > 1:
        unsettled = set(range(len(columns) - 1))
        for line in sorted(lines, key=lambda line: -len(line.pieces)):
            met = (overlapped(piece, columns) for piece in line.pieces)
            filled = {own[0] for own in met if len(own) == 1}
            if not (unsettled := {at for at in unsettled if not {at, at + 1} <= filled}):
                break
        gaps = [(after[0] - before[1], at) for at, (before, after) in enumerate(pairwise(columns))]
        if not (strays := [(gap, at) for gap, at in gaps if at in unsettled or gap < 0]):
            break
        _, at = min(strays)
        # Headings that are set left lie nearer to the figures before them than to their own. Where
        # headings and cells alternate, they pair off in order, after a first column without one.
        first = last = at
        while first - 1 in unsettled:
            first -= 1
        while last + 1 in unsettled:
            last += 1
        if last > first and (first == 0 or (last - first) % 2 == 0):
            at = first + (last - first) % 2
        columns[at : at + 2] = [(columns[at][0], max(columns[at][1], columns[at + 1][1]))]
    return columns


def nearest(piece: Piece, columns: list[Span]) -> int:
    """The column that shares most with the piece, or else lies closest to it."""
    shared = [min(piece.right, right) - max(piece.left, left) for left, right in columns]
    return shared.index(max(shared))


def band_of(line: Line, columns: list[Span]) -> Band:
    """A line of the table's body."""
    band = Band(line, [[] for _ in columns])
    for whole in line.pieces:
        if len(own := overlapped(whole, columns)) == 1:
            band.cells[own[0]].append(whole)
            continue
        for piece in parted(whole, columns) if len(line.pieces) > 1 else [whole]:
            own = overlapped(piece, columns)
            is_label = own and not is_figure(piece.text) and not band.cells[own[0]]
            band.cells[own[0] if is_label else nearest(piece, columns)].append(piece)
    return band


def parted(piece: Piece, columns: list[Span], slack: float = 0.3) -> list[Piece]:
    """The piece, cut where cells stood so close that they were taken for one."""
    own = overlapped(piece, columns)
    if len(own) < 2 or len(piece.words) < 2:
        return [piece]
    spaces = [after[1] - before[2] for before, after in pairwise(piece.words)]
    parts, start, room = [], 0, slack * piece.height
    for upper, lower in pairwise(own):
        for at in range(start + 1, len(piece.words)):
            before, after = piece.words[at - 1], piece.words[at]
            is_wide = spaces[at - 1] > 1.3 * min(spaces) or is_figure(after[0]) or len(spaces) == 1
            is_between = (
                before[2] < columns[lower][0] + room and after[1] > columns[upper][1] - room
            )
            is_set = (
                min(abs(after[1] - columns[lower][0]), abs(before[2] - columns[upper][1])) < room
            )
            if is_between and (is_wide or is_set):
                parts.append(piece.part(piece.words[start:at]))
                start = at
                break
    return [*parts, piece.part(piece.words[start:])] if parts else [piece]


def header_rows(lines: list[Line], columns: list[Span], rules: list[Rule]) -> list[list[str]]:
    """A row for each line of the header, with a heading over every column that it stands for."""
    rows: list[list[str]] = []
    for at, line in reversed(list(enumerate(lines))):
        pieces = line.pieces
        if len(pieces) > (0.6 if rows else 0.45) * len(columns) and len(pieces) > 1:
            pieces = [part for piece in pieces for part in parted(piece, columns)]
        spans = [overlapped(piece, columns) or [nearest(piece, columns)] for piece in pieces]
        floor = lines[at + 1].y if rows else line.bottom + line.height / 2
        under = [rule for rule in rules if line.y < rule.at < floor]
        row = [""] * len(columns)
        for number, piece in enumerate(pieces):
            span = spans[number]
            taken = {column for other in spans if other is not span for column in other}
            is_sparse = 2 * len(pieces) < len(columns)
            if span != [0] and (
                rows or (is_sparse and not (at and is_stacked(piece, lines[at - 1])))
            ):
                free = {column for column in range(1, len(columns)) if column not in taken}
                ruled = _underlined(piece, columns, under, free)
                widest = -(-(len(columns) - 1) // len(pieces)) + 1
                runs = _centred(piece, span, columns, free, widest)
                if rows and len(span) == 1:
                    goes_on = is_stacked(piece, lines[at + 1])
                    runs = [run for run in runs if _is_a_group(rows[0], run, must_repeat=goes_on)]
                elif not rows and not (len(columns) - 1) % len(pieces):  # Each may have its share.
                    size = (len(columns) - 1) // len(pieces)
                    share = range(1 + number * size, 1 + (number + 1) * size)
                    runs = [share] if set(span) <= set(share) else runs
                span = ruled or list(max(runs, key=len, default=span))
            elif taken.intersection(span) or span[0] == 0:
                span = [nearest(piece, columns)]
            spans[number] = span
            for column in span:
                row[column] = f"{row[column]} {piece.text}".lstrip()
        rows.insert(0, row)
    return rows


def is_stacked(piece: Piece, below: Line, slack: float = 0.2) -> bool:
    """Whether the other line has a piece that is set as this one is: left, centred or right."""
    return any(
        min(abs(other.left - piece.left), abs(other.x - piece.x), abs(other.right - piece.right))
        < slack * piece.height
        for other in below.pieces
    )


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
