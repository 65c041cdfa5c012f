"""Holds an answer to what its question fixes: the year, the time and whom it is about.

These are rules and not weights, so that no number of agreeing sources can outvote them.
"""

import re
from datetime import date
from typing import NamedTuple

from breezed.evidence.need import Fact
from breezed.finding.readings import Reading
from breezed.finding.stretches import Stretch
from breezed.patterns import regex
from breezed.text.words import content_stems

NEAR_YEARS = 8  # A year this near to the one asked for is a rival to it, and no date of birth.
YEAR_DAYS = 365
_OPENS_WITH_A_YEAR = regex(r"(?:\w+ ){0,2}((?:1[5-9]|20)\d\d)(?:,|:| [—–-])")
_YEAR = regex(r"(?<![\d$€£,])(?<!\d\.)(?:1[5-9]|2[01])\d\d(?![.,]?\d)")


class Misfit(NamedTuple):
    """Why a reading cannot be the answer."""

    why: str  # These words follow "the source".
    is_certain: bool = True  # Not where the page only lacks a word, which it may spell otherwise.


def misfit(fact: Fact, reading: Reading, page: str) -> Misfit | None:
    """`page` is the text around the reading, and that which tells whom its document is about."""
    stems = frozenset(content_stems(page))
    absent = (name for name in fact.names if not _is_named(name, page, stems))
    unnamed = (Misfit(f"does not mention {name}", is_certain=False) for name in absent)
    return _other_year(fact, reading, stems) or _too_old(fact, reading) or next(unnamed, None)


def written(stretch: Stretch) -> str:
    """Its date, or only the year of an old one."""
    return stretch.date[:4] if (stretch.age or 0) > YEAR_DAYS else stretch.date


def _other_year(fact: Fact, reading: Reading, page: frozenset[str]) -> Misfit | None:
    if not fact.years:
        return None
    stretch, asked = reading.stretch, " or ".join(map(str, sorted(fact.years)))
    # The nearest words that name a year decide.
    for text in (reading.sentence, stretch.title, stretch.text):
        named = {int(year) for year in _YEAR.findall(text)}
        if named & fact.years:
            return None
        others = named - {int(year) for year in _YEAR.findall(reading.answer)}
        if rivals := [
            year for year in others if min(abs(year - own) for own in fact.years) <= NEAR_YEARS
        ]:
            return Misfit(f"speaks of {max(rivals)}, not {asked}")
    its_year = int(stretch.date[:4]) if stretch.age is not None else None
    is_on_the_page = any(str(year) in page for year in fact.years)
    if its_year in fact.years or (is_on_the_page and (its_year or 10**4) >= min(fact.years) - 1):
        return None
    why = f"is from {its_year}, and not about {asked}" if its_year else f"does not mention {asked}"
    return Misfit(why, is_certain=False)


def _too_old(fact: Fact, reading: Reading) -> Misfit | None:
    age = reading.stretch.age
    opening = _OPENS_WITH_A_YEAR.match(reading.sentence)
    if fact.needs_a_date and opening and int(opening[1]) < date.today().year - 1:
        return Misfit(f"speaks of {opening[1]}")
    if age is None:
        # The user knows how old their own file is.
        is_needed = fact.needs_a_date and reading.stretch.is_on_the_web
        return Misfit("has no date", is_certain=False) if is_needed else None
    if fact.most_days is None or age <= fact.most_days:
        return None
    return Misfit(f"is from {written(reading.stretch)}")


def _is_named(name: str, page: str, stems: frozenset[str]) -> bool:
    """By one of its words, by its initials, or by the words that it is the initials of."""
    if not stems.isdisjoint(content_stems(name)):
        return True
    if name.isupper():
        return bool(re.search(r"\w+ (?:[a-z]{2,3} )?".join(map(re.escape, name)), page))
    initials = [re.escape(word[0]) for word in name.split()]
    return len(initials) > 1 and bool(re.search(r"\b" + r"\.?".join(initials) + r"\b", page))
