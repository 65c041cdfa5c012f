"""The few sentences that best answer a question, where the cross-encoder is sure of them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import trio

from breezed.evidence.rerank import QUESTION_CHARS, Scorer
from breezed.patterns import regex
from breezed.text.language import is_english
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed_protocol.parts import Quote, Source

QUOTE_CHARS = 500
CANDIDATES = 12
# The cross-encoder, whose scores run to about 10, likes a short sentence that only repeats the
# question. These are added to them. They and SURE were chosen on half of the benchmark's questions.
FOR_LENGTH, FOR_AGREEMENT, FOR_WORDING = 4, 2, 3
FADING = 4  # A quote that scores this much under the best has about a third of a vote.
SURE = 13.5
_TABLE_OR_CODE = regex(r"(?m)(^```(?s:.*?)(?:^```+$|\Z)|(?:^\|.*\n?)+)")
_NAME_OR_FIGURE = regex(r"\b[A-Z][\w-]+|\d(?:[\d.,]*\d)?")


async def best_quote(scorer: Scorer, question: str, sources: Sequence[Source]) -> Quote | None:
    """None when it is not sure, which it never is without its model or outside English."""
    ranked = await ranked_quotes(scorer, question, sources)
    return ranked[0][1] if ranked and ranked[0][0] >= SURE else None


async def ranked_quotes(
    scorer: Scorer, question: str, sources: Sequence[Source]
) -> list[tuple[float, Quote]]:
    """With their scores, the best first."""
    if not (scorer.is_ready and is_english(question)):
        return []
    quotes = await trio.to_thread.run_sync(_likely, question, sources, abandon_on_cancel=True)
    titles = {source.n: source.title[:60] for source in sources}
    pairs = [(question[:QUESTION_CHARS], f"{titles[quote.n]}: {quote.text}") for quote in quotes]
    scores = [list(labels.values())[-1] for labels in await scorer.score(pairs) or ()]
    if not scores:
        return []
    wanted = set(content_stems(question))
    totals = (
        score
        + FOR_LENGTH * len(quote.text) / QUOTE_CHARS
        + FOR_AGREEMENT * agreement
        + FOR_WORDING * len(wanted.intersection(content_stems(quote.text))) / max(1, len(wanted))
        for quote, score, agreement in zip(
            quotes, scores, _agreement(wanted, quotes, scores), strict=True
        )
    )
    return sorted(zip(totals, quotes, strict=True), key=lambda pair: -pair[0])


def _agreement(asked: set[str], quotes: list[Quote], scores: list[float]) -> list[float]:
    """An answer is a name or a figure that the question lacks, and that many sources give."""
    new = [set(content_stems(" ".join(_NAME_OR_FIGURE.findall(q.text)))) - asked for q in quotes]
    votes: dict[str, dict[int, float]] = defaultdict(dict)
    for quote, score, words in zip(quotes, scores, new, strict=True):
        for word in words:
            vote = math.exp((score - max(scores)) / FADING)
            votes[word][quote.n] = max(vote, votes[word].get(quote.n, 0))
    return [max((sum(votes[word].values()) for word in words), default=0) for words in new]


def _likely(question: str, sources: Sequence[Source]) -> list[Quote]:
    wanted = set(content_stems(question))
    quotes = [
        Quote(source.n, text, locator or None)
        for source in sources
        for passage, locator in zip_longest(source.passages, source.locators or ())
        for text in _stretches(passage)
    ]
    quotes.sort(key=lambda quote: -len(wanted.intersection(content_stems(quote.text))))
    return [quote for quote in quotes[:CANDIDATES] if is_english(quote.text)]


def _stretches(passage: str) -> Iterator[str]:
    """A table or code is quoted whole or not at all, since a part of it would mislead."""
    for at, piece in enumerate(_TABLE_OR_CODE.split(passage)):
        if at % 2 == 0:
            yield from _sentences(piece)
        elif len(piece) <= QUOTE_CHARS:
            yield piece.strip()


def _sentences(passage: str) -> Iterator[str]:
    """Runs of whole sentences, as they stand in the passage. Each overlaps the one before."""
    spans, end = [], 0
    for line in passage.split("\n"):
        for sentence in split_sentences(line) if not line.startswith("#") else ():
            if (start := passage.find(sentence, end)) >= 0:
                spans.append((start, end := start + len(sentence.rstrip())))
    first = 0
    while first < len(spans):
        last, start = first, spans[first][0]
        while last + 1 < len(spans) and spans[last + 1][1] - start <= QUOTE_CHARS:
            last += 1
        if spans[last][1] - start <= QUOTE_CHARS:
            yield passage[start : spans[last][1]]
        first = max(first + 1, last) if last + 1 < len(spans) else len(spans)
