"""The one way to start, watch, limit, idle and stop a helper process.

A helper gets none of the daemon's keys, leads a process group of its own, and never outlives the
daemon.
"""

import contextlib
import math
import os
import re
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Collection, Mapping
from typing import NamedTuple, TypeVar

import msgspec
import trio

from breezed.children import inside
from breezed.errors import UpstreamError
from breezed.patterns import regex

T = TypeVar("T")

# Keys, and what systemd meant for the daemon alone.
_SECRET = regex(
    r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|^LANGFUSE_|^LISTEN_|^NOTIFY_SOCKET|^WATCHDOG_", re.I
)
REAP_SECONDS = 2  # After SIGKILL, only a process that is stuck in the kernel takes longer.
IDLE_CHECKS = 10  # In one idle period, so that a helper overstays by a tenth at most.


class Limits(NamedTuple):
    """What a helper may take. Each is unlimited unless it is given."""

    idle_seconds: float = math.inf
    silence_seconds: float = math.inf  # While a message is awaited.
    memory_bytes: int = 0
    niceness: int = 0


class Died(UpstreamError):
    """The helper ended while a message was awaited."""


class Silent(Died):
    """The helper took too long, and was stopped."""


class NotStarted(Died):
    """The system could not start the helper, as when it has run out of processes or files."""


def environment(secret_names: Collection[str] = ()) -> dict[str, str]:
    """The daemon's variables, without these and whatever else looks like a key."""
    return {
        name: value
        for name, value in os.environ.items()
        if not _SECRET.search(name) and name not in secret_names
    }


def hub_environment() -> dict[str, str]:
    """For a helper that downloads models, which needs the hub's token too."""
    own = {name: value for name, value in os.environ.items() if name.startswith("HF_")}
    return environment() | {"HF_HUB_DISABLE_TELEMETRY": "1"} | own


class Child:
    """A module that runs as a process, with an `inside.Link` at its other end."""

    def __init__(self, module: str, limits: Limits) -> None:
        self._module, self._limits = module, limits
        self._process: trio.Process | None = None
        self._received = bytearray()
        self._unread_replies = 0
        self._lock = trio.Lock()
        self._last_used = 0.0

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    async def run(self) -> None:
        """Stop the process whenever it has been idle, and when this task is cancelled."""
        try:
            while True:
                await trio.sleep(self._limits.idle_seconds / IDLE_CHECKS)
                idle = trio.current_time() - self._last_used
                if idle > self._limits.idle_seconds and not self.is_busy:
                    await self.stop()
        finally:
            await self.stop()

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Have it to oneself. It is not idle meanwhile."""
        async with self._lock:
            try:
                yield
            finally:
                self._last_used = trio.current_time()

    async def start(
        self, *arguments: str, cwd: str | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        """Start a new process, in place of any that runs. Raises NotStarted if that fails."""
        await self.stop()
        terms = inside.Terms(os.getpid(), self._limits.memory_bytes, self._limits.niceness)
        variables = dict(environment() if env is None else env)
        variables[inside.TERMS_VARIABLE] = msgspec.json.encode(terms).decode()
        try:
            # A process that is not on record is never stopped.
            with trio.CancelScope(shield=True):
                self._process = await trio.lowlevel.open_process(
                    # -P keeps a file in the working folder from standing in for a module.
                    [sys.executable, "-P", "-m", self._module, *arguments],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd=cwd,
                    env=variables,
                    start_new_session=True,
                )
        except (OSError, RuntimeError) as error:  # The latter when no thread can be started.
            cause = getattr(error, "strerror", None) or error
            raise NotStarted(f"no process could be started ({cause})") from None

    async def call(self, request: object, shape: type[T], *, worth_keeping: bool = False) -> T:
        """The reply to one request, from a process that is started if need be.

        Cancelling the call stops the process, unless it is `worth_keeping` for what it has loaded.
        """
        async with self.held():
            if not self.is_running:
                await self.start()
            try:
                while self._unread_replies:  # To calls that were cancelled.
                    await self.receive(msgspec.Raw)
                    self._unread_replies -= 1
                await self.send(request)
                self._unread_replies = 1
                reply = await self.receive(shape)
                self._unread_replies = 0
                return reply
            except trio.Cancelled:
                if not worth_keeping:
                    await self.stop()
                raise

    async def send(self, message: object) -> None:
        """Pass a message on. That the process is gone shows at the next `receive`."""
        if not (self._process and self._process.stdin):
            return
        delivered = False
        try:
            with trio.move_on_after(self._limits.silence_seconds):
                await self._process.stdin.send_all(inside.framed(message))
                delivered = True
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            delivered = True  # What it wrote before it ended can still be read.
        finally:
            if not delivered:  # Half a message would garble every later one.
                await self.stop()

    async def receive(self, shape: type[T]) -> T:
        """Its next message. Cancelling this loses none."""
        with trio.move_on_after(self._limits.silence_seconds):
            await self._fill(inside.LENGTH_BYTES)
            end = inside.LENGTH_BYTES + int.from_bytes(self._received[: inside.LENGTH_BYTES])
            await self._fill(end)
            body = self._received[inside.LENGTH_BYTES : end]
            del self._received[:end]
            try:
                return msgspec.msgpack.decode(body, type=shape)
            except msgspec.DecodeError:
                await self.stop()
                raise Died("its process sent something that could not be read") from None
        await self.stop()
        raise Silent(f"it took over {self._limits.silence_seconds:g} s")

    def interrupt(self) -> None:
        """As Ctrl-C would."""
        if self._process:
            inside.kill_group(self._process.pid, signal.SIGINT)

    async def stop(self) -> None:
        """End it and all that it started, even from a cancelled task."""
        process, self._process = self._process, None
        self._received.clear()
        self._unread_replies = 0
        if process is None:
            return
        inside.kill_group(process.pid)
        with trio.move_on_after(REAP_SECONDS, shield=True):
            await process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                await pipe.aclose()

    async def _fill(self, size: int) -> None:
        while len(self._received) < size:
            data: bytes | bytearray = b""
            if self._process and self._process.stdout:
                with contextlib.suppress(trio.ClosedResourceError):
                    data = await self._process.stdout.receive_some()
            if not data:
                await self.stop()
                raise Died("its process stopped, perhaps for lack of memory")
            self._received += data
