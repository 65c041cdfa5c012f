"""Sending to an actor, and getting its answer."""

from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class Reply(Generic[T]):
    """Carries one answer back. Giving it never waits, and the first one given stands."""

    def __init__(self) -> None:
        self._given = trio.Event()
        self._outcome: tuple[T] | Exception | None = None

    def give(self, value: T) -> None:
        self._outcome = self._outcome or (value,)
        self._given.set()

    def fail(self, error: Exception) -> None:
        """Have `get` raise this."""
        self._outcome = self._outcome or error
        self._given.set()

    async def get(self) -> T:
        """Wait for the answer."""
        await self._given.wait()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        assert self._outcome
        return self._outcome[0]


class Bell:
    """Wakes an actor that sleeps until a time, when there may be something new to do."""

    def __init__(self) -> None:
        self.next_ring = trio.Event()

    def ring(self) -> None:
        self.next_ring.set()
        self.next_ring = trio.Event()


async def post(mailbox: trio.MemorySendChannel[T], message: T) -> None:
    """Takes its place in line at once, even from a cancelled task, and waits only when the mailbox
    is full.
    """
    try:
        mailbox.send_nowait(message)
    except trio.WouldBlock:
        with trio.move_on_after(5, shield=True):
            await mailbox.send(message)
