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


class Need(msgspec.Struct, frozen=True):
    """A question, as ranking and selecting see it."""

    text: str
    recency: Recency | None = None  # How far back its answer may lie.
    seeks: Sought | None = None  # What a sentence that answers it must hold.
    places: tuple[Place, ...] = ()  # Those that it names, in the user's own documents.
    wants_totals: bool = False  # It may take all of a table's rows to answer it.
    wants_references: bool = False
