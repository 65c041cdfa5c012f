"""The questions that are put to an entailment model.

Besides "does this passage say so?", it can tell what a claim means in any language that it knows:
a loss or a gain, a rise or a fall. That takes the place of a list of words for each language.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from breezed.evidence.rerank import Scorer

SURE = 2.0  # Log odds, here and below.
# A sentence that says neither of two things leans by about 5, and one that says either by over 20.
PLAIN_LEANING, SURE_LEANING = 12.0, 18.0
PROBED_CHARS = 300


class Odds(NamedTuple):
    """That a premise entails a hypothesis, and that it contradicts it."""

    entails: float
    contradicts: float


class NoReply(Exception):
    """The model cannot be used just now."""


class Entailment:
    """An entailment model, for one claim."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    async def odds(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """For each premise and hypothesis."""
        scores = await self._scorer.score(pairs) if pairs else []
        if scores is None or any("entailment" not in labels for labels in scores):
            raise NoReply
        return [Odds(_odds("entailment", own), _odds("contradiction", own)) for own in scores]

    async def loss(self, claim: str) -> float:
        """Above 0 if the claim speaks of a loss, and below if of a gain."""
        return await self._leaning(claim, "The result was a loss.", "The result was a gain.")

    async def fall(self, claim: str) -> float:
        """Above 0 if the claim speaks of a fall, and below if of a rise."""
        return await self._leaning(claim, "It decreased.", "It increased.")

    async def denies(self, claim: str, figure: str) -> bool:
        """Whether the claim names this figure only to say that it is wrong."""
        (odds,) = await self.odds([(claim[:PROBED_CHARS], f"It was not {figure}.")])
        return odds.entails > SURE

    async def _leaning(self, claim: str, one: str, other: str) -> float:
        first, second = await self.odds([(claim[:PROBED_CHARS], text) for text in (one, other)])
        return first.entails - first.contradicts - second.entails + second.contradicts


def _odds(label: str, logits: dict[str, float]) -> float:
    if label not in logits:  # Some models know only "entailment" and "not_entailment".
        return -10
    others = sum(math.exp(value) for name, value in logits.items() if name != label)
    return logits[label] - math.log(others or 1)
