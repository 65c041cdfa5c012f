"""Which sources a sentence of a checked text is held to, and what comes of that."""

from collections.abc import Mapping
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking import stating
from breezed.checking.checker import Checker
from breezed.checking.citations import Mark, add_disputes, likeliest_source, marks_of
from breezed.checking.claims import Claim
from breezed.checking.corrections import Corrector
from breezed.checking.located import weight_of
from breezed.checking.reading import Reading
from breezed.checking.wording import SAME_SUBJECT_SHARE
from breezed.models.small.host import Scorer
from breezed.turn.check.preparing import Text
from breezed.turn.check.text_sources import TextSources
from breezed.turn.lookup.library import Shelf

# Of several tries for one sentence, the one whose reason comes first here has most to say.
_REASONS = [None, "contradicted", "not-stated", "unchecked"]


class _Try(NamedTuple):
    marks: list[Mark]
    readings: Mapping[int, Reading]

    @property
    def rank(self) -> int:
        worst = min((mark.citation for mark in self.marks), key=weight_of, default=None)
        return _REASONS.index(worst.reason) if worst else len(_REASONS)

    @property
    def is_telling(self) -> bool:
        """Whether a source bears the sentence out, or contradicts it."""
        return any(mark.citation.reason in _REASONS[:2] for mark in self.marks)

    @property
    def is_on_its_subject(self) -> bool:
        """The checker takes "I hope you are well" to follow from anything."""
        shares = (mark.judgement.share for mark in self.marks if mark.judgement)
        return self.is_telling and max(shares, default=0) >= SAME_SUBJECT_SHARE


class SentenceJudge(NamedTuple):
    text: Text
    sources: TextSources
    checker: Checker
    embedder: Scorer
    shelf: Shelf | None

    def has_its_sources(self, claim: Claim) -> bool:
        """Whether all that it or its paragraph cites has arrived, and some of it can be read."""
        readings, wanted, cited = self.sources.readings, self.text.wanted, self.text.near[claim]
        are_here = all(n in readings or n not in wanted for n in cited)
        return are_here and any(n in wanted and not readings[n].problem for n in cited)

    async def by_its_own(self, claim: Claim) -> list[Mark]:
        """Its marks, unless a source that has not arrived yet could change them."""
        tried = await self._try(claim, self._near(claim))
        is_final = self.text.stated[claim] == "yes" and (claim.cites or tried.rank == 0)
        return tried.marks if is_final else []

    async def by_all(self, claim: Claim, marks: list[Mark] | None) -> list[Mark]:
        """Its final marks with their suggestion, once all is read. It may have some already."""
        tried = _Try(marks, self._near(claim)) if marks else await self._best_try(claim)
        states = self.text.stated[claim]
        is_open = not tried.is_on_its_subject and states != "yes"
        if is_open and (states == "maybe" or await stating.is_talk(claim, self.embedder)):
            return []
        marks, readings = tried
        await add_disputes(claim, marks, self.sources.readings, self.checker)
        if any(mark.citation.added for mark in marks):
            claim = replace(claim, cites=())
        # Any other source may dispute the correction of a sentence that names its own.
        corrector = Corrector(self.sources.readings if claim.cites else readings, self.checker)
        await corrector.swap(claim, marks)
        return marks

    async def _best_try(self, claim: Claim) -> _Try:
        """One that cites nothing, or only what has no address, may be borne out by any source."""
        wanted, near, uncited = self.text.wanted, self._near(claim), replace(claim, cites=())
        first = best = await self._try(claim, near)
        if not all(n in wanted and wanted[n].is_only_a_title for n in claim.cites):
            return first
        readable = {n: own for n, own in self.sources.readings.items() if not own.problem}
        if best.rank > 0 and readable.keys() - near.keys():
            n = await trio.to_thread.run_sync(likeliest_source, uncited, list(readable.values()))
            if n not in near:
                others = {n: readable[n]} if readable.keys() & near.keys() else readable
                best = min(best, await self._try(uncited, others), key=lambda own: own.rank)
        # Where its paragraph's own source is dead, that another lacks it says nothing.
        is_unread = near and not readable.keys() & near.keys()
        if best.rank > 0 and self.shelf:
            files = await self.sources.in_library(claim, self.shelf)
            best = min(best, await self._try(uncited, files), key=lambda own: own.rank)
        if is_unread and not best.is_telling:
            return first if claim.cites else self._unread(first, near)
        return best

    def _unread(self, tried: _Try, near: Mapping[int, Reading]) -> _Try:
        n, reading = next(iter(near.items()))
        marks = [Mark(replace(own.citation, n=n, cause=reading.problem)) for own in tried.marks]
        return _Try(marks, near)

    def _near(self, claim: Claim) -> dict[int, Reading]:
        readings = self.sources.readings
        return {n: readings[n] for n in self.text.near[claim] if n in readings}

    async def _try(self, claim: Claim, readings: Mapping[int, Reading]) -> _Try:
        return _Try(await marks_of(claim, readings, self.checker, strict=True), readings)
