"""Research, part two: run an approved plan's steps side by side, and write one report."""

import contextlib
import re

import trio

from breezed.errors import Conflict, TooLarge
from breezed.evidence.claims import without_markers
from breezed.evidence.contain import contain
from breezed.evidence.document import Evidence
from breezed.evidence.pack import Block, joined
from breezed.evidence.words import content_stems
from breezed.limits import PAGES_PER_STEP, RESEARCH_SECONDS
from breezed.models.base import Overflow
from breezed.models.registry import Model
from breezed.store.records import Research, Step
from breezed.turn import fit, plan, prompts
from breezed.turn.acquire import decide
from breezed.turn.answer import answer
from breezed.turn.context import SessionHost, Turn
from breezed.turn.gather import gather
from breezed.turn.history import clipped, tokens
from breezed.turn.roles import answer_model, helper_model
from breezed.turn.wants import Wants
from breezed_protocol.parts import Source, SourcesOutput

SEARCHES_PER_STEP = 2


async def execute(turn: Turn, session: SessionHost) -> list[Source]:
    research = session.research
    if research is None:
        raise Conflict("There is no plan to execute. Start one with /plan and a question.")
    research.approved, research.reported = True, False
    await session.save_research(research)
    await plan.show(turn, research, "Researching")
    model = await answer_model(turn, has_evidence=True)
    try:
        with trio.move_on_after(RESEARCH_SECONDS), turn.trace.span("tools.acquire"):
            async with trio.open_nursery() as nursery:
                for step in research.steps:
                    if not step.found:
                        nursery.start_soon(_take, turn, session, research, step, model)
    finally:  # A stopped turn keeps what was found, too.
        documents = await _documents(turn, research, model)
        everything, blocks = joined([*(step.found or [] for step in research.steps), documents])
        if everything.sources:
            await turn.out.sources(SourcesOutput(everything.sources, []))

    whole = prompts.REPORT.format(question=research.question)
    fits = tokens(everything.text + prompts.WITH_SOURCES) <= fit.spare_tokens(turn, model, whole)
    if everything.sources and fits and not model.is_builtin:
        with contextlib.suppress(Overflow, TooLarge):  # The window is smaller than was thought.
            await _write(turn, model, whole, everything)
    if everything.sources and not turn.out.draft.text:
        await _write_in_parts(turn, await answer_model(turn, has_evidence=True), research, blocks)
    if empty := [step.text for step in research.steps if not step.found]:
        listed = "".join(f"\n- {_escaped(text)}" for text in empty)
        await turn.out.text(f"\n\n{NOTHING_FOUND}{listed}".lstrip("" if turn.out.draft.text else "\n"))
    research.reported = True
    await session.save_research(research)
    await plan.show(turn, research, "Research complete")
    return everything.sources


NOTHING_FOUND = "**These steps found nothing:**"


async def _take(turn: Turn, session: SessionHost, research: Research, step: Step, model: Model) -> None:
    pages = min(PAGES_PER_STEP, turn.config.config.search.read_pages)
    # The built-in model's steps are queries already, and it would only spoil them.
    rewrites = not (await helper_model(turn, "acquire")).is_builtin
    searches = (await decide(turn, prompts.STEP.format(step=step.text), [])).searches if rewrites else []
    searches = searches[:SEARCHES_PER_STEP] or [step.text]
    found = await _pack(turn, model, step.text, await gather(turn, Wants(searches), pages))
    if not found:
        again = prompts.STEP_AGAIN.format(tried=searches[0], step=step.text)
        others = (await decide(turn, again, [])).searches if rewrites else []
        keywords = [word for word in step.text.split() if content_stems(word)]
        candidates = [*others, step.text, " ".join(keywords), " ".join(keywords[:-1]), f"{step.text} overview"]
        other = next(query for query in [*candidates, step.text + "?"] if query and query not in searches)
        found = await _pack(turn, model, step.text, await gather(turn, Wants([other]), pages))
    step.found = found
    await session.save_research(research)
    done = sum(step.found is not None for step in research.steps)
    await plan.show(turn, research, f"{done} of {len(research.steps)} steps done")


async def _pack(turn: Turn, model: Model, step: str, evidence: list[Evidence]) -> list[Source]:
    if not evidence:
        return []
    room = fit.spare_tokens(turn, model, prompts.WITH_SOURCES + prompts.SECTION + step)
    block = await fit.pack_within(turn, step, evidence, room, fit.evidence_chars(turn, model) * 2 // 3)
    return block.sources if block else []


async def _documents(turn: Turn, research: Research, model: Model) -> list[Source]:
    if trio.current_effective_deadline() < trio.current_time():
        return []
    return await _pack(turn, model, research.question[:500], list(turn.ask.documents))


async def _write_in_parts(turn: Turn, model: Model, research: Research, blocks: list[Block]) -> None:
    """A section for each step from its own sources, so that a small window can use many pages."""
    headings = [*(step.text for step in research.steps), research.question[:200]]
    findings = []
    for heading, block in zip(headings, blocks, strict=True):
        if block.sources:
            await turn.out.text(f"## {_escaped(heading[0].upper() + heading[1:])}\n\n")
            start = len(turn.out.draft.text)
            await _write(turn, model, heading if model.is_builtin else prompts.SECTION.format(step=heading), block)
            findings.append(turn.out.draft.text[start:])
            await turn.out.text("\n\n")
    if len(findings) > 1:
        share = fit.spare_tokens(turn, model, prompts.CONCLUSION + research.question) // len(findings) - 8
        text = "\n\n".join(clipped(contain(without_markers(finding)), share) for finding in findings)
        await turn.out.text("## Conclusion\n\n")
        await _write(turn, model, prompts.CONCLUSION.format(findings=text, question=research.question), None)


async def _write(turn: Turn, model: Model, question: str, block: Block | None) -> None:
    async def build(sized: Model) -> fit.Prompt:
        return fit.assemble(turn, sized, question, block, with_history=False)

    await answer(turn, model, build)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", " ".join(text.split()))
