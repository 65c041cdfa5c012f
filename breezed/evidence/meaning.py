"""Scores the units of the user's own documents by what they mean, beside their wording.

The web's pages were found by a search engine for the question's words, and go by wording alone.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple, Protocol

import trio

from breezed.documents.writing import cells_of
from breezed.evidence.gists import FEW_WORDS, label_of
from breezed.evidence.pool import Pool
from breezed.evidence.units import Kind, Unit
from breezed.text.language import language_of

OWN = ("library", "attachment", "chat")
MOST_UNITS = 450  # What is embedded one by one. Of more, the best stretches are found first.
STRETCH_CHARS, BEST_STRETCHES = 900, 20
ORDERED_CHARS = 6000  # What all goes in is still put in order, if it is no more than this.
BY_WORDING = 36  # So many of the best units by wording are embedded in any case.
SECONDS = 8  # For a text that has not been embedded before: about 250 pages on two cores.
AT_ONCE = 64  # Other turns use the small models in between.
QUESTION_CHARS, SAMPLED_UNITS = 300, 6
FARTHEST = 0.2  # No unit counts as being farther than this behind the nearest one.
LEAST_RELEVANCE = -12  # Nor as being less relevant than this, beside the best one.
IRRELEVANT = -2  # The ranker's score.
SPREAD = 4  # A unit that is so far behind by the weights below has 1/e of the best one's score.
TOO_LONG = (
    "Part of your text was searched only by its words. Ask again to search more of it by meaning."
)


class Embedder(Protocol):
    """A small model that tells how near two texts are in meaning, across languages."""

    tell: Callable[[str], None]

    @property
    def is_ready(self) -> bool: ...
    def prepare(self) -> None: ...
    async def nearness(self, text: str, others: Sequence[str]) -> list[float] | None: ...


class Signs(NamedTuple):
    """What speaks for a unit. The best of a pool has 1 for the first, and 0 for the next three."""

    wording: float
    nearness: float
    around: float  # The nearness of it and its neighbours.
    file: float  # The logarithm of its document's weight.
    is_a_row: float
    is_foreign: float  # To the question, so that it can share no words with it.


# A softmax regression gave these, on the sets of docs/quality.md.
ALONE = Signs(wording=3.4, nearness=20, around=8, file=2.3, is_a_row=1.3, is_foreign=2)
BESIDE_THE_RANKER = Signs(wording=1.7, nearness=5, around=8, file=1.8, is_a_row=2, is_foreign=0)
RANKER = 0.5


class Meant(NamedTuple):
    """A pool as wording and meaning see it together."""

    scores: list[float]  # As a Ranker gives them.
    signs: dict[int, Signs]  # Of each unit that has a score.

    def in_order(self, units: Sequence[int], relevance: Sequence[float]) -> list[int]:
        """The indexes of these units, the best first, given a cross-encoder's score for each."""
        # Among texts that it takes to be beside the point, its order is noise.
        known = [max(own, IRRELEVANT) for own in relevance]
        behind = [max(own - max(known), LEAST_RELEVANCE) for own in known]
        weighed = [
            _weighed(BESIDE_THE_RANKER, self.signs[at]) + RANKER * own
            for at, own in zip(units, behind, strict=True)
        ]
        return sorted(range(len(units)), key=weighed.__getitem__, reverse=True)


async def by_meaning(
    embedder: Embedder | None, question: str, pool: Pool, wording: list[float]
) -> Meant | None:
    """None without the embedder, or with nothing of the user's own to choose among."""
    own = [d for d, candidate in enumerate(pool.candidates) if candidate.document.origin in OWN]
    is_found = any(pool.candidates[d].document.origin != "attachment" for d in own)
    all_fit = sum(unit.cost for unit in pool.units) <= pool.budget
    size = sum(map(pool.size, own))
    if not embedder or (all_fit and size > ORDERED_CHARS) or not (is_found or size > pool.budget):
        return None
    if not embedder.is_ready:
        if sum(len(pool.span(d)) for d in own) > MOST_UNITS:
            embedder.prepare()
        return None

    def asked_of(at: int) -> str:
        return (pool.candidates[pool.owner[at]].asked or question)[:QUESTION_CHARS]

    units = [at for document in own for at in pool.span(document)]
    if len(units) > MOST_UNITS:
        stretches = await trio.to_thread.run_sync(_stretches, pool, own, wording)
        texts = [(asked_of(run[0]), text) for run, text in stretches]
        near = await nearness_in_time(embedder, texts)
        weights = [pool.candidates[pool.owner[run[0]]].weight for run, _ in stretches]
        ranked = sorted(
            near, key=lambda n: -ALONE.nearness * near[n] - ALONE.file * math.log(weights[n])
        )
        units = [at for n in ranked[:BEST_STRETCHES] for at in stretches[n][0]]
    worded = sorted(range(len(wording)), key=wording.__getitem__, reverse=True)[:BY_WORDING]
    units = list(dict.fromkeys([*(at for at in worded if wording[at]), *units]))
    near = await nearness_in_time(embedder, [(asked_of(at), _gist(pool.units[at])) for at in units])
    cosines = {units[n]: cosine for n, cosine in near.items()}
    return await trio.to_thread.run_sync(_meant, question, pool, wording, cosines) if near else None


async def nearness_in_time(
    embedder: Embedder, pairs: Sequence[tuple[str, str]]
) -> dict[int, float]:
    """The cosine of each question and text, by its index. The first ones, if time runs out."""
    found: dict[int, float] = {}
    with trio.move_on_after(SECONDS):
        for start in range(0, len(pairs), AT_ONCE):
            batch = dict(enumerate(pairs[start : start + AT_ONCE], start))
            for question in {question for question, _ in batch.values()}:
                texts = {n: text for n, (asked, text) in batch.items() if asked == question}
                if (cosines := await embedder.nearness(question, [*texts.values()])) is None:
                    return found
                found.update(zip(texts, cosines, strict=True))
        return found
    embedder.tell(TOO_LONG)
    return found


def _meant(question: str, pool: Pool, wording: list[float], cosines: dict[int, float]) -> Meant:
    language, best_wording = language_of(question), max(wording) or 1
    samples = (islice(units, SAMPLED_UNITS) for units in pool.by_document)
    is_foreign = [language_of(" ".join(unit.text for unit in own)) != language for own in samples]

    def is_a_stray_row(at: int) -> bool:
        """Of a library file that the question does not name, beside other files."""
        candidate = pool.candidates[pool.owner[at]]
        is_stray = bool(candidate.document.path and pool.candidates[1:]) and not candidate.asked
        return is_stray and pool.units[at].kind is Kind.ROW

    cosines = {at: own - FEW_WORDS * is_a_stray_row(at) for at, own in cosines.items()}
    top, any_wording = max(cosines.values()), any(wording)
    near = {at: max(cosine - top, -FARTHEST) for at, cosine in cosines.items()}
    signs = {}
    for at in {*near, *(at for at, score in enumerate(wording) if score)}:
        document, kind = pool.owner[at], pool.units[at].kind
        beside = (own for own in (at - 1, at, at + 1) if own in near and own in pool.span(document))
        if kind is not Kind.TABLE_HEAD:  # It comes with any of its rows.
            signs[at] = Signs(
                wording=wording[at] / best_wording,
                nearness=near.get(at, -FARTHEST),
                around=fmean([near[own] for own in beside] or [-FARTHEST]),
                file=math.log(pool.candidates[document].weight),
                is_a_row=kind is Kind.ROW and not is_a_stray_row(at),
                # Half of its weight makes up for the wording that only other units can have.
                is_foreign=is_foreign[document] * (1 if any_wording else 0.5),
            )
    weighed = {at: _weighed(ALONE, own) for at, own in signs.items()}
    best, scores = max(weighed.values(), default=0), [0.0] * len(wording)
    for at, own in weighed.items():
        scores[at] = math.exp((own - best) / SPREAD)
    return Meant(scores, signs)


def _weighed(weights: Signs, signs: Signs) -> float:
    return sum(weight * sign for weight, sign in zip(weights, signs, strict=True))


def _gist(unit: Unit) -> str:
    is_a_row = unit.kind is Kind.ROW and unit.text.startswith("|")
    return label_of(cells_of(unit.text)) if is_a_row else unit.text


def _stretches(pool: Pool, documents: list[int], wording: list[float]) -> list[tuple[range, str]]:
    """Runs of units with their gists. Those that have the question's words come first."""
    runs = [run for document in documents for run in _runs(pool, document)]
    runs.sort(key=lambda run: -max(wording[run.start : run.stop]))
    return [(run, "\n".join(_gist(pool.units[at]) for at in run)) for run in runs]


def _runs(pool: Pool, document: int) -> Iterator[range]:
    span = pool.span(document)
    start, size = span.start, 0
    for at in span:
        unit = pool.units[at]
        is_full = size + unit.cost > STRETCH_CHARS
        if size and (is_full or (unit.kind is Kind.HEADING and size > STRETCH_CHARS // 4)):
            yield range(start, at)
            start, size = at, 0
        size += unit.cost
    if span:
        yield range(start, span.stop)
