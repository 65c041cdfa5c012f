"""Fills a table's cells a few at a time, and shows the table as it grows."""

from collections.abc import Iterator

import trio
from msgspec.structs import replace

from breezed.errors import BreezedError, UpstreamError
from breezed.render.tables import markdown_lines
from breezed.turn.history import identity
from breezed.turn.output import Output
from breezed.turn.tables.cells import Filled, Filler
from breezed.turn.tables.place import Place, timeless
from breezed_protocol.parts import Citation, FactCell, FactTable, Source, SourcesOutput

AT_ONCE = 3  # While one waits for a model or the web, another is looked up.
FAILURES_IN_A_ROW = 3
SHOW_SECONDS = 0.2
CHARS_A_SECOND = 200_000  # Each frame repeats the sources, so those of a large table come seldom.

At = tuple[int, int]


class Sheet:
    """A table with the sources and the citations of its cells."""

    def __init__(self, table: FactTable) -> None:
        self._table = table
        self._cells: dict[At, FactCell] = {}
        self._citations: dict[At, Citation] = {}
        self._sources: dict[str, Source] = {}

    @classmethod
    def resumed(cls, table: FactTable, earlier: SourcesOutput) -> "Sheet":
        """As it was when it stopped. Its text has numbered the sources, and cannot be changed."""
        sheet = cls(table)
        sheet._cells = {(cell.row, cell.column): cell for cell in table.cells}
        sheet._citations = {own.cell: own for own in earlier.citations if own.cell}
        sheet._sources = {identity(source): source for source in earlier.sources}
        return sheet

    def keep(self, table: FactTable, earlier: SourcesOutput) -> None:
        """Take over the filled cells of another table that have the same row and column."""
        here = {self.place(at): at for at in self.waiting()}
        sources, other = {source.n: source for source in earlier.sources}, Sheet(table)
        values = {(cell.row, cell.column): cell.value for cell in table.cells}
        for own in earlier.citations:
            if own.cell and (at := here.get(other.place(own.cell))) is not None:
                self.put(at, Filled("found", values[own.cell], sources[own.n], own))

    def place(self, at: At) -> Place:
        table, (row, column) = self._table, at
        return Place(
            table.rows[row], table.columns[column], table.files[row] if table.files else ""
        )

    def things(self) -> tuple[str, ...]:
        """What its rows are about, without their years."""
        return () if self._table.files else tuple({*filter(None, map(timeless, self._table.rows))})

    def waiting(self) -> list[At]:
        """Row by row."""
        rows, columns = range(len(self._table.rows)), range(len(self._table.columns))
        return [(row, at) for row in rows for at in columns if (row, at) not in self._cells]

    def put(self, at: At, filled: Filled) -> None:
        n = self._numbered(filled.source) if filled.source else None
        self._cells[at] = FactCell(*at, filled.state, filled.value, n, filled.cause)
        if filled.citation and n:
            self._citations[at] = replace(filled.citation, n=n, cell=at)

    def shown(self) -> tuple[SourcesOutput, str]:
        """The table with its sources, and the text of those first rows that are complete."""
        table = replace(self._table, cells=[cell for _, cell in sorted(self._cells.items())])
        lines = markdown_lines(table)
        table.markdown = "".join(lines)
        complete = min((row for row, _ in self.waiting()), default=len(table.rows))
        citations = [citation for _, citation in sorted(self._citations.items())]
        found = SourcesOutput(list(self._sources.values()), citations, table=table)
        return found, "".join(lines[: 1 + complete])

    def _numbered(self, source: Source) -> int:
        """A file is one source, with the passages that were read for all of its cells."""
        key = identity(source)
        known = self._sources.get(key) or replace(source, n=len(self._sources) + 1)
        places = dict(zip(known.passages, known.locators or (), strict=False))
        places.update(zip(source.passages, source.locators or (), strict=False))
        partial = {"coverage": None, "extent": None} if len(places) > len(source.passages) else {}
        self._sources[key] = replace(
            known, passages=[*places], locators=[*places.values()], **partial
        )
        return known.n


async def fill(sheet: Sheet, filler: Filler, out: Output) -> None:
    """What has been found stays when this is stopped, or the model keeps failing."""
    waiting, failures = sheet.waiting(), list[At]()
    total, line, things = len(waiting), iter(waiting), sheet.things()

    async def work(line: Iterator[At]) -> None:
        for at in line:
            try:
                sheet.put(at, await filler.fill(sheet.place(at)._replace(rivals=things)))
                failures.clear()
            except BreezedError as error:
                failures.append(at)
                notice = f"A cell was not looked up: {error}"
                if len(failures) >= FAILURES_IN_A_ROW:
                    raise UpstreamError(f"The table was stopped. {notice}") from None
                sheet.put(at, Filled("failed", cause=str(error)))
                out.notice(notice)

    async def keep_showing() -> None:
        shown = total
        while True:
            await out.status(f"Filling the table: {total - shown} of {total} cells")
            await trio.sleep(SHOW_SECONDS + _size(out) / CHARS_A_SECOND)
            while shown == (shown := len(sheet.waiting())):  # noqa: ASYNC110
                await trio.sleep(SHOW_SECONDS)
            await _show(sheet, out)

    await _show(sheet, out)
    try:
        async with trio.open_nursery() as showing:
            showing.start_soon(keep_showing)
            async with trio.open_nursery() as workers:
                for _ in range(AT_ONCE):
                    workers.start_soon(work, line)
            showing.cancel_scope.cancel()
    finally:
        with trio.move_on_after(SHOW_SECONDS * 5, shield=True):
            await _show(sheet, out)


async def _show(sheet: Sheet, out: Output) -> None:
    found, text = sheet.shown()
    await out.sources(found)
    if more := text[len(out.draft.text) :]:
        await out.text(more)


def _size(out: Output) -> int:
    found = out.draft.message().sources
    return sum(len(text) for own in found.sources for text in own.passages) if found else 0
