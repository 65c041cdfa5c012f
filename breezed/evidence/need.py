"""What a question needs of its sources. The turn's Intent reads that from its wording."""

from typing import Literal, NamedTuple

import msgspec

from breezed.text.dates import Recency

Sought = Literal["date", "amount", "name"]


class Place(NamedTuple):
    """A range of pages, slides, lines or rows."""

    kind: str
    low: int
    high: int


class Fact(msgspec.Struct, frozen=True):
    """A question that a few words can answer, and what it fixes about them."""

    question: str  # As a reader takes it best: without "this week", which only a date can tell.
    before: str  # With an answer between them, these two state what was asked.
    after: str
    years: frozenset[int] = frozenset()
    names: tuple[str, ...] = ()
    # It asks which of many things fits, as "Which airline ...?" does and "How tall ...?" does not.
    picks_one: bool = False
    is_a_count: bool = False
    most_days: int | None = None  # The age past which a page cannot answer it.
    needs_a_date: bool = False  # Nor can a page of unknown age.

    @property
    def recency(self) -> Recency | None:
        """The filter that keeps a search to pages that are new enough."""
        spans: dict[Recency, int] = {"week": 14, "month": 90, "year": 10**4}
        return next(
            (span for span, days in spans.items() if 0 < (self.most_days or 0) <= days), None
        )

    def stated(self, answer: str) -> str:
        """The sentence that is true if this is the answer."""
        return f"{self.before}{answer}{self.after}"


class Need(msgspec.Struct, frozen=True):
    """A question, as ranking and selecting see it."""

    text: str
    recency: Recency | None = None  # How far back its answer may lie.
    seeks: Sought | None = None  # What a sentence that answers it must hold.
    places: tuple[Place, ...] = ()  # Those that it names, in the user's own documents.
    wants_totals: bool = False  # It may take all of a table's rows to answer it.
    wants_references: bool = False
