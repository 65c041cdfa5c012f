"""Tries each backend in order, on any failure."""

import email.utils
import math
import re
from collections import defaultdict

import httpx
import msgspec
import structlog
import trio

from breezed import net
from breezed.config.effective import Effective
from breezed.errors import UpstreamError
from breezed.limits import MIB
from breezed.web.backends import BACKENDS, NAMES
from breezed.web.backends.base import Endpoint, Hit, Query, Refused
from breezed.web.cache import Cache
from breezed.web.guard import web_url
from breezed.web.links import page_key

CACHE_SECONDS = 300
SNIPPET_CHARS = 2000
MOST_RESULTS = 20  # That any backend gives at once.
BRAVE_SECONDS = 1  # Its free plan takes one request a second.
AT_ONCE = {"brave": 1, "duckduckgo": 1, "tavily-keyless": 2, "wikipedia": 3}  # What each tolerates.
REMEDY = (
    "For a search that keeps working, get a free key at https://app.tavily.com and paste it in"
    " Settings, Search (or set TAVILY_API_KEY), or give the address of your own SearXNG there."
)
log = structlog.get_logger()


class Results(msgspec.Struct, frozen=True):
    """What the first backend that answered has found."""

    backend: str
    hits: list[Hit]
    notes: list[str]  # Why each earlier backend was passed over.
    left_out: int = 0  # Hits that were outside the query's bounds.
    needs_a_service: bool = False  # Wikipedia has stood in for the web, and the user has no key.


class NoService(UpstreamError):
    """Every backend has failed, and the user has no key or server of their own."""


class Searcher:
    """Searches, with a cache, and rests a backend that has refused."""

    def __init__(self) -> None:
        self._hosted, self._self_hosted = net.Router(loopback_is_direct=False), net.Router()
        self._cache: Cache[Results] = Cache(CACHE_SECONDS, 2 * MIB)
        self._resting: dict[Endpoint, tuple[float, str]] = {}
        self._slots = {name: trio.Semaphore(AT_ONCE.get(name, 16)) for name in BACKENDS}
        self._not_before: defaultdict[str, float] = defaultdict(float)

    async def search(self, config: Effective, query: Query, asker: str = "") -> Results:
        """Each `asker` has its own cache: whoever asks again in a new chat wants to look anew."""
        if clash := query.bounds.clash:
            raise UpstreamError(f"Nothing was searched: {clash}. Change where breezed looks.")
        endpoints = self.endpoints(config)
        has_own = any(name in config.providers for name in endpoints)
        key = (asker, query, *endpoints.values())
        if cached := self._cache.get(key):
            return cached
        notes: list[str] = []
        empty = None
        for name, endpoint in endpoints.items():
            try:
                hits = await self.ask(config, name, endpoint, query)
            except UpstreamError as error:
                log.warning("search.backend_failed", backend=name, private={"reason": str(error)})
                notes.append(f"{name}: {error}")
                continue
            if hits:
                kept = [hit for hit in hits if query.bounds.admits(hit.url, hit.date)]
                count = MOST_RESULTS if query.is_wider else endpoint.count
                stands_in = name == "wikipedia" and bool(notes) and not (empty or has_own)
                results = Results(name, kept[:count], notes, len(hits) - len(kept), stands_in)
                self._cache.put(key, results, sum(len(hit.snippet) + 500 for hit in hits))
                return results
            empty = empty or name
        # That Wikipedia has nothing says little of the web.
        if empty and not (empty == "wikipedia" and notes):
            return Results(empty, [], notes)
        notes += ["wikipedia: nothing found"] if empty else []
        causes = "; ".join(notes) or "No backend is set up: see `search.backends`"
        if has_own:
            raise UpstreamError(f"The search failed. {causes}.")
        raise NoService(f"The search failed. {causes}. {REMEDY}")

    def names(self, config: Effective) -> list[str]:
        """Of the services that a query may go to, in order."""
        return [NAMES[name] for name in self.endpoints(config)]

    def endpoints(self, config: Effective) -> dict[str, Endpoint]:
        """The backends that have the key or the URL that they need, in order."""
        found = {str(name): self._endpoint(config, name) for name in config.backends}
        return {name: endpoint for name, endpoint in found.items() if endpoint}

    def _endpoint(self, config: Effective, name: str) -> Endpoint | None:
        search, provider = config.config.search, config.providers.get(name)
        transport = self._self_hosted if name == "searxng" else self._hosted
        if provider is None:
            url = getattr(search, f"{name.removesuffix('-keyless')}_url")
            return Endpoint(transport, url, "", search.max_results, search.contact)
        if provider.configured and provider.base_url:
            return Endpoint(transport, provider.base_url, provider.key, search.max_results)
        return None

    async def try_out(self, config: Effective, name: str) -> None:
        """Raises, with the cause, unless this backend answers. It need not be switched on."""
        if not (endpoint := self._endpoint(config, name)):
            raise UpstreamError(f"{name} lacks its key or its address.")
        try:
            await self.ask(config, name, endpoint, Query("lighthouse"))
        except UpstreamError as error:
            raise UpstreamError(f"{name} does not work: {error}.") from None

    async def ask(
        self, config: Effective, name: str, endpoint: Endpoint, query: Query
    ) -> list[Hit]:
        """Ask one backend, at the pace that it tolerates."""
        search = config.config.search
        asked = (
            msgspec.structs.replace(endpoint, count=MOST_RESULTS) if query.is_wider else endpoint
        )
        try:
            with trio.fail_after(
                search.timeout_s * 4
            ):  # The wait behind other queries is bounded too.
                async with self._slots[name]:
                    until, why = self._resting.get(endpoint, (0, ""))
                    if trio.current_time() < until:
                        minutes = math.ceil((until - trio.current_time()) / 60)
                        raise UpstreamError(f"{why} (resting for {minutes} min, or until /reload)")
                    await trio.sleep_until(self._not_before[name])
                    try:
                        with trio.fail_after(search.timeout_s):
                            return _tidy(await BACKENDS[name](asked, query))
                    except Refused as refusal:
                        self._resting[endpoint] = (trio.current_time() + refusal.rest, str(refusal))
                        raise
                    finally:
                        pauses = {
                            "duckduckgo": search.duckduckgo_interval_s,
                            "brave": BRAVE_SECONDS,
                        }
                        self._not_before[name] = trio.current_time() + pauses.get(name, 0)
        except trio.TooSlowError:
            raise UpstreamError(f"no reply in {search.timeout_s:g} s") from None
        except httpx.HTTPStatusError as error:
            raise UpstreamError(f"HTTP {error.response.status_code}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UpstreamError(net.reason(error)) from None
        except UpstreamError:
            raise
        except Exception as error:  # Whatever a reply trips, the next backend is still tried.
            log.error("search.backend_crashed", backend=name, error=error)
            raise UpstreamError(f"its reply was unusable ({type(error).__name__})") from None

    def end_rests(self) -> None:
        """The user may have mended what a backend refused."""
        self._resting.clear()

    async def aclose(self) -> None:
        """Close the connections."""
        await self._hosted.aclose()
        await self._self_hosted.aclose()


def _tidy(hits: list[Hit]) -> list[Hit]:
    tidy: dict[str, Hit] = {}
    for hit in hits:
        if url := web_url(hit.url):
            title, snippet = (
                " ".join(hit.title.split())[:300],
                " ".join(hit.snippet.split())[:SNIPPET_CHARS],
            )
            own = Hit(title or url.host, hit.url, snippet, iso_date(hit.date))
            tidy.setdefault(page_key(hit.url), own)
    return list(tidy.values())


def iso_date(text: str) -> str:
    if found := re.match(r"\s*(\d{4}-\d\d-\d\d)", text):
        return found[1]
    parts = email.utils.parsedate(text)
    return "{:04}-{:02}-{:02}".format(*parts) if parts else ""
