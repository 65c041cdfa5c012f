"""Finds a table's columns in the way its pieces line up, and puts each piece in its own."""

from bisect import bisect
from itertools import pairwise

from breezed.documents.figures import is_figure
from breezed.documents.layout.draft import Span
from breezed.documents.layout.pieces import Line, Piece
from breezed.documents.layout.wrapping import Band

EDGE_SLACK = 0.3  # How far a word may miss its column's edge, in heights of its line.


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


def parted(piece: Piece, columns: list[Span]) -> list[Piece]:
    """The piece, cut where cells stood so close that they were taken for one."""
    own = overlapped(piece, columns)
    if len(own) < 2 or len(piece.words) < 2:
        return [piece]
    spaces = [after[1] - before[2] for before, after in pairwise(piece.words)]
    parts, start, room = [], 0, EDGE_SLACK * piece.height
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


def is_stacked(piece: Piece, below: Line, slack: float = 0.2) -> bool:
    """Whether the other line has a piece that is set as this one is: left, centred or right."""
    return any(
        min(abs(other.left - piece.left), abs(other.x - piece.x), abs(other.right - piece.right))
        < slack * piece.height
        for other in below.pieces
    )
