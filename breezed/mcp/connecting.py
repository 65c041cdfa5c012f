"""Connects to a server in whichever of the protocol's forms it speaks, or says why it cannot."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from breezed.errors import first_of
from breezed.limits import TOOL_SECONDS
from breezed.mcp.pipes import Pipes
from breezed.mcp.wire import Connect

Use = Callable[[Client], Awaitable[None]]

_NO_TOKEN = "Give it a valid token, in an Authorization header. A browser login is not supported"
_NO_SERVER = "Check the address's path, which often ends in /mcp or /sse"
_REMEDIES = {401: _NO_TOKEN, 403: _NO_TOKEN, 404: _NO_SERVER, 405: _NO_SERVER}
_LOOKS_LIKE_AN_ADDRESS = re.compile(r"[\w.-]+:\d+(?:/.*)?|[\w-]+(?:\.[\w-]+)+/.*")


class Connection:
    """The handshake is tried first. Older servers crash at the newer `server/discover`, while a
    server that knows only that one refuses the handshake cleanly.
    """

    def __init__(self, orders: Connect, **options: Any) -> None:
        self._orders, self._options = orders, options
        self._pipes = Pipes(orders.command, orders.variables)
        self._status = 0  # Of the last HTTP reply.
        self._has_worked = False

    async def run(self, use: Use) -> None:
        """Call `use` with a client. Raises what the last way of connecting has raised."""
        ways = [("legacy", self._transport), ("auto", self._transport)]
        ways += [("legacy", self._old_transport)] if self._orders.url else []
        for tried, (mode, transport) in enumerate(ways, 1):
            try:
                async with Client(transport(), mode=mode, cache=None, **self._options) as client:
                    self._has_worked = True
                    return await use(client)
            except Exception as error:
                if self._has_worked or tried == len(ways) or not self._was_refused(first_of(error)):
                    raise
        return None

    def explain(self, error: BaseException) -> str:
        """The cause, with its remedy."""
        error = first_of(error)
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if not self._orders.url:
            if isinstance(error, FileNotFoundError | PermissionError):
                return _not_started(self._orders.command[0], cause)
            is_closed = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
            return self._pipes.ending if is_closed else cause
        if self._status >= 300:
            remedy = _REMEDIES.get(self._status, "Check the address, and the server's own log")
            return f"it answered HTTP {self._status}. {remedy}"
        if self._has_worked:
            return cause
        if not self._status:
            return f"it cannot be reached ({cause}). Start it, or check its address"
        return f"{cause.rstrip('.')}. Check that this is the address of an MCP server"

    def _was_refused(self, error: BaseException) -> bool:
        is_an_answer = isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED
        return self._status in (400, 404, 405) or (is_an_answer and self._status < 400)

    def _transport(self) -> Any:
        if not self._orders.url:
            return self._pipes.opened()
        return streamable_http_client(self._orders.url, http_client=self._http())

    def _old_transport(self) -> Any:
        return sse_client(self._orders.url, httpx_client_factory=self._http)

    def _http(self, *_: object, **__: object) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            # A server need offer no stream of its own, and no way to end a session.
            is_optional = response.request.method != "POST" and 0 < self._status < 300
            self._status = self._status if is_optional else response.status_code

        # A stream of events is silent for as long as nothing happens.
        timeout = httpx2.Timeout(TOOL_SECONDS, read=None)
        hooks = {"response": [note]}
        return httpx2.AsyncClient(headers=self._orders.headers, timeout=timeout, event_hooks=hooks)


def _not_started(program: str, cause: str) -> str:
    if _LOOKS_LIKE_AN_ADDRESS.fullmatch(program):
        return f"{program} is no program. If it is an address, write it as http://{program}"
    if " " in program.rpartition("/")[2] or " -" in program:
        return f"{program} is no program. Put only its name in `command`, and the rest in `args`"
    return f"{program} cannot be started ({cause}). Install it, or give its full path"
