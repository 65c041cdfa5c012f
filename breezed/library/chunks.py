"""Cuts a document into the pieces that the index finds. Each keeps its blocks, and its place."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from breezed.documents.document import Block, Code, Heading, Items, Paragraph, Table
from breezed.documents.writing import as_markdown
from breezed.evidence.units import pieces

CHARS = 900  # Enough for a question's words to meet, and few enough that they mean one thing.
TABLE_CHARS = 2400  # A table is asked about by its title and a row, which may lie far apart.


class Chunk(msgspec.Struct, array_like=True):
    """A table's rows come with its title and its header."""

    heading: Heading | None  # The last one above it.
    blocks: list[Block]

    @property
    def text(self) -> str:
        return as_markdown(self.blocks)


def chunks_of(blocks: list[Block]) -> Iterator[Chunk]:
    """In order. None runs over a heading, or onto another page."""
    chunk, size = Chunk(None, []), 0
    for block in blocks:
        for part, length in _parts(block):
            is_heading = isinstance(part, Heading)
            last = chunk.blocks[-1] if chunk.blocks else part
            has_moved = (last.page, last.slide, last.sheet) != (part.page, part.slide, part.sheet)
            is_full = is_heading or size + length > CHARS
            if has_moved or (is_full and chunk.blocks and not isinstance(last, Heading)):
                yield chunk
                chunk, size = Chunk(chunk.heading, []), 0
            if isinstance(part, Heading):
                chunk.heading = part
            chunk.blocks.append(part)
            size += length
    if chunk.blocks:
        yield chunk


def _parts(block: Block) -> Iterator[tuple[Block, int]]:
    """The block, or pieces of it if it is large, each with its size."""
    match block:
        case Paragraph(text) | Code(text) if len(text) > CHARS * 3 // 2:
            line = block.line
            for piece in pieces(text, CHARS):
                yield replace(block, text=piece.rstrip(), line=line), len(piece)
                line += piece.count("\n") if line else 0
        case Paragraph(text) | Code(text) | Heading(text):
            yield block, len(text)
        case Items(items):
            line = block.line
            for item in items:
                yield from _parts(Paragraph(item, page=block.page, sheet=block.sheet, line=line))
                line += item.count("\n") + 1 if line else 0
        case Table(rows=rows):
            start, size = 0, 0
            for end, row in enumerate(rows, 1):
                size += sum(map(len, row)) + 3 * len(row)
                if size > TABLE_CHARS or end == len(rows):
                    yield block.part(start, end), size
                    start, size = end, 0
            if not rows:
                yield block, 0
