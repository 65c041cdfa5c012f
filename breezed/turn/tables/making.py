"""A turn that makes a table, makes one again as the user edited it, or carries on with one."""

from collections.abc import Awaitable, Callable, Sequence

import msgspec
import trio

from breezed.checking.checker import ByEntailment
from breezed.documents.document import Document
from breezed.errors import NotFound, Unavailable, UpstreamError
from breezed.evidence.pool import Candidate
from breezed.store.records import Ask
from breezed.turn.history import History
from breezed.turn.intent import Grid, Intent
from breezed.turn.lookup import shortfall
from breezed.turn.lookup.library import Shelf
from breezed.turn.lookup.loop import LookupResult
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.roles import Roles
from breezed.turn.sources.finding import Readers
from breezed.turn.tables import filling, planning
from breezed.turn.tables.cells import Filler
from breezed.turn.tables.filling import Sheet
from breezed.turn.tables.readers import ByLanguageModel, ByReader, CellReader
from breezed_protocol.chat import TableRequest
from breezed_protocol.parts import SourcesOutput, WebSearchPart

NOWHERE_TO_LOOK = (
    "A table's cells are looked up, and there is nowhere to look. Turn on Web search, attach files,"
    " or add a folder to the library."
)
NO_READER = (
    "Without a capable language model, the reader fills a table's cells, and it is not here. Set"
    " `evidence.ranker` and `evidence.reader` to auto, and run `breezed models pull`."
)


class TableMaker(msgspec.Struct, frozen=True):
    """All that a table may draw on."""

    ask: Ask
    history: History
    roles: Roles
    out: Output
    readers: Readers
    shelf: Shelf | None
    attached: Sequence[Document]
    search: Callable[[str], Awaitable[LookupResult]]

    async def make(self, text: str, intent: Intent, earlier: SourcesOutput | None) -> None:
        """`earlier` has the table that this one carries on with, or keeps cells of."""
        if not (self.ask.web_search or self.shelf or self.attached):
            raise Unavailable(NOWHERE_TO_LOOK)
        text = self.history.last_question if self.ask.continues else text
        one_by_one = trio.Lock()
        reader = await self._reader(text, one_by_one)
        if self.ask.continues and earlier and earlier.table:
            sheet, has_files = Sheet.resumed(earlier.table, earlier), bool(earlier.table.files)
            may_search = not self.out.draft.kept_off_web
        else:
            sheet, has_files = await self._planned(text, intent.grid or Grid((), ()), earlier)
            may_search = has_files or self._may_search(intent)
        web = self._on_the_web if self.ask.web_search and may_search and not has_files else None
        checker = ByEntailment(self.readers.checker, self.readers.embedder)
        checker.prepare(text)
        filler = Filler(
            self.shelf, self.attached, web, reader, checker, self.out.notice, one_by_one
        )
        with self.roles.trace.span("table"):
            await filling.fill(sheet, filler, self.out)

    async def _planned(
        self, text: str, grid: Grid, earlier: SourcesOutput | None
    ) -> tuple[Sheet, bool]:
        """The empty table, and whether its rows are files."""
        asked, before = self.ask.table or TableRequest(), earlier.table if earlier else None
        if asked.keeps and not before:  # Nothing else tells that its rows are private file names.
            raise NotFound("The table that was edited is not in this chat. Ask for a new one.")
        if asked.rows and not asked.folder:
            table = planning.edited(asked, before)
        else:
            if not asked.columns:
                roles = None if self.ask.quote_only else self.roles
                grid = await planning.grid_for(
                    text, grid, self.history, roles, self.out, is_chosen=self.ask.table is not None
                )
            grid = Grid(
                grid.rows, tuple(asked.columns) or grid.columns, asked.folder or grid.folder
            )
            table = await planning.laid_out(grid, self.shelf, self.attached, self.out)
        sheet = Sheet(table)
        if earlier and before and self.ask.keeps_cells:
            sheet.keep(before, earlier)
        return sheet, bool(table.files)

    def _may_search(self, intent: Intent) -> bool:
        """A cell's query is its row and its column, which nobody has cleared of what is private."""
        if not self.ask.web_search or self.ask.look_anyway:
            return True
        if self.attached or intent.is_personal:
            shortfall.tell_kept_off("at-hand" if self.attached else "personal", intent, self.out)
        return not self.out.draft.kept_off_web

    async def _on_the_web(self, query: str) -> list[Candidate]:
        found = await self.search(query)
        outputs = (use.part.output for use in found.uses if isinstance(use.part, WebSearchPart))
        error = next((own.error for own in outputs if own and own.error), None)
        if error and not found.candidates:
            raise UpstreamError(error)
        return found.candidates

    async def _reader(self, text: str, one_by_one: trio.Lock) -> CellReader:
        model = None if self.ask.quote_only else await self.roles.answering({"evidence"})
        if model and profile_of(model).fills_cells:
            self.out.draft.model = model.key
            self.readers.ranker.prepare()
            return ByLanguageModel(text, self.roles, model, self.readers.ranking, one_by_one)
        await self.readers.arrival(self.out, with_the_reader=True)
        if not (self.readers.ranker.is_ready and self.readers.reader.is_ready):
            raise Unavailable(NO_READER)
        return ByReader(self.readers, one_by_one)
