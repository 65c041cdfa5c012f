"""The user's MCP servers. Each has a bridge process, which starts when it is first needed."""

import os
from typing import Any

import trio

from breezed.children.child import Child, Died, Limits, environment
from breezed.config.file import McpServer
from breezed.config.live import LiveConfig
from breezed.errors import UpstreamError
from breezed.evidence.contain import contain_line
from breezed.limits import READER_MEMORY_BYTES, TOOL_SECONDS
from breezed.mcp.wire import Call, Connect, Listed, Reply

ALWAYS_GIVEN = ("HOME", "PATH", "LANG", "USER")  # Without these, few programs start.
IDLE_SECONDS = 600
PATIENCE_SECONDS = 15  # Of a turn, for a server's start. A slower one goes on starting without it.
REST_SECONDS = 60  # After a start that failed.
ERROR_CHARS = 300


class Server:
    """One of them. Its `tools` outlast its process, so that offering them starts nothing."""

    def __init__(self, name: str, entry: McpServer, config: LiveConfig) -> None:
        self.name, self.entry, self._config = name, entry, config
        self.tools: list[Listed] = []
        self.error = ""
        self.listed, self.scope = trio.Event(), trio.CancelScope()
        self._patient_until = trio.current_time() + PATIENCE_SECONDS
        # A limit on memory would pass on to a server that the bridge starts.
        memory = READER_MEMORY_BYTES if entry.url else 0
        self._child = Child("breezed.mcp.bridge", Limits(IDLE_SECONDS, TOOL_SECONDS, memory))

    async def run(self) -> None:
        """List its tools, and then own its process. After a failure, this ends."""
        with self.scope:
            try:
                async with self._child.held():
                    await self._connect()
            except Exception as error:  # Nothing in an entry may end the daemon's nursery.
                self.error = str(error) or type(error).__name__
            self.listed.set()
            if self.error:
                await trio.sleep(REST_SECONDS)
            else:
                await self._child.run()
        self.scope.cancel()
        self.listed.set()

    async def wait(self) -> None:
        """Until it is known to work or not, or has had its time."""
        with trio.move_on_at(self._patient_until):
            await self.listed.wait()

    async def call(self, tool: Listed, arguments: dict[str, Any]) -> Reply:
        """Raises UpstreamError with the cause."""
        async with self._child.held():
            if not (self._child.is_running or self.scope.cancel_called):
                await self._connect()
            if self.scope.cancel_called:
                await self._child.stop()
                raise UpstreamError("the server was changed or removed meanwhile")
            return await self._exchange(Call(tool, arguments))

    def needs_approval(self, tool: Listed) -> bool:
        """One that is in `allow` needs it too, once it is no longer what it was when last run."""
        last = self._config.current.saved.tool_fingerprints.get(f"{self.name}/{tool.name}")
        return tool.name not in self.entry.allow or last not in (None, tool.fingerprint)

    async def note_approval(self, tool: Listed) -> None:
        """From now on, this description is the one that `allow` means."""
        if tool.name in self.entry.allow:
            await self._config.save_fingerprint(f"{self.name}/{tool.name}", tool.fingerprint)

    async def _connect(self) -> None:
        entry, environ = self.entry, self._config.current.environ
        variables = {name: environ[name] for name in (*ALWAYS_GIVEN, *entry.env) if name in environ}
        command = [os.path.expanduser(word) for word in (entry.command or "", *entry.args)]  # noqa: ASYNC240
        own = environment()
        own["NO_PROXY"] = own["no_proxy"] = f"127.0.0.1,localhost,::1,{environ.get('NO_PROXY', '')}"
        await self._child.start(env=own)
        await self._exchange(Connect(command, variables, entry.url or "", entry.headers))

    async def _exchange(self, request: Connect | Call) -> Reply:
        reply = Reply()
        try:
            await self._child.send(request)
            reply = await self._child.receive(Reply)
        except Died as error:
            raise UpstreamError(str(error)) from None
        finally:
            if reply.tools is None:  # It has failed, or is still busy with what was cancelled.
                await self._child.stop()
        self.tools = self.tools if reply.tools is None else reply.tools
        if reply.error:
            raise UpstreamError(contain_line(reply.error, ERROR_CHARS).rstrip("."))
        return reply


class McpServers:
    """With none configured, nothing runs."""

    def __init__(self, config: LiveConfig) -> None:
        self._config, self._servers = config, dict[str, Server]()

    async def run(self) -> None:
        """Own the servers' tasks, and stop one whose entry has changed."""
        async with trio.open_nursery() as self._nursery:
            while True:
                await self._config.changed.wait()
                for name, server in list(self._servers.items()):
                    if server.entry != self._config.current.mcp_servers.get(name):
                        self._servers.pop(name).scope.cancel()

    def known(self, name: str) -> Server | None:
        """Without starting it."""
        return self._servers.get(name)

    def started(self, name: str, *, anew: bool = False) -> Server:
        """The configured server of this name, which may still be starting."""
        server, entry = self._servers.get(name), self._config.current.mcp_servers[name]
        if server and not (anew or server.scope.cancel_called or server.entry != entry):
            return server
        if server:
            server.scope.cancel()
        server = self._servers[name] = Server(name, entry, self._config)
        self._nursery.start_soon(server.run)
        return server

    async def all(self) -> list[Server]:
        """Every configured one, once each has listed its tools, failed or had its time."""
        servers = [self.started(name) for name in self._config.current.mcp_servers]
        for server in servers:
            await server.wait()
        return servers
