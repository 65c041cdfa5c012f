"""Downloads a file from the model hub. The hub's own client cannot resume after it was stopped."""

import hashlib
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
TRIES = 3


def download(model: str, revision: str, path: Path, tell: Tell, digest: str = "") -> None:
    """Fetch the model's file of this name, unless it is there. `digest` is its SHA-256."""
    if path.exists() and _has_digest(path, digest):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part, problem = path.with_name(f"{path.name}.part"), ""
    for _ in range(TRIES):
        try:
            _fetch_the_rest(model, revision, path.name, part, tell)
        except httpx.TransportError as error:
            problem = net.reason(error)
            continue
        if _has_digest(part, digest):
            part.rename(path)
            return
        part.unlink()
        problem = "what arrived is not the published file"
    raise UpstreamError(
        f"Cannot download {model} ({problem}). Check the network and try again: it goes on where"
        " it stopped."
    )


def _fetch_the_rest(model: str, revision: str, name: str, part: Path, tell: Tell) -> None:
    from huggingface_hub import constants, get_token, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise UpstreamError(f"Cannot download {model} while HF_HUB_OFFLINE is set. Unset it.")
    have = part.stat().st_size if part.exists() else 0
    headers = {"User-Agent": net.USER_AGENT, "Accept-Encoding": "identity"}
    headers |= {"Range": f"bytes={have}-"} if have else {}
    headers |= {"Authorization": f"Bearer {token}"} if (token := get_token()) else {}
    url = hf_hub_url(model, name, revision=revision)
    with httpx.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=SILENCE_SECONDS
    ) as reply:
        if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # It was all there.
        if reply.is_client_error:
            raise NotFound(
                f"The model hub does not give {name} of {model} (HTTP {reply.status_code})."
                " Check the name, and set HF_TOKEN if the model is gated."
            )
        if not reply.is_success:
            raise httpx.TransportError(f"HTTP {reply.status_code}")
        have = have if reply.status_code == httpx.codes.PARTIAL_CONTENT else 0
        total, told = have + int(reply.headers.get("content-length", 0)), 0.0
        with part.open("ab" if have else "wb") as file:
            for chunk in reply.iter_bytes():
                have += file.write(chunk)
                if total > TOLD_BYTES and time.monotonic() - told > TELL_SECONDS:
                    told = time.monotonic()
                    tell(f"Downloading {model} ({total / 1e6:,.0f} MB), once: {have / total:.0%}")


def _has_digest(path: Path, digest: str) -> bool:
    with path.open("rb") as file:
        return not digest or hashlib.file_digest(file, "sha256").hexdigest() == digest
