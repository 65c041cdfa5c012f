"""Checks a text from elsewhere: against its links, the sources given, or the web."""

from collections.abc import Sequence
from functools import partial

import trio
from msgspec.structs import replace

from breezed.checking import links
from breezed.checking.checker import ByEntailment, ByWording
from breezed.checking.citations import Mark, marks_of
from breezed.checking.claims import Claim, claims
from breezed.checking.reading import Reading
from breezed.documents.document import Document, Raw
from breezed.errors import Invalid, TooLarge, UpstreamError
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate, Pool
from breezed.limits import (
    CHECK_SEARCHES,
    CHECKED_CHARS,
    CHECKED_SENTENCES,
    CHECKED_SOURCES,
    DOCUMENT_CHARS,
    SENTENCES_BY_MODEL,
)
from breezed.recognition.host import Recognition
from breezed.tools import web_search
from breezed.tools.base import ToolContext, Use
from breezed.turn.check import verify
from breezed.turn.check.live import WORDING_ALONE
from breezed.turn.context import Services
from breezed.turn.output import Output
from breezed.turn.replies import request
from breezed.turn.roles import Roles
from breezed.web.links import Links
from breezed_protocol.checks import CheckReply, CheckRequest, GivenSource
from breezed_protocol.parts import Source

PAGES_A_SEARCH = 3
SEARCHED_WORDS = 4  # A shorter sentence would find pages about anything.


async def check_text(
    asked: CheckRequest, roles: Roles, services: Services, out: Output
) -> CheckReply:
    """Every sentence that states something gets a citation or a doubt."""
    if not asked.text.strip():
        raise Invalid("`text` is blank. Give the text to check.")
    if len(asked.text) > CHECKED_CHARS:
        size = f"{len(asked.text):,} characters, and the limit is {CHECKED_CHARS:,}"
        raise TooLarge(f"The text has {size}. Check it in parts.")
    text, urls = await trio.to_thread.run_sync(links.with_markers, asked.text, len(asked.sources))
    given = dict(enumerate(asked.sources, 1)) | {n: GivenSource(url) for n, url in urls.items()}
    if len(given) > CHECKED_SOURCES:
        size = f"{len(given)} sources and links, and the limit is {CHECKED_SOURCES}"
        raise TooLarge(f"There are {size}. Check the text in parts.")
    if blank := [
        n for n, source in given.items() if not (source.url or source.text or source.data)
    ]:
        raise Invalid(f"Source {blank[0]} needs a `url`, a `text` or a file's `data`.")

    scorer = partial(services.small.scorer, config=roles.config.config.evidence, tell=out.notice)
    checker = ByEntailment(scorer("checker"), scorer("embedder"))
    checker.prepare(text)
    stated = await trio.to_thread.run_sync(claims, text)
    if len(stated) > CHECKED_SENTENCES:
        raise TooLarge(f"The text has over {CHECKED_SENTENCES:,} sentences. Check it in parts.")
    readings = await _read_all(given, roles, services, out)
    queries = _queries(stated, out) if asked.search else []
    first_free = 1 + max([0, *readings, *(n for claim in stated for n in claim.cites)])
    for n, page in enumerate(await _searched(queries, roles, services, out), first_free):
        readings[n] = await trio.to_thread.run_sync(_reading, page, n)

    marks: verify.Found = {}
    for at, claim in enumerate(dict.fromkeys(stated)):
        if at == SENTENCES_BY_MODEL and checker.has_a_model:
            out.notice(WORDING_ALONE)
        judge = checker if at < SENTENCES_BY_MODEL else ByWording()
        marks[claim] = await marks_of(claim, readings, judge, strict=True)
    await verify.as_configured(marks, readings, "", roles, out)
    found = [mark for claim in stated for mark in marks[claim]]
    cited = {mark.citation.n for mark in found}
    return CheckReply(
        [_as_quoted(r.source, found) for n, r in readings.items() if n in given or n in cited],
        [mark.citation for mark in found if not mark.is_doubt],
        text,
        [mark.citation for mark in found if mark.is_doubt],
        queries,
        out.draft.notices,
    )


async def _read_all(
    given: dict[int, GivenSource], roles: Roles, services: Services, out: Output
) -> dict[int, Reading]:
    readings: dict[int, Reading] = {}

    recognition = Recognition(services.recogniser, roles.config.config.evidence, out.status)

    async def document_of(n: int, source: GivenSource) -> Document:
        if source.text or source.data:
            raw = Raw(source.data or b"", source.title or "")
            raw = Raw(source.text.encode(), "text.md") if source.text else raw
            document = await recognition.finished(await services.files.read(raw), raw.data)
            title = source.title or f"Source {n}"
            return replace(document, title=title, url=source.url or "", origin="attachment")
        config, web = roles.config.config.fetch, services.web
        fetched = await web.workers.submit(
            roles.trace.session_id, lambda: web.pages.read(config, source.url or "")
        )
        return await recognition.finished(*fetched)

    async def read(n: int, source: GivenSource) -> None:
        name = (source.title or source.url or f"Source {n}")[:200]
        try:
            document = await document_of(n, source)
        except UpstreamError as error:
            out.notice(f"{name} was not read: {error}.")
            readings[n] = Reading(
                Source(n, name, source.url or "", []), f"it was not read: {error}"
            )
        else:
            for note in document.notices:
                out.notice(f"{name}: {note}.")
            readings[n] = await trio.to_thread.run_sync(_reading, document, n)

    async with trio.open_nursery() as nursery:
        for n, source in given.items():
            nursery.start_soon(read, n, source)
    return dict(sorted(readings.items()))


def _reading(document: Document, n: int) -> Reading:
    pool = Pool([Candidate(document)], DOCUMENT_CHARS)
    return Reading(source_of(pool, 0, pool.span(0), n))


def _queries(stated: Sequence[Claim], out: Output) -> list[str]:
    uncited = [claim.standing_alone for claim in stated if not claim.cites]
    queries = [
        text for text in uncited if len(text.split()) >= SEARCHED_WORDS or not text.isascii()
    ]
    if len(queries) > CHECK_SEARCHES:
        out.notice(
            f"Only the first {CHECK_SEARCHES} of {len(queries)} sentences were searched for."
        )
    calls = (call for query in queries[:CHECK_SEARCHES] for call in request(web_search.TOOL, query))
    return [call.arguments["query"] for call in calls]


async def _searched(
    queries: list[str], roles: Roles, services: Services, out: Output
) -> list[Document]:
    if not queries:
        return []
    pages = min(PAGES_A_SEARCH, roles.config.config.search.read_pages) * len(queries)
    context = ToolContext(roles.config, services.web, out, roles.trace, Links(""), pages)
    calls = ({"query": query} for query in queries)
    uses = [Use(call, web_search.TOOL.part(out.tool_call_id(), call), out) for call in calls]
    found = await web_search.TOOL.run(uses, context)
    for problem in filter(None, (use.problem for use in uses)):
        out.notice(str(problem))
    return found


def _as_quoted(source: Source, found: Sequence[Mark]) -> Source:
    own = [mark.citation for mark in found if mark.citation.n == source.n]
    quotes = {citation.quote: citation.locator or "" for citation in own if citation.quote}
    return replace(source, passages=list(quotes), locators=list(quotes.values()))
