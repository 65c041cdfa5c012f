"""Settles a table's rows and columns, from the message alone or from the user's edits."""

import os
from collections.abc import Iterable, Sequence

import trio

from breezed.documents.document import Document
from breezed.errors import Invalid, TooLarge
from breezed.evidence.contain import contain_line
from breezed.library import walk
from breezed.limits import TABLE_CELLS, TABLE_LABEL_CHARS
from breezed.models.base import Said, Schema, object_of, strings
from breezed.text.words import content_stems
from breezed.turn import prompts
from breezed.turn.history import History, alternating
from breezed.turn.intent import Grid
from breezed.turn.lookup.deciding import SHOWN_CHARS, json_reply
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.replies import as_list, json_objects
from breezed.turn.roles import Roles
from breezed_protocol.chat import TableRequest
from breezed_protocol.parts import FactTable

EACH_FILE = "*"  # What a model gives for the rows, where those are the user's files.
_GRID = Schema("grid", object_of(rows=strings(TABLE_CELLS + 1, 120), columns=strings(50, 120)))
NO_GRID = (
    "breezed cannot tell this table's rows and columns. Name both, as in “/table population and"
    " area of Lisbon, Porto and Braga”, or “/table rent and deposit for each file in Leases”."
)
NO_FILES = (
    "There are no files to make rows of. Attach some, or add their folder to the library and turn"
    " on Your folders."
)


class NoGrid(Invalid):
    """The message shows no table."""


async def grid_for(
    text: str,
    by_shape: Grid,
    history: History,
    roles: Roles | None,
    out: Output,
    *,
    is_chosen: bool,
) -> Grid:
    """The acquire model's, where that does better than the message's shape. None is no model.

    Unless the user has chosen a table, the model may find that the message needs none.
    """
    is_whole = bool(by_shape.columns and (by_shape.rows or by_shape.folder is not None))
    model = await roles.model("acquire") if roles else None
    if not (roles and model) or (is_whole and not profile_of(model).fills_cells):
        return by_shape
    await out.status("Planning the table")
    asked = [*await history.glimpse(2, for_the_web=True), Said("user", text[: 3 * SHOWN_CHARS])]
    messages = alternating([*prompts.GRID.messages(today=prompts.today()), *asked])
    reply = await json_reply(roles, model, messages, _GRID, out, length=2)
    written = next(iter(json_objects(reply.text)), {})
    rows, columns = (_labels(as_list(written.get(key))) for key in ("rows", "columns"))
    if by_shape.folder is not None or rows == [EACH_FILE]:
        return Grid((), tuple(columns) or by_shape.columns, by_shape.folder or "")
    if _says_the_same(rows, columns, by_shape):
        return by_shape
    return Grid(tuple(rows), tuple(columns)) if (rows and columns) or not is_chosen else by_shape


async def laid_out(
    grid: Grid, shelf: Shelf | None, attached: Sequence[Document], out: Output
) -> FactTable:
    """The empty table. Raises if it has no cell, or too many."""
    rows, columns, files = _labels(grid.rows), _labels(grid.columns), None
    if grid.folder is not None and columns:
        files = await _files(grid.folder, shelf, attached, out)
        top = os.path.commonpath(files if files[1:] else [os.path.dirname(files[0])])
        rows = [walk.printable(own.removeprefix(top).lstrip("/")) for own in files]
    if not (rows and columns):
        raise NoGrid(NO_GRID)
    return within_the_limit(FactTable(rows, columns, [], files))


def edited(asked: TableRequest, earlier: FactTable | None) -> FactTable:
    """The table as the user left it. A row that stood for a file still does."""
    rows, columns = _labels(asked.rows), _labels(asked.columns)
    if not (rows and columns):
        raise Invalid("A table needs at least one row and one column.")
    if not (earlier and earlier.files):
        return within_the_limit(FactTable(rows, columns, []))
    known = {_labels([row])[0]: file for row, file in zip(earlier.rows, earlier.files, strict=True)}
    if unknown := next((row for row in rows if row not in known), None):
        raise Invalid(
            f"This table's rows are files, and {unknown} is none of them. Choose a folder."
        )
    return within_the_limit(FactTable(rows, columns, [], [known[row] for row in rows]))


def within_the_limit(table: FactTable) -> FactTable:
    if len(table.rows) * len(table.columns) > TABLE_CELLS:
        rows = len(table.rows) if len(table.rows) <= TABLE_CELLS else f"over {TABLE_CELLS}"
        raise TooLarge(
            f"This table has {rows} rows and {len(table.columns)} columns, and the limit is"
            f" {TABLE_CELLS} cells, so nothing was looked up. Ask for it in parts."
        )
    return table


def _says_the_same(rows: list[str], columns: list[str], by_shape: Grid) -> bool:
    """Whether a model only shortened the user's own columns, or added to them, as small ones do."""
    written = [set(content_stems(column)) for column in columns]
    typed = [set(content_stems(column)) for column in by_shape.columns]
    is_kept = all(any(own and own <= column for own in written) for column in typed)
    return bool(typed[1:]) and is_kept and set(rows) == set(by_shape.rows)


def _labels(given: Iterable[object]) -> list[str]:
    texts = (str(own) for own in given if isinstance(own, str | int))
    return [*filter(None, dict.fromkeys(contain_line(own, TABLE_LABEL_CHARS) for own in texts))]


async def _files(
    typed: str, shelf: Shelf | None, attached: Sequence[Document], out: Output
) -> list[str]:
    """The paths of a folder's files. With no folder named, the attachments' names come first."""
    if attached and not typed:
        return [file.title for file in attached]
    if not shelf:
        raise Invalid(NO_FILES)
    folders = [shelf.scope.path] if shelf.scope.path else shelf.library.folders
    if typed.startswith(("/", "~")):
        folders = [
            await trio.to_thread.run_sync(lambda: os.path.realpath(os.path.expanduser(typed)))
        ]
    elif typed:
        folders = await shelf.library.folders_named(typed)
    if folders[1:]:
        raise Invalid(f"Which folder? Name it by its path: {', '.join(folders[:5])}.")
    files = await shelf.library.files_in(folders[0], TABLE_CELLS + 1) if folders else []
    if not files:
        raise Invalid(
            f"The library has read no file in {typed or folders[0]}. `breezed library status`"
            " lists its folders."
        )
    status = await shelf.library.status()
    for own in (own for own in status.failed if walk.is_within(own.path, folders[0])):
        if not own.is_late:
            out.notice(f"{own.path} has no row: {own.error}.")
    return files
