"""The daemon's side of the recogniser: its download, its process, and one turn's use of it."""

import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

import msgspec
import structlog
import trio

from breezed.children.child import Child, Died, Limits, NotStarted
from breezed.config.file import Evidence
from breezed.documents.document import Document
from breezed.documents.scans import settled
from breezed.errors import Unavailable
from breezed.limits import RECOGNISER_MEMORY_BYTES, SCANNED_PAGES
from breezed.recognition import files

if TYPE_CHECKING:
    from breezed.recognition.results import Recognised

IDLE_SECONDS = 60
PAGE_SECONDS = 120
NICENESS = 5  # So that an answer which is being written keeps its pace.
PATIENCE_SECONDS = 15  # For the download, where there is nothing else to answer from.
REST_SECONDS = 300  # After a download has failed.
KEPT_PAGES = 2 * SCANNED_PAGES  # A client of /v1 sends its files again with every message.
FETCHING = (
    f"the recogniser, which reads scans and photos, is being fetched ({files.MEGABYTES} MB, once);"
    " ask again in a moment, or get it with `breezed models pull recogniser`"
)
TOO_MANY = (
    f"{SCANNED_PAGES} scanned pages are recognised at a time; ask about a page by its number, or"
    " put the file in your library, which reads all of them"
)
log = structlog.get_logger()


class Recogniser:
    """One process for all sessions. It takes a page from each in turn."""

    def __init__(self) -> None:
        limits = Limits(IDLE_SECONDS, PAGE_SECONDS, RECOGNISER_MEMORY_BYTES, NICENESS)
        self._child = Child("breezed.recognition.helper", limits)
        self._orders, self._ordered = trio.open_memory_channel[None](1)
        self._fetched: trio.Event | None = None  # While a download is under way.
        self._failure, self._rests_until = "", -1.0
        self._kept: OrderedDict[tuple[str, int], bytes] = OrderedDict()

    async def run(self) -> None:
        """Owns the processes."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._child.run)
            async for _ in self._ordered:
                await self._fetch()

    def prepare(self, config: Evidence) -> str | None:
        """Start the download if it is needed. Returns why no page can be read now, if so."""
        if (obstacle := files.obstacle(config)) or files.is_ready():
            return obstacle
        if trio.current_time() < self._rests_until:
            return self._failure
        if self._fetched is None:
            self._fetched = trio.Event()
            self._orders.send_nowait(None)
        return FETCHING

    async def arrival(self) -> None:
        """Wait a little for a download that is under way."""
        if self._fetched is not None:
            with trio.move_on_after(PATIENCE_SECONDS):
                await self._fetched.wait()

    async def page(self, data: bytes, digest: str, number: int) -> "Recognised":
        """What one page says. Raises Unavailable where the fault is not the page's."""
        from breezed.documents.layout.pieces import Page
        from breezed.recognition.results import Recognised

        if kept := self._kept.get((digest, number)):
            return msgspec.msgpack.decode(kept, type=Recognised)
        try:
            reply: Recognised | str = await self._child.call((data, number), Recognised | str)  # type: ignore[arg-type]
        except NotStarted as error:
            raise Unavailable(str(error)) from None
        except Died as error:
            return Recognised(Page(number, 1, [], [], []), problem=str(error))
        if isinstance(reply, str):
            raise Unavailable(reply)
        self._kept[digest, number] = msgspec.msgpack.encode(reply)
        if len(self._kept) > KEPT_PAGES:
            self._kept.popitem(last=False)
        return reply

    async def _fetch(self) -> None:
        child = Child(
            "breezed.recognition.helper", Limits(silence_seconds=2 * files.INSTALL_SECONDS)
        )
        try:
            await child.start("fetch")
            self._failure = await child.receive(str)
        except Died as error:
            self._failure = f"the recogniser could not be fetched ({error})"
        finally:
            await child.stop()
            if self._fetched is not None:
                self._fetched.set()
            self._fetched = None
        log.info("recogniser.fetched", error_text=self._failure or None)
        if self._failure:
            self._rests_until = trio.current_time() + REST_SECONDS


async def _unheard(message: str) -> None:
    pass


class Recognition:
    """One turn's use of the recogniser, within its limit on pages. `status` is told of each."""

    def __init__(
        self,
        host: Recogniser,
        config: Evidence,
        status: Callable[[str], Awaitable[None]] = _unheard,
    ) -> None:
        self._host, self._config, self._status = host, config, status
        self._pages_left = SCANNED_PAGES

    @property
    def obstacle(self) -> str | None:
        """Why no page can be read now, if so. Asking starts the download if it is due."""
        return self._host.prepare(self._config)

    async def read(
        self, document: Document, data: bytes, only: Sequence[int] = (), *, waits: bool = True
    ) -> tuple[Document, str]:
        """The document with its scanned pages recognised, and why any are still not.

        With `waits`, a document that has no other text waits a little for the download.
        """
        if not document.scans:
            return document, ""
        from breezed.recognition.results import with_pages

        if self.obstacle == FETCHING and waits and not document.blocks:
            await self._status(f"Fetching the recogniser ({files.MEGABYTES} MB), once")
            await self._host.arrival()
        if obstacle := self.obstacle:
            return document, obstacle
        wanted = (only or document.scans)[: self._pages_left]
        self._pages_left -= len(wanted)
        digest = await trio.to_thread.run_sync(lambda: hashlib.sha256(data).hexdigest())
        results, cause = [], TOO_MANY
        try:
            for count, number in enumerate(wanted, 1):
                progress = f": page {count} of {len(wanted)}" if len(wanted) > 1 else ""
                await self._status(f"Recognising the text of {document.title[:80]}{progress}")
                results.append(await self._host.page(data, digest, number))
        except Unavailable as error:
            cause = str(error)
        document = await trio.to_thread.run_sync(with_pages, document, results)
        return document, cause if document.scans else ""

    async def finished(self, document: Document, data: bytes) -> Document:
        """For a document that is read only once. Raises Unreadable if it has no text after all."""
        return settled(*await self.read(document, data))
