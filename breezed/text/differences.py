"""Where two wordings of a sentence differ, word by word."""

from difflib import SequenceMatcher
from typing import NamedTuple

from breezed.patterns import regex
from breezed.text.words import UNSPACED

MOST_TOKENS = 1500  # Comparing takes the square of their number.
# A figure with its separators, a word, or any other character.
_TOKEN = regex(rf"\d+(?:[.,]\d+)*|[^\W\d{UNSPACED}]+|\S")

Span = tuple[int, int]


class Change(NamedTuple):
    """A stretch of the first text, and the stretch of the second that is in its place."""

    old: Span
    new: Span


def tokens_of(text: str) -> list[Span]:
    return [token.span() for token in _TOKEN.finditer(text)]


def changes(old: str, new: str) -> list[Change]:
    """To make them all turns the first text into the second, but for its spaces."""
    ours, theirs = tokens_of(old), tokens_of(new)
    if max(len(ours), len(theirs)) > MOST_TOKENS:
        return [Change((0, len(old)), (0, len(new)))]
    matcher = SequenceMatcher(
        None, [old[a:b] for a, b in ours], [new[a:b] for a, b in theirs], autojunk=False
    )
    found = []
    for kind, first, end, its_first, its_end in matcher.get_opcodes():
        if kind != "equal":
            (a, b), (c, d) = _gap(ours, first, end, old), _gap(theirs, its_first, its_end, new)
            while a < b and c < d and old[a] == new[c] and old[a].isspace():
                a, c = a + 1, c + 1
            while a < b and c < d and old[b - 1] == new[d - 1] and old[b - 1].isspace():
                b, d = b - 1, d - 1
            found.append(Change((a, b), (c, d)))
    return found


def _gap(tokens: list[Span], first: int, end: int, text: str) -> Span:
    """These tokens, with the spaces on both sides."""
    return tokens[first - 1][1] if first else 0, tokens[end][0] if end < len(tokens) else len(text)
