"""What every search backend takes and gives."""

from typing import Protocol, TypeVar

import httpx
import msgspec

from breezed import net
from breezed.errors import UpstreamError
from breezed.limits import QUERY_CHARS
from breezed.patterns import regex
from breezed.text.dates import Recency

T = TypeVar("T")

REST_SECONDS = 900  # For a backend that has blocked us, is out of credits or refuses the key.
RATE_LIMIT_REST_SECONDS = 60
_SITE = regex(r"(?<!\S)site:(\S+)")
_RECENCY = regex(r"(?<!\S)past:(day|week|month|year)\b")


class Query(msgspec.Struct, frozen=True):
    """What is sent to a backend."""

    text: str  # With its `site:` limits.
    recency: Recency | None = None

    @classmethod
    def parse(cls, typed: str) -> "Query":
        """From text that may hold `past:week`."""
        recency = _RECENCY.search(typed)
        text = " ".join(_RECENCY.sub("", typed).split())[:QUERY_CHARS]
        return cls(text, recency[1] if recency else None)  # type: ignore[arg-type]

    @property
    def sites(self) -> list[str]:
        return _SITE.findall(self.text)

    @property
    def words(self) -> str:
        return " ".join(_SITE.sub("", self.text).split()) or " ".join(self.sites)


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
) -> bytes:
    client = net.new_client(endpoint.transport)
    async with client.stream(
        "POST" if form else "GET", endpoint.url, params=params, data=form, headers=headers
    ) as reply:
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
