"""Tavily's search API."""

import contextlib
import importlib
import json
import sys

import httpx
import msgspec
import trio

from breezed import net
from breezed.errors import UpstreamError
from breezed.web.backends.base import Endpoint, Hit, Query, Refused, decode, rest_after

_REFUSALS = {
    401: "it refused the key; check it in the settings, or TAVILY_API_KEY",
    403: "it refused the request",
    432: "out of credits",
    433: "its limit on spending is reached",
}


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(msgspec.Struct):
    results: list[_Result]


class _Screened(httpx.AsyncBaseTransport):
    """The SDK reads a reply of any size, and drops a refusal's status and its Retry-After."""

    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self._transport = transport

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        reply = await self._transport.handle_async_request(request)
        try:
            body, status = await net.read_reply(reply), reply.status_code
        finally:
            with trio.move_on_after(1, shield=True):
                await reply.aclose()
        if status == 200:
            return httpx.Response(status, content=body)
        said = ""
        with contextlib.suppress(ValueError, LookupError, TypeError):
            said = f" ({json.loads(body)['detail']['error'][:200]})"
        if status == 429:
            raise Refused(f"rate limited{said}", rest_after(reply))
        if status in _REFUSALS:
            raise Refused(_REFUSALS[status] + said)
        raise UpstreamError(f"HTTP {status}{said}")


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    # Its last name: the import has finished.
    if not hasattr(sys.modules.get("tavily"), "TavilyHybridClient"):
        await trio.to_thread.run_sync(importlib.import_module, "tavily")
    from tavily import AsyncTavilyClient, errors

    # The SDK writes the key into the client's default headers, so it gets a client of its own.
    client = net.new_client(_Screened(endpoint.transport))
    sdk = AsyncTavilyClient(endpoint.key, api_base_url=endpoint.url, client=client)
    try:
        reply = await sdk.search(
            query.words,
            max_results=endpoint.count,
            time_range=query.recency,
            include_domains=query.sites or None,
            include_published_date=True,  # Only its news search gives dates unasked.
        )
    except (errors.TimeoutError, ValueError, AttributeError, TypeError) as error:
        # The last three are what the SDK lets out when a reply is not the JSON that it expects.
        raise UpstreamError(f"its reply was unusable ({type(error).__name__})") from None
    # A snippet may be cut in the middle of a surrogate pair.
    results = decode(json.dumps(reply, ensure_ascii=False).encode(errors="ignore"), _Reply).results
    return [
        Hit(r.title or "", r.url or "", r.content or "", r.published_date or "") for r in results
    ]
