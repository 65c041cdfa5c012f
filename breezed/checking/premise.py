"""What the entailment model is shown: a few sentences of the sources, and the claim or a part."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from breezed.checking import wording
from breezed.checking.examining import Case
from breezed.checking.figures import verdicts
from breezed.checking.reading import Sentence
from breezed.patterns import regex
from breezed.text.facts import Facts, facts
from breezed.text.words import content_stems

Pair = tuple[str, str]  # A premise and a hypothesis.

COVERING_SENTENCES = 5
PART_CHARS = 450
CAPTION_CHARS = 150
NARROW_CHARS = 800
WIDE_CHARS = 1350  # With a claim, about what the model's 384 tokens hold,
WIDE_CHARS_ELSEWHERE = 1000  # and less in languages whose words take more of them.
TYPICAL_CHARS = 600  # A sentence this long has half the relevance for the same words.
MOST_PARTS = 2
PART_WORDS = 4  # A shorter part is an item of a list, which needs the sentence's opening.

_PART_BREAK = regex(r"(?<!\d)[,;] |, (?!\d)|[，；、،]| [–—] ")


def pairs(case: Case, nearest: Sequence[Sentence]) -> tuple[list[Pair], list[Pair]]:
    """The whole claim with each of its premises, and its most doubtful parts with theirs.

    `nearest` are the sentences by their meaning, for a claim in another language than theirs.
    """
    said = case.said
    sentences = [sentence for reading in case.readings for sentence in reading.near(said.alone)]
    if case.is_from_cells:
        return [(text, said.alone.text) for text in _of_cells(case, sentences)], []
    claim = hypothesis(said.alone, case.match.quoted)
    whole = [(text, claim) for text in _of_prose(case, sentences, nearest)]
    if case.is_translated:
        return whole, []
    parts = (facts(part, said.alone.language) for part in _doubtful_parts(claim, case.match.quoted))
    return whole, [
        (text, part.text)
        for part in parts
        if (text := _filled(wording.best_sentences(part, sentences, 3), PART_CHARS))
    ]


def _of_cells(case: Case, sentences: list[Sentence]) -> list[str]:
    """The cells as sentences: alone, and after the prose that has the claim's other words."""
    cells = " ".join(
        verdicts.stated(seat, seat.home) if seat.is_cell else seat.sentence.statement
        for seat in case.seats
    )
    prose = [sentence for sentence in sentences if not sentence.grid]
    covering = wording.best_sentences(case.said.alone, prose, 2)
    about = _filled(covering, PART_CHARS)[:PART_CHARS]
    grids = (seat.sentence.grid for seat in case.seats)
    caption = next(grid.caption[-CAPTION_CHARS:] for grid in grids if grid)
    context = " ".join(filter(None, [_title(case), about, "" if caption in about else caption]))
    return list(dict.fromkeys([cells, f"{context} {cells}".strip()]))


def _of_prose(case: Case, sentences: list[Sentence], nearest: Sequence[Sentence]) -> list[str]:
    """A narrow premise, of the sentences that cover the claim's words, and a wide one.

    The wide one adds the neighbours of the best sentence, and then whatever else bears on the claim
    or on its context. That finds support in other words, where the narrow one has none.
    """
    claim = case.said.facts
    covering = [*nearest[:2]] or wording.best_sentences(claim, sentences, COVERING_SENTENCES)
    wanted = {*claim.stems, *content_stems(case.said.context)}
    related = nearest or _by_relevance(wanted, sentences)
    best = next(iter([*covering, *related, *sentences]), None)
    if best is None:
        return []
    neighbours = [s for s in sentences if s.n == best.n and abs(s.at - best.at) == 1]
    chars = WIDE_CHARS if case.is_english else WIDE_CHARS_ELSEWHERE
    wide = _filled([*covering, best, *neighbours, *related, *sentences], chars)
    narrow = _filled(covering, NARROW_CHARS)
    return list(dict.fromkeys(filter(None, [narrow, f"{_title(case)} {wide}".strip()])))


def _title(case: Case) -> str:
    """A page often names its subject only in its title."""
    wanted = set(case.said.facts.stems)
    titles = [own.source.title for own in case.readings if wanted & set(own.heading.stems)]
    return f"{titles[0][:100]}." if titles else ""


def _doubtful_parts(claim: str, quoted: Sequence[Sentence]) -> list[str]:
    """Its clauses and items with the most words that the quoted sentences lack."""
    opening, *rest = _PART_BREAK.split(claim)
    known = set[str]().union(*(sentence.stems for sentence in quoted))
    new = {part: len(set(content_stems(part)) - known) for part in [opening, *rest] if rest}
    worst = sorted(filter(new.__getitem__, new), key=new.__getitem__, reverse=True)[:MOST_PARTS]
    return [
        part if part == opening or len(part.split()) > PART_WORDS else f"{opening}, {part}"
        for part in worst
        if part != opening or len(part.split()) > PART_WORDS
    ]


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
