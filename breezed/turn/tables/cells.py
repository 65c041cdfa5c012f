"""Fills one cell: looks it up, has it read, and holds the value to its source."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking.checker import Checker
from breezed.checking.citations import marks_of
from breezed.checking.claims import Claim
from breezed.checking.reading import Reading
from breezed.documents.document import Document
from breezed.documents.writing import row_line
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.units import Kind
from breezed.text.language import language_of
from breezed.tools.search_library import STANDS_OUT_A_LITTLE, relevant_files
from breezed.turn.lookup.library import Shelf
from breezed.turn.sources.candidates import asked_of
from breezed.turn.tables.owners import Owner, names, owner_of
from breezed.turn.tables.place import Place
from breezed.turn.tables.readers import CellReader, Read, holds
from breezed_protocol.parts import Citation, Source

CHECKED_PLACES = 3  # Of those that have the value.
WHOLE_FILES = 4  # So many of the best are taken whole, if they are short.
NOWHERE = "no file or page speaks of it"
NOT_STATED = "the sources that were read do not say"
ANOTHERS = "the value that was read may be for something else"


class Filled(NamedTuple):
    """What became of one cell."""

    state: Literal["found", "not-found", "failed"]
    value: str | None = None
    source: Source | None = None  # With the passages that were read for this cell.
    citation: Citation | None = None
    cause: str | None = None


class Filler(NamedTuple):
    """Where cells are looked up, and by what they are read and checked."""

    shelf: Shelf | None
    attached: Sequence[Document]
    search_the_web: Callable[[str], Awaitable[list[Candidate]]] | None
    reader: CellReader
    checker: Checker
    tell: Callable[[str], None]
    # Cells take turns with the small models, whose time limits would run out while they waited.
    one_by_one: trio.Lock

    async def fill(self, place: Place) -> Filled:
        """From the user's own files if they have it. A file's row never goes to the web."""
        async with self.one_by_one:
            own = await self._own_files(place)
        filled = await self._from(place, own)
        if filled.value or place.file or not self.search_the_web:
            return filled
        from_the_web = await self._from(place, await self.search_the_web(place.query))
        # That a file had a value, but not surely this thing's, says more than a miss on the web.
        return filled if filled.cause == ANOTHERS and not from_the_web.value else from_the_web

    async def _own_files(self, place: Place) -> list[Candidate]:
        files = [file for file in self.attached if place.file in ("", file.title)]
        found = [Candidate(file, asked=asked_of(file, place.query)) for file in files]
        if self.shelf and place.file.startswith("/"):
            return await self.shelf.within(place.query, place.file)
        if self.shelf and not place.file:
            hits = await self.shelf.search(place.query)
            bearing = await relevant_files(
                place.query, hits, self.shelf.ranker, STANDS_OUT_A_LITTLE
            )
            kept = [
                hit.candidate
                for hit in hits
                if hit in bearing.hits or names(hit.candidate.document.title, place.thing)
            ]
            found += [await self.shelf.widened(own) for own in kept[:WHOLE_FILES]]
            found += kept[WHOLE_FILES:]
        return found

    async def _from(self, place: Place, offered: list[Candidate]) -> Filled:
        if not offered:
            return Filled("not-found", cause=NOWHERE)
        read = await self.reader.read(place, offered)
        if not read.value:
            return Filled("not-found", cause=read.cause or NOT_STATED)
        owners = {at: owner_of(read.pool, at, place) for at in read.units}
        likely = [at for at, own in owners.items() if own.standing != "another"]
        likely.sort(key=lambda at: (not owners[at].is_the_thing, bool(owners[at].doubt)))
        doubted = None
        for at in likely[:CHECKED_PLACES]:
            filled = await self._checked(place, read, at, owners[at])
            if filled.citation and filled.citation.verdict == "supported":
                return filled
            doubted = doubted or (filled if filled.value else None)
        return doubted or Filled("not-found", cause=ANOTHERS)

    async def _checked(self, place: Place, read: Read, at: int, owner: Owner) -> Filled:
        """Where the setting tells whose value it is, the check is asked only what and when."""
        value, source = read.value or "", _source_with(read.pool, at)
        name = place.when if owner.standing == "implied" else place.row
        claim = Claim(
            row_line([name, value]), (1,), "", ("", place.column), language_of(place.query)
        )
        (mark,) = await marks_of(claim, {1: Reading(source)}, self.checker, strict=True)
        citation = replace(mark.citation, claim=f"{place.row}, {place.column}: {value}")
        is_supported = citation.verdict == "supported"
        if citation.reason == "contradicted" or not (is_supported or owner.is_the_thing):
            return Filled("not-found")
        if is_supported and (doubt := read.doubt or owner.doubt):
            citation = replace(citation, verdict="unsupported", reason="unchecked", cause=doubt)
        if not holds(citation.quote or "", value):  # A click must open the value's own place.
            quote, locator = read.pool.units[at].text, (source.locators or [""])[-1]
            citation = replace(citation, quote=quote, locator=locator or None, table=None)
        document = read.pool.candidates[read.pool.owner[at]].document
        for note in document.notices:
            self.tell(f"{document.title}: {note}.")
        return Filled("found", value, source, citation)


def _source_with(pool: Pool, at: int) -> Source:
    """This unit, with its table's head or else the sentence before it."""
    document, unit = pool.owner[at], pool.units[at]
    before = pool.first[document] + unit.needs if unit.needs >= 0 else at - 1
    is_needed = unit.needs >= 0 or (before in pool.span(document) and unit.kind is Kind.PROSE)
    return source_of(pool, document, {at, before} if is_needed else {at}, 1)
