"""Has the `verify` model judge an answer that is finished and stored."""

import trio
from msgspec.structs import replace

from breezed.checking.citations import Mark
from breezed.checking.claims import claims
from breezed.checking.reading import Reading
from breezed.errors import Invalid, UpstreamError
from breezed.limits import CHECKED_SENTENCES
from breezed.turn.check import standing, verify
from breezed.turn.output import Output, unheard
from breezed.turn.roles import Roles
from breezed_protocol import Message
from breezed_protocol.parts import Citation, SourcesPart

NO_SOURCES = "That message has no sources to judge it by. Ask again with the web or a file."


async def verified(answer: Message, question: str, roles: Roles) -> Message:
    """The answer with the model's verdicts. Raises if it gives none."""
    part = next((part for part in answer.parts if isinstance(part, SourcesPart)), None)
    if not part:
        raise Invalid(NO_SOURCES)
    if part.output.table:
        raise Invalid("A table's cells are checked as they are filled, and cannot be judged again.")
    stated = await trio.to_thread.run_sync(claims, answer.text)
    found: verify.Found = {claim: [] for claim in stated[:CHECKED_SENTENCES]}
    by_text: dict[str, dict[int, Citation]] = {}
    for citation in part.output.verdicts:
        by_text.setdefault(citation.claim, {})[citation.n] = citation
    for claim in found:
        stored = by_text.get(claim.text, {}).values()
        found[claim] = [
            Mark(own) for own in stored if (own.n in claim.cites if claim.cites else own.added)
        ]
    readings = {source.n: Reading(source) for source in part.output.sources}
    out = Output(answer.id, unheard)
    await verify.judge_all(found, readings, question, roles, out)
    marks = [mark for claim in stated for mark in found.get(claim, ())]
    if not any(mark.citation.by == "model" for mark in marks):
        raise UpstreamError(" ".join(out.draft.notices) or "The answer has no claim to judge.")
    output = replace(
        part.output,
        citations=[mark.citation for mark in marks if not mark.is_doubt],
        doubts=[mark.citation for mark in marks if mark.is_doubt],
        finding=standing.with_the_verdicts(part.output.finding, [m.citation for m in marks]),
    )
    notices = list(dict.fromkeys([*(answer.notices or ()), *out.draft.notices]))
    return replace(answer.with_part(replace(part, output=output)), notices=notices or None)
