"""The search workers: they bound all outbound work, and serve sessions in turn."""

import contextvars
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec
import structlog
import trio

from breezed.actors.mail import Reply
from breezed.errors import UpstreamError

T = TypeVar("T")

WORKERS = 32
PER_OWNER = 16  # One session's research leaves half of the workers to the others.
MAILBOX = 1024
log = structlog.get_logger()


class _Job(msgspec.Struct):
    owner: str
    work: Callable[[], Awaitable[Any]]
    scope: trio.CancelScope  # Cancelled when the turn that asked is.
    reply: Reply[Any]
    context: contextvars.Context


class _Finished(msgspec.Struct):
    owner: str


class SearchWorkers:
    """The pool that runs searches and page requests."""

    def __init__(self, workers: int = WORKERS) -> None:
        self.mailbox, self._inbox = trio.open_memory_channel[_Job | _Finished](MAILBOX)
        self._workers = workers

    async def submit(self, owner: str, job: Callable[[], Awaitable[T]]) -> T:
        """Run a job when it is its owner's turn. Cancelling this cancels the job."""
        scope, reply = trio.CancelScope(), Reply[T]()
        try:
            await self.mailbox.send(_Job(owner, job, scope, reply, contextvars.copy_context()))
            return await reply.get()
        finally:
            scope.cancel()

    async def run(self) -> None:
        """Hand out jobs until cancelled."""
        hand_out, jobs = trio.open_memory_channel[_Job](self._workers)
        waiting: OrderedDict[str, deque[_Job]] = OrderedDict()
        running: list[str] = []
        async with trio.open_nursery() as nursery:
            for _ in range(self._workers):
                nursery.start_soon(self._work, jobs)
            async for mail in self._inbox:
                match mail:
                    case _Job(owner):
                        waiting.setdefault(owner, deque()).append(mail)
                    case _Finished(owner):
                        running.remove(owner)
                while len(running) < self._workers:
                    turn = next(
                        (owner for owner in waiting if running.count(owner) < PER_OWNER), None
                    )
                    if turn is None:
                        break
                    queue = waiting.pop(turn)
                    hand_out.send_nowait(queue.popleft())
                    running.append(turn)
                    if queue:
                        waiting[turn] = queue  # To the back of the line.

    async def _work(self, jobs: trio.MemoryReceiveChannel[_Job]) -> None:
        while True:
            await self.mailbox.send(_Finished(await self._do(await jobs.receive())))

    async def _do(self, job: _Job) -> str:
        names = job.context.run(structlog.contextvars.get_contextvars) | {"actor": "search-worker"}
        with job.scope, structlog.contextvars.bound_contextvars(**names):
            try:
                await trio.lowlevel.checkpoint_if_cancelled()
                job.reply.give(await job.work())
            except UpstreamError as error:
                job.reply.fail(error)
            except (
                Exception
            ) as error:  # A page that breaks a parser costs that page, and no worker.
                log.error("search.job_crashed", error=error)
                job.reply.fail(UpstreamError(f"it could not be read ({type(error).__name__})"))
        return job.owner
