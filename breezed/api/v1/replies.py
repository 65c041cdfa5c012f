"""What both of OpenAI's shapes share on the way out: the stream, the sources and the errors."""

import re
from collections.abc import AsyncIterator
from typing import Protocol

import trio
from quart import Response

from breezed.actors.broadcaster import HEARTBEAT_SECONDS
from breezed.actors.outlet import Outlet
from breezed.api import stateless
from breezed.api.chat import SSE, stream
from breezed.api.route import Core
from breezed.errors import BreezedError
from breezed.render.verdicts import is_alarm
from breezed.turn.answer.draft import Draft
from breezed_protocol import Frame
from breezed_protocol import openai as wire
from breezed_protocol.frames import Delta, Thinking
from breezed_protocol.parts import WebFetchPart, WebSearchPart

SOURCES_HEADING = "\n\nSources:\n"
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Events(Protocol):
    """Writes a turn as server-sent events."""

    def word(self, frame: Delta | Thinking) -> bytes: ...
    def end(self, draft: Draft) -> bytes: ...
    def failure(self, error: BreezedError) -> bytes: ...


def error_body(status: int, message: str) -> wire.ErrorBody:
    """An error as OpenAI words one."""
    kind = "server_error" if status >= 500 else _ERROR_TYPES.get(status, "invalid_request_error")
    return wire.ErrorBody(wire.ErrorDetail(message, kind, None, None))


class _Stream(Outlet):
    """Closing it, as Quart does when the client leaves, stops the turn."""

    def __init__(self) -> None:
        super().__init__()
        self.scope = trio.CancelScope()

    def drop(self) -> None:
        super().drop()
        self.scope.cancel()


async def streamed(core: Core, question: stateless.Question, events: Events) -> Response:
    """Run the turn for as long as its client listens."""
    outlet, started, waiting = _Stream(), trio.Event(), trio.CancelScope()
    early: list[BreezedError] = []

    async def publish(frame: Frame) -> None:
        if isinstance(frame, Delta | Thinking) and (written := events.word(frame)):
            outlet.put(written)
            started.set()

    async def keep_alive() -> None:
        with waiting:
            while True:
                await trio.sleep(HEARTBEAT_SECONDS)
                outlet.keep_alive(b": heartbeat\n\n")

    async def produce() -> None:
        with outlet.scope:
            try:
                outlet.put(events.end(await stateless.run(core, question, publish)))
            except BreezedError as error:
                if not started.is_set():
                    early.append(error)
                outlet.put(events.failure(error))
        started.set()
        waiting.cancel()
        outlet.end()

    core.nursery.start_soon(produce)
    core.nursery.start_soon(keep_alive)
    try:
        # A failure before the first word gets its own status, unless the client would be kept
        # waiting for headers.
        with trio.move_on_after(HEARTBEAT_SECONDS):
            await started.wait()
    except trio.Cancelled:
        outlet.drop()
        raise
    if early:
        raise early[0]
    body: AsyncIterator[bytes] = outlet
    return stream(body, SSE)


def sources(draft: Draft) -> tuple[str, list[wire.Annotation]]:
    """The list that follows the text, and an annotation for each supported sentence and each line
    of the list.
    """
    found, text = draft.message().sources, draft.text
    notices = "".join(f"\n\nNote: {_plain(notice)}" for notice in draft.notices)
    if not found:
        looked = any(isinstance(part, WebSearchPart | WebFetchPart) for part in draft.tools)
        none = "None: the web could not be searched or read for this." if looked else "None."
        return SOURCES_HEADING + none + notices if looked or notices else "", []
    cited = {citation.n for citation in found.verdicts}
    listing, annotations = SOURCES_HEADING, []
    for source in [source for source in found.sources if source.n in cited] or found.sources:
        own = [citation for citation in found.verdicts if citation.n == source.n]
        spans = [
            (at, at + len(c.claim[:-1]))
            for c in own
            if c.verdict == "supported" and (at := text.find(c.claim[:-1])) >= 0
        ]
        doubt = " (not every claim was found in it)" if any(map(is_alarm, own)) else ""
        url = re.sub(r"[\s<>\[\]]", lambda match: f"%{ord(match[0]):02X}", source.url)
        line, start = (
            f"- [{source.n}] {_plain(source.title)}: {url}{doubt}",
            len(text) + len(listing),
        )
        for begin, end in spans or [(start, start + len(line))]:
            annotations.append(
                wire.Annotation(wire.UrlCitation(source.url, source.title, begin, end))
            )
        listing += line + "\n"
    return listing.rstrip("\n") + notices, annotations


def _plain(text: str) -> str:
    return re.sub(r"[\[\]<>`]", "", text)  # Most clients show the list as Markdown.
