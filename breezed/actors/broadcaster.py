"""Numbers each frame, encodes it once, keeps the ring, and fans out to NDJSON and SSE.

It waits for nobody.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
import trio

from breezed.actors.mail import Reply
from breezed.actors.outlet import Outlet
from breezed.actors.ring import Ring
from breezed.errors import TooMany
from breezed.limits import SSE_CLIENTS
from breezed_protocol import Frame, encode, ndjson_line, sse_event
from breezed_protocol.frames import (
    Changed,
    Connected,
    Delta,
    Done,
    Error,
    State,
    Status,
    Thinking,
    Tool,
)
from breezed_protocol.parts import QuestionPart

MAILBOX = 4096
HEARTBEAT_SECONDS = 15
IDS_PER_START = (
    2**36
)  # Leaves 131,072 starts below the largest integer that JavaScript counts exactly.
RESYNC = sse_event(encode(State(Status("agent_settled", "resync-required"))))


class Publish(msgspec.Struct, gc=False):
    session_id: str | None  # None: for these streams alone, and not for the session's SSE.
    frame: Frame
    streams: Sequence[Outlet] = ()


class Subscribe(msgspec.Struct):
    """Asks for a session's frames after `cursor`, as SSE. With no session, for `Changed`."""

    session_id: str | None
    cursor: int
    outlet: Outlet
    reply: Reply[None]


class Mark(msgspec.Struct):
    """Asks for the id of the last frame before this message. No joined delta straddles it."""

    session_id: str
    reply: Reply[int]


class Release(msgspec.Struct):
    """The session's actor has retired, or with `deleted` the session is gone."""

    session_id: str
    deleted: bool = False


class Close(msgspec.Struct):
    """Ends every stream, after the frames that are ahead of this in the mailbox."""

    reply: Reply[None]


class Tick(msgspec.Struct):
    pass


Mail = Publish | Subscribe | Mark | Release | Changed | Close | Tick


class _Feed(msgspec.Struct):
    ring: Ring
    subscribers: list[Outlet] = []
    questions: dict[str, bytes] = {}
    released: bool = False


class Broadcaster:
    """The actor through which every frame reaches its clients."""

    def __init__(self, starts: int) -> None:
        self.mailbox, self._inbox = trio.open_memory_channel[Mail](MAILBOX)
        self._feeds: dict[str, _Feed] = {}
        self._streams: set[Outlet] = set()
        self._watchers: list[Outlet] = []
        self._issued = starts * IDS_PER_START  # At least as high as any id so far, of any session.

    @property
    def subscribers(self) -> int:
        return sum(outlet.is_open for outlet in self._event_streams())

    def _event_streams(self) -> Iterator[Outlet]:
        yield from self._watchers
        for feed in self._feeds.values():
            yield from feed.subscribers

    def announce(self, what: Literal["setup", "history"]) -> None:
        """Tell every open page that this has changed."""
        if self._watchers:
            with contextlib.suppress(trio.WouldBlock):  # A page also looks again on focus.
                self.mailbox.send_nowait(Changed(what))

    async def run(self) -> None:
        """Handle mail until cancelled."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._tick)
            async for first in self._inbox:
                for mail in self._batch(first):
                    match mail:
                        case Publish():
                            self._publish(mail)
                        case Subscribe():
                            self._subscribe(mail)
                        case Mark(session_id, reply):
                            reply.give(self._feed(session_id).ring.last_id)
                        case Release(session_id, deleted):
                            self._release(session_id, deleted)
                        case Changed():
                            for watcher in self._watchers:
                                watcher.put(sse_event(encode(mail)))
                        case Close(reply):
                            self._end_every_stream()
                            reply.give(None)
                        case Tick():
                            self._keep_alive()

    async def close(self) -> None:
        """Returns once every client has been handed its last frames."""
        reply = Reply[None]()
        await self.mailbox.send(Close(reply))
        await reply.get()

    def _end_every_stream(self) -> None:
        for outlet in [*self._streams, *self._event_streams()]:
            outlet.end()

    async def _tick(self) -> None:
        while True:
            await trio.sleep(HEARTBEAT_SECONDS)
            await self.mailbox.send(Tick())

    def _batch(self, first: Mail) -> list[Mail]:
        """All the mail that is waiting, with runs of one message's deltas joined."""
        batch = [first]
        for _ in range(self._inbox.statistics().current_buffer_used):
            match batch[-1], self._inbox.receive_nowait():
                case (
                    Publish(frame=Delta() | Thinking() as last) as earlier,
                    Publish(frame=Delta() | Thinking() as new),
                ) if type(last) is type(new) and last.message_id == new.message_id:
                    earlier.frame = type(last)(last.text + new.text, last.message_id)
                case _, mail:
                    batch.append(mail)
        return batch

    def _feed(self, session_id: str) -> _Feed:
        if session_id not in self._feeds:
            self._issued += 1
            self._feeds[session_id] = _Feed(Ring(self._issued))
        return self._feeds[session_id]

    def _publish(self, mail: Publish) -> None:
        frame, encoded = mail.frame, encode(mail.frame)
        for stream in mail.streams:
            stream.put(ndjson_line(encoded))
            if isinstance(frame, Done | Error):
                stream.end()
                self._streams.discard(stream)
            elif stream.is_open:
                self._streams.add(stream)
        if mail.session_id is None:
            return
        feed = self._feed(mail.session_id)
        feed.released = False
        self._issued += 1
        event_id = feed.ring.append(encoded)
        if feed.subscribers:
            event = sse_event(encoded, event_id)
            for subscriber in feed.subscribers:
                subscriber.put(event)
        if isinstance(frame, Tool) and isinstance(frame.part, QuestionPart):
            feed.questions.pop(frame.part.tool_call_id, None)
            if frame.part.state == "input-streaming":
                feed.questions[frame.part.tool_call_id] = sse_event(encoded, event_id)
        elif isinstance(frame, Error):  # A crash leaves its questions unanswerable.
            feed.questions.clear()

    def _subscribe(self, mail: Subscribe) -> None:
        if self.subscribers >= SSE_CLIENTS:
            return mail.reply.fail(
                TooMany(f"{SSE_CLIENTS} event streams are open already. Close some.")
            )
        outlet = mail.outlet
        if mail.session_id is None:
            outlet.put(b": connected\n\n")
            self._watchers = [*(other for other in self._watchers if other.is_open), outlet]
            return mail.reply.give(None)
        feed = self._feed(mail.session_id)
        if mail.cursor <= 0:
            backlog = list(feed.questions.values())
        elif (missed := feed.ring.after(mail.cursor)) is None:
            backlog = [RESYNC]
        else:
            backlog = [sse_event(encoded, event_id) for event_id, encoded in missed]
        outlet.put(b"".join([sse_event(encode(Connected(mail.session_id))), *backlog]))
        feed.subscribers = [*(other for other in feed.subscribers if other.is_open), outlet]
        return mail.reply.give(None)

    def _release(self, session_id: str, deleted: bool) -> None:
        feed = self._feed(session_id)
        feed.released = True
        for subscriber in feed.subscribers if deleted else ():
            subscriber.end()
        if not any(subscriber.is_open for subscriber in feed.subscribers):
            del self._feeds[session_id]

    def _keep_alive(self) -> None:
        for stream in self._streams:
            stream.keep_alive(b"\n")
        for outlet in self._event_streams():
            outlet.put(b": heartbeat\n\n")
        for session_id, feed in list(self._feeds.items()):
            feed.subscribers = [subscriber for subscriber in feed.subscribers if subscriber.is_open]
            if feed.released and not feed.subscribers:
                del self._feeds[session_id]
