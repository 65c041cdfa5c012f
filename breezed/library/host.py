"""The daemon's side of the library: it keeps the indexer running, and reads what that wrote."""

import contextlib
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import structlog
import trio

from breezed.children.child import Child, Died, Limits, NotStarted
from breezed.config.file import config_folder
from breezed.config.live import LiveConfig
from breezed.errors import Unavailable
from breezed.library import index, search, walk
from breezed.library.wire import Orders, Progress
from breezed.limits import READER_MEMORY_BYTES
from breezed.recognition.host import FETCHING, Recogniser
from breezed_protocol.library import FailedFile, LibraryStatus

T = TypeVar("T")

LOWEST_PRIORITY = 19
RESTART_SECONDS = 0.5  # Doubled after each death, while the indexer gets nowhere.
LONGEST_RESTART_SECONDS = 30
KEEPS_STOPPING = "the indexer keeps stopping; check the free disk space and the folder's rights"
FAILURES_LISTED = 1000
log = structlog.get_logger()


class Library:
    """With no folders, nothing runs and there is no index."""

    def __init__(self, config: LiveConfig, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._config, self._path = config, index.path_in(config.current.config.data_dir)
        limits = Limits(memory_bytes=2 * READER_MEMORY_BYTES, niceness=LOWEST_PRIORITY)
        self._child = Child("breezed.library.indexer", limits)
        self._indexing: list[str] = []  # The folders that `_progress` is about.
        self._progress = Progress(0)

    @property
    def folders(self) -> list[str]:
        """Those of the config file, and then those that were added."""
        return self._config.current.library_folders

    @property
    def pending(self) -> int:
        """The files whose text has not been read yet."""
        return self._progress.pending if self._indexing == self.folders else 1

    @property
    def pending_scans(self) -> int:
        """The files that wait for the recogniser, where that is here or on its way."""
        return self._progress.scans if self._obstacle() in (None, FETCHING) else 0

    def _obstacle(self) -> str | None:
        """Why the waiting scans are not being read. Asking starts the download if it is due."""
        evidence = self._config.current.config.evidence
        return self._recogniser.prepare(evidence) if self._progress.scans else None

    @property
    def _recognises(self) -> bool:
        return self._config.current.config.evidence.recogniser != "off"

    @property
    def trouble(self) -> str | None:
        """Why the index is not being kept current, if it is not."""
        return self._progress.problems.get(str(self._path))

    async def run(self) -> None:
        """Index whichever folders are configured, until cancelled."""
        while True:
            folders, recognises = self.folders, self._recognises
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_indexing, folders)
                while (self.folders, self._recognises) == (folders, recognises):
                    await self._config.changed.wait()
                nursery.cancel_scope.cancel()

    async def status(self) -> LibraryStatus:
        """How far indexing has come, and what could not be read."""

        def counted(db: sqlite3.Connection) -> tuple[int, list[FailedFile]]:
            query = "SELECT count(*) FROM files WHERE state = ?"
            (files,) = db.execute(query, (index.READ,)).fetchone()
            query = "SELECT path, error FROM files WHERE state = ? LIMIT ?"
            rows = db.execute(query, (index.FAILED, FAILURES_LISTED))
            return files, [FailedFile(path.decode(errors="replace"), error) for path, error in rows]

        # Before the count, never after.
        pending, scans, problems = self.pending, self.pending_scans, self._progress.problems
        obstacle = self._obstacle()
        try:
            files, failed = await self._read(counted) or (0, [])
            if obstacle and obstacle != FETCHING:
                failed += await self._read(lambda db: self._unrecognised(db, obstacle)) or []
        except Unavailable:
            files, failed, pending = 0, [], 1
        failed = [*(FailedFile(*problem) for problem in problems.items()), *failed]
        return LibraryStatus(self.folders, files, pending + scans, failed, scans or None)

    def _unrecognised(self, db: sqlite3.Connection, obstacle: str) -> list[FailedFile]:
        """Each document with scans. Pictures are only counted, since most have no text."""
        query = "SELECT path, is_picture FROM unrecognised JOIN files ON id = file"
        rows = [
            (path.decode(errors="replace"), is_picture) for path, is_picture in db.execute(query)
        ]
        cause = f"its scanned pages were not read: {obstacle}"
        failed = [FailedFile(path, cause) for path, is_picture in rows if not is_picture]
        for folder in self.folders if self._recognises else ():
            if count := sum(own and walk.is_within(path, folder) for path, own in rows):
                pictures = "1 picture" if count == 1 else f"{count:,} pictures"
                failed.insert(
                    0, FailedFile(folder, f"any text in {pictures} was not read: {obstacle}")
                )
        return failed[:FAILURES_LISTED]

    async def search(self, question: str, cwd: str | None) -> search.Found:
        """A `cwd` that lies in the library is a project, and only its own files are searched.

        The home folder is none, since chats are there unless they are given another.
        """
        is_project = cwd and cwd != str(Path.home()) and self._holds(cwd)
        found = await self._read(
            lambda db: search.search(db, question, cwd if is_project else None)
        )
        rows = [row for row in zip(*found or (), strict=True) if self._holds(row[0].document.path)]
        return search.Found(*([row[column] for row in rows] for column in range(3)))

    async def has(self, path: str) -> bool:
        """Whether this file was read into the index."""
        query, row = (
            "SELECT 1 FROM files WHERE path = ? AND state = ?",
            (os.fsencode(path), index.READ),
        )
        return self._holds(path) and bool(
            await self._read(lambda db: db.execute(query, row).fetchall())
        )

    async def _read(self, query: Callable[[sqlite3.Connection], T]) -> T | None:
        def read() -> T | None:
            if (db := index.for_reading(self._path)) is None:
                return None
            with contextlib.closing(db):
                db.execute("BEGIN")  # One view, whatever the indexer writes meanwhile.
                return query(db)

        try:
            return (
                await trio.to_thread.run_sync(read, abandon_on_cancel=True)
                if self.folders
                else None
            )
        except (sqlite3.Error, ValueError) as error:
            log.warning("library.unreadable", reason=str(error))
            if getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_BUSY", "SQLITE_CANTOPEN")
            ):
                raise Unavailable(f"The library's index cannot be opened now ({error}).") from None
            self._progress = Progress(1)
            await self._child.stop()
            await trio.to_thread.run_sync(self._remove_index)
            raise Unavailable("The library's index was damaged, and is being built anew.") from None

    def _remove_index(self) -> None:
        try:
            index.remove(self._path)
        except OSError as error:
            log.warning("library.index_not_removed", reason=error.strerror)

    def _holds(self, path: str) -> bool:
        """The index has a removed folder's files until the indexer has purged them."""
        return any(walk.is_within(path, folder) for folder in self.folders)

    async def _keep_indexing(self, folders: list[str]) -> None:
        self._indexing, self._progress = folders, Progress(len(folders))
        if not folders:
            return await trio.to_thread.run_sync(self._remove_index)
        own = [self._path.parent, config_folder(), *filter(None, [self._config.path])]
        orders = Orders(
            str(self._path),
            folders,
            await trio.to_thread.run_sync(lambda: [*map(os.path.realpath, own)]),
            self._recognises,
        )
        pause = RESTART_SECONDS
        try:
            while True:
                try:
                    await self._child.start()
                    await self._child.send(orders)
                    while True:
                        self._progress = await self._child.receive(Progress)
                        self._obstacle()  # For the download that it starts.
                        is_on_its_way = self._progress.pending != 1 and not self._progress.problems
                        pause = RESTART_SECONDS if is_on_its_way else pause
                except NotStarted as error:
                    self._progress.problems[str(self._path)] = (
                        f"the indexer is not running: {error}"
                    )
                except Died:
                    pass
                log.warning("library.indexer_stopped")
                self._progress.pending, orders.follows_a_death = (
                    max(1, self._progress.pending),
                    True,
                )
                if pause == LONGEST_RESTART_SECONDS:
                    self._progress.problems.setdefault(str(self._path), KEEPS_STOPPING)
                await trio.sleep(pause)
                pause = min(2 * pause, LONGEST_RESTART_SECONDS)
        finally:
            await self._child.stop()
