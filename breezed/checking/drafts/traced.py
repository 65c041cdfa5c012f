"""A text that remembers, through every change, where each of its characters came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from breezed.checking.claims import prose_and_code

ADDED = -1  # The origin of a character that the first text did not have.
_NO_LINE_END = re.compile(r"[^\n]")


class Edit(NamedTuple):
    """What takes the place of a stretch of text."""

    start: int
    end: int
    new: str = ""


class Traced:
    """`origins` has an index into the first text for each character."""

    def __init__(self, text: str, origins: Sequence[int] | None = None) -> None:
        self.text, self.origins = text, range(len(text)) if origins is None else origins

    @cached_property
    def prose(self) -> str:
        """The text with its code and formulas blanked out, and each character in its place."""
        pieces = prose_and_code(self.text)
        return "".join(prose + _NO_LINE_END.sub("\0", code) for prose, code, _ in pieces)

    def edited(self, edits: Iterable[Edit]) -> "Traced":
        """An edit that overlaps an earlier one is dropped."""
        pieces, origins, last = [], list[int](), 0
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            if start >= last:
                pieces += [self.text[last:start], new]
                origins += self.origins[last:start]
                is_a_swap = len(new) == end - start == 1
                origins += [self.origins[start]] if is_a_swap else [ADDED] * len(new)
                last = end
        if not pieces:
            return self
        return Traced("".join([*pieces, self.text[last:]]), [*origins, *self.origins[last:]])

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Traced":
        """As `re.sub`, outside code."""
        found = pattern.finditer(self.prose)
        written = ((own, new if isinstance(new, str) else new(own)) for own in found)
        return self.edited(Edit(*own.span(), text) for own, text in written if text != own[0])

    def stripped(self) -> "Traced":
        start, end = len(self.text) - len(self.text.lstrip()), len(self.text.rstrip())
        return Traced(self.text[start:end], self.origins[start:end])
