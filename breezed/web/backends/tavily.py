"""Tavily's search API, with a key or in the keyless mode that Tavily itself offers."""

import contextlib
import importlib
import json
import sys

import httpx
import msgspec
import trio

from breezed import net
from breezed.errors import UpstreamError
from breezed.web.backends.base import (
    REST_SECONDS,
    Endpoint,
    Hit,
    Query,
    Refused,
    decode,
    rest_after,
)

MOST_ONLY, MOST_NEVER = 300, 150  # The domains that one request may name.
LONGEST_REST_SECONDS = 24 * 3600
# The SDK sets these only on a client of its own making.
_KEYLESS = {"X-Tavily-Access-Mode": "keyless", "X-Client-Source": "tavily-python-keyless"}
_FROM_THE_ENVIRONMENT = ("X-Project-ID", "X-Tavily-Orgid")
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


class _Limit(msgspec.Struct):
    code: str
    message: str | None = None
    retry_after_seconds: float | None = None


class _KeylessRefusal(msgspec.Struct):
    error: _Limit


def _without_a_key(body: bytes, reply: httpx.Response) -> UpstreamError:
    with contextlib.suppress(ValueError, RecursionError):
        limit = msgspec.json.decode(body, type=_KeylessRefusal).error
        rest = min(limit.retry_after_seconds or REST_SECONDS, LONGEST_REST_SECONDS)
        said = (limit.message or limit.code)[:200].rstrip(".")
        return Refused(f"its allowance without a key is used up ({said})", rest)
    if reply.status_code == 429:
        return Refused("its allowance without a key is used up", rest_after(reply))
    if reply.status_code in _REFUSALS:
        return Refused(f"it refused to search without a key (HTTP {reply.status_code})")
    return UpstreamError(f"HTTP {reply.status_code}")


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
        if "authorization" not in request.headers:
            raise _without_a_key(body, reply)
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
    # Given None in place of an empty key, it would send the one in the environment.
    sdk = AsyncTavilyClient(endpoint.key, api_base_url=endpoint.url, client=client)
    if not endpoint.key:
        client.headers.update(_KEYLESS)
        for name in _FROM_THE_ENVIRONMENT:
            client.headers.pop(name, None)
    sites, dates = query.sites, query.dates
    try:
        reply = await sdk.search(
            query.words,
            max_results=endpoint.count,
            time_range=None if dates else query.recency,
            start_date=query.bounds.after or None if dates else None,
            end_date=query.bounds.before or None,
            include_domains=sites if 0 < len(sites) <= MOST_ONLY else None,
            exclude_domains=query.banned[:MOST_NEVER] or None,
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
