"""Scores every unit against a question: BM25, plus what its neighbours, heading, title and position say."""

import math
import os.path
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from breezed.evidence.units import Unit
from breezed.evidence.words import STOP_WORDS, content_stems, fold, is_unspaced, stem, words

MAX_TERMS = 64
LENGTH_WEIGHT = 0.45  # BM25's b.
TYPICAL_LENGTH = 150
REPEAT_BONUS = 0.15
# What a term is worth to a unit that lacks it, by where it stands instead.
NEARBY = ((1, 0.5), (2, 0.3), (3, 0.2), (-1, 0.35), (-2, 0.2))
IN_HEADING = 0.5
IN_TITLE = 0.3
SYNONYM = 0.6
QUESTION_PENALTY = 0.75  # A sentence that only asks the question again.
PHRASE_BONUS = 0.2
DOCUMENT_WEIGHT = 0.3
LEAD_BONUS = 0.3
LEAD_UNITS = 20
ORDER_PENALTY = 0.01
KIND_BONUS = 0.25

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

_WHOLE_WORD = re.compile(r"(?<![^\W_\u3040-\u9fff])(?:[^\W_\u3040-\u9fff]|[\u0900-\u0963\u0966-\u0dff]){1,40}")
_MONTH = "Jan|Feb|March|April|May|June|July|Aug|Sept|Oct|Nov|Dec"
_AMOUNT = r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred|thousand|million)"
# What a question asks for, and what a sentence that answers it must then hold.
_KINDS = (
    (
        re.compile(r"\bwhen\b|\b(?:what|which) (?:year|date|day|month)|何时|哪一?[年天]"),
        re.compile(rf"\d{{4}}|{_MONTH}"),
    ),
    (re.compile(r"\bhow (?:many|much|long|old|far|tall|big|high)|\bpercent|多少|几"), re.compile(_AMOUNT)),
    (re.compile(r"\b(?:who|which|where|name)\b"), re.compile(r"[a-z,] [A-Z][a-z]+")),
)


def score(question: str, documents: Sequence[tuple[str, list[Unit]]]) -> list[float]:
    """One score for each unit of each (title, units), in order. Zero means that nothing ties it to the question."""
    units = [unit for _, own in documents for unit in own]
    owner = [index for index, (_, own) in enumerate(documents) for _ in own]
    first = [0, *accumulate(len(own) for _, own in documents)]
    folded = [fold(unit.text) for unit in units]
    starts, haystack = [0, *accumulate(len(text) + 1 for text in folded)], "\n".join(folded)
    titles = [set(content_stems(title)) for title, _ in documents]
    asked = words(question)
    terms = {stem(word): word for word in asked if word not in STOP_WORDS} or {stem(word): word for word in asked}

    scores, title_scores = [0.0] * len(units), [0.0] * len(documents)
    weights: dict[str, float] = {}
    under: dict[int, list[int]] = {}
    for index, unit in enumerate(units):
        if unit.heading >= 0:
            under.setdefault(first[owner[index]] + unit.heading, []).append(index)
    for term, word in list(terms.items())[:MAX_TERMS]:
        counts = Counter(bisect_right(starts, at) - 1 for at in _occurrences(term, word, haystack))
        alike = {
            bisect_right(starts, at) - 1
            for other in _ALIKE.get(term, ())
            for at in _occurrences(stem(other), other, haystack)
        }
        weight = weights[word] = math.log(1 + (len(units) - len(counts) + 0.5) / (len(counts) + 0.5))
        shares = dict.fromkeys(alike, SYNONYM)
        for index in counts:
            for distance, share in NEARBY:
                near = index + distance
                if 0 <= near < len(units) and owner[near] == owner[index] and shares.get(near, 0) < share:
                    shares[near] = share
            for near in under.get(index, ()):
                shares[near] = max(shares.get(near, 0), IN_HEADING)
        for index, count in counts.items():
            damping = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * max(len(folded[index]), 100) / TYPICAL_LENGTH
            shares[index] = (1 + REPEAT_BONUS * (count > 1)) * 2 / (1 + damping)
        for index, share in shares.items():
            # What the whole page is about tells little of which sentence to take from it.
            scores[index] += weight * share * (1 - IN_TITLE * (term in titles[owner[index]]))
        for document, title in enumerate(titles):
            title_scores[document] += weight * IN_TITLE * (term in title)

    for left, right in list(dict.fromkeys(pairwise(asked)))[:MAX_TERMS]:
        if bonus := PHRASE_BONUS * (weights.get(left, 0) + weights.get(right, 0)):
            for index in {bisect_right(starts, at) - 1 for at in _positions(f"{left} {right}", haystack)}:
                scores[index] += bonus

    kind = next((holds for asks, holds in _KINDS if asks.search(question.lower())), None)
    best = [max(scores[start:end], default=0) for start, end in pairwise(first)]
    worth_a_look = max(best, default=0) / 4
    for index, own in enumerate(scores):
        if own:
            document = owner[index]
            own *= 1 + KIND_BONUS * bool(kind and own > worth_a_look and kind.search(units[index].text))
            own *= QUESTION_PENALTY if units[index].text.endswith(("?", "? ")) else 1
            lead = 1 + LEAD_BONUS * LEAD_UNITS / (LEAD_UNITS + index - first[document])
            context = title_scores[document] + DOCUMENT_WEIGHT * best[document]
            scores[index] = (own + context) * lead / (1 + ORDER_PENALTY * min(document, 8))
    return scores


def _positions(text: str, haystack: str) -> Iterator[int]:
    at = haystack.find(text)
    while at >= 0:
        yield at
        at = haystack.find(text, at + len(text))


def _occurrences(term: str, word: str, haystack: str) -> Iterator[int]:
    """Searching for each term's first letters is many times quicker than stemming every word of every page."""
    if is_unspaced(word):
        return _positions(word, haystack)
    if "\u0600" <= word[0] < "\u0700":  # Arabic joins articles and prepositions to the front of a word.
        return _positions(term if len(term) > 2 else word, haystack)
    prefix = os.path.commonprefix([term, word]) or word
    prefix = prefix[:-1] if len(prefix) > 3 and prefix[-1] in "iye" else prefix
    found = (_WHOLE_WORD.match(haystack, at) for at in _positions(prefix, haystack))
    return (match.start() for match in found if match and (match[0] == word or stem(match[0]) == term))
