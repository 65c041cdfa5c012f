"""The daemon's side of the recogniser: its download, its process, and one turn's use of it."""

import hashlib
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, cast

import msgspec
import structlog
import trio

from breezed.children.child import Child, Died, Limits
from breezed.config.file import Evidence
from breezed.documents.document import Document
from breezed.documents.scans import settled
from breezed.errors import Unavailable
from breezed.limits import RECOGNISER_MEMORY_BYTES, SCANNED_PAGES
from breezed.recognition import files
from breezed.web.cache import Cache

if TYPE_CHECKING:
    from breezed.recognition.results import Recognised

IDLE_SECONDS = 60
PAGE_SECONDS = 120
NICENESS = 5  # So that an answer which is being written keeps its pace.
PATIENCE_SECONDS = 15  # For the download, where there is nothing else to answer from.
KEEPING_SECONDS = 30
REST_SECONDS = 300  # After a download has failed.
KEPT_PAGES = 2 * SCANNED_PAGES  # A client of /v1 sends its files again with every message.
FETCHING = (
    f"the recogniser, which reads scans and photos, is being fetched ({files.MEGABYTES} MB, once);"
    " ask again in a moment, or get it with `breezed models pull recogniser`"
)
TOO_MANY = (
    f"{SCANNED_PAGES} scanned pages are recognised at a time; ask about a later one by its number"
    " (with the address, if it is a link), or put the file in your library, which reads all pages"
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
        self._kept: Cache[bytes] = Cache(math.inf, KEPT_PAGES)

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
        """What one page says. Raises Died if the process does, and Unavailable with no models."""
        from breezed.recognition.results import Recognised

        if kept := self._kept.get((digest, number)):
            return msgspec.msgpack.decode(kept, type=Recognised)
        reply = await self._child.call(
            (data, number), cast(type[Recognised | str], Recognised | str)
        )
        if isinstance(reply, str):
            raise Unavailable(reply)
        self._kept.put((digest, number), msgspec.msgpack.encode(reply), 1)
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


async def _unheard(_: object) -> None:
    pass


class Recognition:
    """One turn's use of the recogniser, within its limit on pages.

    `status` is told of each page. `named` gives those that the message asks about, to go first.
    """

    def __init__(
        self,
        host: Recogniser,
        config: Evidence,
        status: Callable[[str], Awaitable[None]] = _unheard,
        named: Callable[[], Sequence[range]] = tuple,
    ) -> None:
        self._host, self._config, self._status, self._named = host, config, status, named
        self._pages_left = SCANNED_PAGES

    @property
    def obstacle(self) -> str | None:
        """Why no page can be read now, if so. Asking starts the download if it is due."""
        return self._host.prepare(self._config)

    def named_in(self, document: Document) -> list[int]:
        """Those of its scanned pages that the message asks about."""
        named = self._named()
        return [number for number in document.scans if any(number in own for own in named)]

    async def read(
        self,
        document: Document,
        data: bytes,
        *,
        only_named: bool = False,
        waits: bool = True,
        keep: Callable[[Document], Awaitable[None]] = _unheard,
    ) -> tuple[Document, str]:
        """The document with its scanned pages recognised, and why any are still not.

        With `waits`, a document that has no other text waits a little for the download. `keep` is
        given what was recognised, even if the turn is stopped.
        """
        if not document.scans:
            return document, ""
        from breezed.recognition.results import with_pages

        if self.obstacle == FETCHING and waits and not document.blocks:
            await self._status(f"Fetching the recogniser ({files.MEGABYTES} MB), once")
            await self._host.arrival()
        if obstacle := self.obstacle:
            return document, obstacle
        in_order = dict.fromkeys(
            [*self.named_in(document), *(() if only_named else document.scans)]
        )
        wanted = list(in_order)[: self._pages_left]
        self._pages_left -= len(wanted)
        digest = await trio.to_thread.run_sync(lambda: hashlib.sha256(data).hexdigest())
        results, cause = [], TOO_MANY
        try:
            for count, number in enumerate(wanted, 1):
                progress = f": page {count} of {len(wanted)}" if len(wanted) > 1 else ""
                await self._status(f"Recognising the text of {document.title[:80]}{progress}")
                try:
                    results.append(await self._host.page(data, digest, number))
                except Died as error:
                    cause = f"the recogniser failed ({error}); try again"
        except Unavailable as error:
            cause = str(error)
        finally:
            with trio.move_on_after(KEEPING_SECONDS, shield=True):
                if results:
                    document = await trio.to_thread.run_sync(with_pages, document, results)
                    await keep(document)
        return document, cause if document.scans else ""

    async def finished(self, document: Document, data: bytes) -> Document:
        """For a document that is read only once. Raises Unreadable if it has no text after all."""
        return settled(*await self.read(document, data))
