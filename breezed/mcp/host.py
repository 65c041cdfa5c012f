"""The user's MCP servers, each of which starts when it is first needed."""

import trio

from breezed.config.live import LiveConfig
from breezed.mcp.server import Server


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
