"""Keeps the indexer running, and knows how far it has come.

A private daemon's indexer runs only once the library is used, ends when it is done, and gives way
to the real daemon's. So no two keep one index, and no idle one holds it.
"""

import contextlib
import math
import os
from collections.abc import Callable

import structlog
import trio
from msgspec.structs import replace

from breezed.children.child import Child, Died, Limits, NotStarted
from breezed.config.file import config_folder
from breezed.config.live import LiveConfig
from breezed.errors import BreezedError
from breezed.library import index
from breezed.library.wire import Look, Orders, Progress
from breezed.limits import READER_MEMORY_BYTES
from breezed.models.small import files
from breezed.models.small.host import SmallModels
from breezed.recognition.host import Recogniser
from breezed.service import listen

LOWEST_PRIORITY = 19
RESTART_SECONDS = 0.5  # Doubled after each death, while the indexer gets nowhere.
LONGEST_RESTART_SECONDS = 30
LOOK_SECONDS = 0.05
FRESH_SECONDS = 5  # For so long, a private daemon takes its last walk to be current.
# What a search waits for the indexer: that of a private daemon, which has only just started, and
# that of the real one, which is at most in the middle of a walk.
PRIVATE_SECONDS, WALK_SECONDS = 5, 2
KEEPS_STOPPING = "the indexer keeps stopping; check the free disk space and the folder's rights"
log = structlog.get_logger()


class Keeper:
    """With no folders, nothing runs and there is no index."""

    def __init__(
        self, config: LiveConfig, recogniser: Recogniser, small: SmallModels, *, is_private: bool
    ) -> None:
        self._config, self._recogniser, self._small = config, recogniser, small
        self._is_private = is_private
        self.path = index.path_in(config.current.config.data_dir)
        limits = Limits(memory_bytes=2 * READER_MEMORY_BYTES, niceness=LOWEST_PRIORITY)
        self._child = Child("breezed.library.indexer", limits)
        self._progress, self._indexing = Progress(is_looking=True), self._wanted
        self._looks, self._asked_looks = trio.open_memory_channel[Look](8)
        self._is_wanted, self._is_running, self._looked = trio.Event(), False, -math.inf
        self.has_handed_over = False

    @property
    def folders(self) -> list[str]:
        """Those of the config file, and then those that were added."""
        return self._config.current.library_folders

    @property
    def progress(self) -> Progress:
        return self._progress if self._indexing == self._wanted else Progress(is_looking=True)

    @property
    def trouble(self) -> str | None:
        """Why the index is not being kept current, if it is not."""
        return self._progress.problems.get(str(self.path))

    @property
    def recognises(self) -> bool:
        return self._config.current.config.evidence.recogniser != "off"

    @property
    def embedder(self) -> files.Small | None:
        return files.chosen(self._config.current.config.evidence).get("embedder")

    @property
    def _wanted(self) -> tuple[list[str], bool, files.Small | None]:
        return self.folders, self.recognises, self.embedder

    def scans_obstacle(self) -> str | None:
        """Why the waiting scans are not being read. Asking starts the download if it is due."""
        evidence = self._config.current.config.evidence
        return self._recogniser.prepare(evidence) if self._progress.scans else None

    def meaning_obstacle(self) -> tuple[str | None, bool]:
        """The same for the embedder, and whether that will pass by itself."""
        model = self.embedder
        if not (model and self._progress.meaning) or model.is_ready:
            return None, True
        evidence = self._config.current.config.evidence
        self._small.scorer("embedder", evidence, lambda told: None).prepare()
        if self._small.is_coming(model):
            size = f" ({model.megabytes} MB, once)" if model.megabytes else ""
            return f"The embedder, which finds by meaning, is being fetched{size}.", True
        cause = self._small.failure_of(model) or "Get it with `breezed models pull embedder`."
        return f"Without the embedder, files are found only by their words. {cause}", False

    async def wake(self, *, to_search: bool = False) -> None:
        """Says that the library is being used. Before a search, it waits a little for changes."""
        if self._is_private:
            await self._wake_privately(to_search=to_search)
        if not (to_search and self.folders):
            return
        with trio.move_on_after(PRIVATE_SECONDS if self._is_private else WALK_SECONDS):
            await self._until(
                lambda own: not (own.is_looking or (self._is_private and own.pending))
            )

    async def look_at(self, paths: list[str]) -> None:
        """Have these files read again, since they are known to have changed."""
        with contextlib.suppress(trio.WouldBlock):
            self._looks.send_nowait(Look(paths))
        if self._is_private and not self._is_running:
            self._looked = -math.inf
            await self._wake_privately(to_search=True)

    async def start_anew(self) -> None:
        """Delete a damaged index."""
        if not self.has_handed_over:
            self._progress, self._looked = Progress(is_looking=True), -math.inf
            await self._child.stop()
            await trio.to_thread.run_sync(self._remove_index)

    async def run(self) -> None:
        """Index whichever folders are configured, until cancelled."""
        while True:
            if self._is_private:
                await self._is_wanted.wait()
            self._indexing, self._progress = self._wanted, Progress(is_looking=True)
            self._is_wanted, self._is_running = trio.Event(), True
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._until_outdated, nursery.cancel_scope)
                if self._is_private:
                    nursery.start_soon(self._until_the_real_daemon_starts, nursery.cancel_scope)
                await self._keep_indexing()
                if self._is_private:
                    nursery.cancel_scope.cancel()
            self._is_running = False

    async def _wake_privately(self, *, to_search: bool) -> None:
        is_due = self._looked == -math.inf
        if to_search and trio.current_time() - self._looked > FRESH_SECONDS:
            is_due = True
            with contextlib.suppress(BreezedError):  # Another process may have changed the folders.
                await self._config.reload()
        self.has_handed_over = await trio.to_thread.run_sync(listen.is_held, self.path.parent)
        if self.has_handed_over:
            self._indexing, self._progress, self._looked = self._wanted, Progress(), -math.inf
            return
        own = self._progress
        can_go_on = (
            own.pending
            or own.is_looking
            or (own.scans and not self.scans_obstacle())
            or (own.meaning and not self.meaning_obstacle()[0])
        )
        if self._indexing != self._wanted or (not self._is_running and (is_due or can_go_on)):
            self._progress = replace(own, is_looking=True)
            self._is_wanted.set()
        elif is_due:
            self._progress = replace(own, is_looking=True)
            await self.look_at(self.folders)
        self._looked = trio.current_time() if is_due else self._looked

    async def _until(self, accepts: Callable[[Progress], bool]) -> None:
        while not (accepts(self.progress) or self.trouble):  # noqa: ASYNC110
            await trio.sleep(LOOK_SECONDS)

    async def _until_outdated(self, scope: trio.CancelScope) -> None:
        while self._indexing == self._wanted:
            await self._config.changed.wait()
        scope.cancel()

    async def _until_the_real_daemon_starts(self, scope: trio.CancelScope) -> None:
        while not await trio.to_thread.run_sync(listen.is_held, self.path.parent):  # noqa: ASYNC110
            await trio.sleep(4 * LOOK_SECONDS)
        self._progress = Progress()
        scope.cancel()

    async def _keep_indexing(self) -> None:
        """Returns when there is nothing more to do."""
        if not self.folders:
            await trio.to_thread.run_sync(self._remove_index)
            self._progress = Progress()
            return
        own = [self.path.parent, config_folder(), *filter(None, [self._config.path])]
        private = await trio.to_thread.run_sync(lambda: [*map(os.path.realpath, own)])
        folders, recognises, embedder = self._indexing
        orders = Orders(
            str(self.path), folders, private, recognises, embedder, not self._is_private
        )
        pause = RESTART_SECONDS
        try:
            while True:
                try:
                    await self._child.start()
                    await self._child.send(orders)
                except NotStarted as error:
                    self._progress.problems[str(self.path)] = f"the indexer is not running: {error}"
                else:
                    pause = RESTART_SECONDS if await self._follow() else pause
                if self._progress.is_last:
                    return
                log.warning("library.indexer_stopped")
                self._progress.is_looking = orders.follows_a_death = True
                if pause == LONGEST_RESTART_SECONDS:
                    self._progress.problems.setdefault(str(self.path), KEEPS_STOPPING)
                await trio.sleep(pause)
                pause = min(2 * pause, LONGEST_RESTART_SECONDS)
        finally:
            await self._child.stop()

    async def _follow(self) -> bool:
        """Until the indexer ends. Returns whether it got anywhere."""

        async def pass_on_looks() -> None:
            async for look in self._asked_looks:
                await self._child.send(look)

        left = list[tuple[int, int, int]]()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(pass_on_looks)
            with contextlib.suppress(Died):
                while True:
                    self._progress = own = await self._child.receive(Progress)
                    self.scans_obstacle(), self.meaning_obstacle()  # For the downloads.
                    if not (own.is_looking or self.trouble):
                        left[1:] = [(own.pending, own.meaning, own.scans)]
            nursery.cancel_scope.cancel()
        return bool(left) and (left[-1] < left[0] or not any(left[-1]))

    def _remove_index(self) -> None:
        try:
            index.remove(self.path)
        except OSError as error:
            log.warning("library.index_not_removed", reason=error.strerror)
