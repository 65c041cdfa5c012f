"""Wikipedia's own search, which needs no key."""

import msgspec

from breezed import __version__, net
from breezed.errors import UpstreamError
from breezed.web.backends.base import Endpoint, Hit, Query, decode, send

MAX_RESULTS = 5


class _Page(msgspec.Struct):
    title: str = ""
    fullurl: str = ""
    extract: str = ""
    index: int = 0


class _Pages(msgspec.Struct):
    pages: dict[str, _Page] = {}


class _Error(msgspec.Struct):
    info: str = "it reported an error"


class _Reply(msgspec.Struct):
    query: _Pages | None = None
    error: _Error | None = None


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    is_named = any("wikipedia.org" in site or site == "org" for site in query.sites)
    if (query.sites and not is_named) or any(own == "wikipedia.org" for own in query.banned):
        return []
    params: dict[str, str | int] = {"action": "query", "format": "json", "generator": "search"}
    params |= {"gsrsearch": query.words[:300], "gsrlimit": min(endpoint.count, MAX_RESULTS)}
    params |= {"prop": "extracts|info", "exintro": 1, "explaintext": 1, "inprop": "url"}
    agent = f"breezed/{__version__} ({endpoint.contact})" if endpoint.contact else net.USER_AGENT
    refusals = {403: "it has blocked this address; it asks for a contact, in `search.contact`"}
    body = await send(endpoint, params=params, headers={"User-Agent": agent}, refusals=refusals)
    reply = decode(body, _Reply)
    if reply.error:
        raise UpstreamError(reply.error.info[:200])
    pages = sorted((reply.query or _Pages()).pages.values(), key=lambda page: page.index)
    return [Hit(page.title, page.fullurl, page.extract) for page in pages]
