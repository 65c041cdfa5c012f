"""Has the `verify` model judge and correct an answer that is finished and stored."""

import trio
from msgspec.structs import replace

from breezed.checking.checker import Checker
from breezed.checking.citations import Mark, citations_and_doubts
from breezed.checking.corrections import Corrector
from breezed.checking.located import located
from breezed.checking.reading import Reading
from breezed.errors import Invalid, UpstreamError
from breezed.limits import CHECKED_SENTENCES
from breezed.turn.check import decisions, rewording, standing, verify
from breezed.turn.output import Output, unheard
from breezed.turn.roles import Roles
from breezed_protocol import Message
from breezed_protocol.parts import Citation

NO_SOURCES = "That message has no sources to judge it by. Ask again with the web or a file."


async def verified(answer: Message, question: str, roles: Roles, checker: Checker) -> Message:
    """The answer with the model's verdicts. Raises if it gives none."""
    if not (stored := answer.sources):
        raise Invalid(NO_SOURCES)
    if stored.table:
        raise Invalid("A table's cells are checked as they are filled, and cannot be judged again.")
    verdicts, question = stored.verdicts, "" if stored.checked else question
    sentences = (await trio.to_thread.run_sync(located, answer.text, verdicts))[:CHECKED_SENTENCES]
    found: verify.Found = {
        own.claim: [Mark(verdicts[index]) for index in sorted(own.indexes)]
        for own in sentences
        if own.indexes or not (own.claim.is_heading or stored.checked)
    }
    readings = {source.n: Reading(source) for source in stored.sources}
    out = Output(answer.id, unheard)
    await verify.judge_all(found, readings, question, roles, out)
    if not any(mark.citation.by == "model" for marks in found.values() for mark in marks):
        raise UpstreamError(" ".join(out.draft.notices) or "The answer has no claim to judge.")
    await rewording.suggest(
        found, Corrector(readings, checker, question), roles, out, anywhere=True
    )
    marks = [
        _as_decided(mark, [verdicts[index] for index in own.indexes])
        for own in sentences
        for mark in found.get(own.claim, ())
    ]
    citations, doubts = citations_and_doubts(marks)
    output = replace(
        stored,
        citations=citations,
        doubts=doubts,
        finding=standing.with_the_verdicts(stored.finding, [mark.citation for mark in marks]),
    )
    notices = list(dict.fromkeys([*(answer.notices or ()), *out.draft.notices]))
    return replace(decisions.with_found(answer, output), notices=notices or None)


def _as_decided(mark: Mark, before: list[Citation]) -> Mark:
    """A sentence that comes twice is judged once, and each place keeps its own decision."""
    then = next((own for own in before if own.n == mark.citation.n), mark.citation)
    decision = None if mark.citation.verdict == "supported" else then.decision
    return Mark(replace(mark.citation, decision=decision, edited=then.edited))
