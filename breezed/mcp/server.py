"""One of the user's MCP servers, and the bridge process that talks to it."""

import contextlib
import itertools
import os
from collections.abc import Mapping
from typing import Any

import msgspec
import trio

from breezed.children.child import Child, Died, Limits, environment
from breezed.config.file import McpServer
from breezed.config.live import LiveConfig
from breezed.errors import UpstreamError, first_of
from breezed.evidence.contain import contain_line
from breezed.limits import READER_MEMORY_BYTES, TOOL_SECONDS
from breezed.mcp import wire
from breezed.mcp.wire import Listed

ALWAYS_GIVEN = ("HOME", "PATH", "LANG", "USER")  # Without these, few programs start.
# Where installers put a user's own programs. A service's PATH has none of them.
USER_PROGRAMS = (".local/bin", ".cargo/bin", ".bun/bin", ".deno/bin", ".volta/bin", "bin")
IDLE_SECONDS = 600
PATIENCE_SECONDS = 15  # Of a turn, for a server's start. A slower one goes on starting without it.
REST_SECONDS = 60  # After a start that failed.
QUIT_SECONDS = 2  # For a clean end, before what is left is killed.
WAITING_ORDERS = 512
ERROR_CHARS = 400
REMOVED = "the server was changed or removed meanwhile"


class _Pending(msgspec.Struct):
    call: wire.Call
    done: trio.Event = msgspec.field(default_factory=trio.Event)
    result: wire.Result | None = None
    has_started: bool = False
    was_repeated: bool = False

    def fail(self, cause: str) -> None:
        self.result = wire.Result(self.call.id, error=cause)
        self.done.set()


class Server:
    """Its `tools` outlast its process, so that offering them starts nothing."""

    def __init__(self, name: str, entry: McpServer, config: LiveConfig) -> None:
        self.name, self.entry, self._config = name, entry, config
        self.tools: list[Listed] = []
        self.unusable: list[str] = []
        self.error = ""
        self.listed, self.scope = trio.Event(), trio.CancelScope()
        self._patient_until = trio.current_time() + PATIENCE_SECONDS
        # A limit on memory would pass on to a server that the bridge starts.
        memory = READER_MEMORY_BYTES if entry.url else 0
        self._child = Child("breezed.mcp.bridge", Limits(memory_bytes=memory))
        self._orders, self._unsent = trio.open_memory_channel[wire.Order](WAITING_ORDERS)
        self._pending: dict[int, _Pending] = {}
        self._ids, self._life, self._is_stuck = itertools.count(), trio.CancelScope(), False

    async def run(self) -> None:
        """List its tools, and start it again for each call that finds it gone. If the first
        start fails, this ends.
        """
        try:
            with self.scope:
                cause = await self._live()
                if not self.listed.is_set():
                    self.error = cause
                    self.listed.set()
                    return await trio.sleep(REST_SECONDS)
                while True:
                    self._settle(cause)
                    while not isinstance(order := await self._unsent.receive(), wire.Call):
                        pass
                    cause = await self._live(order)
        finally:
            self.scope.cancel()
            self.listed.set()
            for pending in self._pending.values():
                pending.fail(REMOVED)

    async def wait(self) -> None:
        """Until it is known to work or not, or has had its time."""
        with trio.move_on_at(self._patient_until):
            await self.listed.wait()

    async def call(self, tool: Listed, arguments: dict[str, Any]) -> wire.Result:
        """No call waits for another. Cancelling this tells the server to stop."""
        pending = _Pending(wire.Call(next(self._ids), tool, arguments))
        if self.scope.cancel_called:
            return wire.Result(pending.call.id, error=REMOVED)
        self._pending[pending.call.id] = pending
        try:
            with trio.move_on_after(TOOL_SECONDS):
                await self._orders.send(pending.call)
                await pending.done.wait()
            self._is_stuck |= pending.result is None
        finally:
            del self._pending[pending.call.id]
            if pending.result is None:
                with contextlib.suppress(trio.WouldBlock):
                    self._orders.send_nowait(wire.Cancel(pending.call.id))
            self._end_when_idle()
        result = pending.result or wire.Result(0, error=f"it took over {TOOL_SECONDS} s")
        result.error = _line(result.error)
        return result

    def needs_approval(self, tool: Listed) -> bool:
        """One that is in `allow` needs it too, once it is no longer what it was when last run."""
        last = self._config.current.saved.tool_fingerprints.get(f"{self.name}/{tool.name}")
        return tool.name not in self.entry.allow or last not in (None, tool.fingerprint)

    async def note_approval(self, tool: Listed) -> None:
        """From now on, this description is the one that `allow` means."""
        if tool.name in self.entry.allow:
            await self._config.save_fingerprint(f"{self.name}/{tool.name}", tool.fingerprint)

    def _end_when_idle(self) -> None:
        idle = 0 if self._is_stuck else IDLE_SECONDS
        self._life.deadline = float("inf") if self._pending else trio.current_time() + idle

    def _settle(self, cause: str) -> None:
        """The calls that a process has left unanswered go to the next one, or fail."""
        with contextlib.suppress(trio.WouldBlock):
            while self._unsent.receive_nowait():
                pass
        for pending in (own for own in self._pending.values() if own.result is None):
            if pending.has_started:
                pending.fail(
                    f"the connection was lost during the call, which may have run: {cause}"
                )
            elif pending.was_repeated:
                pending.fail(cause)
            else:
                pending.was_repeated = True
                self._orders.send_nowait(pending.call)

    async def _live(self, first: wire.Call | None = None) -> str:
        """One process, from its start to its end. Returns why it has ended."""
        self._life, self._is_stuck = trio.move_on_after(TOOL_SECONDS), False
        try:
            with self._life:
                await self._start()
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._pass_on_orders, first)
                    await self._listen()
            return f"it did not answer within {TOOL_SECONDS} s"
        except Exception as error:  # Nothing in an entry may end the daemon's nursery.
            return _line(str(first_of(error)) or type(error).__name__)
        finally:
            with trio.move_on_after(QUIT_SECONDS, shield=True), contextlib.suppress(Died):
                await self._child.send(wire.Quit())
                while self._child.is_running:
                    await self._child.receive(msgspec.Raw)
            await self._child.stop()

    async def _start(self) -> None:
        entry, environ = self.entry, self._config.current.environ
        variables = {name: environ[name] for name in (*ALWAYS_GIVEN, *entry.env) if name in environ}
        command = [os.path.expanduser(word) for word in (entry.command or "", *entry.args)]  # noqa: ASYNC240
        own = environment()
        own["NO_PROXY"] = own["no_proxy"] = f"127.0.0.1,localhost,::1,{environ.get('NO_PROXY', '')}"
        await self._child.start(env=own)
        variables["PATH"] = _search_path(command[0], variables)
        await self._child.send(wire.Connect(command, variables, entry.url or "", entry.headers))

    async def _pass_on_orders(self, first: wire.Call | None) -> None:
        order: wire.Order | None = first
        while True:
            if order and not (isinstance(order, wire.Call) and order.id not in self._pending):
                await self._child.send(order)
            order = await self._unsent.receive()

    async def _listen(self) -> None:
        shape: Any = wire.News
        while True:
            match news := await self._child.receive(shape):
                case wire.Tools(usable, unusable):
                    self.tools, self.unusable = usable, unusable
                    self.listed.set()
                    self._end_when_idle()
                case wire.Started(call_id) if call_id in self._pending:
                    self._pending[call_id].has_started = True
                case wire.Result(call_id) if call_id in self._pending:
                    self._pending[call_id].result = news
                    self._pending[call_id].done.set()
                case wire.Gone(cause):
                    raise UpstreamError(cause)


def _search_path(program: str, variables: Mapping[str, str]) -> str:
    """With the program's own folder too, since `npx` needs the `node` that lies beside it."""
    home = variables.get("HOME", "")
    folders = [
        variables.get("PATH", os.defpath),
        *(os.path.join(home, folder) for folder in USER_PROGRAMS if home),
        os.path.dirname(program) if os.path.isabs(program) else "",
    ]
    return os.pathsep.join(filter(None, folders))


def _line(text: str) -> str:
    return contain_line(text, ERROR_CHARS).rstrip(".")
