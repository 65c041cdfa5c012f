"""The documents that an answer may draw on, cut into units."""

import copy
import enum
from collections.abc import Sequence
from itertools import accumulate
from typing import Self

import msgspec

from breezed.documents.document import Document
from breezed.evidence.contain import contain_line
from breezed.evidence.units import cut

TITLE_CHARS = 120
FOR_ANOTHER_QUERY = 0.3  # The weight of a file that only another query has found.


class Standing(enum.Enum):
    """How strong a claim a document has on the budget."""

    GIVEN = enum.auto()  # The user points at it now: it goes in whole if it fits.
    EARLIER = enum.auto()  # A file of an earlier message: it fills what the others leave.
    FOUND = enum.auto()  # Only what bears on the question goes in.


class Candidate(msgspec.Struct, frozen=True):
    """A document that may become a source."""

    document: Document
    standing: Standing = Standing.FOUND
    n: int = 0  # The number that it had in an earlier answer, and keeps.
    quotes: tuple[str, ...] = ()  # What an earlier answer cited of it.
    weight: float = 1  # Less, where a search has found a better document.
    asked: str = ""  # The question, less the words that only name this document.
    # Where several lookups were made in the library: those two for each one that found it.
    by_query: dict[str, tuple[float, str]] = {}


class Pool:
    """A unit is known by its index in `units`, where the documents stand one after another."""

    def __init__(self, candidates: Sequence[Candidate], budget: int) -> None:
        self.candidates, self.budget = candidates, budget
        self.titles = [contain_line(c.document.title, TITLE_CHARS) for c in candidates]
        self.by_document = [cut(candidate.document, budget) for candidate in candidates]
        self.units = [unit for units in self.by_document for unit in units]
        self.owner = [index for index, units in enumerate(self.by_document) for _ in units]
        self.first = [0, *accumulate(map(len, self.by_document))]

    def for_query(self, query: str) -> Self:
        """The same units, with each file weighted as the library found it for this query."""

        def weighted(candidate: Candidate) -> Candidate:
            weight, asked = candidate.by_query.get(query, (FOR_ANOTHER_QUERY, ""))
            return msgspec.structs.replace(candidate, weight=weight, asked=asked)

        pool = copy.copy(self)
        pool.candidates = [weighted(own) if own.by_query else own for own in self.candidates]
        return pool

    def span(self, document: int) -> range:
        """The indexes of one document's units."""
        return range(self.first[document], self.first[document + 1])

    def size(self, document: int) -> int:
        """What one document costs whole, in characters."""
        return sum(unit.cost for unit in self.by_document[document])

    def having(self, standing: Standing) -> list[int]:
        """The documents of this standing that have any text."""
        having = (c.standing is standing for c in self.candidates)
        return [index for index, has in enumerate(having) if has and self.by_document[index]]
