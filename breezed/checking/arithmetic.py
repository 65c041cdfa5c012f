"""Whether a figure that no source gives follows from those that one does."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from msgspec.structs import replace

from breezed.patterns import regex
from breezed.text.amounts import Amount
from breezed.text.measures import MEASURES

MOST_FIGURES = 8  # Among more, some sum would match by chance.

# A claim must say that it works something out. Otherwise a wrong figure could pass as a sum.
_ADDS = regex(r"\b(?:total\w*|together|altogether|combined|sum|in all|overall|both|plus)\b", re.I)
_SUBTRACTS = regex(
    r"\b(?:than|differen\w+|later|earlier|after|before|apart|took|lasted|remain\w*|left|aged?|old"
    r"|(?:\w+(?:ed|ose|ell|rew)|up|down) by|(?:in|de)crease|rise|drop|gap)\b",
    re.I,
)
_DIVIDES = regex(r"\b(?:times|per|each|average|mean)\b", re.I)


def follows(amount: Amount, claim: str, given: Sequence[Amount]) -> bool:
    """Whether `amount` is a sum, a difference, a ratio or a change of the `given` figures."""
    if amount.qualifier in ("above", "below"):  # Some result would always lie on its side.
        return False
    figures = [figure for figure in given if not figure.idiom][:MOST_FIGURES]
    return any(map(amount.matches, _results(amount, claim, figures)))


def _results(amount: Amount, claim: str, figures: list[Amount]) -> Iterator[Amount]:
    def result(value: float, like: Amount | None = None) -> Amount:
        return Amount(value, like.unit if like else None)

    alike = [
        (a, b) for a, b in permutations(figures, 2) if (a.unit, a.is_year) == (b.unit, b.is_year)
    ]
    if _ADDS.search(claim):
        for size in range(2, len(figures) + 1):
            for terms in combinations(figures, size):
                if len({term.unit for term in terms}) == 1 and not any(t.is_year for t in terms):
                    yield result(sum(term.value for term in terms), terms[0])
    if _SUBTRACTS.search(claim):
        for a, b in alike:
            difference = result(abs(a.value - b.value), a)
            if a.is_year:
                yield replace(difference, unit=MEASURES["year"])
            else:
                yield replace(difference, unit=None) if a.unit == MEASURES["%"] else difference
    for a, b in alike if amount.unit == MEASURES["%"] else ():
        if b.value and not a.is_year and a.unit != amount.unit:
            yield result(100 * a.value / b.value)
            yield result(100 * abs(a.value - b.value) / b.value)
    for a, b in permutations(figures, 2) if _DIVIDES.search(claim) else ():
        if b.value and not (a.is_year or b.is_year):
            yield from (result(a.value / b.value), result(a.value * b.value))
