"""Holds a language model's text to the question: does it give the answer that the sources give?

An answer that only the model found is never vouched for. Where the checker agreed with one, it was
right only half of the time.
"""

from typing import NamedTuple

from breezed.checking.citations import says_it_is_absent
from breezed.checking.claims import without_markers
from breezed.checking.entailment import SURE
from breezed.evidence.rerank import Scorer
from breezed.evidence.span import Reader
from breezed.finding.outcome import DISAGREE, Outcome, answered
from breezed.finding.poll import PLAINLY, Poll, Weighed, following
from breezed.finding.readings import Reading, in_their_case, key_of

SURE_IF_AGREED = 0.05  # Less than the reader needs alone, since two have now come to one answer.
READ_CHARS = 600  # An answer to such a question comes at the start.


class Agreement(NamedTuple):
    """What the sources have of the answer that a text gives."""

    readings: list[Reading]
    best: list[Weighed]  # The likeliest of them first.


async def agreement_with(
    text: str, poll: Poll, reader: Reader, checker: Scorer
) -> Agreement | None:
    """None while the reader cannot be used."""
    opening = " ".join(without_markers(text[:READ_CHARS]).replace("*", "").split())
    if says_it_is_absent(opening.partition(". ")[0]):
        return Agreement([], [])
    question = in_their_case(poll.fact.question, poll.stretches)
    if not (spans := await reader.spans(question, [opening])):
        return None
    key, fitting = key_of(spans[0].text, poll.fact), poll.fitting()
    ordered = [own.reading for own in poll.in_order(fitting)]
    agreeing = [own for own in ordered if own.agrees_with(key)]

    async def gives(reading: Reading) -> float:
        said = f"{poll.fact.question} {opening}"
        return await following(checker, [(said, poll.fact.stated(reading.answer))])

    first = next((own for own in ordered[:1] if not own.has_other_figures_than(key)), None)
    if first and first not in agreeing and await gives(first) > SURE:
        # The same in other words, as "dairy cows" is for "dairy cattle".
        agreeing = [own for own in ordered if own.agrees_with(first.key)]
    elif agreeing and await gives(agreeing[0]) < -SURE:  # Named, but not as the answer.
        agreeing = []
    return Agreement(agreeing, await poll.best(checker, agreeing))


def held(poll: Poll, before: Outcome, agreed: Agreement) -> Outcome:
    """How the question stands with the model's text, given how it stood `before`."""
    if alone := before.reading:
        cause = f"breezed read “{alone.answer}” in the sources, and the model says something else"
        return before if alone in agreed.readings else Outcome("unsure", cause, nearest=alone)
    if not agreed.best or not (best := agreed.best[0]).is_likelier_than(SURE_IF_AGREED):
        return before
    is_contested = before.cause == DISAGREE and best.signs.rival >= PLAINLY
    return before if is_contested else answered(poll, best.reading)
