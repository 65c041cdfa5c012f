"""The actor that has the watches look, one at a time, and only while no turn is running."""

import contextlib
import math
from sqlite3 import Connection
from typing import TYPE_CHECKING, cast

import msgspec
import structlog
import trio

from breezed.actors import messages as mail
from breezed.actors import schedule, watching
from breezed.actors.mail import Reply
from breezed.actors.shared import Shared
from breezed.actors.supervisor import Supervisor
from breezed.errors import BreezedError, Conflict, NotFound, TooMany, UpstreamError, first_of
from breezed.limits import WATCH_LOOK_SECONDS
from breezed.render.verdicts import is_alarm
from breezed.service import desktop
from breezed.service.tracing import Trace
from breezed.store import prompts, watches
from breezed.store.records import Entry, new_id, timestamp
from breezed.store.watches import Watch
from breezed.turn.context import Turn
from breezed.turn.outcome import attempt
from breezed_protocol import Message
from breezed_protocol.parts import TextPart
from breezed_protocol.watches import Looked

if TYPE_CHECKING:
    from breezed.turn.watch.looking import Look

MAILBOX = 64
TICK_SECONDS = 60  # How soon it notices that the machine has slept.
LASTING_FAILURES = 3  # In a row. Fewer show only in the watch's own row.
KEPT_CHANGES = 20  # Of each watch, for the feed.
log = structlog.get_logger()


class LookNow(msgspec.Struct):
    watch_id: str
    reply: Reply[Looked]


class Watcher:
    """The store has the watches, so one goes with its chat."""

    def __init__(self, shared: Shared, sessions: Supervisor, *, keeps_time: bool) -> None:
        """Without `keeps_time` it looks only when asked, as a daemon for one command should."""
        self.mailbox, self._inbox = trio.open_memory_channel[LookNow](MAILBOX)
        self._shared, self._sessions, self._keeps_time = shared, sessions, keeps_time
        self._clock, self._current = schedule.Clock(), trio.CancelScope()
        self.looking: str | None = None  # A watch's id.

    async def look_now(self, watch_id: str) -> Looked:
        reply = Reply[Looked]()
        try:
            self.mailbox.send_nowait(LookNow(watch_id, reply))
        except trio.WouldBlock:
            raise TooMany("Too many looks are waiting. Try again later.") from None
        self._shared.watches_changed.ring()
        return await reply.get()

    async def remove(self, watch_id: str) -> None:
        await self._shared.store.write(watches.remove, watch_id)
        if self.looking == watch_id:
            self._current.cancel()
        self._shared.broadcaster.announce("history")

    async def run(self) -> None:
        """Look when asked and when due, until cancelled."""
        structlog.contextvars.bind_contextvars(actor="watcher")
        while True:
            rung = self._shared.watches_changed.next_ring
            if self._inbox.statistics().current_buffer_used:
                await self._answer(self._inbox.receive_nowait())
                continue
            try:
                wait = await self._look_if_due() if self._keeps_time else math.inf
            except Exception as error:  # With a store that fails, no failure can be noted there.
                log.error("watches.failed", error=error)
                wait = schedule.FIRST_RETRY_SECONDS
            with trio.move_on_after(wait):
                await rung.wait()

    async def _look_if_due(self) -> float:
        """Returns the seconds until another watch may be."""
        listed = await self._shared.store.read(watches.listed)
        config, now = self._shared.config.current, self._clock.now()
        active = [own for own in listed if not schedule.pause_of(own, config)]
        if due := [own for own in active if schedule.is_due(own, now)]:
            with contextlib.suppress(NotFound):
                await self._look(min(due, key=lambda own: own.next_run).id)
            return 0
        return min([TICK_SECONDS, *(own.next_run - now for own in active)]) if listed else math.inf

    async def _answer(self, asked: LookNow) -> None:
        try:
            asked.reply.give(await self._look(asked.watch_id))
        except* BreezedError as errors:
            asked.reply.fail(cast(BreezedError, first_of(errors)))
        finally:
            asked.reply.fail(Conflict("The look was stopped."))  # Unless it has its reply.

    async def _look(self, watch_id: str) -> Looked:
        """Raises NotFound if the watch is removed meanwhile."""
        shared, outcome = self._shared, Looked(False)

        async def work() -> None:
            nonlocal outcome
            watch = await shared.store.read(watches.require, watch_id)
            if pause := schedule.pause_of(watch, shared.config.current):
                outcome = Looked(False, pause)
                return
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._stop_at_a_pause, watch, nursery.cancel_scope)
                outcome = Looked(False, "It was paused while it looked.")
                found = await self._attempt(watch)
                nursery.cancel_scope.cancel()
                # A turn that starts now must not have the same change reported twice.
                with trio.CancelScope(shield=True), contextlib.suppress(NotFound):
                    outcome = await self._record(watch, *found)

        self.looking = watch_id
        shared.broadcaster.announce("history")
        try:
            with trio.CancelScope() as self._current:
                await shared.traffic.when_quiet(work)
        finally:
            self.looking = None
            shared.broadcaster.announce("history")
        await shared.store.read(watches.require, watch_id)
        return outcome

    async def _stop_at_a_pause(self, watch: Watch, scope: trio.CancelScope) -> None:
        while not schedule.pause_of(watch, self._shared.config.current):
            await self._shared.config.changed.wait()
        scope.cancel()

    async def _attempt(self, watch: Watch) -> tuple[Turn, "Look | BreezedError"]:
        from breezed.turn.watch.looking import Look, look

        # An id of its own, since searches are cached for each chat.
        run_id, looks = new_id(), list[Look]()
        turn = watching.turn_of(self._shared, watch, Trace(f"watch-{run_id}"))

        async def work() -> None:
            seen = await self._shared.store.read(watches.seen_by, watch.id)
            with trio.move_on_after(WATCH_LOOK_SECONDS):
                return looks.append(await look(turn, seen))
            raise UpstreamError(f"The look took over {WATCH_LOOK_SECONDS // 60} minutes.")

        trace, exporter = turn.roles.trace, self._shared.exporter
        error = await attempt(work, turn.text, turn.out.draft.id, trace, turn.out, exporter)
        return turn, error or looks[0]

    async def _record(self, watch: Watch, turn: Turn, found: "Look | BreezedError") -> Looked:
        if isinstance(found, BreezedError):
            return await self._failed(watch, found)
        now, draft = self._clock.now(), turn.out.draft
        changes: dict[str, object] = {
            "last_run": now,
            "next_run": now + watch.seconds,
            "failures": 0,
            "error": None,
            "notices": () if found.has_spoken else tuple(draft.notices),
        }
        if found.change:
            changes |= {"unread": True, "changes": (*watch.changes, draft.id)[-KEPT_CHANGES:]}

        def save(db: Connection) -> None:
            watches.update(db, watch.id, found.seen, **changes)
            if turn.roles.sent:
                prompts.save(db, watch.session_id, draft.id, turn.roles.sent)

        if not found.has_spoken:
            await self._shared.store.write(save)
            return Looked(False)
        report = msgspec.structs.replace(draft.message(), change=found.change)
        asked = Message(new_id(), "user", [TextPart(watch.question)], timestamp(), watch=watch.id)
        entries = [Entry(asked, ask=turn.ask), Entry(report)]
        try:
            await self._sessions.call(
                watch.session_id, lambda reply: mail.Append(entries, save, reply)
            )
        except Conflict as error:  # A turn has just begun in its chat. It is still due.
            return Looked(False, str(error))
        except BreezedError as error:
            return await self._failed(watch, error)
        if found.change:
            await desktop.notify(watch.question, _gist(report))
        return Looked(found.change is not None)

    async def _failed(self, watch: Watch, error: BreezedError) -> Looked:
        now, failures = self._clock.now(), watch.failures + 1
        changes: dict[str, object] = {"unread": True} if failures == LASTING_FAILURES else {}
        changes |= {"last_run": now, "next_run": now + schedule.wait_after(failures, watch)}
        changes |= {"failures": failures, "error": str(error), "notices": ()}
        await self._shared.store.write(lambda db: watches.update(db, watch.id, None, **changes))
        if failures == LASTING_FAILURES:
            await desktop.notify(f"This watch keeps failing: {watch.question}", str(error))
        return Looked(False, str(error))


def _gist(report: Message) -> str:
    """A notification has no room for marks, so it leads with any doubt."""
    found = report.sources
    is_flagged = found and any(map(is_alarm, found.verdicts))
    is_unsure = found and found.finding and found.finding.status != "answered"
    return ("Not confirmed: " if is_flagged or is_unsure else "") + report.text
