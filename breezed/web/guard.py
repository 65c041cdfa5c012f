"""Keeps page requests off the user's own machine and network."""

import ipaddress
import socket
import ssl
from collections.abc import Sequence
from functools import partial

import httpx
import trio

from breezed import net
from breezed.errors import UpstreamError

URL_CHARS = 4000
_PRIVATE_NAMES = (
    ".localhost",
    ".local",
    ".internal",
    ".lan",
    ".home",
    ".corp",
    ".intranet",
    ".home.arpa",
)
_CARRIES_IPV4 = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "64:ff9b::/96", "::/96")))


def web_url(text: str) -> httpx.URL | None:
    """The URL, if it is plain http(s) with a host and no password."""
    try:
        url = httpx.URL(text)
        plain = (
            url.scheme in ("http", "https")
            and url.host
            and not url.userinfo
            and 0 <= (url.port or 0) < 65536
        )
    except (httpx.InvalidURL, ValueError):
        return None
    return url if plain and len(text) <= URL_CHARS else None


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _CARRIES_IPV4):
            return is_public(str(ipaddress.IPv4Address(ip.packed[-4:])))
        if ip.sixtofour or ip.teredo or ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


async def addresses(host: str, port: int, allowed: Sequence[str]) -> list[str]:
    """What the host resolves to. Every address must be public, unless the user allowed the host."""
    found = [
        str(info[4][0])
        for info in await trio.socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    ]
    if not _is_allowed(host, port, allowed) and not all(map(is_public, found)):
        raise _private(host)
    return list(dict.fromkeys(found))


def _is_allowed(host: str, port: int, allowed: Sequence[str]) -> bool:
    return not {host, f"[{host}]", f"{host}:{port}", f"[{host}]:{port}"}.isdisjoint(
        map(str.lower, allowed)
    )


def _private(host: str) -> UpstreamError:
    return UpstreamError(f"{host} is a private address; add it to `fetch.allow_hosts` to read it")


class GuardedRouter(net.Router):
    def __init__(self, allowed: Sequence[str]) -> None:
        super().__init__(loopback_is_direct=False)
        self._allowed = allowed

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if net.proxy_for(request.url):
            host = request.url.raw_host.decode()
            port = request.url.port or (443 if request.url.scheme == "https" else 80)
            try:
                await addresses(host, port, self._allowed)
            except (OSError, UnicodeError):
                # Behind a proxy outside names often do not resolve here, so the name itself has to
                # do.
                name = host.rstrip(".")
                if ("." not in name or name.endswith(_PRIVATE_NAMES)) and not _is_allowed(
                    host, port, self._allowed
                ):
                    raise _private(host) from None
        return await super().handle_async_request(request)

    def _open(self, tls: ssl.SSLContext, proxy: str | None) -> httpx.AsyncBaseTransport:
        from breezed.web import pinned

        transport = super()._open(tls, proxy)
        if not proxy:  # httpx has no argument for a network backend.
            resolve = partial(addresses, allowed=self._allowed)
            transport._pool = pinned.pool(tls, resolve)  # type: ignore[attr-defined]
        return transport
