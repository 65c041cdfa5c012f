"""Connects to the very address that was checked, so that a second DNS answer changes nothing."""

import ssl
from collections.abc import Awaitable, Callable, Iterable
from typing import cast

import httpcore

Resolve = Callable[[str, int], Awaitable[list[str]]]

# For each address but the last, so that a dead IPv6 route does not use up the deadline.
ATTEMPT_SECONDS = 2


def pool(tls: ssl.SSLContext, resolve: Resolve) -> httpcore.AsyncConnectionPool:
    backend = _Backend(resolve)
    return httpcore.AsyncConnectionPool(
        tls, max_connections=None, max_keepalive_connections=0, network_backend=backend
    )


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        backend = cast(httpcore.AsyncNetworkBackend, httpcore.TrioBackend())
        try:
            *earlier, last = await self._resolve(host, port)
        except (OSError, UnicodeError):
            raise httpcore.ConnectError(f"no such host: {host}") from None
        for address in earlier:
            try:
                return await backend.connect_tcp(address, port, ATTEMPT_SECONDS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await backend.connect_tcp(last, port)
