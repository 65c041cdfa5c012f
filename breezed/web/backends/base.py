"""What every search backend takes and gives."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Protocol, TypeVar

import httpx
import msgspec

from breezed import net
from breezed.errors import UpstreamError
from breezed.limits import QUERY_CHARS
from breezed.patterns import regex
from breezed.text.dates import Recency
from breezed.web.bounds import Bounds, operators_in

T = TypeVar("T")

REST_SECONDS = 900  # For a backend that has blocked us, is out of credits or refuses the key.
RATE_LIMIT_REST_SECONDS = 60
FIRST_DAY = "1970-01-01"  # Of a range that is open, for a backend that wants both ends.
_DAYS: dict[Recency, int] = {"day": 1, "week": 7, "month": 30, "year": 365}
_SITE = regex(r"(?:\bOR\s+)?(?<![^\s(])site:([^\s)]+)")
_RECENCY = regex(r"(?<!\S)past:(day|week|month|year)\b")


class Query(msgspec.Struct, frozen=True):
    """What is sent to a backend."""

    text: str  # With its `site:` limits.
    recency: Recency | None = None
    bounds: Bounds = Bounds()
    is_wider: bool = False  # It asks for all the results that a backend gives at once.

    @classmethod
    def parse(cls, typed: str) -> "Query":
        """From text that may hold `past:week`."""
        recency = _RECENCY.search(typed)
        text = " ".join(_RECENCY.sub("", typed).split())[:QUERY_CHARS]
        return cls(text, recency[1] if recency else None)  # type: ignore[arg-type]

    @classmethod
    def of_the_user(cls, typed: str, bounds: Bounds) -> tuple["Query", list[str]]:
        """Its operators narrow the bounds. A model's only go to the backend, as a wish.

        It comes with why any could not be read. Such a one is searched for as it stands.
        """
        operators = operators_in(typed)
        paths = [f"site:{site}" for site in _SITE.findall(typed) if "/" in site]
        query = cls.parse(" ".join([operators.rest, *paths]))
        bounds = bounds.within(operators.scope)
        return msgspec.structs.replace(query, bounds=bounds), list(operators.problems)

    @property
    def sites(self) -> list[str]:
        """Those that the backend is to keep to."""
        named = filter(self.bounds.admits_site, _SITE.findall(self.text))
        return [site.lstrip(".") for site in list(named) or self.bounds.only or ()]

    @property
    def banned(self) -> list[str]:
        return [site.lstrip(".") for site in self.bounds.never]

    @property
    def words(self) -> str:
        return " ".join(_SITE.sub("", self.text).split()) or " ".join(self.sites)

    def with_operators(self, most_words: int = QUERY_CHARS) -> str:
        """As it is typed into a search box, with as much of the scope as there is room for."""
        words = self.words.split()[:most_words]
        only = " OR ".join(f"site:{site}" for site in self.sites).split()
        for more in (only, *([f"-site:{site}"] for site in self.banned[:most_words])):
            if len(words + more) <= most_words and len(" ".join(words + more)) <= QUERY_CHARS:
                words += more
        return " ".join(words)

    @property
    def dates(self) -> tuple[str, str] | None:
        """The first and the last day, unless `recency` is the narrower limit."""
        after, before = self.bounds.after, self.bounds.before
        if not (after or before) or (self.recency and not before and _ago(self.recency) >= after):
            return None
        return after or FIRST_DAY, before or date.today().isoformat()

    @property
    def nearest_recency(self) -> Recency | None:
        """For a backend that takes no dates: the shortest span that has all of them."""
        if not (dates := self.dates):
            return self.recency
        return next((span for span in _DAYS if _ago(span) <= dates[0]), None)


def _ago(span: Recency) -> str:
    return (date.today() - timedelta(_DAYS[span])).isoformat()


class Hit(msgspec.Struct, frozen=True):
    """One result."""

    title: str
    url: str
    snippet: str
    date: str = ""


class Endpoint(msgspec.Struct, frozen=True):
    """Where a backend is, and how many results it is asked for."""

    transport: httpx.AsyncBaseTransport
    url: str
    key: str
    count: int
    contact: str = ""  # The user's own, for a service that asks who is calling.


class Backend(Protocol):
    async def __call__(self, endpoint: Endpoint, query: Query) -> list[Hit]: ...


class Refused(UpstreamError):
    """Asking again soon would only be refused again."""

    def __init__(self, message: str, rest: float = REST_SECONDS) -> None:
        super().__init__(message)
        self.rest = rest


async def send(
    endpoint: Endpoint,
    *,
    params: dict[str, str | int] | None = None,
    form: dict[str, str] | None = None,
    headers: dict[str, str] | None = None,
    refusals: dict[int, str],
    explain: Callable[[bytes], UpstreamError | None] = lambda body: None,
) -> bytes:
    client = net.new_client(endpoint.transport)
    async with client.stream(
        "POST" if form else "GET", endpoint.url, params=params, data=form, headers=headers
    ) as reply:
        if reply.status_code in (400, 422) and (error := explain(await net.read_reply(reply))):
            raise error
        if reply.status_code in refusals:
            raise Refused(refusals[reply.status_code])
        if reply.status_code == 429:
            raise Refused("rate limited", rest_after(reply))
        if reply.status_code != 200:
            raise UpstreamError(f"HTTP {reply.status_code}")
        return await net.read_reply(reply)


def rest_after(reply: httpx.Response) -> float:
    """How long a backend that has answered 429 is left alone."""
    wait = reply.headers.get("retry-after", "")
    return min(int(wait[:9]), REST_SECONDS) if wait.isdecimal() else RATE_LIMIT_REST_SECONDS


def decode(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError):
        raise UpstreamError("its reply was not the JSON that it should be") from None
