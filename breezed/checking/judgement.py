"""A verdict on one claim, before it becomes a citation."""

import msgspec

from breezed.checking.reading import Sentence
from breezed_protocol.parts import Difference, Judge, QuotedTable, Reason

QUOTE_CHARS = 1200


class Judgement(msgspec.Struct, frozen=True):
    """Against one source, or several together."""

    claim: str
    reason: Reason | None  # None when it is supported.
    by: Judge
    quoted: list[Sentence]
    share: float  # Of the claim's words and figures, those that the source holds.
    differs: Difference | None = None
    cause: str | None = None
    is_unsure: bool = False
    cells: list[tuple[Sentence, int]] = []  # The rows and columns of those that decided it.

    @property
    def is_supported(self) -> bool:
        return self.reason is None

    def quote(self, n: int) -> str | None:
        """The words of one source that the verdict rests on."""
        return " … ".join(s.text for s in self.quoted if s.n == n)[:QUOTE_CHARS] or None

    def table(self, n: int) -> QuotedTable | None:
        """The part of a source's table around the cells that decided it."""
        own = [(row, at) for row, at in self.cells if row.n == n]
        if not own or not (grid := own[0][0].grid):
            return None
        return grid.excerpt([(row.line, at) for row, at in own if row.grid is grid])
