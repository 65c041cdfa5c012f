"""Whether a source says what a claim says.

A claim is supported when the source holds its words, near each other, and nothing contradicts it. A number, date or
name contradicts when the source lacks it, or when the sentence that the claim restates has another in its place.
"""

from itertools import groupby, pairwise

import msgspec

from breezed.evidence.amounts import Amount
from breezed.evidence.facts import Facts, facts
from breezed.evidence.sentences import split_sentences
from breezed.evidence.words import stem
from breezed_protocol.parts import Source

SUPPORTED = 0.44  # The mean of a claim's share and its cohesion.
RESTATES = 0.7  # The share of a claim's words that one sentence must hold to be its original.
QUOTE_SENTENCES = 3

_OPPOSED = """increase rise rose grew gain higher raise/decrease fall fell drop decline lower reduce shrank
win won/lose lost, largest biggest tallest highest/smallest shortest lowest, approve accept allow/reject ban forbid
legal/illegal, safe/unsafe dangerous, possible/impossible, north/south, east/west, guilty convict/innocent acquit"""
_OPPOSITES = [
    [set(map(stem, side.split())) for side in pair.split("/")] for pair in _OPPOSED.replace("\n", ",").split(",")
]


class Sentence(msgspec.Struct, frozen=True):
    n: int
    text: str
    facts: Facts
    stems: set[str]


class Reading:
    def __init__(self, source: Source) -> None:
        lines = (line for passage in source.passages for line in passage.split("\n"))
        texts = [text.strip() for line in lines for text in split_sentences(line)]
        self.sentences = [Sentence(source.n, text, said := facts(text), set(said.stems)) for text in texts if text]
        self.heading = facts(f"{source.title}. {source.date or ''}")


class Match(msgspec.Struct, frozen=True):
    share: float  # Of the claim's words and numbers, those that the source holds.
    cohesion: float  # Of its neighbouring words, the pairs that share a sentence there.
    contradicted: bool
    quoted: list[Sentence]

    @property
    def supported(self) -> bool:
        return bool(self.quoted) and not self.contradicted and (self.share + self.cohesion) / 2 >= SUPPORTED

    def quote(self, n: int) -> str | None:
        return " … ".join(sentence.text for sentence in self.quoted if sentence.n == n) or None


def compare(claim: Facts, readings: list[Reading]) -> Match:
    sentences = [sentence for reading in readings for sentence in reading.sentences]
    headings = [reading.heading for reading in readings]
    parts, titled = [*headings, *(s.facts for s in sentences)], {word for heading in headings for word in heading.stems}
    wanted, present = set(claim.stems), titled.union(*(sentence.stems for sentence in sentences))
    amounts = [amount for amount in claim.amounts if not amount.idiom]
    absent = _unmatched(amounts, [amount for part in parts for amount in part.amounts])
    share = (len(wanted & present) + len(amounts) - len(absent)) / max(1, len(wanted) + len(amounts))
    pairs = [{left, right} - titled for left, right in pairwise(claim.stems)]
    together = sum(any(pair <= sentence.stems for sentence in sentences) for pair in pairs)
    quoted = _best_sentences(claim, sentences)
    contradicted = (
        bool(absent)
        or not claim.calendar <= set[str]().union(*(part.calendar for part in parts))
        or not claim.names <= present
        or (bool(quoted) and (_is_altered(claim, quoted, headings) or _is_reversed(claim, quoted)))
    )
    # A figure that matches says as much as two words that stand together, and a short claim has few of those.
    cohesion = (together + len(amounts) - len(absent)) / (len(pairs) + len(amounts)) if pairs or amounts else share
    return Match(share, cohesion, contradicted, quoted)


def _unmatched(amounts: list[Amount], others: list[Amount]) -> list[Amount]:
    return [amount for amount in amounts if not any(amount.matches(other) for other in others)]


def _best_sentences(claim: Facts, sentences: list[Sentence]) -> list[Sentence]:
    """Greedily, the few sentences that cover most of the claim."""
    stems, amounts, chosen = set(claim.stems), list(claim.amounts), list[Sentence]()

    def gain(sentence: Sentence) -> float:
        numbers = len(amounts) - len(_unmatched(amounts, sentence.facts.amounts))
        shared, new = len(sentence.stems.intersection(claim.stems)), len(stems & sentence.stems)
        # A number counts only in a sentence about the same thing, or any figure on the page would do.
        on_topic = (new or shared >= 2) if chosen else (shared or not claim.stems)
        agrees = bool(sentence.facts.denied) == bool(claim.denied)
        return new + numbers + (shared + agrees) / 100 if on_topic else 0

    while sentences and len(chosen) < QUOTE_SENTENCES and gain(best := max(sentences, key=gain)) >= 1:
        chosen.append(best)
        stems -= best.stems
        amounts = _unmatched(amounts, best.facts.amounts)
    return chosen


def _is_altered(claim: Facts, quoted: list[Sentence], headings: list[Facts]) -> bool:
    """Whether it restates one sentence, with a number, date or name from somewhere else in place of that one's own."""
    original, wanted = quoted[0].facts, set(claim.stems)
    new_stems = wanted - quoted[0].stems
    if len(new_stems - claim.names - {claim.opener}) > (1 - RESTATES) * len(wanted):
        return False
    new_amounts = _unmatched([amount for amount in claim.amounts if not amount.idiom], original.amounts)
    dropped_amounts = [own for own in original.amounts if not any(amount.matches(own) for amount in claim.amounts)]
    # A second sentence that brings words of its own may bring its figures too.
    borrowed = [amount for other in quoted[1:] if other.stems & new_stems for amount in other.facts.amounts]
    if _unmatched(new_amounts, borrowed) and dropped_amounts:
        return True
    if claim.calendar - original.calendar and original.calendar - claim.calendar:
        return True
    new_names = (claim.names | {claim.opener}) & new_stems - {word for heading in headings for word in heading.stems}
    names = claim.names | original.names | {original.opener} | new_names
    old_names = original.names | ({original.opener} - wanted)
    # "Oskar Brandt" where the source has "Brandt" only adds to a name.
    taken = _places(original.stems, old_names, names)
    return any(
        place in taken and not taken[place] <= own for place, own in _places(claim.stems, new_names, names).items()
    )


def _places(stems: list[str], wanted: set[str], names: set[str]) -> dict[tuple[str, str], set[str]]:
    """Each run of names that holds a wanted one, by the words on both sides of it."""
    runs = [[""], *(list(run) for _, run in groupby(stems, names.__contains__)), [""]]
    triples = zip(runs, runs[1:], runs[2:], strict=False)
    return {(before[-1], after[0]): set(run) for before, run, after in triples if wanted.intersection(run)}


def _is_reversed(claim: Facts, quoted: list[Sentence]) -> bool:
    original, wanted = quoted[0], set(claim.stems)
    own, theirs = claim.denied, original.facts.denied
    for one, other in () if own or theirs else [*_OPPOSITES, *(sides[::-1] for sides in _OPPOSITES)]:
        if wanted & one and original.stems & other and not wanted & other and not any(s.stems & one for s in quoted):
            return True
    if len(own) > sum(len(sentence.facts.denied) for sentence in quoted):
        return len(wanted & original.stems) >= RESTATES * len(wanted) or any(d and d <= original.stems for d in own)
    answered = set[str]().union(*own)
    return len(theirs) > len(own) and any(len(d & wanted) * 2 > len(d) and d.isdisjoint(answered) for d in theirs)
