"""Research, part two: run an approved plan's steps side by side, and report on each in turn."""

import re
from collections.abc import Sequence

import trio
from msgspec.structs import replace

from breezed.checking.claims import claims, without_markers
from breezed.errors import Conflict, TooLarge
from breezed.evidence.contain import contain
from breezed.evidence.pool import Candidate, Standing
from breezed.limits import PAGES_PER_STEP, RESEARCH_SECONDS
from breezed.models.base import ModelError
from breezed.models.registry import Model
from breezed.render.verdicts import is_alarm
from breezed.store.records import Research, Step
from breezed.turn import prompts, setup
from breezed.turn.answer.streaming import answer
from breezed.turn.context import SessionHost, Turn
from breezed.turn.history import clipped, identity, tokens
from breezed.turn.lookup import personal, tasks
from breezed.turn.research import plans
from breezed.turn.sources.budget import Framing, Prompt, Room
from breezed.turn.sources.selecting import choose
from breezed_protocol.parts import Source, SourcesOutput

STEP_CHARS = 12_000  # Of sources for one section, however large the window.
OWN_FILES = "What your files say"
OPEN_HEADING = "## What could not be established"


async def execute(turn: Turn, session: SessionHost) -> None:
    """Steps that have found something are not run again."""
    research = session.research
    if research is None:
        raise Conflict("There is no plan to execute. Start one with /plan and a question.")
    research.steps = plans.edited(research.steps, turn.ask.steps)
    research.approved, research.reported = True, False
    await session.save_research(research)
    await plans.show(turn.out, research, "Researching")
    model = await setup.answering_model(turn, has_sources=True)
    framing = replace(setup.framing(turn, model, None), images=())

    try:
        await _gather(turn, session, research, model, framing)
        in_files = await _from_files(turn, research, model, framing)
    finally:  # A stopped turn shows what was found, too.
        is_stopped = trio.current_effective_deadline() < trio.current_time()
        if is_stopped and (sources := _renumbered([s.found or [] for s in research.steps])[0]):
            await turn.out.sources(SourcesOutput(sources, []))
    steps = [*research.steps, *([Step(OWN_FILES, in_files)] if in_files else [])]
    sources, by_step = _renumbered([step.found or [] for step in steps])
    gaps = {step.text: "the search found nothing" for step in steps if step.found == []}
    gaps |= {step.text: "the time ran out" for step in steps if step.found is None}

    async with setup.check(turn) as check:
        await check.against(sources)
        parts = [
            Step(step.text, found) for step, found in zip(steps, by_step, strict=True) if found
        ]
        sections = await _write_sections(turn, research.question, parts, framing, gaps)
        if len(sections) > 1:
            await _conclude(turn, research.question, list(sections.values()), framing)
    supported = {f.citation.claim for f in check.findings if not is_alarm(f.citation)}
    for heading, text in sections.items():
        if supported.isdisjoint(claim.text for claim in claims(text)):
            gaps.setdefault(heading, "no sentence of its section was found in the sources")
    listed = "".join(f"\n- {_escaped(step)}: {_escaped(why)}" for step, why in gaps.items())
    nothing = "\nNothing: every step has an answer that was found in its sources."
    await _begin(turn, f"{OPEN_HEADING}\n{listed or nothing}")

    research.reported = True
    await session.save_research(research)
    await plans.show(turn.out, research, "Research complete")


async def _gather(
    turn: Turn, session: SessionHost, research: Research, model: Model, framing: Framing
) -> None:
    async def take(step: Step) -> None:
        task = await tasks.for_step(step.text, turn.ask, turn.roles)
        found = await setup.lookup(turn, task, PAGES_PER_STEP).run()
        room, ranker = _room(framing, model, step.text), setup.ranker(turn)
        step.found = await choose(
            ranker, step.text, found.queries, found.candidates, room, turn.out
        )
        await session.save_research(research)
        done = sum(step.found is not None for step in research.steps)
        await plans.show(turn.out, research, f"{done} of {len(research.steps)} steps tried")

    with trio.move_on_after(RESEARCH_SECONDS), turn.roles.trace.span("tools.acquire"):
        async with trio.open_nursery() as nursery:
            for step in research.steps:
                if not step.found:
                    step.found = None
                    nursery.start_soon(take, step)


async def _from_files(
    turn: Turn, research: Research, model: Model, framing: Framing
) -> list[Source]:
    by_message = [turn.material.files, *turn.material.earlier_files]
    files = [Candidate(file, Standing.EARLIER) for attached in by_message for file in attached]
    files += await personal.from_library(turn, research.question)
    room = _room(framing, model, research.question[:500])
    return await choose(setup.ranker(turn), research.question, [], files, room, turn.out)


def _room(framing: Framing, model: Model, step: str) -> Room:
    room = framing.room(model, prompts.SECTION + step)
    return Room.of_tokens(room.tokens, min(room.chars, STEP_CHARS))


def _renumbered(found: Sequence[Sequence[Source]]) -> tuple[list[Source], list[list[Source]]]:
    """The sources of all steps under one numbering: all together, and each step's again."""
    merged: dict[str, Source] = {}
    by_step: list[list[Source]] = []
    for sources in found:
        by_step.append([])
        for source in sources:
            empty = replace(source, n=len(merged) + 1, passages=[], locators=[])
            whole = merged.setdefault(identity(source), empty)
            locators = source.locators or [""] * len(source.passages)
            for passage, locator in zip(source.passages, locators, strict=False):
                if passage not in whole.passages:
                    whole.passages.append(passage)
                    whole.locators = [*(whole.locators or ()), locator]
            if source.coverage and whole.coverage and source.coverage.read > whole.coverage.read:
                whole.coverage, whole.extent = source.coverage, source.extent
            by_step[-1].append(replace(source, n=whole.n))
    return list(merged.values()), by_step


async def _write_sections(
    turn: Turn, question: str, steps: list[Step], framing: Framing, gaps: dict[str, str]
) -> dict[str, str]:
    """Each from its own sources, so that a small window can use many pages. One may fail alone."""
    sections: dict[str, str] = {}
    failure = None
    for step in steps:
        model = await setup.answering_model(turn, has_sources=True)
        subject = question[:500] if step.text == OWN_FILES else step.text
        asked = prompts.SECTION.format(step=subject, question=question[:500])
        await _begin(turn, f"## {_escaped(step.text[0].upper() + step.text[1:])}\n\n")
        start = len(turn.out.draft.text)

        async def build(sized: Model, step: Step = step, asked: str = asked) -> Prompt:
            asked = step.text if sized.profile.is_terse and step.text != OWN_FILES else asked
            sources = _fitted(step.found or [], _room(framing, sized, asked).tokens)
            return framing.prompt(sized, asked, sources)

        try:
            await answer(turn.roles, model, build, turn.out)
            sections[step.text] = turn.out.draft.text[start:]
        except (ModelError, TooLarge) as error:
            failure, gaps[step.text] = error, "its section could not be written"
            turn.out.draft.cut_off = False
            turn.out.notice(f"The section “{step.text}” is missing or cut short: {error}")
    if failure and not sections:
        raise failure
    return sections


def _fitted(sources: list[Source], most_tokens: int) -> list[Source]:
    """For a window that has turned out smaller: the last passages go first."""
    fitted = []
    for source in sources:
        most_tokens -= tokens(source.title)
        kept = [text for text in source.passages if (most_tokens := most_tokens - tokens(text)) > 0]
        if kept:
            locators = (source.locators or [])[: len(kept)]
            fitted.append(replace(source, passages=kept, locators=locators))
    return fitted or [replace(sources[0], passages=[sources[0].passages[0][:500]], locators=None)]


async def _conclude(turn: Turn, question: str, sections: list[str], framing: Framing) -> None:
    async def build(sized: Model) -> Prompt:
        is_terse = sized.profile.is_terse
        template = prompts.CONCLUSION_BRIEFLY if is_terse else prompts.CONCLUSION
        share = framing.spare_tokens(sized, template + question) // len(sections) - 8
        texts = (without_markers(section) if is_terse else section for section in sections)
        findings = "\n\n".join(clipped(contain(text), share) for text in texts)
        return framing.prompt(sized, template.format(findings=findings, question=question), [])

    await _begin(turn, "## Conclusion\n\n")
    try:
        model = await setup.answering_model(turn, has_sources=True)
        await answer(turn.roles, model, build, turn.out)
    except (ModelError, TooLarge) as error:
        turn.out.notice(f"The conclusion is missing or cut short: {error}")


async def _begin(turn: Turn, text: str) -> None:
    await turn.out.text(f"\n\n{text}" if turn.out.draft.text else text)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", " ".join(text.split()))
