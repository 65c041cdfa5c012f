"""From the flat blocks that were chosen on a page to the blocks of a Document."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from breezed.documents import document as typed
from breezed.documents.headers import headed, padded
from breezed.documents.html.blocks import Block
from breezed.documents.html.tables import Grid

_LEVELS = {f"h{level}": level for level in range(1, 7)}


def typed_blocks(blocks: list[Block]) -> list[typed.Block]:
    """Rows of one table come together again, and so do the items of a list."""
    found: list[typed.Block] = []
    for (grid, is_item), run in groupby(blocks, lambda block: (block.grid, bool(block.marker))):
        if grid:
            found.append(_table(grid, [block.cells for block in run if block.cells]))
        elif is_item:
            found.append(typed.Items([block.marker + block.text for block in run]))
        else:
            found += _plain(run)
    return found


def _plain(blocks: Iterator[Block]) -> Iterator[typed.Block]:
    for block in blocks:
        if block.tag in _LEVELS:
            yield typed.Heading(block.text.replace("\n", " "), _LEVELS[block.tag])
        elif block.tag == "pre":
            yield typed.Code(block.text, "")
        else:
            yield typed.Paragraph(block.text)


def _table(grid: Grid, rows: list[list[str]]) -> typed.Table:
    if rows[1:] and not (grid.header_rows or grid.names_its_rows):
        grid.header_rows.append(rows.pop(0))  # Many tables mark no header.
    width = max(map(len, [*grid.header_rows, *rows]), default=0)
    table = headed(padded(grid.header_rows, width), padded(rows, width))
    return replace(table, title=grid.title)
