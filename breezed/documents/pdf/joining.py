"""Joins a page's words into pieces: lines of prose, and the lines of cells."""

from bisect import bisect
from collections.abc import Iterable

from breezed.documents.figures import is_figure, raised
from breezed.documents.layout.pieces import (
    CURRENCIES,
    MARK_CHARS,
    RAISED_BY,
    SMALLER,
    Piece,
    Rule,
    Word,
    is_level,
    with_marks_in_place,
)
from breezed.documents.pdf.view import Box

# In heights of the line.
TOUCHING = 0.1
FIGURE_GAP = 0.36
CELL_GAP = 0.55
WIDEST_SPACE = 0.8


def pieces_of(
    placed: Iterable[tuple[str, Box]], down: list[Rule], *, signs_follow: bool
) -> list[Piece]:
    """A piece ends at a wide gap, between two figures, and at one of these rules."""
    places, pieces = [rule.at for rule in down], list[Piece]()
    words: list[Word] = []
    top = bottom = 0.0  # Of its longest word, since a sign or a mark may be in another font.
    longest = 0

    def is_ruled(left: float) -> bool:
        between = down[bisect(places, words[-1][2] - 0.5) : bisect(places, left + 0.5)]
        return any(rule.start < (top + bottom) / 2 < rule.end for rule in between)

    for text, (left, its_top, right, its_bottom) in placed:
        if words:
            height, gap = bottom - top, left - words[-1][2]
            is_next = its_bottom == bottom and TOUCHING * height < gap < FIGURE_GAP * height
            if is_next and text[0].isalpha() and not places and longest > 3:  # As most words are.
                words.append((text, left, right))
                continue
            shared = min(bottom, its_bottom) - max(top, its_top)
            goes_on = shared > 0.3 * min(height, its_bottom - its_top) and gap > -height / 2
            if (
                not goes_on
                or _is_parted(words[-1], text, gap / height, height, signs_follow)
                or (places and is_ruled(left))
            ):
                pieces.append(Piece.of(words, top, bottom, len(pieces)))
                words, longest = [], 0
            elif (
                bottom - its_bottom > RAISED_BY * height
                and its_bottom - its_top < SMALLER * height
                and len(text) <= MARK_CHARS
            ):
                words[-1] = words[-1][0] + raised(text), words[-1][1], right
                continue
            elif gap < TOUCHING * height and text[0] in ",.;:)%":
                words[-1] = words[-1][0] + text, words[-1][1], right
                continue
        words.append((text, left, right))
        if len(text) > longest:
            top, bottom, longest = its_top, its_bottom, len(text)
    if words:
        pieces.append(Piece.of(words, top, bottom, len(pieces)))
    return with_marks_in_place(pieces)


def _is_parted(word: Word, text: str, gap: float, height: float, signs_follow: bool) -> bool:
    """Whether `text` begins another cell. The gap before it is in heights."""
    last, left, right = word
    if gap > CELL_GAP:  # In a typewriter's face, one space is that wide.
        return gap > WIDEST_SPACE or gap * height > 1.15 * (right - left) / len(last)
    if text in CURRENCIES:
        return not signs_follow and (last in ("%", "—", "–") or is_figure(last))
    if last in CURRENCIES:
        return signs_follow and is_figure(text)
    if last[-1] in "0123456789)%" and text[0] in "0123456789($€£-−–":
        is_whole = "." in last or "," in last  # Else a space may part its thousands.
        return (gap > FIGURE_GAP or is_whole) and is_figure(last) and is_figure(text)
    return False


def in_any_direction(placed: Iterable[tuple[str, Box]]) -> list[Piece]:
    """For a page with Arabic or Hebrew, where the next word may be on either side."""
    pieces: list[Piece] = []
    for text, (left, top, right, bottom) in placed:
        piece, last = (
            Piece(text, left, top, right, bottom, [], len(pieces)),
            pieces[-1] if pieces else None,
        )
        if (
            last
            and is_level(last, piece)
            and max(left - last.right, last.left - right) < 3 * last.height
        ):
            last.text, last.left, last.right = (
                f"{last.text} {text}",
                min(left, last.left),
                max(right, last.right),
            )
        else:
            pieces.append(piece)
    for piece in pieces:
        piece.words = [(piece.text, piece.left, piece.right)]
    return pieces
