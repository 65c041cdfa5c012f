"""What stands on a page, and where. `y` grows downward, and the text is upright."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec

from breezed.documents.figures import raised

Word = tuple[str, float, float]  # Its text, its left edge and its right edge.
# Raised text, beside the height of its line.
RAISED_BY = 0.16
SMALLER = 0.85
MARK_CHARS = 6
MOST_STRAYS = 60  # More are the cells of a table that was written column by column.
SOFT_HYPHEN = "\xad"  # Ends a piece whose hyphen is there only to break a word.
CURRENCIES = frozenset("$€£¥₹")
# A bullet, a glyph of a symbol font, or the number of an item or a footnote.
MARKER = re.compile(r"[•▪◦‣●■○□➢·*†‡o–\-\ue000-\uf8ff]|\(?\w{1,2}\)|\d{1,2}\.|[⁽⁾⁰¹²³⁴-⁹]{1,4}")


class Piece(msgspec.Struct, eq=False, gc=False):
    """Words on one line with no wide gap between them: a line of prose, or of a cell."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    words: list[Word]
    order: float = 0  # Its place in the order of reading.

    @classmethod
    def of(cls, words: list[Word], top: float, bottom: float, order: float = 0) -> "Piece":
        text = " ".join([word[0] for word in words])
        return cls(text, words[0][1], top, words[-1][2], bottom, words, order)

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def part(self, words: list[Word]) -> "Piece":
        """A piece of these words, at this one's height."""
        return Piece.of(words, self.top, self.bottom, self.order)

    def starting_with(self, sign: str) -> "Piece":
        """With a sign that takes no room, so that the piece stays in line with its column."""
        text, left, right = self.words[0]
        return self.part([(sign + text, left, right), *self.words[1:]])

    def ending_in(self, sign: str) -> "Piece":
        """As `starting_with`."""
        text, left, right = self.words[-1]
        return self.part([*self.words[:-1], (text + sign, left, right)])


class Rule(NamedTuple):
    """A drawn line. One that runs across is `at` a y, from one x to another."""

    at: float
    start: float
    end: float


class Page(NamedTuple):
    number: int
    height: float
    pieces: list[Piece]
    across: list[Rule]
    down: list[Rule]

    @classmethod
    def blank(cls, number: int) -> "Page":
        return cls(number, 1, [], [], [])


class Line(msgspec.Struct, eq=False, gc=False):
    """The pieces that stand at one height, from left to right."""

    pieces: list[Piece]
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


def lines_of(pieces: Iterable[Piece]) -> list[Line]:
    """The lines that these pieces make, from the top down."""
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if lines and (is_level(last := lines[-1], piece) or is_raised_after(piece, last.pieces[0])):
            last.pieces.append(piece)
            if piece.height > last.height * 1.3 and len(piece.text) > len(last.pieces[0].text):
                last.top, last.bottom = piece.top, piece.bottom  # A footnote's mark came first.
        else:
            lines.append(Line([piece], piece.top, piece.bottom))
    for line in lines:
        if len(line.pieces) > 1:
            line.pieces.sort(key=attrgetter("left"))
    return lines


def is_level(one: Line | Piece, other: Piece) -> bool:
    """Whether the two stand on one line."""
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.62 * min(one.bottom - one.top, other.bottom - other.top)


def with_signs_joined(pieces: list[Piece]) -> Iterator[Piece]:
    """A line's pieces, where a `$`, a `%` or a bullet that stands apart has joined its text."""
    last: Piece | None = None
    signs_follow = pieces[-1].text in CURRENCIES
    for piece in pieces:
        if last is None:
            last = piece
        elif signs_follow and piece.text in CURRENCIES and last.text[-1].isdigit():
            last = last.ending_in(f" {piece.text}")
        elif last.text in CURRENCIES and piece.text[0] in "0123456789(.-−–—":
            last = piece.starting_with(last.text)
        elif last.text[-1] in "0123456789)" and _is_suffix(piece, last):
            last = last.ending_in(piece.text)
        elif is_raised_after(last, piece):
            last = last.ending_in(raised(piece.text))
        elif _is_marker_of(last, piece):
            last = piece.part([*last.words, *piece.words])
        else:
            yield last
            last = piece
    if last:
        yield last


def is_raised_after(piece: Piece, mark: Piece) -> bool:
    """Whether `mark` is a power or a footnote's mark at the end of the piece."""
    height = piece.height
    is_above = piece.top < mark.bottom < piece.bottom - RAISED_BY * height
    is_small = mark.height < SMALLER * height and len(mark.text) <= MARK_CHARS
    return is_above and is_small and abs(mark.left - piece.right) < 0.4 * height


def _is_suffix(piece: Piece, figure: Piece) -> bool:
    is_near = piece.left - figure.right < (4 if piece.text == "%" else 1.5) * figure.height
    return is_near and not piece.text.strip("%) ⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹*")


def _is_marker_of(marker: Piece, piece: Piece) -> bool:
    is_near = piece.left - marker.right < 3.5 * piece.height
    has_words = sum(map(str.isalpha, piece.text[:12])) > 2
    return is_near and has_words and MARKER.fullmatch(marker.text) is not None


def joined(texts: Iterable[str]) -> str:
    """The lines of a cell or a paragraph as one text, with the words that they broke made whole."""
    whole = ""
    for text in filter(None, texts):
        if whole.endswith(SOFT_HYPHEN):
            whole = whole[:-1] + text
        elif (
            not whole or (whole[-1] == "-" and whole[-2:-1].strip()) or _is_wide(whole[-1], text[0])
        ):
            whole += text
        else:
            whole += " " + text
    return whole


def _is_wide(*characters: str) -> bool:
    """Chinese and Japanese leave no space where a line was broken."""
    return all(
        "\u3000" <= character <= "\u9fff" or character in "，：；（）" for character in characters
    )


def with_marks_in_place(pieces: list[Piece]) -> list[Piece]:
    """Some programs write a page's raised marks after all else. Each goes back beside its text."""
    strays = [
        piece
        for before, piece, after in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False)
        if len(piece.text) <= MARK_CHARS
        and not (before and _shares_height(before, piece))
        and not (after and _shares_height(after, piece))
    ]
    if not strays or len(strays) > MOST_STRAYS:
        return pieces
    pieces = list(pieces)
    for mark in strays:
        for piece in pieces:
            if piece.top < mark.bottom < piece.bottom and piece is not mark:
                if is_raised_after(piece, mark):
                    piece.text += raised(mark.text)
                    piece.words[-1] = piece.words[-1][0] + raised(mark.text), *piece.words[-1][1:]
                elif (
                    mark.right < piece.x
                    and mark.height < piece.height
                    and _is_marker_of(mark, piece)
                ):
                    piece.text, piece.left = f"{mark.text} {piece.text}", mark.left
                    piece.words.insert(0, mark.words[0])
                else:
                    continue
                pieces.remove(mark)
                break
    return pieces


def _shares_height(one: Piece, other: Piece) -> bool:
    return one.top < other.bottom and other.top < one.bottom
