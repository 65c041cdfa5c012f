"""Covers documents that do not fit one prompt: notes on each section, then an answer from those."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.documents.ranges import as_ranges
from breezed.errors import TooLarge
from breezed.evidence.contain import contain
from breezed.evidence.fence import fenced
from breezed.evidence.need import Need
from breezed.evidence.passages import source_of
from breezed.evidence.pointers import pointed_at
from breezed.evidence.pool import Candidate, Pool, Standing
from breezed.evidence.select import numbered
from breezed.limits import COVERED_CHARS
from breezed.models.base import Call, ModelError, Overflow, Said
from breezed.models.registry import Model
from breezed.models.think import without_thinking
from breezed.turn import prompts
from breezed.turn.answer.streaming import with_retries
from breezed.turn.history import clipped, tokens
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import MOST_CHARS, Room
from breezed.turn.sources.selecting import LEAST_CHARS, NO_ROOM, tell_what_is_missing
from breezed_protocol.parts import Source

SECTION_SHARE = 0.85  # Of the room. Locators, and a table's header again, take the rest.
LEAST_NOTE_TOKENS, MOST_NOTE_TOKENS = 120, 1000
HOSTED_AT_ONCE = 4  # A local server reads one prompt at a time.
MOST_CUTS = 2
FAILURES_IN_A_ROW = 3  # Then the model is down, and no later section would fare better.


class Covered(NamedTuple):
    """What was read, and the notes on it."""

    sources: list[Source]  # The documents' own text, which citations lead to.
    notes: list[list[Source]]  # Under the same numbers. Each inner list fits one prompt.


class _Section(NamedTuple):
    document: int
    units: list[int]


async def cover(
    intent: Intent,
    candidates: Sequence[Candidate],
    room: Room,
    roles: Roles,
    model: Model,
    out: Output,
) -> Covered | None:
    """None when all that the user gave fits the room, or nothing was given."""
    given = [candidate for candidate in candidates if candidate.standing is Standing.GIVEN]
    if not given:
        return None
    if room.whole < LEAST_CHARS:
        raise TooLarge(NO_ROOM)
    pool, sections = await trio.to_thread.run_sync(
        _divided, intent.need, given, room, abandon_on_cancel=True
    )
    if not sections:
        return None
    with roles.trace.span("cover"):
        return await _Reading(intent, pool, room, roles, model, out).of(sections)


def _divided(need: Need, given: list[Candidate], room: Room) -> tuple[Pool, list[_Section]]:
    pool = Pool(given, room.whole // 2)
    wanted = pointed_at(need.places, pool) or range(len(pool.units))
    size = sum(pool.units[at].cost for at in wanted)
    if size > COVERED_CHARS:
        raise TooLarge(
            f"That is {size:,} characters to read, and the limit for reading everything is"
            f" {COVERED_CHARS:,}. Name some pages or lines, or ask about one thing in it."
        )
    # In a dense script a character takes several times the tokens.
    density = tokens("".join(pool.units[at].text for at in wanted)) / max(1, size)
    most = min(room.whole, int(room.tokens * SECTION_SHARE / density))
    if size <= most:
        return pool, []
    sections, left = list[_Section](), 0
    for at in wanted:
        unit, document = pool.units[at], pool.owner[at]
        if unit.cost > left or document != sections[-1].document:
            needed = [pool.first[document] + unit.needs] if unit.needs >= 0 else []
            sections.append(_Section(document, needed))
            left = min(most, MOST_CHARS) - sum(pool.units[index].cost for index in needed)
        sections[-1].units.append(at)
        left -= unit.cost
    return pool, sections


def _halves(source: Source) -> tuple[str, str]:
    """Cut at the end of a line where there is one. A table keeps its header in both."""
    text = "\n".join(source.passages)
    middle = len(text) // 2
    cut = text.rfind("\n", middle // 2, middle) + 1 or text.rfind(" ", 0, middle) + 1 or middle
    rows_before = [*takewhile(lambda line: line.startswith("|"), text[:cut].splitlines()[::-1])]
    header = f"{rows_before[-1]}\n" if rows_before and text[cut:].startswith("|") else ""
    return text[:cut], header + text[cut:]


class _Reading:
    def __init__(
        self, intent: Intent, pool: Pool, room: Room, roles: Roles, model: Model, out: Output
    ) -> None:
        self._question, self._pool, self._room = intent.need.text, pool, room
        self._roles, self._model, self._out = roles, model, out
        self._is_list = intent.whole == "list"
        self._failures = 0

    async def of(self, sections: list[_Section]) -> Covered:
        pool, out = self._pool, self._out
        numbers = {
            index: s.n for index, s in numbered(pool, {s.document: set() for s in sections}).items()
        }
        notes: list[Source | None] = [None] * len(sections)
        waiting = iter(enumerate(sections))

        async def read_on() -> None:
            for at, section in waiting:
                title = pool.titles[section.document]
                await out.status(f"Reading {title}: section {at + 1} of {len(sections)}")
                own = source_of(pool, section.document, section.units, numbers[section.document])
                own = replace(
                    own, coverage=None
                )  # Or the model would remark on seeing only a part.
                place = self._place(section) or f"section {at + 1}"
                try:
                    note = await self._note_in_halves(own, len(sections))
                    notes[at], self._failures = replace(own, passages=[note], locators=[place]), 0
                except ModelError as error:
                    if (failures := self._failures + 1) >= FAILURES_IN_A_ROW and not any(notes):
                        raise
                    self._failures = failures
                    out.notice(f"This answer leaves out {place} of {title}: {error}")

        async with trio.open_nursery() as nursery:
            for _ in range(1 if self._model.local else HOSTED_AT_ONCE):
                nursery.start_soon(read_on)
        read: dict[int, set[int]] = {}
        for section, note in zip(sections, notes, strict=True):
            if note:
                read.setdefault(section.document, set()).update(section.units)
        if not read:
            raise ModelError(f"{self._model.key} could read no section. Check its log.")
        sources = await trio.to_thread.run_sync(
            lambda: {d: source_of(pool, d, units, numbers[d]) for d, units in read.items()}
        )
        whole = {d: replace(source, coverage=None) for d, source in sources.items()}
        tell_what_is_missing(pool, whole, out)
        return Covered(list(sources.values()), await self._joined(list(filter(None, notes))))

    async def _joined(self, notes: list[Source]) -> list[list[Source]]:
        """Notes are condensed until they fit one prompt. A list would lose items, so it is not."""
        groups = self._grouped(notes)
        while len(groups) > 1 and not self._is_list and len(groups) < len(notes):
            await self._out.status(f"Joining the notes on {len(notes)} sections")
            shorter = []
            for source in (source for group in groups for source in group):
                places = source.locators or [""]
                place = f"{places[0]} to {places[-1]}" if places[1:] else places[0]
                note = await self._note([source], len(groups))
                shorter.append(replace(source, passages=[note], locators=[place]))
            if len(shorter) == len(notes):
                break
            notes, groups = shorter, self._grouped(shorter)
        return groups

    def _grouped(self, notes: list[Source]) -> list[list[Source]]:
        groups, left = list[list[Source]](), 0.0
        for note in notes:
            if (cost := tokens(fenced([note]))) > left:
                groups.append([])
                left = self._room.tokens
            left -= cost
            if groups[-1] and (last := groups[-1][-1]).n == note.n:
                locators = [*(last.locators or ()), *(note.locators or ())]
                groups[-1][-1] = replace(
                    last, passages=last.passages + note.passages, locators=locators
                )
            else:
                groups[-1].append(note)
        return groups

    async def _note_in_halves(self, source: Source, among: int, cuts: int = MOST_CUTS) -> str:
        """Figures can take far more tokens than was reckoned, and then a section is cut in two."""
        try:
            return await self._note([source], among)
        except Overflow:
            if not cuts:
                raise
        halves = [replace(source, passages=[half], locators=None) for half in _halves(source)]
        return "\n".join([await self._note_in_halves(h, 2 * among, cuts - 1) for h in halves])

    async def _note(self, sources: list[Source], among: int) -> str:
        model, profile = self._model, profile_of(self._model)
        size = max(LEAST_NOTE_TOKENS, min(MOST_NOTE_TOKENS, self._room.tokens // (among + 1)))
        size = min(self._room.tokens // 3, 4 * MOST_NOTE_TOKENS if self._is_list else size)
        template = prompts.LIST_NOTES if self._is_list else profile.notes
        block = fenced(sources, with_locators=profile.sees_locators)
        text = template.format(block=block, question=self._question, words=size // 2)
        most = min(size + profile.thinking_tokens, max(size, model.window - tokens(text)))
        call = Call([Said("user", text)], most)
        try:
            reply = await with_retries(
                lambda _: self._roles.complete("section", model, call, self._out),
                self._roles,
                self._out,
            )
        except Overflow:
            self._roles.models.learn(self._roles.config, model, usable_window=tokens(text) * 3 // 4)
            raise
        self._out.count(reply.usage)
        if not (note := contain(without_thinking(reply.text)).strip()):
            raise ModelError(f"{model.key} wrote nothing about it.")
        if self._is_list and (reply.cut_off or tokens(note) > size):
            self._out.notice(
                "A section had more items than its notes could hold, so some are missing."
            )
        return clipped(note, size)

    def _place(self, section: _Section) -> str:
        blocks = self._pool.candidates[section.document].document.blocks
        pages = {blocks[self._pool.units[at].block].page for at in section.units} - {0}
        return as_ranges("page", pages) if pages else ""
