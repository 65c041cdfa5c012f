"""The two ways to read a cell's value out of what was found: a language model, or the reader."""

import contextlib
from typing import NamedTuple, Protocol

import trio
from msgspec.structs import replace

from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.evidence.need import Need
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.rank import Ranker
from breezed.finding.outcome import DISAGREE, UNCLEAR, outcome_of
from breezed.finding.poll import PLAINLY, Poll
from breezed.finding.stretches import best_stretches
from breezed.models.base import Call, ModelError, Said, Schema, object_of
from breezed.models.registry import Model
from breezed.text.language import is_english
from breezed.text.words import content_stems
from breezed.turn import prompts
from breezed.turn.intent import need_of
from breezed.turn.lookup.deciding import reply_rooms, was_still_thinking
from breezed.turn.output import Silence
from breezed.turn.replies import json_objects
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Room
from breezed.turn.sources.finding import ROOM, Readers, is_in_english
from breezed.turn.sources.selecting import choose, pool_of
from breezed.turn.tables.crossings import called_so, chosen_of, crossings_in
from breezed.turn.tables.place import Place
from breezed_protocol.parts import Source

CELL_CHARS = 4000  # Of sources, for one cell.
FIRST_ROWS = 6  # Of those that are called what the cell is. They go in before what is ranked.
VALUE_CHARS = 300
REQUEST_CHARS = 400
ONLY_ENGLISH = "the reader knows only English; a larger language model can read this"
_CELL = Schema("cell", object_of(value={"type": ["string", "null"]}))


class Read(NamedTuple):
    """A value with the sources that it was read from, or why there is none."""

    value: str | None = None
    sources: list[Source] = []
    cause: str | None = None
    doubt: str | None = None  # Why the value must not be vouched for, whatever the check says.


class CellReader(Protocol):
    @property
    def knows_other_names(self) -> bool:
        """Whether it can be given a source that has another name for the row's thing."""
        ...

    async def read(self, place: Place, offered: list[Candidate]) -> Read: ...


class ByLanguageModel(NamedTuple):
    """The `evidence` model, which has no tools."""

    request: str  # The user's, which says what the columns mean.
    roles: Roles
    model: Model
    ranker: Ranker
    one_by_one: trio.Lock
    knows_other_names: bool = True

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        most = self.roles.config.config.evidence.max_chars or CELL_CHARS
        room = Room.of_tokens(self.model.window // 2, min(most, CELL_CHARS))
        need = need_of(place.query)
        pool = await pool_of(offered, need, room)
        found = await trio.to_thread.run_sync(crossings_in, pool, place, abandon_on_cancel=True)
        named = sorted(called_so(found, place), key=lambda own: -own.size)
        rows = [own.unit for own in named[:FIRST_ROWS]]
        first = [(pool.owner[at], pool.units[at].text) for at in rows]
        async with self.one_by_one:
            sources = await choose(self.ranker, need, [], offered, room, first=first)
        if not sources:
            return Read()
        request = contain_line(self.request, REQUEST_CHARS)
        row = contain_line(place.row, VALUE_CHARS)
        text = prompts.CELL.format(
            block=fenced(sources), request=request, row=row, column=place.column
        )
        for tokens in reply_rooms(self.model):
            call = Call([Said("user", text)], tokens)
            # A local server takes one call at a time, and the wait would count as its silence.
            async with self.one_by_one if self.model.local else contextlib.nullcontext():
                reply = await self.roles.complete_json(self.model, call, _CELL, Silence())
            if not was_still_thinking(reply):
                break
        given = next((own for own in json_objects(reply.text) if "value" in own), None)
        if given is None or isinstance(given["value"], dict | list):
            raise ModelError(f"{self.model.key} gave no value that could be read.")
        value = "" if given["value"] is None else contain_line(str(given["value"]), VALUE_CHARS)
        return Read(None if value.lower() in ("", "null") else value, sources)


class ByReader(NamedTuple):
    """The small model that picks a source's own words."""

    readers: Readers
    one_by_one: trio.Lock
    knows_other_names: bool = False

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        need = replace(need_of(place.fact.question), text=place.query)
        pool = await pool_of(offered, need, ROOM)
        found = await trio.to_thread.run_sync(crossings_in, pool, place, abandon_on_cancel=True)
        async with self.one_by_one:
            if not (chosen := await chosen_of(found, place, self.readers)):
                return await self._from_prose(place, need, pool)
        if not chosen.crossing:
            return Read(cause=chosen.doubt)
        source = _source_with(pool, [chosen.crossing.unit])
        return Read(chosen.crossing.value, [source], doubt=chosen.doubt)

    async def _from_prose(self, place: Place, need: Need, pool: Pool) -> Read:
        readers = self.readers
        stretches = await best_stretches(readers.ranker, need, pool, readers.embedder)
        if stretches and not (is_english(place.column) and is_in_english(pool, stretches)):
            return Read(cause=ONLY_ENGLISH)
        # Without a year, a row with the fact's words is as good as a sentence.
        asked = set(content_stems(place.subject))
        readable = [
            own
            for own in stretches or ()
            if not own.is_a_row or (not place.years and asked <= set(content_stems(own.text)))
        ]
        poll = Poll(place.fact, pool, readable)
        if stretches is None or not await poll.read(readers.reader):
            raise ModelError("The small models that read a cell could not be run.")
        best = await poll.best(readers.checker, poll.readings)
        outcome = outcome_of(poll, best)
        if not best or best[0].misfit or outcome.cause == DISAGREE:
            return Read(cause=outcome.cause if best else None)
        reading, is_stated = best[0].reading, best[0].signs.entailed >= PLAINLY
        if not (outcome.reading or (reading.margin > 0 and is_stated)):
            return Read()
        source = _source_with(pool, [unit for unit, _ in reading.stretch.sentences])
        return Read(reading.answer, [source], doubt=None if outcome.reading else UNCLEAR)


def _source_with(pool: Pool, units: list[int]) -> Source:
    """These units of one document, and those that they need."""
    document = pool.owner[units[0]]
    needed = (
        pool.first[document] + pool.units[at].needs for at in units if pool.units[at].needs >= 0
    )
    return source_of(pool, document, {*units, *needed}, 1)
