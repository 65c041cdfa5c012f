"""The units that a question points at by their place, or that were quoted or cited."""

from collections.abc import Sequence
from itertools import islice

from breezed.evidence.need import Place
from breezed.evidence.pool import Pool, Standing
from breezed.evidence.units import Kind, Unit

NEIGHBOURS = 2  # On each side of a cited sentence: a follow-up often asks what stands beside it.
QUOTE_CHARS = 40  # Enough of a quote to find it again.


def pointed_at(wanted: Sequence[Place], pool: Pool) -> list[int]:
    """The units on these pages, slides, lines or rows, in the user's own documents."""
    if not wanted:
        return []
    cited = [index for index, candidate in enumerate(pool.candidates) if candidate.n]
    documents = pool.having(Standing.GIVEN) or pool.having(Standing.EARLIER) or cited

    def is_wanted(document: int, unit: Unit) -> bool:
        block = pool.candidates[document].document.blocks[unit.block]
        row = unit.number if unit.kind is Kind.ROW else 0
        spans = {
            "page": (block.page, block.page),
            "slide": (block.slide, block.slide),
            "row": (row, row),
            "line": (unit.number, unit.number and unit.number + unit.text.count("\n")),
        }
        return any(
            low <= spans[kind][1] and 0 < spans[kind][0] <= high for kind, low, high in wanted
        )

    return [at for own in documents for at in pool.span(own) if is_wanted(own, pool.units[at])]


def with_these_words(texts: Sequence[tuple[int, str]], pool: Pool) -> list[int]:
    """The units that have these texts, each of which comes with the index of its document."""
    found = ((at for at in pool.span(own) if text in pool.units[at].text) for own, text in texts)
    return [at for units in found for at in islice(units, 1)]


def cited_before(pool: Pool) -> list[int]:
    """The units that an earlier answer quoted, and after them their neighbours."""
    quoted = []
    for document, candidate in enumerate(pool.candidates):
        for quote in candidate.quotes:
            opening = quote.strip()[:QUOTE_CHARS]
            quoted += [at for at in pool.span(document) if opening in pool.units[at].text][:1]
    near = (
        at + side * distance
        for distance in range(1, NEIGHBOURS + 1)
        for at in quoted
        for side in (1, -1)
        if at + side * distance in pool.span(pool.owner[at])
    )
    return [*quoted, *near]
