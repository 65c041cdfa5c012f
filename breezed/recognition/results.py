"""What the recogniser gives for a page, and how that becomes a part of a Document."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.documents.layout.pages import blocks_of
from breezed.documents.layout.pieces import Page
from breezed.documents.limited import limited
from breezed.documents.ranges import as_ranges
from breezed.documents.scans import ILLEGIBLE
from breezed.documents.writing import as_markdown
from breezed.text.counts import counted

LEAST_LETTERS = 4  # Fewer on a page are no text.
LEAST_LINES = 2  # Fewer illegible ones on an otherwise empty page are no text.


class Recognised(NamedTuple):
    page: Page
    illegible: int = 0  # Lines that were found, and could not be read.
    problem: str = ""  # Why nothing of it could be.
    is_unclear: bool = False  # Even what was read is uncertain.


def with_pages(document: Document, results: Sequence[Recognised]) -> Document:
    """The document with these pages' text in its place, and a note of what was not legible."""
    results = [own._replace(page=_new_text(own.page, document)) for own in results]
    pages = sorted((own.page for own in results), key=attrgetter("number"))
    blocks, done = blocks_of(pages), {page.number for page in pages}
    return limited(
        replace(
            document,
            blocks=sorted([*document.blocks, *blocks], key=attrgetter("page")),
            scans=tuple(number for number in document.scans if number not in done),
            notes=(*document.notes, *_notes(results, has_pages=bool(document.pages))),
            remarks=(*document.remarks, *_remarks(results, has_pages=bool(document.pages))),
            recognised=document.recognised or bool(blocks),
        )
    )


def _new_text(page: Page, document: Document) -> Page:
    """Without what the page had as text already, such as a stamp."""
    known = _letters(as_markdown(block for block in document.blocks if block.page == page.number))
    pieces = [
        p for p in page.pieces if len(own := _letters(p.text)) < LEAST_LETTERS or own not in known
    ]
    is_text = sum(len(_letters(piece.text)) for piece in pieces) >= LEAST_LETTERS
    return page._replace(pieces=pieces if is_text else [])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _notes(results: Sequence[Recognised], *, has_pages: bool) -> Iterable[str]:
    failed = sorted((own for own in results if own.problem), key=attrgetter("problem"))
    for problem, own in groupby(failed, attrgetter("problem")):
        where = as_ranges("page", (result.page.number for result in own))
        yield f"{where} could not be recognised, as {problem}" if has_pages else problem
    if unclear := [
        own for own in results if own.illegible >= (1 if own.page.pieces else LEAST_LINES)
    ]:
        count = sum(own.illegible for own in unclear)
        where = (
            f" on {as_ranges('page', (own.page.number for own in unclear))}" if has_pages else ""
        )
        yield f"{counted(count, 'line')}{where} could not be read: {ILLEGIBLE}"


def _remarks(results: Sequence[Recognised], *, has_pages: bool) -> Iterable[str]:
    if unclear := [own.page.number for own in results if own.is_unclear and own.page.pieces]:
        where = f" on {as_ranges('page', unclear)}" if has_pages else ""
        yield f"the text{where} was hard to recognise and may be wrong: {ILLEGIBLE}"
