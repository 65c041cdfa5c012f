"""Weighs the model's scores and the wording's into one verdict.

Scores are log odds. `python -m benchmarks.checker` fits the weights, by logistic regression on
English claims, and cross-validates them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from breezed.checking.entailment import SURE, Odds
from breezed.checking.examining import Case
from breezed.checking.figures.labels import NAMED
from breezed.checking.wording import has_replaced_a_word
from breezed.patterns import regex

FULL_CLAIM_CHARS = 80  # A shorter claim is one that the model can judge with less help.


class Signals(NamedTuple):
    """What the verdict on a claim in prose is weighed from."""

    entails: float  # By the better of its premises.
    weakest: float  # The same, or that of its most doubtful part.
    length: float  # Up to 1.
    cohesion: float  # Of its wording, times its length.
    always: float = 1


WEIGHTS = Signals(0.24, 0.04, -3.79, 6.03, 1.78)
# The multilingual model finds entailment more readily. Asking this much more of a full-length claim
# has it flag over half of the false ones. A claim that it is surest of, in every part, passes in
# any words. These two numbers alone were chosen with other languages in sight.
STRICTER_ELSEWHERE, SUREST = 3.0, 6.5
TRANSLATED = 1.0  # What is asked of the model alone, where the source is in another language.
# Wording may make up for this much of the model's doubt at most, and for less in a short claim.
# The fitted rows have no short claim that is merely beside the point, so they cannot teach that.
MOST_HELP = 14
# Where one sentence has this share of the words, support is not spread over a page. Then the model
# has seen all of it, and is believed when it is this sure that a part is missing.
IN_ONE_SENTENCE, SURELY_MISSING = 0.7, -5.0
# A cell as a sentence is terse, and the model doubts any word that a claim has besides. A claim in
# the table's own words needs no more than its place, and one with no rival place gets this much.
WHOLLY_NAMED, FOR_ITS_PLACE = 0.9, 3.0
_LIST = regex(r"[a-z], (?:[\w-]+ ){0,2}[\w-]+,? (?:and|or) ")


def signals(case: Case, whole: Sequence[Odds], parts: Sequence[Odds]) -> Signals:
    entails = max(odds.entails for odds in whole)
    length = min(1, len(case.said.alone.text) / FULL_CLAIM_CHARS) ** 2
    weakest = min([entails, *(odds.entails for odds in parts)])
    return Signals(entails, weakest, length, case.match.cohesion * length)


def margin(case: Case, whole: Sequence[Odds], parts: Sequence[Odds]) -> float:
    """Above 0 for a claim that is supported. The further from 0, the surer."""
    if case.is_from_cells:
        return _of_cells(case, whole)
    own = signals(case, whole, parts)
    if case.is_translated:  # Wording has nothing to add.
        return own.entails - TRANSLATED
    wanted = set(case.said.facts.stems)
    held = max((len(wanted & sentence.stems) for sentence in case.match.quoted), default=0)
    is_in_one_sentence = held > 0 and held >= IN_ONE_SENTENCE * len(wanted)
    if is_in_one_sentence and own.weakest < SURELY_MISSING:
        return own.weakest
    if is_in_one_sentence and _has_another_item(case):
        return own.entails
    fitted = sum(weight * value for weight, value in zip(WEIGHTS, own, strict=True))
    if case.is_english:
        return min(fitted, own.entails + MOST_HELP * own.cohesion)
    return max(min(fitted - STRICTER_ELSEWHERE * own.length, own.entails), own.weakest - SUREST)


def _has_another_item(case: Case) -> bool:
    """Whether it restates a list with an item exchanged. Wording would only speak for the rest."""
    is_a_list = _LIST.search(case.said.facts.text) and _LIST.search(case.match.quoted[0].text)
    return bool(is_a_list) and has_replaced_a_word(case.said.facts, case.match, ())


def _of_cells(case: Case, whole: Sequence[Odds]) -> float:
    """Its figures are in their places. What is left is whether it means those, and says no more."""
    alone, best = whole[0].entails, max(odds.entails for odds in whole)
    if not all(seat.cover >= NAMED for seat in case.seats if seat.is_cell):
        return min(best, alone + SURE)  # Or the prose around a table could stand in for its row.
    if not case.is_all_in_its_cells:
        return best
    if case.match.share >= WHOLLY_NAMED:
        return SURE
    return best + (0 if any(seat.rivals for seat in case.seats) else FOR_ITS_PLACE)
