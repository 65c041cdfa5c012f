"""Scores every unit against a question: BM25, plus what its neighbours, heading, title and position
say.
"""

import math
import os.path
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Protocol

import trio

from breezed.evidence.need import Need, Sought
from breezed.evidence.pool import Pool
from breezed.evidence.units import Kind
from breezed.patterns import regex
from breezed.text import dates
from breezed.text.calendars import MONTH
from breezed.text.words import STOP_WORDS, content_stems, fold, is_unspaced, stem, words

# These weights were fitted to the evidence set of docs/quality.md.
MAX_TERMS = 64  # Each is one pass over all the text.
LENGTH_WEIGHT = 0.45  # BM25's b.
TYPICAL_LENGTH = 150
SHORT_LENGTH = 100  # A unit gains nothing by being shorter than this.
REPEAT_BONUS = 0.15
# What a term is worth to a unit that lacks it, by where it stands instead.
NEARBY = ((1, 0.5), (2, 0.3), (3, 0.2), (-1, 0.35), (-2, 0.2))
IN_HEADING = 0.5
IN_TITLE = 0.3
SYNONYM = 0.6
QUESTION_PENALTY = 0.75  # A sentence that only asks the question again.
PHRASE_BONUS = 0.2  # For two of the question's words side by side.
DOCUMENT_WEIGHT = 0.3  # Of the best score in the unit's document.
LEAD_BONUS = 0.3  # An article says the main thing first,
LEAD_UNITS = 20  # and the bonus has halved by this unit.
ORDER_PENALTY = 0.01  # For each place further down the search results.
KIND_BONUS = 0.25  # For holding the kind of thing that is asked for.
BACK_MATTER = 0.1  # A bibliography repeats the subject's words, and says nothing about it.

# People ask in plain words what pages say in formal ones.
_SYNONYMS = {
    "play": "portrayed starring voiced",
    "come": "released premiered published",
    "start": "began founded",
    "end": "concluded",
    "mom": "mother",
    "dad": "father",
    "movie": "film",
    "win": "won defeated winner",
    "won": "winner defeated victory",
    "cost": "price",
    "tall": "height",
    "die": "death",
    "born": "birth",
    "wrote": "written author",
    "write": "written author",
    "live": "resides",
    "big": "size largest",
    "buy": "acquired",
}
_ALIKE = {stem(word): others.split() for word, others in _SYNONYMS.items()}

_WHOLE_WORD = regex(
    r"(?<![^\W_\u3040-\u9fff])(?:[^\W_\u3040-\u9fff]|[\u0900-\u0963\u0966-\u0dff]){1,40}"
)
_AMOUNT = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred"
    r"|thousand|million)"
)
# What a sentence must hold to answer a question that seeks this.
_HOLDS: dict[Sought, re.Pattern[str]] = {
    "date": regex(rf"\d{{4}}|\b(?:{MONTH})\b"),
    "amount": regex(_AMOUNT),
    "name": regex(r"[a-z,] [A-Z][a-z]+"),
}

_BACK_MATTER = regex(
    r"[#\d. ]*(?:references|bibliography|works cited|citations|footnotes|further reading|see also"
    r"|external links|literatur|einzelnachweise|références|referencias|参考文献)\s*(?:\n|$)",
    re.I,
)


class Ranker(Protocol):
    """Says how well each unit answers a question."""

    def prepare(self) -> None:
        """Says that ranking is near, so that a model can load meanwhile."""

    async def rank(self, need: Need, pool: Pool) -> list[float]:
        """One score for each of the pool's units.

        Zero means that nothing ties it to the question.
        """
        ...


class ByWording:
    """The Ranker that needs no model."""

    def prepare(self) -> None:
        pass

    async def rank(self, need: Need, pool: Pool) -> list[float]:
        return await trio.to_thread.run_sync(score, need, pool, abandon_on_cancel=True)


def score(need: Need, pool: Pool) -> list[float]:
    """As `Ranker.rank`."""
    text, question = _Text(pool), need.text
    titles = [set(content_stems(title)) for title in pool.titles]
    scores, title_scores = [0.0] * len(pool.units), [0.0] * len(titles)
    weights: dict[str, float] = {}
    for term, word in _terms(question).items():
        counts = text.counts(term, word)
        rarity = (len(pool.units) - len(counts) + 0.5) / (len(counts) + 0.5)
        weight = weights[word] = math.log(1 + rarity)
        for index, share in text.shares(term, counts).items():
            # What the whole page is about tells little of which sentence to take from it.
            scores[index] += weight * share * (1 - IN_TITLE * (term in titles[pool.owner[index]]))
        for document, title in enumerate(titles):
            title_scores[document] += weight * IN_TITLE * (term in title)

    for left, right in list(dict.fromkeys(pairwise(words(question))))[:MAX_TERMS]:
        if bonus := PHRASE_BONUS * (weights.get(left, 0) + weights.get(right, 0)):
            for index in text.holding(f"{left} {right}"):
                scores[index] += bonus

    _weigh_by_context(need, pool, scores, title_scores)
    if not need.wants_references:
        for index in _back_matter(pool):
            scores[index] *= BACK_MATTER
    return scores


def share_found(question: str, text: str) -> float:
    """How many of the question's words a text holds, from 0 to 1."""
    terms, folded = _terms(question), fold(text)
    found = (next(_occurrences(term, word, folded), -1) >= 0 for term, word in terms.items())
    return sum(found) / max(1, len(terms))


def _terms(question: str) -> dict[str, str]:
    """Each stem that matters, with a word that has it."""
    asked = words(question)
    telling = [word for word in asked if word not in STOP_WORDS] or asked
    return dict(list({stem(word): word for word in telling}.items())[:MAX_TERMS])


class _Text:
    """All units as one string, so that a term is found in one pass."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._folded = [fold(unit.text) for unit in pool.units]
        self._starts = [0, *accumulate(len(text) + 1 for text in self._folded)]
        self._whole = "\n".join(self._folded)
        self._under: dict[int, list[int]] = {}  # The units under each heading or table head.
        for index, unit in enumerate(pool.units):
            first = pool.first[pool.owner[index]]
            if unit.heading >= 0:
                self._under.setdefault(first + unit.heading, []).append(index)
            if unit.kind is Kind.ROW and unit.needs >= 0:
                self._under.setdefault(first + unit.needs, []).append(index)

    def counts(self, term: str, word: str) -> Counter[int]:
        return Counter(map(self._unit_at, _occurrences(term, word, self._whole)))

    def holding(self, phrase: str) -> set[int]:
        return set(map(self._unit_at, _positions(phrase, self._whole)))

    def shares(self, term: str, counts: Counter[int]) -> dict[int, float]:
        """How much of a term's weight each unit gets: about 1 where it stands, and less nearby."""
        owner = self._pool.owner
        alike = (
            index for other in _ALIKE.get(term, ()) for index in self.counts(stem(other), other)
        )
        shares = dict.fromkeys(alike, SYNONYM)
        for index in counts:
            for distance, share in NEARBY:
                near = index + distance
                is_same_document = 0 <= near < len(owner) and owner[near] == owner[index]
                if is_same_document and shares.get(near, 0) < share:
                    shares[near] = share
            for near in self._under.get(index, ()):
                shares[near] = max(shares.get(near, 0), IN_HEADING)
        for index, count in counts.items():
            length = max(len(self._folded[index]), SHORT_LENGTH) / TYPICAL_LENGTH
            damping = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length
            shares[index] = (1 + REPEAT_BONUS * (count > 1)) * 2 / (1 + damping)
        return shares

    def _unit_at(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1


def _weigh_by_context(
    need: Need, pool: Pool, scores: list[float], title_scores: list[float]
) -> None:
    kind = _HOLDS[need.seeks] if need.seeks else None
    best = [max(scores[start:end], default=0) for start, end in pairwise(pool.first)]
    worth_a_look = max(best, default=0) / 4  # Looking for the kind in every unit is slow.
    for document, candidate in enumerate(pool.candidates):
        context = title_scores[document] + DOCUMENT_WEIGHT * best[document]
        weight = dates.freshness(candidate.document.date) if need.recency else 1
        weight *= candidate.weight / (1 + ORDER_PENALTY * min(document, 8))
        for position, index in enumerate(pool.span(document)):
            if not (own := scores[index]):
                continue
            text = pool.units[index].text
            if kind and own > worth_a_look and kind.search(text):
                own *= 1 + KIND_BONUS
            if text.endswith(("?", "? ")):
                own *= QUESTION_PENALTY
            lead = 1 + LEAD_BONUS * LEAD_UNITS / (LEAD_UNITS + position)
            scores[index] = (own + context) * lead * weight


def _back_matter(pool: Pool) -> Iterator[int]:
    """The units from a heading such as "References" to the next one that is marked as a heading."""
    for document, units in enumerate(pool.by_document):
        is_inside = False
        for position, unit in enumerate(units):
            if unit.heading == position:
                is_bare = unit.kind is not Kind.HEADING  # Any short line, so it proves less.
                opens = _BACK_MATTER.match(unit.text) and (not is_bare or position > len(units) / 2)
                is_inside = bool(opens) or (is_inside and is_bare)
            if is_inside:
                yield pool.first[document] + position


def _positions(text: str, haystack: str) -> Iterator[int]:
    at = haystack.find(text)
    while at >= 0:
        yield at
        at = haystack.find(text, at + len(text))


def _occurrences(term: str, word: str, haystack: str) -> Iterator[int]:
    """Searching for each term's first letters is many times quicker than stemming every word of
    every page.
    """
    if is_unspaced(word):
        return _positions(word, haystack)
    if (
        "\u0600" <= word[0] < "\u0700"
    ):  # Arabic joins articles and prepositions to the front of a word.
        return _positions(term if len(term) > 2 else word, haystack)
    prefix = os.path.commonprefix([term, word]) or word
    prefix = prefix[:-1] if len(prefix) > 3 and prefix[-1] in "iye" else prefix
    found = (_WHOLE_WORD.match(haystack, at) for at in _positions(prefix, haystack))
    return (
        match.start() for match in found if match and (match[0] == word or stem(match[0]) == term)
    )
