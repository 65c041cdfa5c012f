"""Step 2: run the searches and read the pages, side by side, through the search workers."""

import httpx
import structlog
import trio
from msgspec.structs import replace

from breezed.errors import UpstreamError
from breezed.evidence.document import Evidence
from breezed.search.backends.base import Hit, Query
from breezed.turn.context import Turn
from breezed.turn.history import typed_urls
from breezed.turn.wants import Wants
from breezed_protocol import parts as wire

# One slow site must not set the pace: once half of the pages are in, the rest get a moment more.
PATIENCE_SECONDS = 3.0
GRACE_SECONDS = 0.7
TYPED_CHARS = 10_000
log = structlog.get_logger()


async def gather(turn: Turn, wants: Wants, pages: int) -> list[Evidence]:
    """What the user pointed at first, then the results, best first. Failures are shown, and never raised."""
    named = await _permitted(turn, wants.urls) if wants.urls else []
    read: dict[str, Evidence] = {}
    hits: list[list[Hit]] = [[] for _ in wants.searches]

    async def search(at: int) -> None:
        hits[at] = await _search(turn, wants.searches[at])

    async with trio.open_nursery() as nursery:
        for url in named:
            nursery.start_soon(_read, turn, url, read, _Pace(1, patient=True))
        async with trio.open_nursery() as searches:
            for at in range(len(wants.searches)):
                searches.start_soon(search, at)
        by_rank = sorted(((rank, hit) for found in hits for rank, hit in enumerate(found)), key=lambda pair: pair[0])
        results = list({hit.url: hit for _, hit in by_rank if hit.url not in named}.values())
        pace = _Pace(len(results[:pages]))
        for hit in results[:pages]:
            nursery.start_soon(_read, turn, hit.url, read, pace)

    evidence = [replace(read[url], whole=True) for url in named if url in read]
    for hit in results:
        page = read.get(hit.url) or Evidence(hit.title, hit.url, hit.snippet)
        title = hit.title if page.title == hit.url else page.title
        evidence.append(replace(page, title=title, date=page.date or hit.date))
    return [item for item in evidence if item.text]


async def _permitted(turn: Turn, urls: list[str]) -> list[str]:
    """Only what the user typed or a search returned: an address of the model's own could carry private text out."""
    known = {_plain(url): url for url in [*turn.history.known_urls(), *typed_urls(turn.ask.text)]}
    words = {word.strip("<>()\"'“”`.,;:!?").rstrip("/") for word in turn.ask.text[:TYPED_CHARS].split()}
    permitted = []
    for url in urls:
        if (plain := _plain(url)) in known:
            permitted.append(known[plain])
        elif "." in plain and plain in words:  # Typed without a scheme.
            permitted.append(("http://" if url.startswith("http://") else "https://") + plain)
        else:
            refusal = wire.FetchOutput(error="you did not give this address, and no search found it")
            await turn.out.tool(
                wire.WebFetchPart(turn.out.tool_call_id(), "output-error", wire.FetchInput(url[:500]), refusal)
            )
    return list(dict.fromkeys(permitted))


def _plain(url: str) -> str:
    """A model may drop the scheme, the fragment or a last slash. What is fetched is always the known URL itself."""
    return url.partition("#")[0].split("://", 1)[-1].rstrip("/")


class _Pace:
    def __init__(self, pages: int, *, patient: bool = False) -> None:
        self._enough, self._waiting = (pages + 1) // 2, set[trio.CancelScope]()
        self._patience = float("inf") if patient else PATIENCE_SECONDS

    def begin(self, scope: trio.CancelScope) -> None:
        scope.relative_deadline = self._patience if self._enough > 0 else min(self._patience, 2 * GRACE_SECONDS)
        self._waiting.add(scope)

    def arrived(self, scope: trio.CancelScope) -> None:
        scope.deadline = float("inf")
        self._waiting.discard(scope)
        self._enough -= 1
        for other in self._waiting if self._enough == 0 else ():
            other.deadline = min(other.deadline, trio.current_time() + GRACE_SECONDS)


async def _search(turn: Turn, typed: str) -> list[Hit]:
    query, services = Query.parse(typed), turn.services
    part = wire.WebSearchPart(turn.out.tool_call_id(), "input-streaming", wire.SearchInput(query.text))
    await turn.out.tool(part)
    try:
        with turn.trace.span("web_search", "tool", typed):
            found = await services.workers.submit(
                turn.trace.session_id, lambda: services.searcher.search(turn.config, query)
            )
    except UpstreamError as error:
        await turn.out.tool(replace(part, state="output-error", output=wire.SearchOutput(error=str(error))))
        return []
    rows = [wire.SearchResult(hit.title, hit.url, httpx.URL(hit.url).host, hit.date) for hit in found.hits]
    output = wire.SearchOutput(found.backend, rows, found.notes or None)
    await turn.out.tool(replace(part, state="output-available", output=output))
    return found.hits


async def _read(turn: Turn, url: str, into: dict[str, Evidence], pace: _Pace) -> None:
    part = wire.WebFetchPart(turn.out.tool_call_id(), "input-streaming", wire.FetchInput(url))
    await turn.out.tool(part)

    async def job() -> Evidence:
        with trio.CancelScope() as scope:
            pace.begin(scope)
            return await turn.services.reader.read(turn.config.config.fetch, url, lambda: pace.arrived(scope))
        raise UpstreamError("too slow, so its snippet was used")

    try:
        with turn.trace.span("fetch_url", "tool", url):
            page = into[url] = await turn.services.workers.submit(turn.trace.session_id, job)
    except UpstreamError as error:
        await turn.out.tool(replace(part, state="output-error", output=wire.FetchOutput(error=str(error))))
    else:
        await turn.out.tool(replace(part, state="output-available", output=wire.FetchOutput(page.title, url)))
