"""Brave's search API."""

from html import unescape

import msgspec

from breezed.errors import UpstreamError
from breezed.web.backends.base import Endpoint, Hit, Query, Refused, decode, send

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


class _Fault(msgspec.Struct):
    loc: list[str | int] = []
    msg: str = ""


class _Meta(msgspec.Struct):
    errors: list[_Fault] = []


class _Error(msgspec.Struct):
    code: str = ""
    detail: str = ""
    meta: _Meta | None = None


class _Failure(msgspec.Struct):
    error: _Error


def _explain(body: bytes) -> UpstreamError | None:
    """Brave answers 422 to a wrong key and to a wrong query alike. Only the body tells which."""
    try:
        error = decode(body, _Failure).error
    except UpstreamError:
        return None
    faults = (error.meta or _Meta()).errors
    if error.code.startswith("SUBSCRIPTION") or any("header" in own.loc for own in faults):
        return Refused(_BAD_KEY)
    if not (faults or error.detail):
        return None
    named = (": ".join([*map(str, own.loc[-1:]), own.msg]) for own in faults)
    return UpstreamError(
        f"it did not accept this query ({('; '.join(named) or error.detail)[:200]})"
    )


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    text = query.with_operators(MAX_WORDS)
    params: dict[str, str | int] = {"q": text, "count": endpoint.count, "text_decorations": "false"}
    if query.dates:
        params["freshness"] = "to".join(query.dates)
    elif query.recency:
        params["freshness"] = f"p{query.recency[0]}"
    headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
    refusals = {401: _BAD_KEY, 403: _BAD_KEY, 422: _BAD_KEY, 402: "out of credits"}
    body = await send(endpoint, params=params, headers=headers, refusals=refusals, explain=_explain)
    web = decode(body, _Reply).web or _Web()
    return [
        Hit(unescape(r.title or ""), r.url or "", unescape(r.description or ""), r.page_age or "")
        for r in web.results
    ]
