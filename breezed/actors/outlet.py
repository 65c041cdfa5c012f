"""The bytes on their way to one client."""

import trio

from breezed.limits import MIB

BACKLOG_BYTES = 8 * MIB
BACKLOG_FRAMES = 8192


class Outlet:
    """A client that falls too far behind is dropped: nothing ever waits for one."""

    def __init__(self) -> None:
        self._send, self._receive = trio.open_memory_channel[bytes](BACKLOG_FRAMES)
        self._frames = self._bytes = 0
        self.is_open, self._is_quiet = True, True

    def put(self, data: bytes) -> None:
        """Queue bytes, without waiting."""
        if self._bytes > BACKLOG_BYTES or self._frames >= BACKLOG_FRAMES:
            self.drop()
        if self.is_open:
            self._frames += 1
            self._bytes += len(data)
            self._is_quiet = False
            self._send.send_nowait(data)

    def keep_alive(self, data: bytes) -> None:
        """Queue these only if nothing else was, since the last time."""
        if self._is_quiet:
            self.put(data)
        self._is_quiet = True

    def end(self) -> None:
        """What is waiting is still delivered."""
        self.is_open = False
        self._send.close()

    def drop(self) -> None:
        """Close at once. What is waiting is lost."""
        self.end()
        self._receive.close()

    def __aiter__(self) -> "Outlet":
        return self

    async def __anext__(self) -> bytes:
        """All that is waiting, in one piece."""
        try:
            data = self._receive.receive_nowait() if self._frames else await self._receive.receive()
            if self._frames > 1:
                data = b"".join(
                    [data, *(self._receive.receive_nowait() for _ in range(self._frames - 1))]
                )
        except (trio.EndOfChannel, trio.ClosedResourceError):
            raise StopAsyncIteration from None
        self._frames = self._bytes = 0
        return data

    async def aclose(self) -> None:
        self.drop()
