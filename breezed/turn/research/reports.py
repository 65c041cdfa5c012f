"""Research, part two: run an approved plan's steps side by side, and report on each in turn."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager

import msgspec
import trio
from msgspec.structs import replace

from breezed.checking.claims import claims
from breezed.errors import Conflict, TooLarge
from breezed.evidence.contain import contain
from breezed.evidence.pool import Candidate
from breezed.evidence.rank import Ranker
from breezed.limits import PAGES_PER_STEP, RESEARCH_SECONDS
from breezed.models.base import ModelError
from breezed.models.registry import Model
from breezed.render.verdicts import is_alarm
from breezed.store.records import Ask, Research, Step
from breezed.tools.search_library import STANDS_OUT
from breezed.turn import prompts
from breezed.turn.answer.streaming import answer
from breezed.turn.check.live import Check
from breezed.turn.context import SessionHost
from breezed.turn.history import clipped, identity, tokens
from breezed.turn.intent import need_of
from breezed.turn.lookup import tasks
from breezed.turn.lookup.deciding import Decision, LookupTask
from breezed.turn.lookup.library import Lookups, Shelf
from breezed.turn.lookup.loop import LookupResult
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.research import plans
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Framing, Prompt, Room
from breezed.turn.sources.selecting import choose
from breezed_protocol.parts import Source, SourcesOutput

STEP_CHARS = 12_000  # Of sources for one section, however large the window.
QUESTION_CHARS = 500  # Of the plan's question, in a section's prompt.
OWN_FILES = "What your files say"
OPEN_HEADING = "## What could not be established"


class ReportWriter(msgspec.Struct, frozen=True):
    """Carries out a session's plan."""

    ask: Ask
    session: SessionHost
    roles: Roles
    out: Output
    framing: Framing
    ranker: Ranker
    shelf: Shelf | None
    # It is asked anew for each section, since the one before may have shown its real window.
    answering_model: Callable[[], Awaitable[Model]]
    look_up: Callable[[LookupTask, Decision, int], Awaitable[LookupResult]]

    async def execute(
        self,
        attached: list[Candidate],
        checking: AbstractAsyncContextManager[Check],
    ) -> None:
        """Gather and report. Steps that have found something are not run again."""
        research, out = self.session.research, self.out
        if research is None:
            raise Conflict("There is no plan to execute. Start one with /plan and a question.")
        research.steps = plans.edited(research.steps, self.ask.steps)
        research.approved, research.reported = True, False
        await self.session.save_research(research)
        await plans.show(out, research, "Researching")
        model, need = await self.answering_model(), need_of(research.question)

        try:
            await self._gather(research, model)
            room = self._room(model, research.question[:QUESTION_CHARS])
            in_library = Lookups(self.shelf, STANDS_OUT)
            await in_library.look_up(need.text)
            used = {source.path for step in research.steps for source in step.found or ()}
            unused = [own for own in in_library.candidates if own.document.path not in used]
            in_files = await choose(self.ranker, need, [], [*attached, *unused], room, out)
        finally:  # A stopped turn shows what was found, too.
            is_stopped = trio.current_effective_deadline() < trio.current_time()
            if is_stopped and (sources := _renumbered([s.found or [] for s in research.steps])[0]):
                await out.sources(SourcesOutput(sources, []))
        steps = [*research.steps, *([Step(OWN_FILES, in_files)] if in_files else [])]
        await self._report(research.question, steps, checking)

        research.reported = True
        await self.session.save_research(research)
        await plans.show(out, research, "Research complete")

    async def _gather(self, research: Research, model: Model) -> None:
        async def take(step: Step) -> None:
            task, first = await tasks.for_step(step.text, self.ask, self.roles, self.out)
            found = await self.look_up(task, first, PAGES_PER_STEP)
            in_library = Lookups(self.shelf, STANDS_OUT)
            await in_library.look_up(step.text)
            await in_library.add(found.queries)
            room, offered = (
                self._room(model, step.text),
                [*in_library.candidates, *found.candidates],
            )
            step.found = await choose(
                self.ranker, task.need, found.queries, offered, room, self.out
            )
            if problem := found.search_failure:
                self.out.notice(problem)
            step.problem = None if step.found else problem
            await self.session.save_research(research)
            done = sum(step.found is not None for step in research.steps)
            await plans.show(self.out, research, f"{done} of {len(research.steps)} steps tried")

        with trio.move_on_after(RESEARCH_SECONDS), self.roles.trace.span("tools.acquire"):
            async with trio.open_nursery() as nursery:
                for step in research.steps:
                    if not step.found:
                        step.found = None
                        nursery.start_soon(take, step)

    async def _report(
        self, question: str, steps: list[Step], checking: AbstractAsyncContextManager[Check]
    ) -> None:
        sources, by_step = _renumbered([step.found or [] for step in steps])
        gaps = {
            step.text: "the search failed" if step.problem else "the search found nothing"
            for step in steps
            if step.found == []
        }
        gaps |= {step.text: "the time ran out" for step in steps if step.found is None}
        parts = [Step(step.text, own) for step, own in zip(steps, by_step, strict=True) if own]
        async with checking as check:
            await check.against(sources)
            sections = await self._write_sections(question[:QUESTION_CHARS], parts, gaps)
            if len(sections) > 1:
                await self._conclude(question, list(sections.values()))
        supported = {f.citation.claim for f in check.marks if not is_alarm(f.citation)}
        for heading, text in sections.items():
            if supported.isdisjoint(claim.text for claim in claims(text)):
                gaps.setdefault(heading, "no sentence of its section was found in the sources")
        listed = "".join(f"\n- {_escaped(step)}: {_escaped(why)}" for step, why in gaps.items())
        nothing = "\nNothing: every step has an answer that was found in its sources."
        await self._begin(f"{OPEN_HEADING}\n{listed or nothing}")

    async def _write_sections(
        self, question: str, steps: list[Step], gaps: dict[str, str]
    ) -> dict[str, str]:
        """The sections by their headings, each written from its own sources alone.

        So a small window can use many pages, and one section may fail without the others.
        """
        sections, out, failure = dict[str, str](), self.out, None
        for step in steps:
            model = await self.answering_model()
            subject = question if step.text == OWN_FILES else step.text
            asked = profile_of(model).section.format(step=subject, question=question)
            await self._begin(f"## {_escaped(step.text[0].upper() + step.text[1:])}\n\n")
            start = len(out.draft.text)

            async def build(sized: Model, step: Step = step, asked: str = asked) -> Prompt:
                sources = _fitted(step.found or [], self._room(sized, asked).tokens)
                return self.framing.prompt(sized, asked, sources)

            try:
                await answer(self.roles, model, build, out)
                sections[step.text] = out.draft.text[start:]
            except (ModelError, TooLarge) as error:
                failure, gaps[step.text] = error, "its section could not be written"
                out.draft.cut_off = False
                out.notice(f"The section “{step.text}” is missing or cut short: {error}")
        if failure and not sections:
            raise failure
        return sections

    async def _conclude(self, question: str, sections: list[str]) -> None:
        async def build(sized: Model) -> Prompt:
            profile = profile_of(sized)
            spare = self.framing.spare_tokens(sized, profile.conclusion + question)
            texts = (contain(profile.findings(section)) for section in sections)
            findings = "\n\n".join(clipped(text, spare // len(sections) - 8) for text in texts)
            asked = profile.conclusion.format(findings=findings, question=question)
            return self.framing.prompt(sized, asked, [])

        await self._begin("## Conclusion\n\n")
        try:
            await answer(self.roles, await self.answering_model(), build, self.out)
        except (ModelError, TooLarge) as error:
            self.out.notice(f"The conclusion is missing or cut short: {error}")

    def _room(self, model: Model, step: str) -> Room:
        room = self.framing.room(model, prompts.SECTION + step)
        return Room.of_tokens(room.tokens, min(room.chars, STEP_CHARS))

    async def _begin(self, text: str) -> None:
        await self.out.text(f"\n\n{text}" if self.out.draft.text else text)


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


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", " ".join(text.split()))
