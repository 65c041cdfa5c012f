"""Reads what a text is checked against: its links, given files, the web and the library."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking.claims import Claim, without_markers
from breezed.checking.reading import Reading
from breezed.documents.document import Document, Raw
from breezed.errors import UpstreamError
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate, Pool
from breezed.limits import (
    CHECK_SEARCHES,
    CHECKED_CHARS,
    CHECKED_SOURCE_CHARS,
    DOCUMENT_CHARS,
    QUERY_CHARS,
)
from breezed.recognition.host import Recognition
from breezed.store.records import timestamp
from breezed.text.words import letters_of
from breezed.tools import web_search
from breezed.tools.base import ToolContext, Use
from breezed.turn.context import Services
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output
from breezed.turn.replies import request
from breezed.turn.roles import Roles
from breezed.web.bounds import Bounds
from breezed.web.links import Links
from breezed_protocol.parts import Source

PAGES_A_SEARCH = 3
SEARCHED_WORDS = 4  # A shorter sentence would find pages about anything.
LIBRARY_FILES = 3  # For one sentence.
NAMED_UNREAD = 3  # So many sources that were not read get a notice each.
COPIED_SENTENCES, COPIED_SHARE = 3, 0.6  # A source that is made of so much of a text is a copy.
NO_ADDRESS = "the text gives no address for it; add its file as a source"
WEB_IS_OFF = "web search is off"
TOO_MUCH = f"the other sources fill the limit of {CHECKED_SOURCE_CHARS:,} characters"


class Wanted(NamedTuple):
    """A source to be read: a file, a document that was read already, or else an address."""

    url: str = ""
    title: str = ""
    content: Raw | Document | None = None

    @property
    def is_only_a_title(self) -> bool:
        return not self.url and self.content is None


class Fetching(NamedTuple):
    """How pages are fetched."""

    is_allowed: bool = True
    anew: bool = False  # Not from the cache.
    keep: Callable[[Document], None] = lambda page: None
    bounds: Bounds = Bounds()  # Of its searches. A link that the text cites is read in any case.


def reading_of(document: Document, n: int) -> Reading:
    """All of a document, as source number `n`."""
    pool = Pool([Candidate(document)], DOCUMENT_CHARS)
    source = source_of(pool, 0, pool.span(0), n)
    digest = hashlib.sha256("\n".join(source.passages).encode(errors="replace")).hexdigest()[:16]
    return Reading(replace(source, read=timestamp(), digest=digest))


class TextSources:
    """`readings` grows as they arrive."""

    def __init__(
        self,
        wanted: Mapping[int, Wanted],
        stated: Sequence[Claim],
        own_name: str,
        fetching: Fetching,
        roles: Roles,
        services: Services,
        out: Output,
    ) -> None:
        self.wanted, self.readings = wanted, dict[int, Reading]()
        self.is_complete, self.arrival = False, trio.Event()
        self.queries: list[str] = []
        self._stated, self._own_name, self._fetching = stated, own_name, fetching
        self._roles, self._services, self._out = roles, services, out
        self._recognition = Recognition(
            services.recogniser, roles.config.config.evidence, out.status
        )
        self._chars_left = CHECKED_SOURCE_CHARS
        self._last = max([0, *wanted, *(n for claim in stated for n in claim.cites)])
        self._files: dict[str, int] = {}  # The library's, by path.
        self._copies: dict[str, bool] = {}
        self.from_library: dict[int, Reading] = {}  # Of each, all that was found for any sentence.

    @property
    def all_readings(self) -> dict[int, Reading]:
        """`readings`, and what the library has given."""
        return self.readings | self.from_library

    @cached_property
    def _letters(self) -> set[str]:
        return {letters_of(claim.text) for claim in self._stated}

    async def read(self, searched: Sequence[Claim]) -> None:
        """Read all that is wanted, and what a search finds for these sentences."""
        async with trio.open_nursery() as nursery:
            for n, source in self.wanted.items():
                nursery.start_soon(self._read, n, source)
        self._tell_of_the_unread()
        for page in await self._search(searched):
            reading = await trio.to_thread.run_sync(reading_of, page, self._next_number())
            if not await self._is_the_text(reading):
                self.readings[reading.source.n] = reading
        self.readings, self.is_complete = dict(sorted(self.readings.items())), True
        self.arrival.set()

    async def in_library(self, claim: Claim, shelf: Shelf) -> dict[int, Reading]:
        """The parts of the user's files that come nearest to a sentence, but for the text's own."""
        found: dict[int, Reading] = {}
        for hit in await shelf.search(claim.standing_alone[:QUERY_CHARS]):
            if os.path.basename(hit.candidate.document.path) == self._own_name:
                continue
            document = (await shelf.widened(hit.candidate)).document
            n = self._files[document.path] = self._files.get(document.path) or self._next_number()
            reading = await trio.to_thread.run_sync(reading_of, document, n)
            if not await self._is_the_text(reading):
                found[n] = reading
                self._remember(reading.source)
            if len(found) == LIBRARY_FILES:
                break
        return found

    def _remember(self, source: Source) -> None:
        both = [own.source for own in [self.from_library.get(source.n)] if own] + [source]
        pairs = (zip(own.passages, own.locators or (), strict=False) for own in both)
        placed = dict(pair for some in pairs for pair in some)
        whole = replace(source, passages=[*placed], locators=[*placed.values()], digest=None)
        self.from_library[source.n] = Reading(whole)

    async def _is_the_text(self, reading: Reading) -> bool:
        """A draft in the user's folders, or an article on the web, must not vouch for itself."""
        from breezed.checking.drafts.links import with_markers

        def is_a_copy() -> bool:
            marked = with_markers("\n".join(source.passages)[:CHECKED_CHARS]).draft.text
            theirs = letters_of(without_markers(marked))
            copied = [own for own in self._letters if own in theirs]
            is_made_of_it = sum(map(len, copied)) >= COPIED_SHARE * len(theirs)
            return len(copied) >= COPIED_SENTENCES and is_made_of_it

        source = reading.source
        key = source.path or source.url
        if key not in self._copies:
            self._copies[key] = await trio.to_thread.run_sync(is_a_copy)
            if self._copies[key]:
                self._out.notice(
                    f"{source.title[:200]} is much the same as the text, so it was not taken as"
                    " evidence. If it is the text's source, give it as one."
                )
        return self._copies[key]

    def _next_number(self) -> int:
        self._last += 1
        return self._last

    async def _read(self, n: int, source: Wanted) -> None:
        name = (source.title or source.url or f"Source {n}")[:200]
        try:
            document = await self._document_of(source, name)
            reading = await trio.to_thread.run_sync(reading_of, document, n)
            if (size := sum(map(len, reading.source.passages))) > self._chars_left:
                raise UpstreamError(TOO_MUCH)
        except UpstreamError as error:
            reading = Reading(Source(n, name, source.url, [], problem=str(error)))
        else:
            self._chars_left -= size
            for note in document.notices:
                self._out.notice(f"{name}: {note}.")
            if source.content is None:
                self._fetching.keep(document)
        self.readings[n] = reading
        self.arrival.set()
        self.arrival = trio.Event()

    async def _document_of(self, source: Wanted, name: str) -> Document:
        content, web = source.content, self._services.web
        if isinstance(content, Raw):
            read = await self._services.files.read(content)
            content = await self._recognition.finished(read, content.data)
        if content:
            return replace(content, title=name, url=source.url, origin="attachment")
        if not (source.url and self._fetching.is_allowed):
            raise UpstreamError(WEB_IS_OFF if source.url else NO_ADDRESS)
        config, anew = self._roles.config.config.fetch, self._fetching.anew
        fetched = await web.workers.submit(
            self._roles.trace.session_id, lambda: web.pages.read(config, source.url, anew=anew)
        )
        return await self._recognition.finished(*fetched)

    def _tell_of_the_unread(self) -> None:
        unread = [own.source for _, own in sorted(self.readings.items()) if own.problem]
        for source in unread[:NAMED_UNREAD]:
            self._out.notice(f"{source.title} was not read: {source.problem}.")
        if rest := unread[NAMED_UNREAD:]:
            self._out.notice(f"Nor were {len(rest)} more. The list of sources says why.")

    async def _search(self, claims: Sequence[Claim]) -> list[Document]:
        texts = (claim.standing_alone for claim in claims)
        queries = [own for own in texts if len(own.split()) >= SEARCHED_WORDS or not own.isascii()]
        if not queries:
            return []
        out, roles = self._out, self._roles
        if len(queries) > CHECK_SEARCHES:
            out.notice(
                f"Only the first {CHECK_SEARCHES} of {len(queries)} sentences were searched for."
            )
        asked = (
            own for query in queries[:CHECK_SEARCHES] for own in request(web_search.TOOL, query)
        )
        self.queries = [call.arguments["query"] for call in asked]
        pages = min(PAGES_A_SEARCH, roles.config.config.search.read_pages) * len(self.queries)
        context = ToolContext(
            roles.config,
            self._services.web,
            out,
            roles.trace,
            Links(""),
            pages,
            self._fetching.bounds,
        )
        calls = ({"query": query} for query in self.queries)
        uses = [Use(own, web_search.TOOL.part(out.tool_call_id(), own), out) for own in calls]
        found = await web_search.TOOL.run(uses, context)
        for problem in filter(None, (use.problem for use in uses)):
            out.notice(str(problem))
        for page in found:
            if not page.is_snippet:
                self._fetching.keep(page)
        return found
