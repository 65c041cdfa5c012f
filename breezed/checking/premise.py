"""What the entailment model is shown: a few sentences of the sources, and the claim."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from breezed.checking import wording
from breezed.checking.reading import Reading, Sentence
from breezed.text.facts import Facts
from breezed.text.words import content_stems

COVERING_SENTENCES = 5
NARROW_CHARS = 800
WIDE_CHARS = 1350  # With a claim, about what the model's 384 tokens hold.
TYPICAL_CHARS = 600  # A sentence this long has half the relevance for the same words.


def premises(claim: Facts, context: str, readings: Sequence[Reading]) -> list[str]:
    """A narrow one, of the sentences that cover the claim's words, and a wide one.

    The wide one adds the neighbours of the best sentence, and then whatever else bears on the claim
    or on its `context`. That finds support in other words, where the narrow one has none.
    """
    sentences = [sentence for reading in readings for sentence in reading.near(claim)]
    covering = wording.best_sentences(claim, sentences, COVERING_SENTENCES)
    related = _by_relevance({*claim.stems, *content_stems(context)}, sentences)
    best = next(iter([*covering, *related, *sentences]), None)
    if best is None:
        return []
    neighbours = [s for s in sentences if s.n == best.n and abs(s.at - best.at) == 1]
    wide = _filled([*covering, best, *neighbours, *related, *sentences], WIDE_CHARS)
    narrow = _filled(covering, NARROW_CHARS)
    # A page often names its subject only in its title.
    titles = [r.source.title for r in readings if set(r.heading.stems) & set(claim.stems)]
    title = f"{titles[0][:100]}. " if titles else ""
    return list(dict.fromkeys(filter(None, [narrow, title + wide])))


def hypothesis(claim: Facts, quoted: Sequence[Sentence]) -> str:
    """The claim, with a converted figure put back as the source has it: the model cannot
    convert.
    """
    text = claim.text
    for amount in reversed(claim.amounts):
        same = (
            sentence.facts.written(own)
            for sentence in quoted
            for own in sentence.facts.amounts
            if amount.matches(own) and not amount.idiom and amount.value != own.value
        )
        if (original := next(same, None)) and not amount.is_year:
            text = text[: amount.span[0]] + original + text[amount.span[1] :]
    return text


def _by_relevance(stems: set[str], sentences: list[Sentence]) -> list[Sentence]:
    holding = Counter(stem for sentence in sentences for stem in sentence.stems & stems)

    def relevance(sentence: Sentence) -> float:
        rarity = sum(
            math.log(1 + len(sentences) / holding[stem]) for stem in sentence.stems & stems
        )
        return rarity / (1 + len(sentence.text) / TYPICAL_CHARS)

    return sorted(filter(relevance, sentences), key=relevance, reverse=True)


def _filled(best_first: Iterable[Sentence], chars: int) -> str:
    """As many as fit, in reading order."""
    chosen: list[Sentence] = []
    for sentence in dict.fromkeys(best_first):
        if len(sentence.statement) < chars or not chosen:
            chosen.append(sentence)
            chars -= len(sentence.statement) + 1
    return " ".join(s.statement for s in sorted(chosen, key=lambda s: (s.n, s.at)))
