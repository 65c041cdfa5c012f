"""Check each sentence as it ends. The model's text is never held back, or altered."""

import contextlib
from collections.abc import AsyncIterator

import trio
from msgspec.structs import replace

from breezed.checking.checker import ByWording, Checker
from breezed.checking.citations import Mark, citations_and_doubts, marks_of, says_it_is_absent
from breezed.checking.claims import MARKER, Claim, claims, is_finished
from breezed.checking.corrections import Corrector
from breezed.checking.reading import Reading
from breezed.limits import CHECKED_SENTENCES, SENTENCES_BY_MODEL
from breezed.turn.check import rewording, standing, verify
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed.turn.sources.finding import Found, Readers
from breezed_protocol.parts import Finding, Quote, Source, SourcesOutput

LOOK_SECONDS = 0.05  # How often the text is looked at. A token's own path does no work for this.
# Each look reads the whole answer, and each frame repeats the sources, so large ones come seldom.
CHARS_A_SECOND = 100_000
SHOWN_CHARS = 200_000  # Past this, the frames carry only the start of each source.
STOPPING_SECONDS = 0.7  # What a stopped answer may still spend with the model, and again without.
MOST_UNMARKED = 8
WORDING_ALONE = f"After the first {SENTENCES_BY_MODEL} sentences, only wording was compared."


class Check:
    """The verdicts on one answer."""

    def __init__(
        self,
        out: Output,
        checker: Checker,
        earlier: list[Source],
        question: str,
        nursery: trio.Nursery,
    ) -> None:
        self._question = question
        self._out, self._checker, self._nursery = out, checker, nursery
        self._readings: dict[int, Reading] = {}
        self._shown: list[Source] = []
        self._found: dict[Claim, list[Mark]] = {}
        self._claims: list[Claim] = []
        self.finding: Finding | None = None
        self.quote: Quote | None = None
        self._has_own_sources = self._is_watching = False
        self._use(earlier)

    @property
    def marks(self) -> list[Mark]:
        """In the order of the text."""
        return [mark for claim in self._claims for mark in self._found.get(claim, ())]

    @property
    def sources(self) -> list[Source]:
        return [reading.source for reading in self._readings.values()]

    async def against(
        self, sources: list[Source], finding: Finding | None = None, quote: Quote | None = None
    ) -> None:
        """Show the sources that the model is about to be given."""
        if sources:
            self.finding, self.quote = finding, quote
            self._has_own_sources = True
            self._checker.prepare(self._question)
            self._use(sources)
            await self.show()

    async def show(self) -> None:
        """Send the sources with the verdicts so far."""
        citations, doubts = citations_and_doubts(self.marks)
        if self._has_own_sources or citations:
            await self._out.sources(
                SourcesOutput(self._shown, citations, doubts, self.quote, self.finding)
            )

    async def catch_up(
        self, *, has_ended: bool, is_whole: bool = False, by_wording: bool = False
    ) -> bool:
        """Check the sentences that are new. Returns whether there is any new verdict."""
        text = self._out.draft.text
        if not self._readings or not (self._has_own_sources or MARKER.search(text)):
            return False
        found = await trio.to_thread.run_sync(claims, text, abandon_on_cancel=True)
        # Until more follows, even a full stop may yet get its marker.
        if found and not (
            is_whole or text.endswith("\n\n") or (has_ended and is_finished(found[-1]))
        ):
            found.pop()
        if len(found) > CHECKED_SENTENCES:
            self._out.notice(f"Only the first {CHECKED_SENTENCES:,} sentences were checked.")
        self._claims, is_new = found[:CHECKED_SENTENCES], False
        for claim in self._claims:
            if claim not in self._found:
                is_quick = by_wording or len(self._found) >= SENTENCES_BY_MODEL
                if len(self._found) == SENTENCES_BY_MODEL and self._checker.has_a_model:
                    self._out.notice(WORDING_ALONE)
                checker = ByWording() if is_quick else self._checker
                own = await marks_of(
                    claim,
                    self._readings,
                    checker,
                    question=self._question,
                    add=self._has_own_sources,
                )
                await Corrector(self._readings, checker, self._question).swap(claim, own)
                self._found[claim], is_new = own, is_new or bool(own)
        return is_new

    async def verify(self, roles: Roles) -> None:
        """Have the `verify` model judge what the config wants it to."""
        found = {claim: self._found[claim] for claim in self._claims if claim in self._found}
        if not self._has_own_sources:  # Then only a marker says that a sentence is from them.
            found = {claim: marks for claim, marks in found.items() if marks}
        await verify.as_configured(found, self._readings, self._question, roles, self._out)
        self._found |= found
        if "verify" in roles.config.roles:  # Else no answer waits for a second call.
            corrector = Corrector(self._readings, self._checker, self._question)
            await rewording.suggest(found, corrector, roles, self._out)

    async def hold(self, found: Found, readers: Readers) -> None:
        """Hold the finished text to the question."""
        if not (self.finding and (text := self._out.draft.text)):
            return
        if final := await standing.with_the_text(found, text, readers):
            self.finding, self.quote = final.shown(self.sources)
        else:
            self.finding = standing.withdrawn(self.finding, standing.NOT_HELD)
        if self._out.draft.cut_off:
            self.finding = standing.withdrawn(self.finding, standing.INTERRUPTED)
        if self.finding and self.finding.status == "answered":
            await self._check_the_unmarked()
        verdicts = [mark.citation for mark in self.marks]
        self.finding = standing.with_the_verdicts(self.finding, verdicts)
        if self.finding and self.finding.status != "answered" and not found.outcome.reading:
            # The reader was not sure by itself, and the text that bore it out has failed.
            self.finding = replace(self.finding, answer=None, n=None)

    async def _check_the_unmarked(self) -> None:
        """What follows an answer that breezed stands behind must not go without a verdict."""
        unmarked = (own for own in self._claims[1:] if not self._found.get(own))
        stating = (own for own in unmarked if own.text[-1] != "!")
        for claim in [own for own in stating if not says_it_is_absent(own.text)][:MOST_UNMARKED]:
            self._found[claim] = await marks_of(
                claim, self._readings, self._checker, question=self._question, strict=True
            )

    def _use(self, sources: list[Source]) -> None:
        self._readings, self._found = {source.n: Reading(source) for source in sources}, {}
        self._shown = sources
        if _size(sources) > SHOWN_CHARS:
            self._shown = [
                _opening(source, SHOWN_CHARS // 10 // len(sources)) for source in sources
            ]
        if sources and not self._is_watching:
            self._is_watching = True
            self._nursery.start_soon(self._watch)

    async def _watch(self) -> None:
        seen = 0
        while True:
            await trio.sleep(LOOK_SECONDS + seen / CHARS_A_SECOND)
            if seen != (seen := self._out.draft.length) and await self.catch_up(has_ended=False):
                await self.show()
                await trio.sleep(_size(self._shown) / CHARS_A_SECOND)


@contextlib.asynccontextmanager
async def checking(
    out: Output,
    roles: Roles,
    checker: Checker,
    earlier: list[Source],
    question: str,
    held_to: tuple[Found, Readers] | None = None,
) -> AsyncIterator[Check]:
    """Check what is written inside this block, even if it is stopped or fails.

    With no new sources, [1] means an `earlier` one.
    """
    check, is_whole = None, False
    try:
        async with trio.open_nursery() as nursery:
            check = Check(out, checker, earlier, question, nursery)
            yield check
            nursery.cancel_scope.cancel()
        with roles.trace.span("check") if check.sources else contextlib.nullcontext():
            await check.catch_up(has_ended=True, is_whole=not out.draft.cut_off)
            await check.verify(roles)
            if held_to:
                await check.hold(*held_to)
        is_whole = True
    finally:
        for by_wording in (False, True) if check and not is_whole else ():
            with trio.move_on_after(STOPPING_SECONDS, shield=True):
                assert check
                await check.catch_up(has_ended=True, by_wording=by_wording)
        if check and not is_whole and out.draft.text:
            check.finding = standing.withdrawn(check.finding, standing.INTERRUPTED)
        if check and (check.marks or check.finding):
            await check.show()


def _size(sources: list[Source]) -> int:
    return sum(len(passage) for source in sources for passage in source.passages)


def _opening(source: Source, chars: int) -> Source:
    passages, locators = [text[:chars] for text in source.passages[:1]], source.locators
    return replace(source, passages=passages, locators=locators and locators[:1])
