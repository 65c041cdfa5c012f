"""What the reader makes of each stretch, and which of those readings say the same."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import msgspec

from breezed.documents.cells import SCALE_NOTE
from breezed.evidence.need import Fact
from breezed.evidence.span import Span
from breezed.finding.stretches import Stretch
from breezed.patterns import regex
from breezed.text.words import content_stems

_WORD = regex(r"[^\W\d_]+")
_JOINED_BEFORE = regex(r"(?:\w[.,]?(?=\d)|[\w$€£])*$")
_SIGNS_BEFORE = regex(r"(?<![^\s(\[“\"'])[-−–+±<>≤≥~≈$€£.]+$")
_JOINED_AFTER = regex(r"(?:\w|(?<=\d)[.,]\d|%)*")
NEAR_CHARS = 40


class Reading(msgspec.Struct, frozen=True):
    """An answer that one stretch gives."""

    stretch: Stretch
    answer: str
    margin: float  # The reader's score for it, over that for "no answer".
    sentence: str  # That holds it. The title is one too.
    unit: int  # That holds the sentence.
    key: frozenset[str]  # Its stems, but for those of the question.

    @property
    def figures(self) -> set[str]:
        return _figures(self.key)

    def agrees_with(self, key: frozenset[str]) -> bool:
        """As "Quandt" does with "Ilse Quandt", and "3 May 2031" does not with "3 June 2031"."""
        is_one_within_the_other = bool(key) and (self.key <= key or key <= self.key)
        return is_one_within_the_other and bool(self.figures) == bool(_figures(key))

    def has_other_figures_than(self, key: frozenset[str]) -> bool:
        return not (self.figures <= _figures(key) or _figures(key) <= self.figures)


def key_of(answer: str, fact: Fact) -> frozenset[str]:
    """What an answer adds to its question."""
    return frozenset(content_stems(answer)) - frozenset(content_stems(fact.question))


def readings_of(fact: Fact, stretches: Sequence[Stretch], spans: Sequence[Span]) -> list[Reading]:
    """One for each stretch whose span says something that the question does not."""
    found = (_reading(fact, *pair) for pair in zip(stretches, spans, strict=True))
    return [reading for reading in found if reading and reading.key]


def in_their_case(question: str, stretches: Sequence[Stretch]) -> str:
    """A question in small letters, with the capitals of the sources: the reader goes by those."""
    if not question[1:].islower():
        return question
    inside = (word for own in stretches for _, text in own.sentences for word in text.split()[1:])
    forms = Counter(_WORD.findall(" ".join(inside))).most_common()
    usual = {word.lower(): word for word, _ in reversed(forms) if content_stems(word)}
    return _WORD.sub(lambda word: usual.get(word[0], word[0]), question)


def _reading(fact: Fact, stretch: Stretch, span: Span) -> Reading | None:
    pieces = [(stretch.middle, f"{stretch.title}."), *stretch.sentences]
    starts = [0, *accumulate(len(text) + 1 for _, text in pieces)]
    words = span.text.strip(" .,;:")
    # Only a reader that knows no capitals gives words that are not the passage's own.
    found = re.finditer(re.escape(words), stretch.passage, re.I) if words else ()
    at = min((own.start() for own in found), key=lambda at: abs(at - span.start), default=None)
    if at is None:
        return None
    place = max(index for index, start in enumerate(starts[:-1]) if start <= at)
    if place == 0:  # A sentence is a better quote than a title.
        place = next((n for n, (_, text) in enumerate(pieces) if n and words in text), 0)
        at = starts[place] + pieces[place][1].find(words) if place else at
    unit, sentence = pieces[place]
    answer = _whole_words(sentence, at - starts[place], at - starts[place] + len(words))
    if stretch.is_a_row and place and answer in (cell := sentence.partition(": ")[2][:-1]):
        # With its scale, which seldom holds for a count in the same table.
        cell = cell.partition(SCALE_NOTE)[0] if fact.is_a_count else cell
        answer = cell if len(cell) < 2 * NEAR_CHARS else answer
    sentence = sentence if place else stretch.title
    return Reading(stretch, answer, span.margin, sentence, unit, key_of(answer, fact))


def _whole_words(sentence: str, start: int, end: int) -> str:
    """A token may end within a word or a figure, and "47" is not what "-47.5" says."""
    before = _JOINED_BEFORE.search(sentence[max(0, start - NEAR_CHARS) : start + 1])
    after = _JOINED_AFTER.match(sentence, min(end, len(sentence)))
    start -= max(0, len(before[0]) - 1) if before else 0
    signs = _SIGNS_BEFORE.search(sentence, max(0, start - NEAR_CHARS), start)
    return sentence[signs.start() if signs else start : after.end() if after else end].rstrip(
        " .,;:"
    )


def _figures(key: frozenset[str]) -> set[str]:
    return {stem for stem in key if stem[0].isdigit()}
