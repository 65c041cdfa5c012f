"""Checks a text from elsewhere. Each sentence is judged as soon as its own sources are read."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking import stating
from breezed.checking.checker import ByEntailment
from breezed.checking.citations import Mark, add_disputes, marks_of
from breezed.checking.claims import Claim, claims
from breezed.checking.corrections import Corrector
from breezed.checking.drafts.links import with_markers
from breezed.checking.drafts.numbering import Cited
from breezed.checking.located import weight_of
from breezed.checking.reading import Reading
from breezed.errors import Invalid, TooLarge
from breezed.limits import CHECKED_CHARS, CHECKED_SENTENCES, CHECKED_SOURCES
from breezed.store.records import CheckAsk
from breezed.turn.check import rewording, since, verify
from breezed.turn.check.excerpts import with_excerpts
from breezed.turn.check.text_sources import Fetching, TextSources, Wanted
from breezed.turn.context import Services
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed_protocol.parts import CheckedText, Source, SourcesOutput

SHOW_SECONDS = 0.2
SHOW_SECONDS_A_SENTENCE = 0.003  # Each frame repeats all verdicts, so a long text's come seldom.
STOPPING_SECONDS = 2


class Text(NamedTuple):
    """A text that is ready to be checked."""

    original: str
    marked: str  # With each citation as a marker.
    stated: Mapping[Claim, stating.States]  # Each of its sentences that may state a fact, once.
    order: list[Claim]  # All of them, as they come.
    wanted: dict[int, Wanted]


async def prepared(original: str, given: Sequence[Wanted]) -> Text:
    """Raises at once for a text that is blank, or past a limit."""
    if not original.strip():
        raise Invalid("`text` is blank. Give the text to check.")
    if len(original) > CHECKED_CHARS:
        size = f"{len(original):,} characters, and the limit is {CHECKED_CHARS:,}"
        raise TooLarge(f"The text has {size}. Check it in parts.")
    return await trio.to_thread.run_sync(_prepared, original, given, abandon_on_cancel=True)


def _prepared(original: str, given: Sequence[Wanted]) -> Text:
    draft, cited = with_markers(original, [Cited(own.url, own.title) for own in given])
    wanted = dict(enumerate(given, 1)) | {n: Wanted(*own) for n, own in cited.items()}
    if len(wanted) > CHECKED_SOURCES:
        size = f"{len(wanted)} sources and links, and the limit is {CHECKED_SOURCES}"
        raise TooLarge(f"There are {size}. Check the text in parts.")
    if not draft.text:
        raise Invalid("The text has only sources, and no sentence. Give the text that cites them.")
    order = [replace(own, is_a_fact=True) for own in claims(draft.text, with_headings=True)]
    if len(order) > CHECKED_SENTENCES:
        raise TooLarge(f"The text has over {CHECKED_SENTENCES:,} sentences. Check it in parts.")
    stated = {own: states for own in order if (states := stating.by_form(own)) != "no"}
    return Text(original, draft.text, stated, order, wanted)


class TextCheck:
    """One check of one text. Its verdicts go out as they are made."""

    def __init__(
        self,
        text: Text,
        choices: CheckAsk,
        roles: Roles,
        services: Services,
        out: Output,
        *,
        fetching: Fetching | None = None,
        shelf: Shelf | None = None,
        earlier: SourcesOutput | None = None,
    ) -> None:
        self._text, self._choices, self._roles, self._out = text, choices, roles, out
        has_no_other = not (text.wanted or choices.search)
        self._shelf = (
            shelf if choices.library or (choices.library is None and has_no_other) else None
        )
        self._earlier = since.Earlier(earlier) if earlier else None
        stated = list(text.stated)
        self._sources = TextSources(
            text.wanted, stated, fetching or Fetching(), roles, services, out
        )
        scorer = partial(
            services.small.scorer, config=roles.config.config.evidence, tell=out.notice
        )
        self._embedder = scorer("embedder")
        self._checker = ByEntailment(scorer("checker"), self._embedder)
        self._marks: verify.Found = {}
        self._shown: dict[int, tuple[list[str], Source]] = {}  # Each source, and its quotes then.
        self._news = trio.Event()

    async def run(self) -> SourcesOutput:
        """What was found by the end. A check that is stopped still sends what it has."""
        text, sources, out = self._text, self._sources, self._out
        self._checker.prepare(text.marked)
        if self._choices.library and not self._shelf:
            out.notice("Your library has no folder to look in. `breezed library add` adds one.")
        await out.sources(SourcesOutput([], [], checked=self._progress()))
        await out.text(text.marked)
        uncited = [
            own for own, states in text.stated.items() if not own.cites and states != "maybe"
        ]
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_showing)
                nursery.start_soon(sources.read, uncited if self._choices.search else [])
                await self._judge_all()
                await self._ask_a_model()
                nursery.cancel_scope.cancel()
        finally:
            with trio.move_on_after(STOPPING_SECONDS, shield=True):
                await self._show()
        found = await trio.to_thread.run_sync(self._found, *self._snapshot())
        if self._earlier:
            out.notice(since.summary(found.sources))
        return found

    async def _judge_all(self) -> None:
        sources, waiting = self._sources, list(self._text.stated)
        while not sources.is_complete:
            if claim := next(filter(self._has_its_sources, waiting), None):
                waiting.remove(claim)
                own = {n: sources.readings[n] for n in claim.cites if n in sources.readings}
                self._marks[claim] = await self._judged(claim, own)
                self._news.set()
            else:
                self._news.set()
                await sources.arrival.wait()
        for claim, marks in list(self._marks.items()):  # These have not met the other sources yet.
            await add_disputes(claim, marks, sources.readings, self._checker)
            await self._correct(claim, marks, sources.readings)
        for claim in waiting:
            marks, readings = await self._judged_anywhere(claim)
            await self._correct(claim, marks, readings)
            self._marks[claim] = marks
            self._news.set()

    def _has_its_sources(self, claim: Claim) -> bool:
        readings, wanted = self._sources.readings, self._text.wanted
        are_here = all(n in readings or n not in wanted for n in claim.cites)
        return are_here and any(n in wanted and not readings[n].problem for n in claim.cites)

    async def _judged(self, claim: Claim, readings: dict[int, Reading]) -> list[Mark]:
        marks = await marks_of(claim, readings, self._checker, strict=True)
        is_telling = any(own.citation.reason in (None, "contradicted") for own in marks)
        states = self._text.stated[claim]
        if is_telling or states == "yes":
            return marks
        return [] if states == "maybe" or await stating.is_talk(claim, self._embedder) else marks

    async def _judged_anywhere(self, claim: Claim) -> tuple[list[Mark], dict[int, Reading]]:
        """Its marks, and the sources that they are from.

        One that cites nothing, or only what has no address, may be borne out by any source.
        """
        readings, wanted = self._sources.readings, self._text.wanted
        marks = await self._judged(claim, readings)
        is_free = all(n in wanted and wanted[n].is_only_a_title for n in claim.cites)
        if not (marks and is_free):
            return marks, readings
        tried, uncited = [(marks, readings)], replace(claim, cites=())
        if claim.cites:
            tried.append((await marks_of(uncited, readings, self._checker, strict=True), readings))
        if self._shelf and min(map(_rank, tried)) > 0:
            files = await self._sources.in_library(claim, self._shelf, self._choices.name)
            tried.append((await marks_of(uncited, files, self._checker, strict=True), files))
        best = min(tried, key=_rank)
        return best if _rank(best) < 2 or not claim.cites else tried[0]

    async def _correct(self, claim: Claim, marks: list[Mark], readings: dict[int, Reading]) -> None:
        if any(mark.citation.added for mark in marks):
            claim = replace(claim, cites=())
        corrector = Corrector(readings, self._checker)
        await corrector.swap(claim, marks)
        if self._earlier:
            await self._earlier.carry_over(claim, marks, corrector)

    async def _ask_a_model(self) -> None:
        readings, reword = self._sources.readings | self._sources.from_library, self._choices.reword
        marked = {own: self._marks[own] for own in self._text.stated if self._marks[own]}
        await verify.as_configured(marked, readings, "", self._roles, self._out)
        if reword is not False:
            corrector = Corrector(readings, self._checker)
            await rewording.suggest(
                marked, corrector, self._roles, self._out, anywhere=bool(reword)
            )

    async def _keep_showing(self) -> None:
        while True:
            await self._news.wait()
            self._news = trio.Event()
            await self._show()
            await trio.sleep(SHOW_SECONDS + SHOW_SECONDS_A_SENTENCE * len(self._marks))

    async def _show(self) -> None:
        await self._out.sources(await trio.to_thread.run_sync(self._found, *self._snapshot()))

    def _progress(self) -> CheckedText:
        text = self._text
        return CheckedText(text.original, len(text.stated), len(self._marks), self._sources.queries)

    def _snapshot(self) -> tuple[list[Mark], dict[int, Reading], CheckedText]:
        marks = [Mark(m.citation) for own in self._text.order for m in self._marks.get(own, ())]
        return marks, self._sources.readings | self._sources.from_library, self._progress()

    def _found(
        self, marks: list[Mark], readings: dict[int, Reading], progress: CheckedText
    ) -> SourcesOutput:
        quotes: dict[int, list[str]] = {n: [] for n in self._text.wanted}
        for citation in (mark.citation for mark in marks):
            for own in (citation, citation.edited, *(citation.disputed or ())):
                if own and own.n in readings:
                    quotes.setdefault(own.n, []).extend(filter(None, [own.quote]))
        return SourcesOutput(
            [self._kept_of(readings[n], quotes[n]) for n in sorted(quotes) if n in readings],
            [mark.citation for mark in marks if not mark.is_doubt],
            [mark.citation for mark in marks if mark.is_doubt],
            checked=progress,
        )

    def _kept_of(self, reading: Reading, quotes: list[str]) -> Source:
        n = reading.source.n
        if n not in self._shown or self._shown[n][0] != quotes:
            source = self._earlier.compared(reading) if self._earlier else reading.source
            self._shown[n] = quotes, source if source.problem else with_excerpts(source, quotes)
        return self._shown[n][1]


def _rank(tried: tuple[list[Mark], dict[int, Reading]]) -> int:
    """Which of several searches for a sentence has most to say, the lowest first."""
    reasons = [min((mark.citation for mark in tried[0]), key=weight_of).reason] if tried[0] else []
    order = [None, "contradicted", "not-stated", "unchecked"]
    return order.index(reasons[0]) if reasons else len(order)
