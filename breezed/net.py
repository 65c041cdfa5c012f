"""Outbound HTTP: which route a request takes, and how much of a reply is read."""

import contextlib
import ipaddress
import ssl
import urllib.request
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from functools import cache

import httpx
import trio

from breezed import __version__
from breezed.limits import MIB

USER_AGENT = f"breezed/{__version__} (a personal answer engine; run by its user)"
PROXY_KINDS = "only http://, https:// and socks5:// proxies are supported"
REPLY_BYTES = 16 * MIB  # Of a JSON reply or of one line of a stream: far above any real one.


def is_loopback(host: str) -> bool:
    """By the name or the address alone, with no lookup."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: httpx.URL) -> str | None:
    """The proxy that the environment names for this URL, if any."""
    proxies = _proxies()
    if not proxies or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and proxy.startswith("socks://"):  # As GNOME writes it.
        return proxy.replace("socks", "socks5", 1)
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


@cache
def _proxies() -> dict[str, str]:
    return urllib.request.getproxies()


@cache
def _verifying_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@cache
def _empty_context() -> ssl.SSLContext:
    """For plain HTTP. It has no certificates to load, and so trusts nobody."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Router(httpx.AsyncBaseTransport):
    """One connection pool for each route.

    Certificates are loaded only when a request first needs them.
    """

    def __init__(self, *, loopback_is_direct: bool = True) -> None:
        self._loopback_is_direct = loopback_is_direct
        self._pools: dict[tuple[bool, str | None], httpx.AsyncBaseTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = (
            None
            if self._loopback_is_direct and is_loopback(request.url.host)
            else proxy_for(request.url)
        )
        route = (request.url.scheme == "https" or bool(proxy), proxy)
        if route not in self._pools:
            tls = await trio.to_thread.run_sync(_verifying_context) if route[0] else None
            self._pools.setdefault(route, self._open(tls or _empty_context(), proxy))
        return await self._pools[route].handle_async_request(request)

    def _open(self, tls: ssl.SSLContext, proxy: str | None) -> httpx.AsyncBaseTransport:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=16)
        try:
            return httpx.AsyncHTTPTransport(verify=tls, proxy=proxy, limits=limits)
        except ValueError as error:
            raise httpx.ProxyError(PROXY_KINDS) from error

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def new_client(transport: httpx.AsyncBaseTransport | None = None) -> httpx.AsyncClient:
    """A client that keeps no cookies.

    It has no timeouts: each caller sets a deadline for its whole job.
    """
    client = httpx.AsyncClient(
        transport=transport or Router(),
        timeout=None,
        trust_env=False,
        headers={"User-Agent": USER_AGENT, "Accept-Encoding": "identity"},
    )
    client.cookies.jar.extract_cookies = lambda response, request: None  # type: ignore[method-assign]
    return client


async def _inflated(response: httpx.Response) -> AsyncGenerator[bytes]:
    """A piece at a time, since httpx would inflate without limit."""
    encoding = response.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise httpx.DecodingError(f"unsupported encoding {encoding[:30]}")
    inflater = None if encoding in ("", "identity") else zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for data in response.aiter_raw():
        while data:
            try:
                piece = inflater.decompress(data, MIB) if inflater else data
            except zlib.error:
                raise httpx.DecodingError("its compression is broken") from None
            yield piece
            if inflater and inflater.eof:
                return
            data = inflater.unconsumed_tail if inflater else b""


async def read_until(response: httpx.Response, is_enough: Callable[[bytearray], bool]) -> bytes:
    """The body, or as much of it as is enough."""
    body = bytearray()
    async with contextlib.aclosing(_inflated(response)) as pieces:
        async for piece in pieces:
            body += piece
            if is_enough(body):
                break
    return bytes(body)


async def read_reply(response: httpx.Response) -> bytes:
    """The whole body. Raises if it is larger than any real one."""
    body = await read_until(response, lambda so_far: len(so_far) > REPLY_BYTES)
    if len(body) > REPLY_BYTES:
        raise httpx.DecodingError("the reply is too large")
    return body


class Lines:
    """Splits bytes into lines. httpx's own splitter also breaks at U+2028, which is legal inside
    JSON.
    """

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that these bytes complete."""
        *lines, self._rest = (self._rest + data).split(b"\n")
        if len(self._rest) > REPLY_BYTES:
            raise httpx.DecodingError("a line of the reply is too long")
        return lines


def body_of(response: httpx.Response) -> AsyncIterator[bytes]:
    """The raw stream where possible: it skips two layers of generators for every token."""
    if "content-encoding" in response.headers:
        return _inflated(response)
    return aiter(response.stream)  # type: ignore[arg-type]


def reason(error: Exception) -> str:
    """Why a request failed, in a few words."""
    if isinstance(error, httpx.ConnectError) and "attempts" in str(error):
        return "connection refused"
    if isinstance(error, httpx.RemoteProtocolError) and "incomplete" in str(error):
        return "it hung up in the middle of its reply"
    return str(error) or "the connection was lost"
