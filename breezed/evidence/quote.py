"""The few sentences that best answer a question, where the cross-encoder is sure of them."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import trio

from breezed.evidence.language import is_english
from breezed.evidence.rerank import QUESTION_CHARS, Scorer
from breezed.evidence.sentences import split_sentences
from breezed.evidence.words import content_stems
from breezed_protocol.parts import Quote, Source

QUOTE_CHARS = 500
CANDIDATES = 12
SURE = (
    5.0  # The least score that is shown. It was chosen on half of the questions of the benchmark.
)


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
    return sorted(zip(scores, quotes, strict=False), key=lambda pair: -pair[0])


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
    """Runs of whole sentences, as they stand in the passage. Each overlaps the one before."""
    if passage.startswith(("|", "```")):  # A part of a table or of code would mislead.
        yield from [passage] * (len(passage) <= QUOTE_CHARS)
        return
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
