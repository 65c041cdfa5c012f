"""Joins chosen units into passages, each with the place where it stands in its document."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import msgspec

from breezed.documents.document import Document, Table
from breezed.documents.ranges import as_ranges
from breezed.evidence.contain import contain, contain_line
from breezed.evidence.pool import Pool
from breezed.evidence.units import MOST_BLANK_LINES, Kind, Unit
from breezed_protocol.parts import Coverage, Source

PROSE_CHARS = 3000  # A longer passage ends with its paragraph, so that its locator stays of use.
HEADING_CHARS = 60
ORIGINAL_ROUTE = "/api/chat/file?id="
_TABULAR = (Kind.TABLE_HEAD, Kind.ROW)


class Locator(msgspec.Struct, frozen=True):
    """Where a passage stands."""

    page: int = 0
    slide: int = 0
    within: str = ""  # A sheet or a heading.
    rows: Sequence[int] = ()
    lines: Sequence[int] = ()

    def __str__(self) -> str:
        if self.page or self.slide:
            return f"page {self.page}" if self.page else f"slide {self.slide}"
        noun, numbers = ("row", self.rows) if self.rows else ("line", self.lines)
        return ", ".join(filter(None, [self.within, as_ranges(noun, numbers) if numbers else ""]))


class Passage(msgspec.Struct, frozen=True):
    text: str
    locator: Locator


def source_of(pool: Pool, document: int, chosen: Collection[int], n: int) -> Source:
    """These units of one document, in reading order, as source number `n`."""
    about, units = pool.candidates[document].document, pool.by_document[document]
    indexes = sorted(at - pool.first[document] for at in chosen)
    passages = [_passage(about, units, run) for run in _runs(about, units, indexes)]
    passages = [passage for passage in passages if passage.text]
    read = sum(units[at].cost for at in indexes)
    coverage = Coverage(read, max(pool.size(document), about.size))
    return Source(
        n,
        pool.titles[document] or "Untitled",
        about.url,
        [passage.text for passage in passages],
        date=contain_line(about.date, len("2031-05-04")) or None,
        origin=about.origin,
        path=about.path or None,
        locators=[str(passage.locator) for passage in passages],
        coverage=None if about.is_snippet else coverage,
        extent=_extent(about, units, indexes, coverage),
        file=ORIGINAL_ROUTE + about.original if about.original else about.route or None,
        recognised=about.recognised or None,
        undated=about.is_undated or None,
    )


def _runs(document: Document, units: list[Unit], indexes: list[int]) -> Iterator[list[int]]:
    """Neighbours stay together, and so do the rows of one table, under their header."""
    run: list[int] = []
    size = 0
    for at in indexes:
        if run and not _goes_on(document, units[run[-1]], units[at], at == run[-1] + 1, size):
            yield run
            run, size = [], 0
        run.append(at)
        size += units[at].cost
    if run:
        yield run


def _goes_on(document: Document, last: Unit, unit: Unit, is_next: bool, size: int) -> bool:
    if unit.kind is Kind.ROW and unit.block == last.block:
        return is_next or unit.needs >= 0
    before, block = document.blocks[last.block], document.blocks[unit.block]
    if not is_next or (before.page, before.slide) != (block.page, block.slide):
        return False
    if len(unit.gap) > MOST_BLANK_LINES:  # Its lines could no longer be counted.
        return False
    if last.kind is Kind.HEADING or block.page or block.slide:
        return before.sheet == block.sheet
    if unit.kind is Kind.HEADING or unit.kind in _TABULAR or last.kind in _TABULAR:
        return False
    return size < PROSE_CHARS or not unit.gap


def _passage(document: Document, units: list[Unit], run: list[int]) -> Passage:
    own = [units[at] for at in run]
    text = own[0].text + "".join(unit.gap + unit.text for unit in own[1:])
    first, last, block = own[0], own[-1], document.blocks[own[-1].block]
    heading = units[last.heading] if last.heading >= 0 else None
    within = block.sheet or (heading.text if heading and heading.kind is Kind.HEADING else "")
    rows = [unit.number for unit in own if unit.kind is Kind.ROW]
    end = last.number + last.text.rstrip().count("\n")
    lines = range(first.number, end + 1) if block.line and not isinstance(block, Table) else ()
    within = contain_line(within.lstrip("# "), HEADING_CHARS)
    locator = Locator(block.page, block.slide, within, rows, lines)
    # Joining can bring the halves of a token together, so what leaves is contained once more.
    return Passage(contain(text).lstrip("\n").rstrip(), locator)


def _extent(document: Document, units: list[Unit], indexes: list[int], coverage: Coverage) -> str:
    """The coverage in words, such as "12 of 29 pages"."""
    if document.is_snippet:
        return "only an excerpt"
    rows = sum(len(block.rows) for block in document.blocks if isinstance(block, Table))
    is_table = rows > 0 and not document.size and all(unit.kind is not Kind.PROSE for unit in units)
    if coverage.read == coverage.of and document.scans and document.pages:
        return f"{document.pages - len(document.scans)} of {document.pages} pages"
    if coverage.read == coverage.of and document.notes:
        return "all that could be read"
    if coverage.read == coverage.of:
        total, noun = (document.pages, "pages") if document.pages else (rows, "rows")
        return (
            f"all {total:,} {noun}" if total > 1 and (document.pages or is_table) else "all of it"
        )
    if document.pages > 1:
        chosen = set(indexes)
        pages = groupby(range(len(units)), lambda at: document.blocks[units[at].block].page)
        seen = [shares for _, own in pages if any(shares := [at in chosen for at in own])]
        is_whole = all(map(all, seen)) and not document.size
        if len(seen) == document.pages:
            return f"{_share(coverage)}, from all {document.pages} pages"
        return f"{'' if is_whole else 'parts of '}{len(seen)} of {document.pages} pages"
    if is_table:
        read = {(units[at].block, units[at].number) for at in indexes if units[at].kind is Kind.ROW}
        return f"{len(read):,} of {rows:,} rows"
    return _share(coverage)


def _share(coverage: Coverage) -> str:
    return f"{min(99, max(1, round(100 * coverage.read / coverage.of)))}% of it"
