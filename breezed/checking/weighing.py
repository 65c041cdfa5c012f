"""Weighs the model's scores and the wording's into one verdict, by logistic regression."""

from collections.abc import Sequence

from breezed.checking.entailment import Odds
from breezed.checking.statement import Statement
from breezed.checking.wording import Match

FULL_CLAIM_CHARS = 80
LOG = []


def margin(case, whole, parts) -> float:
    said, match = case.said, case.match
    entails = max(odds.entails for odds in whole)
    LOG.append(dict(case=case, whole=whole, parts=parts))
    length = min(1, len(said.alone.text) / FULL_CLAIM_CHARS)
    return entails + 14 * match.cohesion * length**2 - (1 + 3 * length**2)
