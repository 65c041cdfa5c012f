"""Has a cross-encoder reorder the units that wording, or wording and meaning, rank best."""

from collections.abc import Sequence
from typing import Protocol

import trio

from breezed.evidence.meaning import Embedder, Meant, by_meaning
from breezed.evidence.need import Need
from breezed.evidence.pool import Pool
from breezed.evidence.rank import ByWording
from breezed.evidence.units import Kind
from breezed.text.language import is_english, is_plainly_foreign

CANDIDATES = 36  # What two cores score in about a third of a second.
LANGUAGE_SAMPLE = 10  # One of these that is not in English calls for the multilingual model.
QUESTION_CHARS = 200
SECONDS = 3  # Enough to load the model as well. After that, wording's order stands.
# Reciprocal rank fusion. The smaller this is, the more a first place in either order counts.
FUSION = 10
MODEL_WEIGHT = 1.5


class Scorer(Protocol):
    """A small model that scores pairs of texts."""

    @property
    def is_ready(self) -> bool: ...
    @property
    def multilingual(self) -> "Scorer": ...
    def prepare(self) -> None: ...
    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]] | None: ...


class ByModel:
    """The Ranker that knows what a question means. Without its model, it is `ByWording`."""

    def __init__(self, scorer: Scorer, embedder: Embedder | None = None) -> None:
        self._scorer, self._embedder = scorer, embedder

    def prepare(self) -> None:
        self._scorer.prepare()

    async def rank(self, need: Need, pool: Pool) -> list[float]:
        scores, question = await ByWording().rank(need, pool), need.text
        meant = await by_meaning(self._embedder, question, pool, scores)
        scores = meant.scores if meant else scores
        if not (meant or self._scorer.is_ready or is_plainly_foreign(question)):
            return scores
        scored = (at for at, score in enumerate(scores) if score)
        best = sorted(scored, key=scores.__getitem__, reverse=True)[:CANDIDATES]
        if sum(pool.units[at].cost for at in best) <= pool.budget:
            return scores  # They all go in, in whatever order.
        texts = [in_context(pool, at) for at in best]
        if meant:
            order = await self._with_meaning(question, meant, best, texts)
        else:
            order = await reranked(self._scorer, question, texts)
        # They take each other's scores, so that these still compare with those of all the rest.
        for at, score in zip(
            [best[place] for place in order], [scores[at] for at in best], strict=True
        ):
            scores[at] = score
        return scores

    async def _with_meaning(
        self, question: str, meant: Meant, best: list[int], texts: list[str]
    ) -> list[int]:
        foreign = [at for at in best[:LANGUAGE_SAMPLE] if meant.signs[at].is_foreign]
        scorer = self._scorer if is_english(question) and not foreign else self._scorer.multilingual
        is_needed = is_plainly_foreign(question) or (
            best[0] in foreign and is_plainly_foreign(texts[0])
        )
        if is_needed and not scorer.is_ready:
            scorer.prepare()
        relevance = await _judged(scorer, question, texts)
        return meant.in_order(best, relevance) if relevance else list(range(len(best)))


async def reranked(scorer: Scorer, question: str, texts: Sequence[str]) -> list[int]:
    """The indexes of texts that come best first by wording, in the order of both opinions."""
    # The English model would harm any other language.
    if not (is_english(question) and is_english(" ".join(text[:200] for text in texts))):
        scorer = scorer.multilingual
        if is_plainly_foreign(question) and not scorer.is_ready:
            scorer.prepare()
    relevance = await _judged(scorer, question, texts)
    return in_fused_order(relevance) if relevance else list(range(len(texts)))


async def relevance_of(scorer: Scorer, question: str, texts: Sequence[str]) -> list[float] | None:
    """The model's score for each text. None while it cannot be used."""
    judged = await scorer.score([(question[:QUESTION_CHARS], text) for text in texts])
    return None if judged is None else [list(labels.values())[-1] for labels in judged]


async def _judged(scorer: Scorer, question: str, texts: Sequence[str]) -> list[float] | None:
    """As `relevance_of`, and None too if that cannot be had in time."""
    if scorer.is_ready:
        with trio.move_on_after(SECONDS):
            return await relevance_of(scorer, question, texts)
    return None


def in_fused_order(relevance: Sequence[float]) -> list[int]:
    """The indexes of texts that come best first by wording, and have these scores of the model."""
    by_model = sorted(range(len(relevance)), key=relevance.__getitem__, reverse=True)
    fused = {
        at: 1 / (FUSION + at) + MODEL_WEIGHT / (FUSION + place) for place, at in enumerate(by_model)
    }
    return sorted(fused, key=fused.__getitem__, reverse=True)


def in_context(pool: Pool, at: int) -> str:
    """With its title, and whatever else it makes no sense without."""
    unit, document = pool.units[at], pool.owner[at]
    needed = pool.units[pool.first[document] + unit.needs].text if unit.needs >= 0 else ""
    if unit.kind is Kind.ROW:
        needed = needed.rpartition("\n")[0]  # Not the rule under the header.
    return f"{pool.titles[document][:60]}: {needed[:150]} {unit.text}"
