"""Searches the web, and reads the best results side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import get_args

import httpx
import trio
from msgspec.structs import replace

from breezed.documents.document import Document, Paragraph
from breezed.errors import UpstreamError
from breezed.limits import QUERY_CHARS
from breezed.models.base import ToolSpec, object_of
from breezed.text.dates import Recency
from breezed.tools import fetch_url
from breezed.tools.base import Arguments, Tool, ToolContext, Use, text_argument
from breezed.web.backends.base import Hit, Query
from breezed.web.bounds import OutOfScope
from breezed.web.links import page_key
from breezed.web.searcher import REMEDY, NoService, Results
from breezed_protocol.parts import SearchInput, SearchOutput, SearchResult, WebSearchPart

RECENCIES = list(get_args(Recency))
ENOUGH_PAGES = 2  # One page has no other to be compared with.
HINTED_SITES = 3


class _Searching:
    """One round of searches, and the pages that they find within the bounds."""

    def __init__(self, context: ToolContext) -> None:
        self._context, self._bounds = context, context.bounds
        self._seen: set[str] = set()
        self.documents: list[Document] = []
        self.left_out = 0

    async def run(self, queries: dict[Use, Query]) -> None:
        found: dict[Use, list[Hit]] = {use: [] for use in queries}
        pages: dict[str, Document | None] = {}  # None for one that is out of bounds.

        async def search(use: Use) -> None:
            if results := await _search(use, queries[use], self._context):
                found[use] = results.hits
                self.left_out += results.left_out

        async def read(url: str, pace: fetch_url.Pace) -> None:
            use = await self._begun(fetch_url.TOOL, {"url": url})
            try:
                pages[url] = await fetch_url.read(use, self._context, url, pace, self._bounds)
            except OutOfScope:
                pages[url] = None
                self.left_out += 1
            except UpstreamError:
                pass  # Its part says why, and its snippet stands in.

        async with trio.open_nursery() as nursery:
            for use in queries:
                nursery.start_soon(search, use)
        hits = list(self._unseen(found.values()))
        best = hits[: self._context.read_pages]
        async with trio.open_nursery() as nursery:
            pace = fetch_url.Pace(len(best))
            for hit in best:
                nursery.start_soon(read, hit.url, pace)
        for hit in hits:
            if page := pages.get(hit.url, _snippet(hit)):
                self.documents.append(fetch_url.marked(_dated(page, hit), self._bounds))

    async def once_more(self, first: Query) -> None:
        """For more results, and with the sites as words, which no engine can ignore."""
        sites = first.sites if len(first.sites) <= HINTED_SITES else []
        text = " ".join([first.words, *sites])[:QUERY_CHARS]
        use = await self._begun(TOOL, {"query": text})
        await self.run({use: Query(text, bounds=self._bounds, is_wider=True)})

    def _unseen(self, results: Iterable[list[Hit]]) -> Iterator[Hit]:
        """Every search's best result comes before any second best, so that each has pages read."""
        for hit in (hit for rank in zip_longest(*results) for hit in rank if hit):
            if (key := page_key(hit.url)) not in self._seen:
                self._seen.add(key)
                yield hit

    async def _begun(self, tool: Tool, arguments: Arguments) -> Use:
        out = self._context.out
        use = Use(arguments, tool.part(out.tool_call_id(), arguments), out)
        await use.begin()
        return use


async def _run(uses: Sequence[Use], context: ToolContext) -> list[Document]:
    bounds, searching = context.bounds, _Searching(context)
    queries = {u: Query(u.arguments["query"], u.arguments.get("recency"), bounds) for u in uses}
    await searching.run(queries)
    enough = min(ENOUGH_PAGES, context.config.config.search.max_results)
    if searching.left_out and len(searching.documents) < enough:
        await searching.once_more(queries[uses[0]])
    is_narrow = searching.left_out or bounds.only or bounds.has_dates
    if is_narrow and len(searching.documents) < enough and not all(use.problem for use in uses):
        how_many = "Only one page" if searching.documents else "No page"
        second = ", even by a second search" if searching.left_out else ""
        context.out.notice(f"{how_many} was found within your scope ({bounds}){second}.")
    return searching.documents


async def _search(use: Use, query: Query, context: ToolContext) -> Results | None:
    async def job() -> Results:
        searcher, asker = context.web.searcher, context.trace.session_id
        results = await searcher.search(context.config, query, asker)
        # The latest of a thing can be years old.
        if query.recency and not (results.hits or results.left_out):
            return await searcher.search(context.config, replace(query, recency=None), asker)
        return results

    try:
        with context.trace.span("web_search", "tool", query.text):
            results = await context.web.workers.submit(context.trace.session_id, job)
    except UpstreamError as error:
        output = SearchOutput(error=str(error), needs_a_service=isinstance(error, NoService))
        await use.fail(str(error), output)
        return None
    await use.finish(output_of(results, list(map(result_of, results.hits))))
    if results.needs_a_service:
        context.out.notice(f"Only Wikipedia answered. {'; '.join(results.notes)}. {REMEDY}")
    return results


def output_of(results: Results, rows: list[SearchResult]) -> SearchOutput:
    """These rows, with how the search went."""
    notes = results.notes or None
    return SearchOutput(results.backend, rows, notes, results.left_out, results.needs_a_service)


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
