"""Routes mail to session actors, starting each on first use.

One that crashes takes no other with it.
"""

import contextlib
from collections.abc import Callable
from typing import TypeVar

import msgspec
import structlog
import trio

from breezed.actors.broadcaster import Release
from breezed.actors.mail import Reply, post
from breezed.actors.messages import Close, Ended, Mail
from breezed.actors.session import CRASHED, SessionActor
from breezed.actors.shared import Shared
from breezed.errors import BreezedError, NotFound, TooMany, Unavailable
from breezed.store import queries
from breezed.store.records import SessionRecord, Transcript

T = TypeVar("T")

MAILBOX = 1024
SESSION_MAILBOX = 128
log = structlog.get_logger()


class _Deliver(msgspec.Struct):
    session: str | SessionRecord  # A record starts a new session, which its first write stores.
    mail: Mail


class Supervisor:
    """The owner of all session actors."""

    def __init__(self, shared: Shared) -> None:
        self.mailbox, self._inbox = trio.open_memory_channel[_Deliver](MAILBOX)
        self.sessions: dict[str, trio.MemorySendChannel[Mail]] = {}
        self._shared, self._stopping = shared, False

    async def call(self, session: str | SessionRecord, make: Callable[[Reply[T]], Mail]) -> T:
        """Send `make(reply)` to a session's actor, and wait for its answer."""
        if self._stopping:
            raise Unavailable("breezed is stopping. Try again when it is back.")
        reply = Reply[T]()
        await post(self.mailbox, _Deliver(session, make(reply)))
        return await reply.get()

    async def run(self) -> None:
        """Deliver mail until cancelled."""
        async with trio.open_nursery() as nursery:
            async for delivery in self._inbox:
                session = delivery.session
                session_id = session if isinstance(session, str) else session.id
                if session_id not in self.sessions:
                    self.sessions[session_id], inbox = trio.open_memory_channel[Mail](
                        SESSION_MAILBOX
                    )
                    nursery.start_soon(
                        self._host, session_id, None if isinstance(session, str) else session, inbox
                    )
                try:
                    self.sessions[session_id].send_nowait(delivery.mail)
                except trio.WouldBlock:
                    delivery.mail.reply.fail(
                        TooMany("This session has too many requests waiting. Try again.")
                    )

    async def stop(self) -> None:
        """Have every session store what it is writing."""
        self._stopping = True
        replies = [Reply[None]() for _ in self.sessions]
        for session_id, reply in zip(list(self.sessions), replies, strict=True):
            await post(self.mailbox, _Deliver(session_id, Close(False, reply)))
        for reply in replies:
            with contextlib.suppress(BreezedError):
                await reply.get()

    async def _host(
        self, session_id: str, new: SessionRecord | None, inbox: trio.MemoryReceiveChannel[Mail]
    ) -> None:
        structlog.contextvars.bind_contextvars(session_id=session_id, actor="session")
        failure = None
        try:
            transcript = (
                Transcript(new, [])
                if new
                else await self._shared.store.read(queries.load, session_id)
            )
            if transcript is None:
                raise NotFound(
                    f"There is no session {session_id[:100]}. `breezed sessions list` shows"
                    " their ids."
                )
            await SessionActor(self._shared, transcript, inbox).run(self.sessions[session_id])
        except BreezedError as error:
            failure = error
        except Exception as error:  # The next message starts a new actor.
            log.error("session.crashed", error=error)
            failure = BreezedError(CRASHED)
        del self.sessions[session_id]
        left = [inbox.receive_nowait() for _ in range(inbox.statistics().current_buffer_used)]
        await post(self._shared.broadcaster.mailbox, Release(session_id))
        for mail in left:  # It arrived as the actor was retiring.
            if failure or isinstance(mail, Ended):
                mail.reply.fail(failure or BreezedError(CRASHED))
            else:
                await post(self.mailbox, _Deliver(session_id, mail))
