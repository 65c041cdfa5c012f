"""The rules by which a source's wording says otherwise than a claim.

Each needs the claim to restate a sentence, so that the thing that differs stands in the same place.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from breezed.checking.reading import Sentence
from breezed.text.amounts import Amount
from breezed.text.facts import Facts
from breezed.text.language import ENGLISH
from breezed.text.locales import conventions
from breezed.text.words import content_stems, stem, words

RESTATES = 0.7  # The share of a claim's words that one sentence must hold to be its original.
AROUND_CHARS = 60
QUANTITY_WORDS = 3

# Small words that turn a sentence round. They count only before the very same word.
_TURNING = [("before", "after"), ("above", "below"), ("with", "without"), ("since", "until")]
_TURNING += [("all", "some"), ("more", "less"), ("most", "least"), ("inside", "outside")]
_TURNED = {one: other for pair in _TURNING for one, other in (pair, pair[::-1])}


class Conflict(NamedTuple):
    """The words that differ, and where the source has its own."""

    kind: Literal["figure", "date", "name", "order", "negation"]
    claim: str
    source: str
    sentence: Sentence
    amount: Amount | None = None  # The claim's, where it is a figure that differs.


def conflicts(
    claim: Facts, figures: list[Amount], quoted: Sequence[Sentence], titled: set[str]
) -> Iterator[Conflict]:
    """`figures` are those of the claim that were not worked out. `titled` are the titles' stems."""
    original, wanted = quoted[0], set(claim.stems)
    new_stems = wanted - original.stems
    if len(new_stems - claim.names - {claim.opener}) <= (1 - RESTATES) * len(wanted):
        yield from _other_figure(claim, figures, quoted)
        yield from _other_date(claim, quoted)
        if claim.language == ENGLISH:  # German gives every noun a capital.
            yield from _other_name(claim, original, titled)
        yield from _swapped(claim, original)
        yield from _turned(claim, original)
    if claim.language == original.facts.language:
        yield from _negation(claim, quoted)


def unmatched(amounts: Sequence[Amount], others: Sequence[Amount]) -> list[Amount]:
    """Those of a claim's figures that none of a source's bears out."""
    return [amount for amount in amounts if not any(amount.matches(other) for other in others)]


def rival(amount: Amount, claim: Facts, sentence: Sentence) -> Amount | None:
    """The sentence's figure that stands where the claim has this one."""
    spare = [
        own for own in sentence.facts.amounts if not any(a.matches(own) for a in claim.amounts)
    ]
    alike = (own for own in spare if amount.rivals(own) or amount.value == own.value)
    # Between the very same words, even a year and a count stand for each other.
    placed = (own for own in spare if _around(own, sentence.facts) == _around(amount, claim))
    return min(alike, key=lambda own: amount.value != own.value, default=None) or next(placed, None)


def _sides(amount: Amount, said: Facts) -> tuple[str, str]:
    start, end = amount.span
    return said.text[max(0, start - AROUND_CHARS) : start], said.text[end:][:AROUND_CHARS]


def _around(amount: Amount, said: Facts) -> list[str]:
    before, after = _sides(amount, said)
    return words(before)[-2:] + words(after)[:1]


def _other_figure(
    claim: Facts, figures: list[Amount], quoted: Sequence[Sentence]
) -> Iterator[Conflict]:
    original, new_stems = quoted[0], set(claim.stems) - quoted[0].stems
    # A second sentence that brings words of its own may bring its figures too.
    borrowed = [a for other in quoted[1:] if other.stems & new_stems for a in other.facts.amounts]
    differing = unmatched(figures, [*original.facts.amounts, *borrowed])
    for figure in differing:
        if conflict := in_place_of(figure, claim, original):
            yield conflict


def in_place_of(figure: Amount, claim: Facts, sentence: Sentence) -> Conflict | None:
    """The sentence's figure for the same time and the same quantity as this one of the claim."""
    theirs, own = sentence.facts, rival(figure, claim, sentence)
    differing = unmatched(claim.amounts, theirs.amounts)
    # With another year and another sum, both may well be true.
    is_other_time = claim.years and theirs.years and claim.years.isdisjoint(theirs.years)
    if not own or (is_other_time and any(amount.is_quantity for amount in differing)):
        return None
    ours, others = _beside(figure, claim), _beside(own, theirs)
    # "Left without power" beside "remain in shelters": each has its own words for what it counts.
    own_words = min(len(ours - sentence.stems), len(others.difference(claim.stems)))
    if figure.is_quantity and (ours.isdisjoint(others) or own_words > 1):
        return None
    return Conflict("figure", claim.written(figure), theirs.written(own), sentence, figure)


def _beside(amount: Amount, said: Facts) -> set[str]:
    """The words that say what a figure counts."""
    before, after = _sides(amount, said)
    before_it, after_it = (
        [own for own in content_stems(text) if own in said.stems] for text in (before, after)
    )
    return {*before_it[-QUANTITY_WORDS:], *after_it[:QUANTITY_WORDS]}


def _other_date(claim: Facts, quoted: Sequence[Sentence]) -> Iterator[Conflict]:
    original, wanted = quoted[0], set(claim.stems)
    # Another sentence may bring the date, if it has words or a year that the first one lacks.
    adding = [
        other.facts.calendar
        for other in quoted[1:]
        if (other.stems - original.stems)
        & wanted - {*content_stems(claim.dates_for(claim.calendar))}
        or other.facts.years & claim.years - original.facts.years
    ]
    new = claim.calendar.difference(original.facts.calendar, *adding)
    old = original.facts.calendar - claim.calendar
    if {kind for kind, _ in new} & {kind for kind, _ in old}:
        yield Conflict("date", claim.dates_for(new), original.facts.dates_for(old), original)


def _other_name(claim: Facts, original: Sentence, titled: set[str]) -> Iterator[Conflict]:
    theirs, wanted = original.facts, set(claim.stems)
    new_names = (claim.names | {claim.opener}) & (wanted - original.stems - titled)
    names = claim.names | theirs.names | {theirs.opener} | new_names
    taken = _places(theirs.stems, theirs.names | ({theirs.opener} - wanted), names)
    for place, own in _places(claim.stems, new_names, names).items():
        # "Oskar Brandt" where the source has "Brandt" only adds to a name.
        if place in taken and not taken[place] <= own:
            yield Conflict("name", claim.words_for(own), theirs.words_for(taken[place]), original)


def _places(stems: list[str], wanted: set[str], names: set[str]) -> dict[tuple[str, str], set[str]]:
    """Each run of names that holds a wanted one, by the words on both sides of it."""
    runs = [[""], *(list(run) for _, run in groupby(stems, names.__contains__)), [""]]
    triples = zip(runs, runs[1:], runs[2:], strict=False)
    return {(a[-1], c[0]): set(run) for a, run, c in triples if wanted.intersection(run)}


def _swapped(claim: Facts, original: Sentence) -> Iterator[Conflict]:
    """The source's very words, with two names or two figures in each other's place."""
    own, theirs = words(claim.text), words(original.facts.text)
    names = claim.names | original.facts.names | {claim.opener, original.facts.opener}
    for start in range(len(theirs) - len(own) + 1):
        pairs = enumerate(zip(own, theirs[start:], strict=False))
        differing = [(at, pair) for at, pair in pairs if pair[0] != pair[1]]
        if len(differing) != 2 or differing[0][1] != differing[1][1][::-1]:
            continue
        (first, (one, other)), (second, _) = differing
        is_a_list = set(own[first + 1 : second]) <= {
            "and",
            "or",
            *conventions(claim.language).joiners,
        }
        if not is_a_list and all(stem(word) in names or word[0].isdigit() for word in (one, other)):
            said, meant = (claim.words_for([stem(word)]) or word for word in (one, other))
            yield Conflict("order", said, meant, original)


def _turned(claim: Facts, original: Sentence) -> Iterator[Conflict]:
    def followed(text: str) -> set[tuple[str, str]]:
        telling = [word for word in words(text) if word in _TURNED or content_stems(word)]
        return {(word, stem(after)) for word, after in pairwise(telling) if word in _TURNED}

    theirs = followed(original.facts.text)
    for word, after in followed(claim.text) - theirs:
        if (_TURNED[word], after) in theirs and bool(claim.denied) == bool(original.facts.denied):
            yield Conflict("order", word, _TURNED[word], original)


def _negation(claim: Facts, quoted: Sequence[Sentence]) -> Iterator[Conflict]:
    original, wanted = quoted[0], set(claim.stems)
    own, theirs = claim.denied, original.facts.denied
    if len(own) > sum(len(sentence.facts.denied) for sentence in quoted):
        restates = len(wanted & original.stems) >= RESTATES * len(wanted)
        if restates or any(denied and denied <= original.stems for denied in own):
            yield Conflict("negation", claim.negation, "", original)
    elif len(theirs) > len(own):
        answered = set[str]().union(*own)
        if any(len(d & wanted) * 2 > len(d) and d.isdisjoint(answered) for d in theirs):
            yield Conflict("negation", "", original.facts.negation, original)
