"""How likely a reading is to be the answer: a logistic regression on a few signs."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from breezed.evidence.need import Fact
from breezed.finding.readings import Reading
from breezed.text.words import content_stems

FRESH_DAYS, STALE_DAYS = 8, 365  # A page's age counts from the one to the other.
MARGIN_SCALE = 3  # A margin of this much gives three quarters of a vote.
MOST_ODDS = 6  # The checker is no more often right when it is surer than this.


class Signs(NamedTuple):
    """What speaks for and against a reading. Each is of the order of 1."""

    pages: float  # The votes of the pages that give this answer, one each.
    share: float  # The votes of all stretches that give it, of all that were cast.
    margin: float  # The reader's, where it is surest.
    place: float  # How early the first of those stretches was ranked.
    titles: float  # How many pages have the answer in their titles.
    echo: float  # How much of it only repeats the question.
    stale: float  # How much older its newest page is than the question, or than the other pages.
    old: float  # How old that page is, where a later event would give another answer.
    entailed: float  # The checker's odds that the stretch states it.
    rival: float  # The same for another answer.


# `python -m benchmarks.findings` fits these.
WEIGHTS = Signs(
    pages=1.26,
    share=1.17,
    margin=0.36,
    place=1.15,
    titles=1.09,
    echo=-0.74,
    stale=-0.93,
    old=-1.45,
    entailed=0.41,
    rival=-0.27,
)
BIAS = -4.1


def signs_of(
    fact: Fact,
    reading: Reading,
    readings: Sequence[Reading],
    titles: Sequence[frozenset[str]],
    entailed: Mapping[Reading, float],
) -> Signs:
    """`readings` are all that vote, `titles` the stems of each page's, and `entailed` has the
    checker's log odds for those that it was asked about.
    """
    agreeing = [own for own in readings if own.agrees_with(reading.key)] or [reading]
    by_page = {own.stretch.document: vote(own) for own in sorted(agreeing, key=vote)}
    rivals = (odds for own, odds in entailed.items() if not own.agrees_with(reading.key))
    ages = (own.stretch.age for own in readings if own.stretch.age is not None)
    newest = 0 if fact.most_days else min(ages, default=0)
    age = min(own.stretch.age or 0 for own in agreeing)
    if fact.years and not fact.most_days:  # A page of any age may speak of that year.
        age = 0
    is_on_the_web = all(own.stretch.is_on_the_web for own in agreeing)
    return Signs(
        pages=math.log1p(sum(by_page.values())),
        share=sum(map(vote, agreeing)) / (sum(map(vote, readings)) + 0.1),
        margin=_within(max(own.margin for own in agreeing), 12) / 5,
        place=1 / (1 + min(own.stretch.place for own in agreeing)),
        titles=math.log1p(sum(not reading.key.isdisjoint(title) for title in titles)),
        echo=1 - len(reading.key) / len(set(content_stems(reading.answer))),
        stale=_staleness(age - newest),
        old=_staleness(age) if is_on_the_web and (fact.picks_one or fact.most_days) else 0,
        entailed=_within(entailed.get(reading, 0), MOST_ODDS) / 3,
        rival=_within(max(rivals, default=-MOST_ODDS), MOST_ODDS) / 3,
    )


def chance_of(signs: Signs) -> float:
    """That a reading with these signs is right."""
    return _chance(BIAS + sum(weight * sign for weight, sign in zip(WEIGHTS, signs, strict=True)))


def vote(reading: Reading) -> float:
    """From 0 to 1, and a half where the reader is torn between it and no answer."""
    return _chance(reading.margin / MARGIN_SCALE)


def _staleness(days: int) -> float:
    return min(1, math.log(max(1, days / FRESH_DAYS)) / math.log(STALE_DAYS / FRESH_DAYS))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-_within(log_odds, 30)))


def _within(value: float, most: float) -> float:
    return max(-most, min(most, value))
