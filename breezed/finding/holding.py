"""Holds a language model's text to the question: does it give the answer that the sources give?

An answer that only the model found is never vouched for. Where the checker agreed with one, it was
right only half of the time.
"""

from collections.abc import Sequence

from breezed.checking.citations import says_it_is_absent
from breezed.checking.claims import without_markers
from breezed.evidence.rerank import Scorer
from breezed.evidence.span import Reader
from breezed.finding.outcome import DISAGREE, Outcome, answered
from breezed.finding.poll import PLAINLY, Poll, Weighed, any_follows
from breezed.finding.readings import in_their_case, key_of

SURE_IF_AGREED = 0.15  # Less than the reader needs alone, since two have now come to one answer.
READ_CHARS = 600  # An answer to such a question comes at the start.


async def agreeing_with(
    text: str, poll: Poll, reader: Reader, checker: Scorer
) -> list[Weighed] | None:
    """The likeliest readings that give the text's answer. None while the reader cannot be used."""
    opening = " ".join(without_markers(text[:READ_CHARS]).replace("*", "").split())
    if says_it_is_absent(opening):
        return []
    question = in_their_case(poll.fact.question, poll.stretches)
    if not (spans := await reader.spans(question, [opening])):
        return None
    key = key_of(spans[0].text, poll.fact)
    agreeing = [own for own in poll.fitting() if own.agrees_with(key)]
    for first in (own.reading for own in poll.in_order(poll.fitting())[:1]):
        in_other_words = [(opening, poll.fact.stated(first.answer))]
        if first not in agreeing and await any_follows(checker, in_other_words):
            agreeing = [first]
    return await poll.best(checker, agreeing)


def held(
    poll: Poll, before: Outcome, agreeing: Sequence[Weighed], sure: float = SURE_IF_AGREED
) -> Outcome:
    """How the question stands with the model's text, given how it stood `before`."""
    if alone := before.reading:
        if any(own.reading.agrees_with(alone.key) for own in agreeing):
            return before
        cause = f"breezed read “{alone.answer}” in the sources, and the model says something else"
        return Outcome("unsure", cause, nearest=alone)
    if not agreeing or agreeing[0].chance < sure:
        return before
    is_contested = before.cause == DISAGREE and agreeing[0].signs.rival >= PLAINLY
    return before if is_contested else answered(poll, agreeing[0].reading)
