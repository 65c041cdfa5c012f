"""PowerPoint: each slide's title, text, tables, charts and speaker notes."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from msgspec.structs import replace
from pptx.shapes.group import GroupShape

from breezed.documents.document import Block, Document, Heading, Paragraph, Raw
from breezed.documents.html.tables import table_of


def read(raw: Raw) -> Document:
    deck = pptx.Presentation(io.BytesIO(raw.data))
    slides = enumerate(deck.slides, 1)
    blocks = [replace(block, slide=number) for number, slide in slides for block in _slide(slide)]
    return Document(blocks, deck.core_properties.title or "")


def _slide(slide: Any) -> Iterator[Block]:
    title = slide.shapes.title
    if title is not None and title.text.strip():
        yield Heading(" ".join(title.text.split()), 2)
    yield from _shapes([shape for shape in slide.shapes if shape != title])
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        yield Paragraph(f"Speaker notes: {_lines(notes.text)}")


def _shapes(shapes: Any) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame and shape.text_frame.text.strip():
            yield Paragraph(_lines(shape.text_frame.text))
        elif getattr(shape, "has_table", False):
            yield from table_of(_cells(shape.table))
        elif getattr(shape, "has_chart", False):
            for plot in shape.chart.plots:
                columns = [["", *map(str, plot.categories)]]
                columns += [[series.name, *map(_figure, series.values)] for series in plot.series]
                yield from table_of([list(row) for row in zip(*columns, strict=False)])


def _cells(table: Any) -> list[list[str]]:
    rows = [[" ".join(cell.text.split()) for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for spanned in rows[top : top + cell.span_height] if cell.is_merge_origin else ():
                spanned[left : left + cell.span_width] = [rows[top][left]] * cell.span_width
    return rows


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.15g}"


def _lines(text: str) -> str:
    return text.replace("\v", "\n").strip()  # A line break within a paragraph.
