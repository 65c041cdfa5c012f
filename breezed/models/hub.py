"""Downloads a file from the model hub. The hub's own client cannot resume after it was stopped."""

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

import httpx

from breezed import net
from breezed.errors import NotFound, UpstreamError

Tell = Callable[[str], None]

SILENCE_SECONDS = 60
TELL_SECONDS = 0.5
TOLD_BYTES = 10**7  # A smaller file is there before its progress could be read.
TRIES = 3  # In a row that bring nothing.
MOST_TRIES = 100
# As the hub's own client waits after each refusal that may pass, unless the hub names a time.
BUSY_STATUSES, BUSY_WAITS = (408, 429, 500, 502, 503, 504), (1, 2, 4, 8, 8)
LONGEST_WAIT_SECONDS = 310  # The hub counts requests in spans of five minutes.


class _Busy(Exception):
    def __init__(self, reply: httpx.Response) -> None:
        from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

        super().__init__(f"the hub is busy: HTTP {reply.status_code}")
        limit, named = parse_ratelimit_headers(reply.headers), reply.headers.get("retry-after", "")
        self.seconds = int(named[:9]) if named.isdecimal() else 0
        if limit and limit.remaining == 0:
            self.seconds = limit.reset_in_seconds + 1


def download(
    model: str, revision: str, path: Path, tell: Tell, digest: str = "", name: str = ""
) -> None:
    """Fetch the model's file, unless it is there. Its `name` on the hub is the path's, by default.

    `digest` is its SHA-256. Without one, the digest that the hub gives is checked.
    """
    if path.exists() and _has_digest(path, digest):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part, problem = path.with_name(f"{path.name}.part"), ""
    most, fruitless, waits = 0, 0, list(BUSY_WAITS)
    for _ in range(MOST_TRIES):
        try:
            published = _fetch_the_rest(model, revision, name or path.name, part, tell)
            if _has_digest(part, digest or published):
                make_durable(part)
                part.rename(path)
                return
            part.unlink()
            problem = "what arrived is not the published file"
        except _Busy as busy:
            problem = str(busy) + (f", for {busy.seconds} s more" if busy.seconds else "")
            if not waits or (wait := max(waits.pop(0), busy.seconds)) > LONGEST_WAIT_SECONDS:
                break
            tell(f"Downloading {model}: the hub is busy, so waiting for {wait} s")
            time.sleep(wait)
            continue
        except httpx.TransportError as error:
            problem = net.reason(error)
        fruitless, most = 0 if _size(part) > most else fruitless + 1, max(most, _size(part))
        if fruitless == TRIES:
            break
    raise UpstreamError(
        f"Cannot download {model} ({problem}). Check the network and try again: it goes on where"
        " it stopped."
    )


def make_durable(path: Path) -> None:
    """So that a power cut leaves no part of a file that counts as finished."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _fetch_the_rest(model: str, revision: str, name: str, part: Path, tell: Tell) -> str:
    """Returns the file's SHA-256, which the hub gives for large files."""
    from huggingface_hub import constants, get_token, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise UpstreamError(f"Cannot download {model} while HF_HUB_OFFLINE is set. Unset it.")
    have = _size(part)
    headers = {"User-Agent": net.USER_AGENT, "Accept-Encoding": "identity"}
    headers |= {"Range": f"bytes={have}-"} if have else {}
    headers |= {"Authorization": f"Bearer {token}"} if (token := get_token()) else {}
    url = hf_hub_url(model, name, revision=revision)
    proxy = net.proxy_for(httpx.URL(url))
    with (
        httpx.Client(transport=_transport(proxy), timeout=SILENCE_SECONDS) as client,
        client.stream("GET", url, headers=headers, follow_redirects=True) as reply,
    ):
        # A repository that was renamed redirects once more, before the reply that has the digest.
        tags = (own.headers.get("x-linked-etag") for own in (*reply.history, reply))
        tag = next(filter(None, tags), "").removeprefix("W/").strip('"')
        published = str(tag) if len(tag) == 64 else ""
        if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return published  # It was all there.
        if reply.status_code in (401, 403, 404):
            raise NotFound(
                f"The model hub does not give {name} of {model} (HTTP {reply.status_code})."
                " Check the name, and set HF_TOKEN if the model is gated."
            )
        if reply.status_code in BUSY_STATUSES:
            raise _Busy(reply)
        if not reply.is_success:
            raise httpx.TransportError(f"HTTP {reply.status_code}")
        if reply.headers.get("content-type", "").startswith("text/html"):
            raise httpx.TransportError("a web page came in its place, as from a network's login")
        have = have if reply.status_code == httpx.codes.PARTIAL_CONTENT else 0
        total, told = have + int(reply.headers.get("content-length", 0)), 0.0
        with part.open("ab" if have else "wb") as file:
            for chunk in reply.iter_bytes():
                have += file.write(chunk)
                if total > TOLD_BYTES and time.monotonic() - told > TELL_SECONDS:
                    told = time.monotonic()
                    tell(f"Downloading {model} ({total / 1e6:,.0f} MB), once: {have / total:.0%}")
    return published


def _transport(proxy: str | None) -> httpx.HTTPTransport:
    try:
        return httpx.HTTPTransport(proxy=proxy)
    except ValueError:
        raise httpx.ProxyError(net.PROXY_KINDS) from None


def _has_digest(path: Path, digest: str) -> bool:
    with path.open("rb") as file:
        return not digest or hashlib.file_digest(file, "sha256").hexdigest() == digest
