"""Reads a page that the user named, or that a search found."""

import contextlib
from collections.abc import Sequence

import trio
from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.documents.scans import settled
from breezed.errors import UpstreamError
from breezed.models.base import ToolSpec, object_of
from breezed.tools.base import Arguments, Tool, ToolContext, Use, text_argument
from breezed.web.bounds import Bounds, OutOfScope
from breezed.web.guard import URL_CHARS
from breezed.web.pages import Fetched
from breezed_protocol.parts import FetchInput, FetchOutput, WebFetchPart

# One slow site must not set the pace: once half of the pages are in, the rest get a moment more.
PATIENCE_SECONDS = 3.0
GRACE_SECONDS = 0.7
ONLY_LINKED = "a scan is recognised only when your message has its address"


class Pace:
    """The deadlines of pages that are fetched side by side."""

    def __init__(self, pages: int, patience: float = PATIENCE_SECONDS) -> None:
        self._enough, self._patience = (pages + 1) // 2, patience
        self._waiting: set[trio.CancelScope] = set()

    def begin(self, scope: trio.CancelScope) -> None:
        is_late = self._enough <= 0  # It had to wait for a worker.
        scope.relative_deadline = 2 * GRACE_SECONDS if is_late else self._patience
        self._waiting.add(scope)

    def arrived(self, scope: trio.CancelScope) -> None:
        scope.deadline = float("inf")
        if scope in self._waiting:
            self._waiting.remove(scope)
            self._enough -= 1
        for other in self._waiting if self._enough == 0 else ():
            other.deadline = min(other.deadline, trio.current_time() + GRACE_SECONDS)


def marked(page: Document, bounds: Bounds) -> Document:
    """The page, saying so if it cannot be held to a range of dates."""
    return replace(page, is_undated=bounds.has_dates and not page.date)


async def read(use: Use, context: ToolContext, url: str, pace: Pace, bounds: Bounds) -> Document:
    """The page, through the search workers.

    Raises, with the reason in its part too, if it is no source. A scan takes seconds a page, so
    only one that the user linked is recognised.
    """

    async def job() -> Fetched:
        with trio.CancelScope() as scope:
            pace.begin(scope)
            config = context.config.config.fetch
            return await context.web.pages.read(
                config, url, lambda: pace.arrived(scope), anew=context.anew, bounds=bounds
            )
        raise UpstreamError("too slow, so its snippet was used")

    try:
        with context.trace.span("fetch_url", "tool", url):
            page, data = await context.web.workers.submit(context.trace.session_id, job)
            if context.recognition and context.links.was_just_typed(url):
                page = await context.recognition.finished(page, data)
            else:
                page = settled(page, ONLY_LINKED)
        if not bounds.admits(url, page.date):
            raise OutOfScope(f"it is from {page.date}, which is outside your range of dates")
    except UpstreamError as error:
        await use.fail(str(error))
        raise
    await use.finish(FetchOutput(page.title, url))
    return marked(page, bounds)


async def _run(uses: Sequence[Use], context: ToolContext) -> list[Document]:
    pages: dict[Use, Document | None] = dict.fromkeys(uses)

    async def fetch(use: Use) -> None:
        url = context.links.permitted(use.arguments["url"])
        if url is None:
            return await use.fail("you did not give this address, and no search found it")
        bounds, is_typed = context.bounds, context.links.was_just_typed(url)
        if url in context.at_hand and not is_typed:
            pages[use] = context.at_hand[url]
            return await use.finish(FetchOutput(context.at_hand[url].title, url))
        if not (is_typed or bounds.admits_site(url)):
            return await use.fail("it is outside your scope")
        with contextlib.suppress(UpstreamError):
            own = bounds.for_a_typed_link(url) if is_typed else bounds
            page = pages[use] = await read(use, context, url, Pace(1, float("inf")), own)
            if not bounds.admits(url, page.date):
                context.out.notice(f"{url[:200]} is outside your scope, but you gave its address.")
        return None

    async with trio.open_nursery() as nursery:
        for use in uses:
            nursery.start_soon(fetch, use)
    return [page for page in pages.values() if page]


def _tidy(arguments: Arguments) -> Arguments | None:
    url = "".join(text_argument(arguments, "url").split())[:URL_CHARS]
    return {"url": url} if url else None


TOOL = Tool(
    spec=ToolSpec(
        "fetch_url", "Read a page whose URL the user gave.", object_of(url={"type": "string"})
    ),
    listed_as="urls",
    is_offered=lambda ask: ask.web_search,
    tidy=_tidy,
    part=lambda id, arguments: WebFetchPart(id, "input-streaming", FetchInput(arguments["url"])),
    run=_run,
    is_pointed=True,
)
