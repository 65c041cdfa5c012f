"""Parts a page that is set in columns, so that two columns of prose are not taken for a table."""

from collections.abc import Iterator

from breezed.documents.layout.pieces import Piece

PROSE_CHARS = 24  # In a line of the narrowest column.
PROSE_LINES = 4
LEAST_SHARE = 0.22  # Of the text's width, on either side of a gutter.
MOST_DEPTH = 8


def regions(pieces: list[Piece], depth: int = 0) -> list[list[Piece]]:
    """The page's parts, in the order of reading. None has columns of prose side by side."""
    if not pieces:
        return []
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    narrow = [p for p in pieces if len(p.text) >= PROSE_CHARS and p.width < 0.7 * (right - left)]
    for stack in _paragraphs(narrow) if depth < MOST_DEPTH else ():
        for x in (max(p.right for p in stack) + 1, min(p.left for p in stack) - 1):
            if parts := _parted(pieces, stack, x, LEAST_SHARE * (right - left)):
                return [region for part in parts for region in regions(part, depth + 1)]
    return [pieces]


def _paragraphs(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Stacks of lines of one width that run on from one another, the tallest first."""
    stacks: list[list[Piece]] = []
    growing: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top):
        height = piece.height
        growing = [stack for stack in growing if piece.top - stack[-1].bottom < 0.8 * height]
        for stack in growing:
            last = stack[-1]
            if (
                abs(piece.left - last.left) < 2.5 * height
                and abs(piece.right - last.right) < 0.2 * last.width
            ):
                stack.append(piece)
                break
        else:
            stacks.append([piece])
            growing.append(stacks[-1])
    for stack in sorted(stacks, key=len, reverse=True):
        runs_on = sum(p.text[0].isalpha() and not p.text[0].isupper() for p in stack[1:])
        if len(stack) >= PROSE_LINES and 2 * runs_on >= len(stack):
            yield stack


def _parted(
    pieces: list[Piece], stack: list[Piece], x: float, least_width: float
) -> list[list[Piece]]:
    """What is above, on the left, on the right and below, if a gutter runs down at `x`."""
    crossing = [piece for piece in pieces if piece.left < x < piece.right]
    top = max((p.y for p in crossing if p.y < stack[0].y), default=float("-inf"))
    bottom = min((p.y for p in crossing if p.y >= stack[0].y), default=float("inf"))
    if bottom < stack[-1].y:
        return []
    margin = stack[0].height / 2
    above, left, right, below = parts = [list[Piece]() for _ in range(4)]
    for piece in pieces:
        if piece.y < top + margin:
            above.append(piece)
        elif piece.y > bottom - margin:
            below.append(piece)
        else:
            (left if piece.x < x else right).append(piece)
    beside = [
        p for p in (right if stack[0].x < x else left) if stack[0].top < p.y < stack[-1].bottom
    ]
    # A table's long cell has one line of short ones beside it, and a column has as many as it.
    if len({round(p.y / p.height) for p in beside}) < 0.6 * len(stack):
        return []
    is_wide = max(p.right for p in beside) - min(p.left for p in beside) > least_width
    return parts if is_wide else []
