"""How far a source's wording bears a claim out. This needs no model."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import msgspec

from breezed.checking import arithmetic
from breezed.checking.conflicts import Conflict, conflicts, in_place_of, unmatched
from breezed.checking.reading import Reading, Sentence
from breezed.text.amounts import Amount
from breezed.text.facts import Facts, facts

SUPPORTED = 0.44  # The mean of a claim's share and its cohesion.
WORKED_OUT_SHARE = 0.45
QUOTE_SENTENCES = 3
SAME_SUBJECT_SHARE = 0.5  # With fewer of its words, a "contradiction" is a change of subject.
REPLACED_WORDS = 2
SAME_SUBJECT = 2  # Words in common, for a sentence's figure to be about the claim's subject.


class Match(msgspec.Struct, frozen=True):
    """What comparing the words has shown."""

    share: float  # Of the claim's words and figures, those that the source holds.
    cohesion: float  # Of its neighbouring words, the pairs that share a sentence there.
    quoted: list[Sentence]
    conflict: Conflict | None
    absent_figures: list[Amount]
    has_absent_name: bool  # Or an absent month or weekday.
    is_worked_out: bool  # A figure of it is a sum or a difference of the source's.
    is_restated: bool  # One sentence has all of its words.

    @property
    def is_altered(self) -> bool:
        """Whether a fact of the claim is not the source's."""
        return bool(self.conflict or self.absent_figures or self.has_absent_name)

    @property
    def follows(self) -> bool:
        """Whether it works a figure out from the source's, and is about the same things."""
        return self.is_worked_out and not self.is_altered and self.share >= WORKED_OUT_SHARE

    @property
    def supported(self) -> bool:
        is_there = (self.share + self.cohesion) / 2 >= SUPPORTED
        return bool(self.quoted) and is_there and not self.is_altered


def compare(
    claim: Facts, readings: Sequence[Reading], placed: Collection[Amount] = (), context: str = ""
) -> Match:
    """With these sources taken together. The `placed` figures have been found in a table.

    A claim with no words of its own, as "It was 35%", has those of its `context`.
    """
    if not claim.stems:
        claim = msgspec.structs.replace(claim, stems=facts(context, claim.language).stems)
    sentences = [sentence for reading in readings for sentence in reading.near(claim)]
    headings = [reading.heading for reading in readings]
    parts = [*headings, *(sentence.facts for sentence in sentences)]
    titled = {word for heading in headings for word in heading.stems}
    wanted, present = set(claim.stems), titled.union(*(sentence.stems for sentence in sentences))
    quoted = best_sentences(claim, sentences, QUOTE_SENTENCES)

    in_cells = {amount.digits for amount in placed}
    figures = [own for own in claim.amounts if not own.idiom and own.digits not in in_cells]
    quoted_figures = [amount for sentence in quoted for amount in sentence.facts.amounts]
    operands = [*placed, *_operands(claim, quoted, sentences)]
    worked_out = [
        figure
        for figure in unmatched(figures, quoted_figures)[: arithmetic.MOST_FIGURES]
        if arithmetic.follows(figure, claim.text, operands)
    ]
    stated = [figure for figure in figures if figure not in worked_out]
    absent = unmatched(stated, [amount for part in parts for amount in part.amounts])

    found = len(figures) - len(absent)
    share = (len(wanted & present) + found) / max(1, len(wanted) + len(figures))
    pairs = [{left, right} - titled for left, right in pairwise(claim.stems)]
    together = sum(any(pair <= sentence.stems for sentence in sentences) for pair in pairs)
    # A figure that matches says as much as two words that stand together.
    cohesion = (together + found) / (len(pairs) + len(figures)) if pairs or figures else share
    conflict = next(conflicts(claim, stated, quoted, titled), None) if quoted else None
    calendar = set[tuple[str, int]]().union(*(part.calendar for part in parts))
    has_absent_name = not (claim.names <= present and claim.calendar <= calendar)
    conflict = conflict or _in_place_of(absent, claim, quoted)
    is_restated = any(wanted - titled <= sentence.stems for sentence in quoted)
    return Match(
        share, cohesion, quoted, conflict, absent, has_absent_name, bool(worked_out), is_restated
    )


def best_sentences(claim: Facts, sentences: Sequence[Sentence], most: int) -> list[Sentence]:
    """Greedily, the few sentences that cover most of the claim."""
    wanted, chosen = set(claim.stems), list[Sentence]()
    stems, amounts = set(wanted), list(claim.amounts)

    def gain(sentence: Sentence) -> float:
        shared, new = len(sentence.stems & wanted), len(stems & sentence.stems)
        # A figure counts only in a sentence about the same thing, or any on the page would do.
        is_on_topic = (new or shared >= SAME_SUBJECT) if chosen else (shared or not wanted)
        if not is_on_topic:
            return 0
        figures = len(amounts) - len(unmatched(amounts, sentence.facts.amounts))
        agrees = bool(sentence.facts.denied) == bool(claim.denied)
        return new + figures + (shared + agrees) / 100

    while sentences and len(chosen) < most and gain(best := max(sentences, key=gain)) >= 1:
        chosen.append(best)
        stems -= best.stems
        amounts = unmatched(amounts, best.facts.amounts)
    return chosen


def _operands(claim: Facts, quoted: list[Sentence], sentences: list[Sentence]) -> list[Amount]:
    """The figures that a claim may have worked with: those quoted, then those on its subject."""
    related = [s for s in sentences if s not in quoted and not s.stems.isdisjoint(claim.stems)]
    return [amount for sentence in [*quoted, *related] for amount in sentence.facts.amounts]


def _in_place_of(absent: list[Amount], claim: Facts, quoted: list[Sentence]) -> Conflict | None:
    """A figure that is nowhere in the source, where a sentence on its subject has its like."""
    wanted = set(claim.stems)
    on_its_subject = [
        sentence
        for sentence in quoted
        if len(sentence.stems & wanted) >= SAME_SUBJECT_SHARE * len(wanted)
        and claim.names <= sentence.reading.stems
    ]
    found = (in_place_of(figure, claim, own) for figure in absent for own in on_its_subject)
    return next(filter(None, found), None)


def has_replaced_a_word(claim: Facts, match: Match, known: Collection[str]) -> bool:
    """Whether it restates a sentence with a word or two exchanged. Those may be a synonym, an
    opposite, or "downgraded" for "warned". Words that are `known` may be left out.
    """
    original, wanted = match.quoted[0], set(claim.stems)
    theirs, titled = original.facts.stems, original.reading.heading.stems
    new = wanted.difference(titled, *(sentence.stems for sentence in match.quoted))
    kept = [at for at, stem in enumerate(theirs) if stem in wanted]
    if not (kept and 0 < len(new) <= REPLACED_WORDS):
        return False
    reach = 1 if new & {claim.stems[0], claim.stems[-1]} else 0
    around = set(theirs[max(0, kept[0] - reach) : kept[-1] + 1 + reach])
    return 0 < len(around.difference(wanted, original.facts.names, titled, known)) <= REPLACED_WORDS
