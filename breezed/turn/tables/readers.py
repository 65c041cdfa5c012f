"""The two ways to read a cell's value out of what was found: a language model, or the reader."""

from typing import NamedTuple, Protocol

from msgspec.structs import replace

from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.evidence.need import Fact
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate
from breezed.evidence.rank import Ranker
from breezed.finding.outcome import DISAGREE, UNCLEAR, outcome_of
from breezed.finding.poll import DENIED, Poll
from breezed.finding.stretches import Stretch, best_stretches
from breezed.library import terms
from breezed.models.base import Call, ModelError, Said, Schema, object_of
from breezed.models.registry import Model
from breezed.text.language import is_english
from breezed.text.words import words
from breezed.turn import prompts
from breezed.turn.intent import need_of
from breezed.turn.lookup.deciding import reply_rooms, was_still_thinking
from breezed.turn.output import Silence
from breezed.turn.replies import json_objects
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Room
from breezed.turn.sources.finding import ROOM, Readers, is_in_english
from breezed.turn.sources.selecting import choose, pool_of
from breezed_protocol.parts import Source

CELL_CHARS = 4000  # Of sources, for one cell.
VALUE_CHARS = 300
REQUEST_CHARS = 400
ONLY_ENGLISH = "the reader knows only English; a larger language model can read this"
_CELL = Schema("cell", object_of(value={"type": ["string", "null"]}))


class Place(NamedTuple):
    """Which cell it is."""

    row: str
    column: str
    file: str = ""  # That the row stands for.

    @property
    def query(self) -> str:
        return self.column if self.file else f"{self.row} {self.column}"

    @property
    def name(self) -> str:
        """Of the thing that the row is about, without a year."""
        kept = (word for word in self.row.split() if not _years_in(word))
        return "" if self.file else " ".join(kept).strip(" ,-–")

    @property
    def fact(self) -> Fact:
        years = _years_in(self.query)
        what = " ".join(word for word in self.column.rstrip("?").split() if not _years_in(word))
        whose = f" of {self.name}" if self.name and what else self.name
        when = f" in {max(years)}" if years else ""
        subject = f"{what[:1].lower() + what[1:] if what[1:].islower() else what}{whose}{when}"
        question = f"{subject}?" if self.column.endswith("?") else f"What is the {subject}?"
        return Fact(question, f"The {subject} is ", ".", years)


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
    knows_other_names: bool = True

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        most = self.roles.config.config.evidence.max_chars or CELL_CHARS
        room = Room.of_tokens(self.model.window // 2, min(most, CELL_CHARS))
        sources = await choose(self.ranker, need_of(place.query), [], offered, room)
        if not sources:
            return Read()
        request = contain_line(self.request, REQUEST_CHARS)
        row = contain_line(place.row, VALUE_CHARS)
        text = prompts.CELL.format(
            block=fenced(sources), request=request, row=row, column=place.column
        )
        for tokens in reply_rooms(self.model):
            call = Call([Said("user", text)], tokens)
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
    knows_other_names: bool = False

    async def read(self, place: Place, offered: list[Candidate]) -> Read:
        readers, fact = self.readers, place.fact
        need = replace(need_of(fact.question), text=place.query)
        pool = await pool_of(offered, need, ROOM)
        stretches = await best_stretches(readers.ranker, need, pool, readers.embedder)
        if stretches and not (is_english(place.column) and is_in_english(pool, stretches)):
            return Read(cause=ONLY_ENGLISH)
        poll = Poll(fact, pool, [_of_its_year(own, fact) for own in stretches or ()])
        if stretches is None or not await poll.read(readers.reader):
            raise ModelError("The small models that read a cell could not be run.")
        best = await poll.best(readers.checker, poll.readings)
        outcome = outcome_of(poll, best)
        if not best or best[0].misfit or outcome.is_a_dead_end:
            return Read(cause=outcome.cause if best and best[0].misfit else None)
        reading = best[0].reading
        if not outcome.reading and (reading.margin < 0 or best[0].signs.entailed < DENIED):
            return Read()
        units = {unit for unit, _ in reading.stretch.sentences}
        first = pool.first[reading.stretch.document]
        units |= {first + pool.units[at].needs for at in units if pool.units[at].needs >= 0}
        source = source_of(pool, reading.stretch.document, units, 1)
        doubt = None if outcome.reading else DISAGREE if outcome.cause == DISAGREE else UNCLEAR
        return Read(reading.answer, [source], doubt=doubt)


def _of_its_year(stretch: Stretch, fact: Fact) -> Stretch:
    """Of a table's row, only the cells of the year that is asked for."""
    own = [cell for cell in stretch.sentences if fact.years & _years_in(cell[1].partition(": ")[0])]
    return replace(stretch, sentences=tuple(own)) if stretch.is_a_row and own else stretch


def _years_in(text: str) -> frozenset[int]:
    return frozenset(map(int, filter(terms.is_year, words(terms.with_plain_years(text)))))
