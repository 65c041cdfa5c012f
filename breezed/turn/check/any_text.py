"""Checks a text from elsewhere. Each sentence is judged as soon as its own sources are read."""

from functools import partial

import trio

from breezed.checking.checker import ByEntailment
from breezed.checking.citations import Mark, citations_and_doubts
from breezed.checking.corrections import Corrector
from breezed.checking.reading import Reading
from breezed.models.small.pooled import Pooled
from breezed.store.records import CheckAsk
from breezed.turn.check import rewording, since, verify
from breezed.turn.check.excerpts import with_excerpts
from breezed.turn.check.judging import SentenceJudge
from breezed.turn.check.preparing import Text
from breezed.turn.check.text_sources import Fetching, TextSources
from breezed.turn.context import Services
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed_protocol.parts import CheckedText, Source, SourcesOutput

SHOW_SECONDS = 0.2
SHOW_SECONDS_A_SENTENCE = 0.003  # Each frame repeats all verdicts, so a long text's come seldom.
STOPPING_SECONDS = 2
AT_ONCE = 8  # Sentences, so that the model's process always has work for each core.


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
            text.wanted, stated, choices.name, fetching or Fetching(), roles, services, out
        )
        scorer = partial(
            services.small.scorer, config=roles.config.config.evidence, tell=out.notice
        )
        self._checker = ByEntailment(Pooled(scorer("checker")), scorer("embedder"))
        self._judge = SentenceJudge(
            text, self._sources, self._checker, scorer("embedder"), self._shelf
        )
        self._marks: verify.Found = {}
        self._shown: dict[int, tuple[list[str], Source]] = {}  # Each source, and its quotes then.
        self._decided: dict[int, list[Mark]] = {}  # By place, since a sentence may come twice.
        self._news = trio.Event()

    async def run(self) -> None:
        """A check that is stopped still sends what it has."""
        text, sources, out = self._text, self._sources, self._out
        self._checker.prepare(text.marked)
        if self._choices.library and not self._shelf:
            out.notice("Your library has no folder to look in. `breezed library add` adds one.")
        await out.sources(SourcesOutput([], [], checked=self._progress()))
        await out.text(text.marked)
        uncited = [
            own for own, states in text.stated.items() if not text.near[own] and states != "maybe"
        ]
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_showing)
                nursery.start_soon(sources.read, uncited if self._choices.search else [])
                await self._judge_all()
                await self._ask_a_model()
                await self._carry_decisions_over()
                nursery.cancel_scope.cancel()
        except BaseException:
            with trio.move_on_after(STOPPING_SECONDS, shield=True):
                await self._show()
            raise
        await self._show()
        if self._earlier:
            out.notice(self._earlier.summary([self._shown[n][1] for n in sorted(self._shown)]))

    async def _judge_all(self) -> None:
        sources, waiting = self._sources, list(self._text.stated)

        async def while_reading() -> None:
            while not sources.is_complete:
                if claim := next(filter(self._judge.has_its_sources, unseen), None):
                    unseen.remove(claim)
                    if marks := await self._judge.by_its_own(claim):
                        self._marks[claim] = marks
                        self._news.set()
                else:
                    self._news.set()
                    await sources.arrival.wait()

        async def afterwards() -> None:
            while waiting:
                claim = waiting.pop(0)
                self._marks[claim] = await self._judge.by_all(claim, self._marks.get(claim))
                self._news.set()

        unseen = sorted(waiting, key=lambda claim: not claim.cites)  # Their verdicts are final.
        for work in (while_reading, afterwards):
            async with trio.open_nursery() as nursery:
                for _ in range(AT_ONCE):
                    nursery.start_soon(work)

    async def _ask_a_model(self) -> None:
        readings, reword = self._sources.all_readings, self._choices.reword
        marked = {own: self._marks[own] for own in self._text.stated if self._marks[own]}
        await verify.as_configured(marked, readings, "", self._roles, self._out)
        if reword is not False:
            corrector = Corrector(readings, self._checker)
            await rewording.suggest(
                marked, corrector, self._roles, self._out, anywhere=bool(reword)
            )

    async def _carry_decisions_over(self) -> None:
        if not self._earlier:
            return
        corrector = Corrector(self._sources.all_readings, self._checker)
        decided = await trio.to_thread.run_sync(self._earlier.decided, self._text.marked)
        for at, then in decided.items():
            if marks := self._marks.get(claim := self._text.order[at]):
                self._decided[at] = await since.carried_over(then, claim, marks, corrector)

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
        placed = enumerate(self._text.order)
        own = (self._decided.get(at) or self._marks.get(claim, ()) for at, claim in placed)
        marks = [Mark(mark.citation) for some in own for mark in some]
        return marks, self._sources.all_readings, self._progress()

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
            *citations_and_doubts(marks),
            checked=progress,
        )

    def _kept_of(self, reading: Reading, quotes: list[str]) -> Source:
        n = reading.source.n
        if n not in self._shown or self._shown[n][0] != quotes:
            source = self._earlier.compared(reading) if self._earlier else reading.source
            self._shown[n] = quotes, source if source.problem else with_excerpts(source, quotes)
        return self._shown[n][1]
