"""The daemon's side of the library: it reads what the indexer wrote, and never stale in silence."""

import contextlib
import os
import sqlite3
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import structlog
import trio
from msgspec.structs import replace

from breezed.errors import Unavailable, first_of
from breezed.evidence.gists import FEW_WORDS
from breezed.evidence.pool import Candidate, Standing
from breezed.library import index, naming, search, status, stored, terms, walk
from breezed.library.keeper import Keeper
from breezed.library.naming import Named, Scope
from breezed.library.search import Hit, Near
from breezed.models.small.host import Scorer
from breezed.models.small.wire import Stored
from breezed.text.language import language_of
from breezed_protocol.library import LibraryStatus

T = TypeVar("T")

MEANING_SECONDS = 12  # Enough to load the embedder, after the models that were asked for first.
REREAD_SECONDS = 3  # What a search waits for a changed file that it is about to give.
REREAD_FILES = 4  # Of the best ones.
LOOK_SECONDS = 0.05
CHANGED = "it has changed since the library read it, so this may be out of date"
AWAY = "it cannot be opened now, so this is how it was last read"
OUT_OF_DATE = (CHANGED, AWAY)
log = structlog.get_logger()


class Library:
    """Each method that reads the index raises Unavailable if it cannot."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper

    @property
    def folders(self) -> list[str]:
        return self._keeper.folders

    async def status(self) -> LibraryStatus:
        """How far indexing has come, and what could not be read."""
        await self._keeper.wake()
        report = status.Report(self._keeper)  # Before the count, never after.
        try:
            return await self._read(report.with_the_index) or report.alone()
        except Unavailable:
            return replace(report.alone(), pending=1)

    async def shortfalls(self) -> list[str]:
        """What a search may have missed just now, as notices."""
        report = status.Report(self._keeper)
        return report.shortfalls(await self._read(status.indexed_folders) or [])

    def scope_of(self, cwd: str | None) -> Scope:
        """A `cwd` that lies in the library is a project, and only its own files are searched.

        The home folder is none, since chats are there unless they are given another.
        """
        return Scope(cwd if cwd and cwd != str(Path.home()) and self._holds(cwd) else None)

    async def search(self, question: str, scope: Scope, embedder: Scorer) -> list[Hit]:
        """The files that come nearest to a question, by its words and by its meaning."""
        return await self._current(partial(self._search, question, scope, embedder))

    async def named(self, message: str, subject: str, scope: Scope, most: int) -> list[Candidate]:
        """The files that a message spells out, or else that are called `subject`, each whole."""

        def whole(db: sqlite3.Connection) -> list[Hit]:
            ids = naming.spelled_files(db, message, scope) or naming.called_files(
                db, subject, scope
            )
            parts = filter(None, (stored.part_of(db, file_id) for file_id in ids[:most]))
            return [Hit(Candidate(p.document, Standing.GIVEN), p.stamp, p.chunks) for p in parts]

        async def find() -> list[Hit]:
            return await self._read(whole) or []

        return [hit.candidate for hit in await self._current(find)]

    async def whole(self, path: str, most_chars: int) -> list[Candidate]:
        """That file, unless it is longer than this."""

        async def find() -> list[Hit]:
            part = await self._read(lambda db: stored.short_file(db, path, most_chars))
            return [Hit(Candidate(part.document), part.stamp, part.chunks)] if part else []

        return [hit.candidate for hit in await self._current(find)]

    async def folders_named(self, name: str) -> list[str]:
        """The folders in the library whose paths end so, whatever their case."""
        await self._keeper.wake(to_search=True)
        found = await self._read(lambda db: naming.folders_named(db, name))
        return [folder for folder in found or () if self._holds(folder)]

    async def files_in(self, folder: str, most: int) -> list[str]:
        """The paths of the files that were read at or under this one, in order."""
        scope = Scope(folder)
        query = f"SELECT path FROM files WHERE state = ? {scope.condition('id')} ORDER BY path"
        await self._keeper.wake(to_search=True)
        rows = await self._read(
            lambda db: db.execute(f"{query} LIMIT ?", (index.READ, *scope.values, most)).fetchall()
        )
        return [path for (own,) in rows or () if self._holds(path := os.fsdecode(own))]

    async def has(self, path: str) -> bool:
        """Whether this file was read into the index."""
        return bool(self._holds(path) and await self._stamp_of(path))

    async def _search(self, question: str, scope: Scope, embedder: Scorer) -> list[Hit]:
        def begin(db: sqlite3.Connection) -> tuple[dict[int, Named], bool]:
            return naming.named_files(db, question, scope), self._has_vectors(db)

        named, has_vectors = await self._read(begin) or ({}, False)
        near = Near({}, {})
        try:
            async with trio.open_nursery() as nursery:
                if has_vectors:
                    nursery.start_soon(self._by_meaning, question, scope, named, embedder, near)
                worded = await self._read(lambda db: search.by_words(db, question, scope, named))
        except* Unavailable as errors:
            raise first_of(errors) from None
        if worded is None:
            return []
        return await self._read(lambda db: search.hits(db, question, named, worded, near)) or []

    def _has_vectors(self, db: sqlite3.Connection) -> bool:
        model = self._keeper.embedder
        if not (model and index.version_of(db) == index.VERSION):
            return False
        query = "SELECT 1 FROM embedder, vectors WHERE name = ? LIMIT 1"
        return bool(db.execute(query, (model.folder.name,)).fetchall())

    async def _by_meaning(
        self, question: str, scope: Scope, named: dict[int, Named], embedder: Scorer, near: Near
    ) -> None:
        path, query = str(self._keeper.path), "SELECT records FROM vectors WHERE"
        in_scope = f"{query} true {scope.condition(f'id >> {index.CHUNK_BITS}')}"
        language, most = language_of(question), search.NEAREST_CHUNKS
        with trio.move_on_after(MEANING_SECONDS):
            among = Stored(path, in_scope, scope.values, FEW_WORDS)
            near.anywhere.update(await embedder.nearest(question, language, among, most))
            for file_id, own in named.items():
                among = Stored(path, f"{query} id BETWEEN ? AND ?", index.chunk_ids(file_id))
                asked = terms.without(question, own.by)
                near.within[file_id] = await embedder.nearest(asked, language, among, most)
            return
        embedder.tell("The embedder took too long, so your folders were searched by words alone.")

    async def _current(self, find: Callable[[], Awaitable[list[Hit]]]) -> list[Hit]:
        """What is found, once any of it that has changed on the disk has been read again."""
        await self._keeper.wake(to_search=True)
        hits = await find()
        stamps = await _stamps_now(hits)
        resting = self._keeper.progress.late
        changed = {
            path: hit.stamp
            for hit in hits[:REREAD_FILES]
            if stamps.get(path := hit.candidate.document.path, hit.stamp) != hit.stamp
            if path not in resting and not self._keeper.trouble
        }
        if changed:
            await self._keeper.look_at(list(changed))
            with trio.move_on_after(REREAD_SECONDS):
                for path, stamp in changed.items():
                    while await self._stamp_of(path) == stamp and not self._is_away(path):  # noqa: ASYNC110
                        await trio.sleep(LOOK_SECONDS)
            hits = await find()
            stamps = await _stamps_now(hits)
        held = (hit for hit in hits if self._holds(hit.candidate.document.path))
        return [_told(hit, stamps.get(hit.candidate.document.path, "")) for hit in held]

    def _is_away(self, path: str) -> bool:
        return bool(walk.root_of(path, self._keeper.progress.problems))

    async def _stamp_of(self, path: str) -> str | None:
        query = "SELECT stamp FROM files WHERE path = ? AND state = ?"
        row = (os.fsencode(path), index.READ)
        found = await self._read(lambda db: db.execute(query, row).fetchone())
        return found[0] if found else None

    async def _read(self, query: Callable[[sqlite3.Connection], T]) -> T | None:
        def read() -> T | None:
            if not self.folders or (db := index.for_reading(self._keeper.path)) is None:
                return None
            with contextlib.closing(db):
                db.execute("BEGIN")  # One view, whatever the indexer writes meanwhile.
                return query(db)

        try:
            return await trio.to_thread.run_sync(read, abandon_on_cancel=True)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            log.warning("library.unreadable", reason=str(error))
            if not index.is_damage(error):
                raise Unavailable(f"The library's index cannot be read now ({error}).") from None
            await self._keeper.start_anew()
            raise Unavailable("The library's index was damaged, and is being built anew.") from None

    def _holds(self, path: str) -> bool:
        """The index has a removed folder's files until the indexer has purged them."""
        return bool(walk.root_of(path, self.folders))


async def _stamps_now(hits: list[Hit]) -> dict[str, str]:
    """By path. It is empty for a file that is not there, and missing if its disk does not reply."""
    stamps: dict[str, str] = {}

    def look() -> None:
        for path in (hit.candidate.document.path for hit in hits):
            try:
                stamps[path] = walk.stamp_of(os.lstat(path))
            except OSError:
                stamps[path] = ""

    with trio.move_on_after(REREAD_SECONDS):
        await trio.to_thread.run_sync(look, abandon_on_cancel=True)
    return dict(stamps)


def _told(hit: Hit, stamp: str) -> Hit:
    """With a word for the user, if the file is no longer as it was read."""
    if stamp == hit.stamp:
        return hit
    document = hit.candidate.document
    document = replace(document, remarks=(*document.remarks, CHANGED if stamp else AWAY))
    return hit._replace(candidate=replace(hit.candidate, document=document))
