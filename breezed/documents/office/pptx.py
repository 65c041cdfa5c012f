"""PowerPoint: each slide's title, text, tables, charts, diagrams and speaker notes."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pptx
from msgspec.structs import replace
from pptx.shapes.group import GroupShape

from breezed.documents.document import Block, Document, Heading, Paragraph, Raw
from breezed.documents.figures import repeated_below
from breezed.documents.headers import table_of
from breezed.documents.limited import within_the_limit
from breezed.documents.office import drawings
from breezed.documents.office.package import mended, name_of, parsed
from breezed.documents.omissions import Omissions

LEVEL = 180_000  # Half a centimetre, in a slide's units.
_DECK = b"application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
_EMPTY_SLIDE = b'<sld xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"/>'


def read(raw: Raw) -> Document:
    deck, omissions = pptx.Presentation(mended(raw.data, _mend)), Omissions()
    document = within_the_limit(_slides(deck, omissions))
    return omissions.told_in(replace(document, title=deck.core_properties.title or ""))


def _mend(name: str, content: bytes) -> bytes:
    """A show or a template is a deck by another name. A damaged slide must not stop the library."""
    if name == "[Content_Types].xml":
        for kind in (b"slideshow", b"template"):
            content = content.replace(_DECK.replace(b"presentation.main", kind + b".main"), _DECK)
        return content.replace(b"drawingml.chart+xml", b"drawingml.unparsed+xml")
    if name.startswith(("ppt/slides/slide", "ppt/notesSlides/notes")):
        try:
            parsed(content)
        except SyntaxError:
            return _EMPTY_SLIDE
    return content


def _slides(deck: Any, omissions: Omissions) -> Iterator[Block]:
    for at in range(len(deck.slides)):
        omissions.slide, blocks = at + 1, list[Block]()
        with omissions.guarding("part"):
            for block in _slide(deck.slides[at], omissions):
                blocks.append(replace(block, slide=at + 1))
        yield from blocks


def _slide(slide: Any, omissions: Omissions) -> Iterator[Block]:
    title = slide.shapes.title
    if title is not None and (text := _text(title.element)):
        yield Heading(" ".join(text.split()), 2)
    if slide.element.get("show") in ("0", "false"):
        yield Paragraph("This slide is hidden in the show.")
    yield from _shapes([shape for shape in slide.shapes if shape != title], slide.part, omissions)
    # The library passes over a shape that newer versions added, such as one with an equation.
    for shape in slide.element.iterfind("{*}cSld/{*}spTree/{*}AlternateContent/{*}Choice/*"):
        yield from _shape(shape, slide.part, omissions)
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None and (text := _text(notes.element)):
        yield Paragraph(f"Speaker notes: {text}")
    omissions.add("comment", sum("/comments" in link.reltype for link in slide.part.rels.values()))


def _shapes(shapes: Any, part: Any, omissions: Omissions) -> Iterator[Block]:
    for shape in _in_reading_order(shapes):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, part, omissions)
        else:
            yield from _shape(shape.element, part, omissions)


def _in_reading_order(shapes: Any) -> Iterator[Any]:
    """Row by row, but where rows of boxes stand on one another, as figures on their names do."""
    rows: list[list[Any]] = []
    for shape in sorted(shapes, key=lambda shape: shape.top or 0):
        if rows and (shape.top or 0) - (rows[-1][0].top or 0) < LEVEL:
            rows[-1].append(shape)
        else:
            rows.append([shape])
    for row in rows:
        row.sort(key=lambda shape: shape.left or 0)
    for _, alike in groupby(rows, len):
        for column in zip(*alike, strict=True):
            yield from column


def _shape(element: Any, part: Any, omissions: Omissions) -> list[Block]:
    with omissions.guarding("shape"):
        if name_of(element) == "pic":
            return drawings.picture(element.find(".//{*}cNvPr"), omissions)
        if (table := element.find(".//{*}tbl")) is not None:
            return list(table_of(_cells(table)))
        if element.find(".//{*}oleObj") is not None:
            omissions.add("embedded object")
        elif (data := element.find(".//{*}graphicData")) is not None:
            return drawings.graphic(data, part, omissions)
        elif text := _text(element):
            return [Paragraph(text)]
    return []


def _cells(table: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in table.iterfind("{*}tr"):
        rows.append(cells := list[str]())
        for cell in row.iterfind("{*}tc"):
            if cell.get("hMerge") in ("1", "true"):
                cells.append(cells[-1])
            elif cell.get("vMerge") in ("1", "true"):
                cells.append(repeated_below(rows[-2][len(cells)], len(cells)))
            else:
                cells.append(" ".join(_text(cell).split()))
    return rows


def _text(shape: Any) -> str:
    return drawings.text_of(shape).strip()
