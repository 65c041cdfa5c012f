"""A document's pages as blocks: tables first, and prose from what is left."""

from collections.abc import Iterator
from operator import attrgetter
from statistics import median

from msgspec.structs import replace

from breezed.documents.document import Block, Paragraph, Table
from breezed.documents.figures import is_figure
from breezed.documents.headers import headed, header_depth
from breezed.documents.layout import aligned, prose, ruled
from breezed.documents.layout.draft import Draft, Span
from breezed.documents.layout.margins import without_repeats
from breezed.documents.layout.pieces import SOFT_HYPHEN, Line, Page, Piece, joined, lines_of
from breezed.documents.layout.regions import regions
from breezed.text.scales import scale_of

TITLE_LINES = 4
TITLE_GAP = 3  # In heights of a line.
TITLE_CHARS = 160


def blocks_of(pages: list[Page]) -> list[Block]:
    """The blocks of these pages. A table that runs on keeps its title and header on each page."""
    blocks: list[Block] = []
    before: tuple[Table, list[Span]] | None = None  # The last block, if that was a table.
    for page, running in without_repeats(pages):
        blocks += [Paragraph(text, page=page.number) for text in running]
        for block, draft in _of_page(page):
            if draft and isinstance(block, Table):
                if before and page.number - before[0].page <= 1:
                    block = _carried_on(*before, block, draft)
                before = block, draft.columns
            else:
                before = None
            blocks.append(block)
    return blocks


def in_reading_order(pieces: list[Piece]) -> list[Piece]:
    """Pieces that came in no order, column by column and from the top down."""
    lines = (line for region in regions(pieces) for line in lines_of(region))
    pieces = [piece for line in lines for piece in line.pieces]
    for order, piece in enumerate(pieces):
        piece.order = order
    return pieces


def _of_page(page: Page) -> Iterator[tuple[Block, Draft | None]]:
    if not page.pieces:
        return
    drafts = list(ruled.tables(page))
    taken = {piece for draft in drafts for piece in draft.pieces}
    for region in regions([piece for piece in page.pieces if piece not in taken]):
        drafts += aligned.tables(region, page.across)
    taken = {piece for draft in drafts for piece in draft.pieces}
    lines = prose.lines_in_order([piece for piece in page.pieces if piece not in taken])
    heights = [(piece.height, len(piece.text)) for piece in page.pieces]
    usual = median(height for height, size in heights for _ in range(1 + size // 20))
    placed = []
    for draft in drafts:
        above = _lines_above(draft, lines, drafts)
        title = _title(above)
        first = above[0].pieces[-1] if above else min(draft.pieces, key=attrgetter("order"))
        lines = [line for line in lines if line not in title]
        placed.append((first.order, _table(draft, title, page.number), draft))
    for order, table, draft in sorted(placed, key=lambda row: row[0]):
        before = [line for line in lines if line.pieces[0].order <= order]
        yield from ((block, None) for block in prose.blocks_of(before, usual, page.number))
        yield table, draft
        lines = lines[len(before) :]
    yield from ((block, None) for block in prose.blocks_of(lines, usual, page.number))


def _lines_above(draft: Draft, lines: list[Line], drafts: list[Draft]) -> list[Line]:
    """The lines that lead up to the table, the nearest first."""
    top, left, right = min(p.top for p in draft.pieces), draft.columns[0][0], draft.columns[-1][1]

    def is_above(first: Piece, last: Piece) -> bool:
        return first.y < top and first.left < right and last.right > left

    others = (p.y for other in drafts if other is not draft for p in other.pieces if is_above(p, p))
    ceiling = max(others, default=float("-inf"))
    candidates = [
        line for line in lines if line.y > ceiling and is_above(line.pieces[0], line.pieces[-1])
    ]
    found = []
    for line in sorted(candidates, key=lambda line: -line.y)[: TITLE_LINES + 1]:
        if top - line.bottom > TITLE_GAP * line.height:
            break
        found.append(line)
        top = line.top
    return found


def _title(above: list[Line]) -> list[Line]:
    """Those of the lines above a table that end no sentence: its name, and its scale."""
    title: list[Line] = []
    for line in above[:TITLE_LINES]:
        is_prose = len(line.text) > TITLE_CHARS or line.text.endswith((".", "。"))
        if is_prose and (title or scale_of(line.text) is None):
            break
        title.insert(0, line)
    return title


def _table(draft: Draft, title: list[Line], page: int) -> Table:
    rows, names = draft.rows, [line.text for line in title]
    depth = draft.header_rows
    if depth is None:
        while len(rows) > 2 and len(set(rows[0])) == 1:  # A title within the frame.
            names, rows = [*names, rows[0][0]], rows[1:]
        depth = header_depth(rows)
        rows = rows[:depth] + [
            row[:1] + [""] * (len(row) - 1) if len(set(row)) == 1 and len(row[0]) > 3 else row
            for row in rows[depth:]
        ]
    table = headed(rows[:depth], rows[depth:], joined)
    return replace(
        table,
        header=[cell.replace(SOFT_HYPHEN, "-") for cell in table.header],
        rows=[[cell.replace(SOFT_HYPHEN, "-") for cell in row] for row in table.rows],
        title="\n".join(names).replace(SOFT_HYPHEN, "-"),
        page=page,
    )


def _carried_on(before: Table, columns: list[Span], table: Table, draft: Draft) -> Table:
    """A table that follows another at once, as the rest of that one if it is."""
    if len(columns) != len(draft.columns):
        return table
    is_on_a_new_page = table.page != before.page
    if table.header == before.header and is_on_a_new_page and before.title.endswith(table.title):
        return replace(table, title=before.title, continues=True)
    is_in_line = all(
        left < its_right and its_left < right
        for (left, right), (its_left, its_right) in zip(columns, draft.columns, strict=True)
    )
    has_own_head = table.header and (
        table.title or not is_on_a_new_page or _has_own_header(before, table)
    )
    if has_own_head or not is_in_line or "\n" in table.title:
        return table
    first = table.header or [table.title, *[""] * (len(columns) - 1)]  # The name of a part.
    rows = [first, *table.rows] if any(first) else table.rows
    return replace(before, rows=rows, page=table.page, continues=True)


def _has_own_header(before: Table, table: Table) -> bool:
    """Whether its first row has words where the rows have figures. Rows of words give no sign."""
    return any(
        cell and not is_figure(cell) and is_figure(below)
        for cell, below in zip(table.header, before.rows[-1] if before.rows else (), strict=False)
    )
