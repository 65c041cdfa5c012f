"""The units that a question points at by their place, or that an earlier answer cited."""

import re

from breezed.evidence.pool import Pool, Standing
from breezed.evidence.units import Kind, Unit
from breezed.patterns import regex

NEIGHBOURS = 2  # On each side of a cited sentence: a follow-up often asks what stands beside it.
QUOTE_CHARS = 40  # Enough of a quote to find it again.

_NUMBERS = r"\d{1,6}(?:\s?(?:[-–,&]|to|through|and|bis|und|à|et|y)\s?\d{1,6}){0,20}"
_NOUNS = {
    "page": r"pages?|pp?\.|seiten?|p[aá]ginas?|pagin[ae]|страниц[аеыу]|стр\.",
    "slide": r"slides?|folien?|diapositiv[ae]s?",
    "line": r"lines?|zeilen?|lignes?|l[ií]neas?",
    "row": r"rows?",
}
# Such as "page 47", "rows 3–9 and 12", or 第47页.
_POINTER = regex(
    rf"\b(?:{'|'.join(f'(?P<{kind}>{noun})' for kind, noun in _NOUNS.items())})\s?"
    rf"(?P<numbers>{_NUMBERS})\b|(?P<han>\d{{1,4}})\s?(?:[页頁]|ページ)",
    re.I,
)
_RANGE = regex(r"(\d+)(?:\s?(?:[-–]|to|through|bis|à)\s?(\d+))?", re.I)


def pointed_at(question: str, pool: Pool) -> list[int]:
    """The units on the pages, slides, lines or rows that it names, in the user's own documents."""
    wanted = [
        (next((kind for kind in _NOUNS if found[kind]), "page"), int(low), int(high or low))
        for found in _POINTER.finditer(question)
        for low, high in _RANGE.findall(found["numbers"] or found["han"])
    ]
    if not wanted:
        return []
    cited = [index for index, candidate in enumerate(pool.candidates) if candidate.n]
    documents = pool.having(Standing.GIVEN) or pool.having(Standing.EARLIER) or cited

    def is_wanted(document: int, unit: Unit) -> bool:
        block = pool.candidates[document].document.blocks[unit.block]
        is_row = unit.kind is Kind.ROW
        spans = {
            "page": (block.page, block.page),
            "slide": (block.slide, block.slide),
            "row": (unit.number * is_row, unit.number * is_row),
            "line": (unit.number, unit.number and unit.number + unit.text.count("\n")),
        }
        return any(
            low <= spans[kind][1] and 0 < spans[kind][0] <= high for kind, low, high in wanted
        )

    return [at for own in documents for at in pool.span(own) if is_wanted(own, pool.units[at])]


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
