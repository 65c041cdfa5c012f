"""A SearXNG server's JSON results."""

import re

import msgspec

from breezed.errors import UpstreamError
from breezed.web.backends.base import Endpoint, Hit, Query, decode, send


class _Result(msgspec.Struct, rename="camel"):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(msgspec.Struct):
    results: list[_Result] = []
    unresponsive_engines: list[list[object]] = []


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    # These would name an engine, a language or a timeout. "!=" and "::before" name none.
    text = re.sub(r"(?<!\S)(?:!+|:)(?=\w)|(?<!\S)!!(?!\S)", "", query.with_operators())
    text = re.sub(r"(?<!\S)<(?=\d)", "< ", text)
    params: dict[str, str | int] = {"q": text, "format": "json"}
    if recency := query.nearest_recency:
        params["time_range"] = recency
    endpoint = msgspec.structs.replace(
        endpoint, url=endpoint.url.removesuffix("/search") + "/search"
    )
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else None
    refusals = {
        403: "JSON is off; add `json` to `search.formats` in its settings.yml",
        429: "its limiter is on; set `limiter: false`, or list this machine in `pass_ip`",
    }
    reply = decode(await send(endpoint, params=params, headers=headers, refusals=refusals), _Reply)
    if not reply.results and reply.unresponsive_engines:
        failed = ", ".join(": ".join(map(str, engine)) for engine in reply.unresponsive_engines)
        raise UpstreamError(f"its engines failed ({failed[:200]})")
    return [
        Hit(r.title or "", r.url or "", r.content or "", r.published_date or "")
        for r in reply.results
    ]
