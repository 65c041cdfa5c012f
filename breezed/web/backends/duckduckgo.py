"""DuckDuckGo's HTML page, which needs no key."""

import re
from urllib.parse import parse_qs

import trio

from breezed.errors import UpstreamError
from breezed.patterns import regex
from breezed.web.backends.base import Endpoint, Hit, Query, Refused, send

# It is reported to do so from the very first query, so waiting may not help.
_BLOCKED = "it is blocking breezed as a robot, as it often does from the first search on"
_OWN_LINK = regex(r"(?:https?:)?(?://(?:\w+\.)?duckduckgo\.com)?/(?!/)")


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    form = {
        "q": re.sub(r"(?<!\S)(!\S+)", r"'\1'", query.with_operators()),
        "b": "",
        "kl": "wt-wt",
    }  # A bare !bang redirects.
    if query.dates:
        form["df"] = "..".join(query.dates)
    elif query.recency:
        form["df"] = query.recency[0]
    headers = {
        "Referer": endpoint.url,
        "Accept-Language": "en-US,en;q=0.8",
        "Sec-Fetch-Mode": "navigate",
    }
    page = await send(endpoint, form=form, headers=headers, refusals={202: _BLOCKED, 403: _BLOCKED})
    return await trio.to_thread.run_sync(_results, page)


def _results(page: bytes) -> list[Hit]:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(page.decode(errors="replace"))
    if tree.css_first("#challenge-form, .anomaly-modal__title"):
        raise Refused(_BLOCKED)
    hits = []
    for result in tree.css(".web-result:not(.result--ad)"):
        link = result.css_first("a.result__a")
        if link and (url := _target(link.attributes.get("href") or "")):
            snippet, extras = (
                result.css_first(".result__snippet"),
                result.css_first(".result__extras__url"),
            )
            date = re.search(r"\s(\d{4}-\d\d-\d\d)T", extras.text()) if extras else None
            hits.append(
                Hit(link.text(), url, snippet.text() if snippet else "", date[1] if date else "")
            )
    if not hits and not tree.css_first("#links, .no-results"):
        raise UpstreamError("its reply was not a page of results")
    return hits


def _target(href: str) -> str:
    if _OWN_LINK.match(href):
        href = parse_qs(href.partition("?")[2]).get("uddg", [""])[0]
    return "" if "duckduckgo.com/y.js" in href else href
