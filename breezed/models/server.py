"""HTTP to a model server, and what its failures mean."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx
import msgspec
import trio

from breezed import net
from breezed.config.effective import Provider
from breezed.limits import MODEL_SILENCE_SECONDS
from breezed.models.base import Busy, ModelError, NoSuchRoute, Overflow, Rejected
from breezed.patterns import regex

T = TypeVar("T")

RELAY_HEADER = (
    "X-Breezed-Relay"  # breezed refuses a request that carries it, so that it cannot call itself.
)
CONNECT_SECONDS = 10
_OVERFLOW = regex(
    r"exceed_context_size|context[ _](?:length|size|window)|trying to keep the first"
    r"|prompt is too long"
    r"|reduce the length of the messages|input token count",
    re.I,
)
_WINDOW = regex(
    r'(?:maximum context length is|"n_ctx":|context length of only|tokens >|allowed \() ?(\d+)'
)
_RETRY_DELAY = regex(r'"retryDelay": ?"(\d+)')
_KEY_REMEDY = "Check its key in the settings or the config file."
_REMEDIES = {
    401: _KEY_REMEDY,
    402: "Add credit to the account, or choose another model.",
    403: _KEY_REMEDY,
    404: "Check the model's name, and the provider's base URL: an OpenAI-compatible one most"
    " often ends in /v1.",
}


class Server:
    def __init__(
        self, transport: httpx.AsyncBaseTransport, provider: Provider, headers: dict[str, str]
    ) -> None:
        self.provider, self._transport = provider, transport
        self._headers = {
            "User-Agent": net.USER_AGENT,
            "Content-Type": "application/json",
            RELAY_HEADER: "1",
        } | headers

    async def json(self, url: str, shape: type[T], body: object = None) -> T:
        async def read(response: httpx.Response) -> T:
            return self.decode(await net.read_reply(response), shape)

        return await self._exchange(url, body, read)

    async def lines(
        self, url: str, body: object, handle: Callable[[list[bytes]], Awaitable[None]]
    ) -> None:
        """Hands over the lines of a streamed reply, as many at a time as have arrived."""

        async def read(response: httpx.Response) -> None:
            lines, chunks = net.Lines(), net.body_of(response)
            async for data in chunks:
                if batch := lines.feed(data):
                    await handle(batch)
            await handle(lines.feed(b"\n"))

        await self._exchange(url, body, read)

    def decode(self, data: bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=shape)
        except (ValueError, RecursionError):
            name, url = self.provider.id, self.provider.base_url
            raise ModelError(
                f"{name} sent a reply that is not {self.provider.api}. Is {url} its API?"
            ) from None

    async def _exchange(
        self, url: str, body: object, read: Callable[[httpx.Response], Awaitable[T]]
    ) -> T:
        name, base = self.provider.id, self.provider.base_url
        content = None if body is None else msgspec.json.encode(body)
        extensions = {
            "timeout": {"connect": CONNECT_SECONDS, "read": MODEL_SILENCE_SECONDS, "write": 60}
        }
        try:
            method = "GET" if content is None else "POST"
            request = httpx.Request(
                method, url, headers=self._headers, content=content, extensions=extensions
            )
            response = await self._transport.handle_async_request(request)
            try:
                if not response.is_success:
                    raise self.failure(
                        response.status_code, await net.read_reply(response), response.headers
                    )
                return await read(response)
            finally:
                with trio.move_on_after(1, shield=True):
                    await response.aclose()
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.InvalidURL,
            OverflowError,
            UnicodeError,
        ) as error:
            why = net.reason(error)
            raise ModelError(
                f"Cannot reach {name} at {base} ({why}). Start it, or correct its address."
            ) from None
        except httpx.ReadTimeout:
            raise ModelError(
                f"{name} was silent for {MODEL_SILENCE_SECONDS} s. Check its log."
            ) from None
        except httpx.HTTPError as error:
            raise Busy(
                f"The connection to {name} broke ({net.reason(error)}). Check its log, and"
                " try again."
            ) from None

    def failure(self, status: int, body: bytes, headers: httpx.Headers | None = None) -> ModelError:
        """A status of 200 stands for an error inside a stream."""
        raw = body[:20_000].decode(errors="replace")
        said = _message(body) or " ".join(re.sub(r"<[^>]*>", " ", raw).split())
        if self.provider.key:
            said = said.replace(self.provider.key, "…")
        text = (
            f"{self.provider.id} answered{'' if status == 200 else f' {status}'}:"
            f" {said[:400].rstrip('.')}."
        )
        is_over_a_quota = "request too large" in raw.lower()  # A 429 that no waiting can cure.
        if status == 413 or is_over_a_quota or (status != 429 and _OVERFLOW.search(raw)):
            return Overflow(text, int(window[1]) if (window := _WINDOW.search(raw)) else None)
        if status in _REMEDIES or "insufficient_quota" in raw:
            kind = NoSuchRoute if status == 404 else ModelError
            return kind(f"{text} {_REMEDIES.get(status, _REMEDIES[402])}")
        if (
            status in (408, 429)
            or status >= 500
            or (status == 200 and re.search("overloaded|rate.limit", raw, re.I))
        ):
            return Busy(text, _retry_after(headers or httpx.Headers(), raw))
        return Rejected(text) if status in (400, 422) else ModelError(text)


def _message(body: bytes) -> str:
    try:
        value: Any = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        return ""
    while isinstance(value, (dict, list)) and value:
        keys = ("error", "message", "detail", "x_groq")
        value = (
            value[0]
            if isinstance(value, list)
            else next((value[key] for key in keys if value.get(key)), "")
        )
    return value if isinstance(value, str) else ""


def _retry_after(headers: httpx.Headers, body: str) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    return float(found[1]) if (found := _RETRY_DELAY.search(body)) else 0


def event_data(lines: list[bytes]) -> list[bytes]:
    """The JSON payloads among SSE lines. A server that ignores `stream` sends one bare object."""
    return [
        payload
        for line in lines
        if line and (payload := line.removeprefix(b"data:").strip())[:1] == b"{"
    ]
