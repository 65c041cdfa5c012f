"""What a reading model gives, and how it is asked."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Span(NamedTuple):
    """The words of a passage that best answer a question."""

    text: str
    margin: float  # Its score over that of "no answer", which wins below 0.
    start: int = 0  # About where it starts in the passage.


class Reader(Protocol):
    """A small model that picks the answer to a question out of a passage."""

    async def spans(self, question: str, passages: Sequence[str]) -> list[Span] | None: ...
