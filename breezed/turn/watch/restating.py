"""Whether a sentence only says again what others have said."""

import contextlib
from collections.abc import Sequence

import trio

from breezed.checking.entailment import SURE, Entailment, NoReply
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


async def is_news(
    sentence: str, known: Sequence[Sequence[str]], need: Need, checker: Scorer, *, by_words: bool
) -> bool:
    """`known` has what each source has said.

    A figure, a date or a name of the kind that is asked for decides by itself. Then the checker
    does. Only `by_words` is a sentence news for having other words than all that are known.
    """
    is_told, has_details, is_denied, is_worded_anew = await trio.to_thread.run_sync(
        _compared, sentence, known, need
    )
    if has_details and not is_told and need.seeks != "name":
        return True
    nearest = sorted(
        {own for group in known for own in group}, key=lambda own: (-overlap(sentence, own), own)
    )
    with contextlib.suppress(NoReply):
        scorer = checker.multilingual if is_plainly_foreign(sentence) else checker
        premises = dict.fromkeys([*nearest[:1], " ".join(nearest[:NEAREST])] if nearest else ())
        if odds := await Entailment(scorer).odds([(own, sentence) for own in premises]):
            if max(own.entails for own in odds) > 0:
                return False
            is_denied = min(own.contradicts for own in odds) > SURE
    if has_details:
        return not is_told or is_denied
    return is_denied or (by_words and is_worded_anew)


def _compared(
    sentence: str, known: Sequence[Sequence[str]], need: Need
) -> tuple[bool, bool, bool, bool]:
    """Whether one source has told all of its details, whether it has any, whether the nearest
    sentence differs from it by a negation, and whether most of its words are new.
    """

    def facts_of(text: str) -> Facts:
        return facts(text, language_within(text, language_of(need.text)))

    said, asked = facts_of(sentence), facts_of(need.text)
    groups = [[facts_of(text) for text in group] for group in known]
    has_details = _has_more(said, [asked], need)
    is_told = any(not _has_more(said, [asked, *group], need) for group in groups)
    everything = [own for group in groups for own in group]
    nearest = max(everything, key=lambda own: overlap(sentence, own.text), default=None)
    is_denied = bool(
        nearest
        and bool(nearest.denied) != bool(said.denied)
        and overlap(sentence, nearest.text) > NEW_WORDS
    )
    own_words = set(said.stems) - set(asked.stems)
    unheard = own_words.difference(*(own.stems for own in everything))
    return (
        is_told,
        has_details,
        is_denied,
        bool(unheard) and len(unheard) >= NEW_WORDS * len(own_words),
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
