"""Whether a sentence only says again what others have said."""

from collections.abc import Sequence
from typing import NamedTuple

import trio

from breezed.checking.entailment import SURE, Entailment, NoReply, Odds
from breezed.evidence.need import Need
from breezed.evidence.rerank import Scorer
from breezed.text.facts import Facts, facts
from breezed.text.language import is_plainly_foreign, language_of, language_within
from breezed.text.words import content_stems

NEAREST = 3  # Sentences that together may say what one new sentence says.
NEW_WORDS = 0.5  # Of a sentence's words beyond the question's. With fewer, it is a rewording.


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the other has too."""
    ours, theirs = set(content_stems(one)), set(content_stems(other))
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


class _Wording(NamedTuple):
    """How a sentence stands to those that are known, by its words alone."""

    has_details: bool  # Of the kind that is asked for.
    is_told: bool  # One source has all of them.
    is_negated: bool  # It differs from the nearest sentence by a negation.
    is_worded_anew: bool


async def is_news(
    sentence: str,
    known: Sequence[Sequence[str]],
    need: Need,
    checker: Scorer,
    *,
    by_words: bool,
    replaces: str = "",
) -> bool:
    """`known` has what each source has said.

    A new figure or date decides by itself. Then the checker does. Only `by_words` is a sentence
    news for having other words than all that are known, and any new word will do in the place of
    a sentence that it `replaces`.
    """
    wording = await trio.to_thread.run_sync(_compared, sentence, known, need)
    if wording.has_details and not wording.is_told and need.seeks != "name":
        return True
    texts = {own for group in known for own in group}
    nearest = sorted(texts, key=lambda own: (-overlap(sentence, own), own))
    premises = [nearest[0], " ".join(nearest[:NEAREST])] if nearest else []
    odds = await _odds(checker, [(own, sentence) for own in dict.fromkeys(premises)])
    if any(own.entails > 0 for own in odds):
        return False
    is_denied = all(own.contradicts > SURE for own in odds) if odds else wording.is_negated
    if wording.has_details:
        return is_denied or not wording.is_told
    is_reworded = bool(replaces and set(content_stems(sentence)) - set(content_stems(replaces)))
    return is_denied or is_reworded or (by_words and wording.is_worded_anew)


async def denies(sentence: str, answer: str, need: Need, checker: Scorer) -> bool:
    """Whether it contradicts the answer without giving a detail of its own."""
    if (await trio.to_thread.run_sync(_compared, sentence, [], need)).has_details:
        return False
    both_ways = await _odds(checker, [(sentence, answer), (answer, sentence)])
    return any(own.contradicts > SURE for own in both_ways)


async def _odds(checker: Scorer, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """Empty without the model."""
    is_foreign = any(is_plainly_foreign(text) for pair in pairs for text in pair)
    try:
        return await Entailment(checker.multilingual if is_foreign else checker).odds(pairs)
    except NoReply:
        return []


def _compared(sentence: str, known: Sequence[Sequence[str]], need: Need) -> _Wording:
    language = language_of(need.text)

    def facts_of(text: str) -> Facts:
        return facts(text, language_within(text, language))

    said, asked = facts_of(sentence), facts_of(need.text)
    groups = [[facts_of(text) for text in group] for group in known]
    everything = [own for group in groups for own in group]
    nearest = max(everything, key=lambda own: overlap(sentence, own.text), default=said)
    is_near = overlap(sentence, nearest.text) > NEW_WORDS
    own_words = set(said.stems) - set(asked.stems)
    unheard = own_words.difference(*(own.stems for own in everything))
    return _Wording(
        has_details=_has_more(said, [asked], need),
        is_told=any(not _has_more(said, [asked, *group], need) for group in groups),
        is_negated=is_near and bool(nearest.denied) != bool(said.denied),
        is_worded_anew=bool(unheard) and len(unheard) >= NEW_WORDS * len(own_words),
    )


def _has_more(said: Facts, others: Sequence[Facts], need: Need) -> bool:
    """Whether it has a detail of the kind that is asked for, which none of the others has."""
    if need.seeks == "name":
        return bool(said.names.difference(*(own.stems for own in others)))
    if need.seeks == "date" or (need.seeks is None and not said.quantities):
        return bool(_dates(said).difference(*map(_dates, others)))
    theirs = [amount for own in others for amount in own.amounts]
    return any(
        not any(
            (own.matches(other) or other.matches(own)) and own.has_minus == other.has_minus
            for other in theirs
        )
        for own in said.quantities
    )


def _dates(said: Facts) -> set[tuple[str, int]]:
    """A weekday is left out: each copy of a story tells of its own day."""
    parts = {(part.kind, part.number) for part in said.dates if part.kind != "weekday"}
    return {*parts, *(("year", year) for year in said.years)}
