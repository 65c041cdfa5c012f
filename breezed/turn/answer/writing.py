"""Has a model answer a question from what was found: its best passages, or all of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from breezed.evidence.fence import fenced
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.rank import Ranker
from breezed.models.registry import Model
from breezed.turn.answer.streaming import answer
from breezed.turn.check.live import Check
from breezed.turn.check.standing import INTERRUPTED, withdrawn
from breezed.turn.history import tokens
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Framing, Prompt, Room
from breezed.turn.sources.finding import Found
from breezed.turn.sources.sections import cover
from breezed.turn.sources.selecting import choose
from breezed_protocol.parts import Source

BESIDE_NOTES = 4  # What was found beside a document that is read in sections gets a quarter.


class Writer:
    """Writes one answer, and tells its Check which sources that is to be held to."""

    def __init__(
        self,
        roles: Roles,
        model: Model,
        framing: Framing,
        ranker: Ranker,
        check: Check,
        out: Output,
    ) -> None:
        self._roles, self._model, self._framing = roles, model, framing
        self._ranker, self._check, self._out = ranker, check, out

    async def answer(
        self,
        question: str,
        intent: Intent,
        queries: Sequence[str],
        offered: Sequence[Candidate],
        found: Found | None,
    ) -> None:
        """One call with the best passages, unless all must be read of what does not fit."""
        if intent.whole and await self._from_everything(question, intent, queries, offered):
            return

        async def select_for(sized: Model) -> Prompt:
            sources: list[Source] = []
            if offered:
                room = self._framing.room(sized, question, at_any_wait=bool(intent.whole))
                sources = await self._choose(intent, queries, offered, room, found)
                await self._check.against(sources, *(found.shown(sources) if found else ()))
            profile = profile_of(sized)
            template = profile.at_length if intent.needs_length else profile.from_sources
            return self._framing.prompt(sized, question, sources, template)

        await answer(self._roles, self._model, select_for, self._out)

    async def go_on(self, order: str, sources: list[Source]) -> None:
        """Make an unfinished answer longer, from the sources that it had."""
        earlier = self._out.draft.message().sources
        finding = withdrawn(earlier.finding, INTERRUPTED) if earlier else None
        await self._check.against(sources, finding, earlier.quote if earlier else None)
        build = self._framing.builder(order, sources, profile_of(self._model).at_length)
        await answer(self._roles, self._model, build, self._out, continues=True)

    async def _choose(
        self,
        intent: Intent,
        queries: Sequence[str],
        offered: Sequence[Candidate],
        room: Room,
        found: Found | None = None,
    ) -> list[Source]:
        ranker = found.ranker_for_the_rest(self._ranker) if found else self._ranker
        chars = profile_of(self._model).chars_for_a_fact
        if found and found.outcome.reading and chars and not self._framing.max_chars:
            room = room._replace(chars=min(chars, room.chars))
        with self._roles.trace.span("pack"):
            first = found.first if found else ()
            return await choose(ranker, intent.need, queries, offered, room, self._out, first=first)

    async def _from_everything(
        self, question: str, intent: Intent, queries: Sequence[str], offered: Sequence[Candidate]
    ) -> bool:
        """Answer from notes on each section. Does nothing, and is False, if all fits at once."""
        room = self._framing.room(self._model, question, at_any_wait=True)
        covered = await cover(intent, offered, room, self._roles, self._model, self._out)
        if covered is None:
            return False
        beside: list[Source] = []
        if found := [replace(c, n=0) for c in offered if c.standing is Standing.FOUND]:
            share = Room.of_tokens(room.tokens // BESIDE_NOTES, room.chars)
            last = max(source.n for source in covered.sources)
            chosen = await self._choose(intent, queries, found, share)
            beside = [replace(source, n=last + source.n) for source in chosen]
        await self._check.against([*covered.sources, *beside])
        *groups, final = covered.notes
        if tokens(fenced([*final, *beside])) > room.tokens and beside:
            groups, final = [*groups, final], []
        for notes in [*groups, [*final, *beside]]:
            if self._out.draft.text:
                await self._out.text("\n\n")
            build = self._framing.builder(question, notes, profile_of(self._model).from_notes)
            await answer(self._roles, self._model, build, self._out)
        return True
