"""Brave's search API."""

from html import unescape

import msgspec

from breezed.web.backends.base import Endpoint, Hit, Query, decode, send

_BAD_KEY = "it refused the key; check BRAVE_API_KEY"
MAX_WORDS = 50


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    description: str | None = None
    page_age: str | None = None


class _Web(msgspec.Struct):
    results: list[_Result] = []


class _Reply(msgspec.Struct):
    web: _Web | None = None


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    text = " ".join(query.text.split()[:MAX_WORDS])
    params: dict[str, str | int] = {"q": text, "count": endpoint.count, "text_decorations": "false"}
    if query.recency:
        params["freshness"] = f"p{query.recency[0]}"
    headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
    refusals = {401: _BAD_KEY, 403: _BAD_KEY, 422: _BAD_KEY, 402: "out of credits"}
    web = (
        decode(await send(endpoint, params=params, headers=headers, refusals=refusals), _Reply).web
        or _Web()
    )
    return [
        Hit(unescape(r.title or ""), r.url or "", unescape(r.description or ""), r.page_age or "")
        for r in web.results
    ]
