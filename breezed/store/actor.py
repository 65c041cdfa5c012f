"""Runs queries off the event loop, in order. Writes that are waiting together share one commit."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec
import structlog
import trio

from breezed.errors import Unavailable
from breezed.store import index, schema

P = ParamSpec("P")
T = TypeVar("T")

MAILBOX = 1024
log = structlog.get_logger()


class _Job(msgspec.Struct):
    query: Callable[[sqlite3.Connection], Any]
    writes: bool
    done: trio.Event
    result: Any = None
    error: Exception | None = None


class Store:
    """The one owner of the daemon's connection."""

    def __init__(self, db: sqlite3.Connection, data_dir: Path) -> None:
        self._db, self._path = db, schema.database_path(data_dir)
        self.mailbox, self._jobs = trio.open_memory_channel[_Job](MAILBOX)
        self._thread = trio.CapacityLimiter(1)  # Its own, so that it never waits for page reading.
        self.reclaiming = trio.Lock()  # Held while deleted files are erased.
        self.failure: str | None = None  # Why SQLite last failed, until a write succeeds.

    async def read(
        self,
        query: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run a query after the writes that are waiting."""
        result: T = await self._submit(
            _Job(lambda db: query(db, *args, **kwargs), False, trio.Event())
        )
        return result

    async def write(
        self,
        query: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Returns once it is on the disk."""
        result: T = await self._submit(
            _Job(lambda db: query(db, *args, **kwargs), True, trio.Event())
        )
        return result

    async def _submit(self, job: _Job) -> Any:
        try:
            self.mailbox.send_nowait(job)
        except trio.WouldBlock:
            await self.mailbox.send(job)
        await job.done.wait()
        if job.error:
            raise job.error
        return job.result

    async def run(self) -> None:
        """Run queries until cancelled."""
        async for first in self._jobs:
            batch = [
                first,
                *(
                    self._jobs.receive_nowait()
                    for _ in range(self._jobs.statistics().current_buffer_used)
                ),
            ]
            await trio.to_thread.run_sync(self._execute, batch, limiter=self._thread)
            for job in batch:
                job.done.set()

    def _execute(self, batch: list[_Job]) -> None:
        writes = [job for job in batch if job.writes]
        if writes and not self._attempt(writes) and len(writes) > 1:
            for job in writes:  # One session's bad write must not fail another's.
                self._attempt([job])
        for job in batch:
            if not job.writes:
                self._attempt([job])

    def _attempt(self, jobs: list[_Job]) -> bool:
        failure: Exception | None = None
        try:
            index.mending(self._db, lambda: self._transact(jobs), _log_rebuilding)
            if jobs[0].writes:
                self.failure = None
        except sqlite3.Error as error:
            failure = schema.explain(error, self._path)
            self.failure = str(failure)
            log.error("store.failed", actor="store", reason=self.failure)
        except msgspec.DecodeError:
            failure = Unavailable(
                f"A record in {self._path} is damaged. Restore a copy, or delete that session."
            )
        except Exception as error:  # Raised again in the task that asked.
            failure = error
        for job in jobs:
            job.error = failure
        return failure is None

    def _transact(self, jobs: list[_Job]) -> None:
        with self._db:
            if jobs[0].writes:
                self._db.execute("BEGIN IMMEDIATE")
            for job in jobs:
                job.result = job.query(self._db)


def _log_rebuilding(reason: str) -> None:
    log.warning("store.index_rebuilt", actor="store", reason=reason)
