"""Searches the web, and reads the best results side by side."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import get_args

import httpx
import trio
from msgspec.structs import replace

from breezed.documents.document import Document, Paragraph
from breezed.errors import UpstreamError
from breezed.models.base import ToolSpec, object_of
from breezed.text.dates import Recency
from breezed.tools import fetch_url
from breezed.tools.base import Arguments, Tool, ToolContext, Use, text_argument
from breezed.web.backends.base import Hit, Query
from breezed.web.links import page_key
from breezed.web.searcher import Results
from breezed_protocol.parts import SearchInput, SearchOutput, SearchResult, WebSearchPart

RECENCIES = list(get_args(Recency))


async def _run(uses: Sequence[Use], context: ToolContext) -> list[Document]:
    found: dict[Use, list[Hit]] = {use: [] for use in uses}
    pages: dict[str, Document | None] = {}

    async def search(use: Use) -> None:
        found[use] = await _search(use, context)

    async def read(url: str, pace: fetch_url.Pace) -> None:
        arguments = {"url": url}
        use = Use(
            arguments, fetch_url.TOOL.part(context.out.tool_call_id(), arguments), context.out
        )
        await use.begin()
        pages[url] = await fetch_url.read(use, context, url, pace)

    async with trio.open_nursery() as nursery:
        for use in uses:
            nursery.start_soon(search, use)
    # Every search's best result comes before any second best, so that each gets its pages read.
    by_rank = (hit for rank in zip_longest(*found.values()) for hit in rank if hit)
    by_page: dict[str, Hit] = {}
    for hit in by_rank:
        by_page.setdefault(page_key(hit.url), hit)
    hits = list(by_page.values())
    best = hits[: context.read_pages]
    async with trio.open_nursery() as nursery:
        pace = fetch_url.Pace(len(best))
        for hit in best:
            nursery.start_soon(read, hit.url, pace)
    return [_dated(page, hit) for hit in hits if (page := pages.get(hit.url) or _snippet(hit))]


async def _search(use: Use, context: ToolContext) -> list[Hit]:
    query = Query(use.arguments["query"], use.arguments.get("recency"))

    async def job() -> Results:
        searcher, asker = context.web.searcher, context.trace.session_id
        results = await searcher.search(context.config, query, asker)
        if query.recency and not results.hits:  # The latest of a thing can be years old.
            return await searcher.search(context.config, Query(query.text), asker)
        return results

    try:
        with context.trace.span("web_search", "tool", query.text):
            results = await context.web.workers.submit(context.trace.session_id, job)
    except UpstreamError as error:
        await use.fail(str(error))
        return []
    rows = list(map(result_of, results.hits))
    await use.finish(SearchOutput(results.backend, rows, results.notes or None))
    return results.hits


def result_of(hit: Hit) -> SearchResult:
    """As it is shown."""
    return SearchResult(hit.title, hit.url, httpx.URL(hit.url).host, hit.date)


def _snippet(hit: Hit) -> Document | None:
    blocks = [Paragraph(hit.snippet)]
    return Document(list(blocks), hit.title, url=hit.url, is_snippet=True) if hit.snippet else None


def _dated(page: Document, hit: Hit) -> Document:
    """The search engine may know a title or a date that the page does not give."""
    title = hit.title if page.title == hit.url else page.title
    return replace(page, title=title, date=page.date or hit.date)


def _tidy(arguments: Arguments) -> Arguments | None:
    query, recency = Query.parse(text_argument(arguments, "query")), arguments.get("recency")
    tidy = {
        "query": query.text,
        "recency": recency if recency in RECENCIES else query.recency,
        "then": bool(text_argument(arguments, "then")) or arguments.get("then") is True,
    }
    return {key: value for key, value in tidy.items() if value} if query.text else None


_PARAMETERS = object_of(
    query={"type": "string"},
    recency={"type": "string", "enum": RECENCIES, "description": "Only for recent news"},
    then={
        "type": "string",
        "description": "Only if the results are needed to write a second search: what that is for",
    },
)
TOOL = Tool(
    spec=ToolSpec(
        "web_search",
        "Search the web. site:example.org in the query limits it to one site.",
        _PARAMETERS | {"required": ["query"]},
    ),
    listed_as="searches",
    is_offered=lambda ask: ask.web_search,
    tidy=_tidy,
    part=lambda id, given: WebSearchPart(id, "input-streaming", SearchInput(given["query"])),
    run=_run,
)
