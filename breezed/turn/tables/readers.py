"""The two ways to read a cell's value out of what was found: a language model, or the reader."""

import contextlib
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import trio
from msgspec.structs import replace

from breezed.checking.claims import PRONOUN
from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.evidence.need import Need
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.rank import Ranker
from breezed.finding.outcome import DISAGREE, UNCLEAR, outcome_of
from breezed.finding.poll import PLAINLY, Poll
from breezed.finding.readings import Reading
from breezed.finding.stretches import best_stretches
from breezed.models.base import ModelError, Said, Schema, object_of
from breezed.models.registry import Model
from breezed.patterns import regex
from breezed.text.language import is_english
from breezed.text.words import content_stems, words
from breezed.turn import prompts
from breezed.turn.intent import need_of
from breezed.turn.lookup.deciding import json_reply
from breezed.turn.output import Silence
from breezed.turn.replies import json_objects
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Room
from breezed.turn.sources.finding import ROOM, Readers, is_in_english
from breezed.turn.sources.selecting import choose, pool_of
from breezed.turn.tables.crossings import CALLED, called_so, chosen_of, crossings_in, doubt_about
from breezed.turn.tables.owners import owner_of
from breezed.turn.tables.place import Place, periods_in

CELL_CHARS, LOCAL_CELL_CHARS = 4000, 2000  # Of sources for one cell. A local model reads slowly.
FIRST_ROWS = 6  # Of those that are called what the cell is. They go in before what is ranked.
VALUE_CHARS = 300
REQUEST_CHARS = 400
ONLY_ENGLISH = "the reader knows only English; a larger language model can read this"
MADE_UP = "the model gave a value that is not in the sources"
_FIGURE = regex(r"\d(?:[\d.,]*\d)?")
_CELL = Schema("cell", object_of(value={"type": ["string", "null"]}))


class Read(NamedTuple):
    """A value with the units that have it, or why there is none."""

    pool: Pool
    value: str | None = None
    units: Sequence[int] = ()
    cause: str | None = None
    doubt: str | None = None  # Why the value must not be vouched for, whatever the check says.


class CellReader(Protocol):
    async def read(self, place: Place, offered: list[Candidate]) -> Read: ...


class ByLanguageModel(NamedTuple):
    """The `evidence` model, which has no tools."""

    request: str  # The user's, which says what the columns mean.
    roles: Roles
    model: Model
    ranker: Ranker
    one_by_one: trio.Lock

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        usual = LOCAL_CELL_CHARS if self.model.local else CELL_CHARS
        most = min(usual, self.roles.config.config.evidence.max_chars or usual)
        room = Room.of_tokens(self.model.window // 2, most)
        need = need_of(place.query)
        pool = await pool_of(offered, need, room)
        found = await trio.to_thread.run_sync(crossings_in, pool, place, abandon_on_cancel=True)
        named = sorted(called_so(found, place), key=lambda own: -own.size)
        rows = [own.unit for own in named[:FIRST_ROWS]]
        first = [(pool.owner[at], pool.units[at].text) for at in rows]
        async with self.one_by_one:
            sources = await choose(self.ranker, need, [], offered, room, first=first)
        if not sources:
            return Read(pool)
        request = contain_line(self.request, REQUEST_CHARS)
        row = contain_line(place.row, VALUE_CHARS)
        text = prompts.CELL.format(
            block=fenced(sources), request=request, row=row, column=place.column
        )
        # A local server takes one call at a time, and the wait would count as its silence.
        async with self.one_by_one if self.model.local else contextlib.nullcontext():
            reply = await json_reply(self.roles, self.model, [Said("user", text)], _CELL, Silence())
        given = next((own for own in json_objects(reply.text) if "value" in own), None)
        if given is None or isinstance(given["value"], dict | list):
            raise ModelError(f"{self.model.key} gave no value that could be read.")
        value = "" if given["value"] is None else contain_line(str(given["value"]), VALUE_CHARS)
        if value.lower() in ("", "null"):
            return Read(pool)
        shown = "\n".join(passage for source in sources for passage in source.passages)
        units = [
            at
            for at, unit in enumerate(pool.units)
            if unit.text.strip() in shown and holds(unit.text, value)
        ]
        units.sort(key=lambda at: at not in rows)
        if not units:
            return Read(pool, cause=MADE_UP)
        # A model often leaves out the "in millions" that stands above a table.
        cells = (own for own in found if own.unit in units and holds(own.cell.text, value))
        value = next((own.value for own in cells if own.cell.scale > 1), value)
        return Read(pool, value, units, doubt=doubt_about(units, found, place))


class ByReader(NamedTuple):
    """The small model that picks a source's own words."""

    readers: Readers
    one_by_one: trio.Lock

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        need = replace(need_of(place.fact.question), text=place.query)
        pool = await pool_of(offered, need, ROOM)
        found = await trio.to_thread.run_sync(crossings_in, pool, place, abandon_on_cancel=True)
        async with self.one_by_one:
            if not (chosen := await chosen_of(found, place, self.readers)):
                return await self._from_prose(place, need, pool)
        if not chosen.crossing:
            return Read(pool, cause=chosen.doubt)
        return Read(pool, chosen.crossing.value, [chosen.crossing.unit], doubt=chosen.doubt)

    async def _from_prose(self, place: Place, need: Need, pool: Pool) -> Read:
        readers = self.readers
        stretches = await best_stretches(readers.ranker, need, pool, readers.embedder)
        if stretches and not (is_english(place.column) and is_in_english(pool, stretches)):
            return Read(pool, cause=ONLY_ENGLISH)
        # Without a year, a row with the fact's words is as good as a sentence.
        asked = set(content_stems(place.subject))
        readable = [
            own
            for own in stretches or ()
            if not own.is_a_row or (not place.years and asked <= set(content_stems(own.text)))
            if place.periods <= periods_in(own.passage)
        ]
        poll = Poll(place.fact, pool, readable)
        if stretches is None or not await poll.read(readers.reader):
            raise ModelError("The small models that read a cell could not be run.")
        poll.readings = [r for r in poll.readings if owner_of(pool, r.unit, place).is_the_thing]
        best = await poll.best(readers.checker, poll.readings)
        outcome = outcome_of(poll, best)
        if not best or best[0].misfit or outcome.cause == DISAGREE:
            return Read(pool, cause=outcome.cause if best else None)
        reading, is_stated = best[0].reading, best[0].signs.entailed >= PLAINLY
        if not (outcome.reading or (reading.margin > 0 and is_stated)):
            return Read(pool)
        if not holds(pool.units[reading.unit].text, reading.answer):  # It is from the title.
            return Read(pool)
        doubt = _doubt_in_prose(reading, place) or (None if outcome.reading else UNCLEAR)
        return Read(pool, reading.answer, [reading.unit], doubt=doubt)


def holds(text: str, value: str) -> bool:
    """Whether a text has all of a value's figures, or with none, all of its words."""
    if figures := _FIGURE.findall(value):
        return set(figures) <= set(_FIGURE.findall(text))
    return set(words(value)) <= set(words(text)) and any(map(str.isalnum, value))


def _doubt_in_prose(reading: Reading, place: Place) -> str | None:
    """The reader takes a "pet deposit" for a deposit, and misses that the next sentence ends it."""
    kind = rf"\b(?:the|an?|your|our) ([a-z-]+ {re.escape(place.subject)})\b"
    if narrower := re.search(kind, reading.sentence, re.I):
        return CALLED.format(narrower[1])
    sentences = [text for _, text in reading.stretch.sentences]
    following = (after for own, after in pairwise(sentences) if own == reading.sentence)
    if reading.figures and any(PRONOUN.match(own) and _FIGURE.search(own) for own in following):
        return "the next sentence gives another figure for it"
    return None
