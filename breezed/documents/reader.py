"""Reads bytes off the event loop: text in a thread, and binary formats in a child process."""

import trio

from breezed.children.child import Child, Died, Limits, NotStarted, Silent
from breezed.documents import formats
from breezed.documents.document import Document, Raw, Read, Request, Unreadable
from breezed.limits import MIB, PARSE_SECONDS, READER_MEMORY_BYTES

IDLE_SECONDS = 20  # Files come in bursts, and a reader takes a tenth of a second to start.
AT_ONCE = 2  # Parsing takes many times a file's size in memory.


class Reader:
    """Whoever has one of their own never waits behind another's files."""

    def __init__(self) -> None:
        limits = Limits(IDLE_SECONDS, PARSE_SECONDS, READER_MEMORY_BYTES)
        self._children = [Child("breezed.documents.helper", limits) for _ in range(AT_ONCE)]
        self._threads = trio.CapacityLimiter(AT_ONCE)

    async def run(self) -> None:
        """Owns the child processes."""
        async with trio.open_nursery() as nursery:
            for child in self._children:
                nursery.start_soon(child.run)

    async def read(self, raw: Raw) -> Document:
        """Raises Unreadable, with the cause."""
        if apart := formats.needing_a_child(raw):
            return (await self._read_apart(Request(raw), apart))[0]
        with trio.move_on_after(PARSE_SECONDS):
            return await trio.to_thread.run_sync(
                formats.read, raw, limiter=self._threads, abandon_on_cancel=True
            )
        raise Unreadable(f"it could not be parsed in {PARSE_SECONDS} s")

    async def read_picture(self, raw: Raw) -> tuple[Document, bytes]:
        """As `read`, and the picture as models take it, which is scaled down if it is large."""
        return await self._read_apart(Request(raw, for_a_model=True), formats.PICTURE)

    async def _read_apart(self, request: Request, kind: formats.Format) -> tuple[Document, bytes]:
        if len(request.raw.data) > kind.most_bytes:
            raise Unreadable(f"it is over {kind.most_bytes // MIB} MiB")
        child = min(self._children, key=lambda child: child.is_busy)
        try:
            reply = await child.call(request, Read)
        except Silent:
            raise Unreadable(f"it could not be parsed in {PARSE_SECONDS} s") from None
        except NotStarted as error:
            raise Unreadable(str(error)) from None
        except Died:
            raise Unreadable("it is damaged, or needs too much memory") from None
        if reply.document is None:
            raise Unreadable(reply.problem)
        return reply.document, reply.picture or request.raw.data
