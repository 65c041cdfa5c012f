"""Fills one cell: looks it up, has it read, and holds the value to its source."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking.checker import Checker
from breezed.checking.citations import marks_of
from breezed.checking.claims import Claim
from breezed.checking.reading import Reading
from breezed.documents.document import Document
from breezed.documents.writing import as_markdown, row_line
from breezed.evidence.pool import Candidate
from breezed.library import terms
from breezed.text.language import language_of
from breezed.text.words import content_stems, fold
from breezed.tools.search_library import STANDS_OUT_A_LITTLE, relevant_files
from breezed.turn.history import identity
from breezed.turn.lookup.library import Shelf
from breezed.turn.sources.candidates import asked_of
from breezed.turn.tables.place import Place
from breezed.turn.tables.readers import CellReader, Read
from breezed_protocol.parts import Citation, Source

CHECKED_SOURCES = 3  # Of those that have the value.
NOWHERE = "no file or page speaks of it"
NOT_STATED = "the sources that were read do not say"
MADE_UP = "the model gave a value that is not in the sources"
CONTRADICTED = "the value that was read is for something else"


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
        return await self._from(place, await self.search_the_web(place.query))

    async def _own_files(self, place: Place) -> list[Candidate]:
        files = [file for file in self.attached if place.file in ("", file.title)]
        found = [Candidate(file, asked=asked_of(file, place.query)) for file in files]
        if self.shelf and place.file.startswith("/"):
            return await self.shelf.within(place.query, place.file)
        if self.shelf and not place.file:
            hits = await self.shelf.search(place.query)
            passing = await relevant_files(
                place.query, hits, self.shelf.ranker, STANDS_OUT_A_LITTLE
            )
            found += [
                hit.candidate
                for hit in hits
                if hit in passing.hits or _has_its_name(place, hit.candidate.document)
            ]
        # Beside a file that has the row's name, one that has not is about something else.
        named = [own for own in found if _has_its_name(place, own.document)]
        return [replace(own, weight=own.weight / named[0].weight) for own in named] or found

    async def _from(self, place: Place, offered: list[Candidate]) -> Filled:
        about_it = await trio.to_thread.run_sync(
            list, (own for own in offered if _speaks_of(place, own.document))
        )
        offered = about_it or (offered if self.reader.knows_other_names else [])
        if not offered:
            return Filled("not-found", cause=NOWHERE)
        read = await self.reader.read(place, offered)
        if not read.value:
            return Filled("not-found", cause=read.cause or NOT_STATED)
        filled = await self._checked(place, read, read.value, is_about_it=bool(about_it))
        used = identity(filled.source) if filled.source else None
        for document in (own.document for own in offered if identity(own.document) == used):
            for note in document.notices:
                self.tell(f"{document.title}: {note}.")
        return filled

    async def _checked(self, place: Place, read: Read, value: str, *, is_about_it: bool) -> Filled:
        holding = [own for own in read.sources if _holds(" ".join(own.passages), value)]
        name = "" if place.file else place.row
        said = row_line([name, value])
        claim = Claim(said, (), header=("", place.column), language=language_of(place.query))
        judged: list[tuple[Source, Citation]] = []
        for source in (holding or read.sources)[:CHECKED_SOURCES]:
            cited, readings = replace(claim, cites=(source.n,)), {source.n: Reading(source)}
            (mark,) = await marks_of(cited, readings, self.checker, strict=True)
            judged.append((source, mark.citation))
            if mark.citation.verdict == "supported":
                break
        source, citation = max(judged, key=lambda own: own[1].verdict == "supported")
        if citation.verdict == "supported" and not is_about_it:
            cause = f"the source does not name {place.row}"
            citation = replace(citation, verdict="unsupported", reason="not-stated", cause=cause)
        elif citation.reason == "contradicted":
            return Filled("not-found", cause=CONTRADICTED)
        elif citation.verdict != "supported" and not (holding and is_about_it):
            return Filled("not-found", cause=NOT_STATED if holding else MADE_UP)
        if citation.verdict == "supported" and read.doubt:
            citation = replace(
                citation, verdict="unsupported", reason="unchecked", cause=read.doubt
            )
        claimed = f"{place.row}, {place.column}: {value}"
        return Filled(
            "found", value, source, _placed(replace(citation, claim=claimed), source, value)
        )


def _placed(citation: Citation, source: Source, value: str) -> Citation:
    """A click must open the page that has the value, even where the check quoted another."""
    if citation.quote and (citation.verdict == "supported" or _holds(citation.quote, value)):
        return citation
    for passage, locator in zip(source.passages, source.locators or (), strict=False):
        if line := next((own for own in passage.split("\n") if _holds(own, value)), ""):
            return replace(citation, quote=line, locator=locator or None, table=None)
    return citation


def _holds(text: str, value: str) -> bool:
    """Whether a text has all of a value's figures, or with none, all of its words."""
    if figures := re.findall(r"\d(?:[\d.,]*\d)?", value):
        return set(figures) <= set(re.findall(r"\d(?:[\d.,]*\d)?", text))
    return set(content_stems(value) or [fold(value)]) <= set(content_stems(text))


def _has_its_name(place: Place, document: Document) -> bool:
    name = set(terms.of_question(place.thing))
    return bool(name) and name <= terms.naming(place.thing, document.title)


def _speaks_of(place: Place, document: Document) -> bool:
    """Whether it has each of the words that name the row's thing."""
    if place.file or _has_its_name(place, document):
        return True
    text = f"{document.title} {document.url} {as_markdown(document.blocks)}"
    capitalised = [word for word in place.thing.split() if word[0].isupper()]
    wanted, there = set(content_stems(" ".join(capitalised))), set(content_stems(text))
    return wanted <= there
