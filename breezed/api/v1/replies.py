"""What both of OpenAI's shapes share on the way out: the stream, the sources and the errors."""

import re
from collections.abc import AsyncIterator
from typing import NamedTuple, Protocol

import trio
from msgspec.structs import replace
from quart import Response

from breezed.actors.broadcaster import HEARTBEAT_SECONDS
from breezed.actors.outlet import Outlet
from breezed.api import stateless
from breezed.api.chat import SSE, stream
from breezed.api.route import Core
from breezed.errors import BreezedError
from breezed.render.lead import closing_line, is_doubted, opening_line, quote_label
from breezed.render.verdicts import is_alarm
from breezed.turn.answer.draft import Draft
from breezed_protocol import Frame
from breezed_protocol import openai as wire
from breezed_protocol.frames import Delta, Thinking, Tool
from breezed_protocol.parts import Finding, SourcesPart, WebFetchPart, WebSearchPart

SOURCES_HEADING = "\n\nSources:\n"
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Reply(NamedTuple):
    """A finished answer, with what breezed adds before and after the model's text."""

    opening: str
    draft: Draft
    ending: str
    annotations: list[wire.Annotation]

    @property
    def text(self) -> str:
        return self.opening + self.draft.text + self.ending


class Events(Protocol):
    """Writes a turn as server-sent events."""

    def word(self, frame: Delta | Thinking) -> bytes: ...
    def end(self, reply: Reply) -> bytes: ...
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
    finding: Finding | None = None  # As it stood before the first word.
    has_begun = False

    async def publish(frame: Frame) -> None:
        nonlocal finding, has_begun
        if isinstance(frame, Tool) and isinstance(frame.part, SourcesPart) and not has_begun:
            finding = frame.part.output.finding
        if isinstance(frame, Delta) and not has_begun:
            frame, has_begun = replace(frame, text=_opening(finding) + frame.text), True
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
                draft = await stateless.run(core, question, publish)
                outlet.put(events.end(_reply(draft, finding if has_begun else None)))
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


def whole(draft: Draft) -> Reply:
    """Where nothing was streamed, the final Finding leads."""
    found = draft.message().sources
    return _reply(draft, found.finding if found else None)


def _reply(draft: Draft, opened_with: Finding | None) -> Reply:
    opening, found, ending = _opening(opened_with), draft.message().sources, ""
    if found and (revised := closing_line(opened_with, found.finding)):
        ending = f"\n\n{_line(revised)}"
    listing, annotations = _sources(draft, opening + draft.text + ending)
    return Reply(opening, draft, ending + listing, annotations)


def _opening(finding: Finding | None) -> str:
    return f"{line}\n\n" if (line := _line(opening_line(finding))) else ""


def _line(text: str) -> str:
    """It holds words of a page, and may end with breezed's own marker."""
    words, marker = re.split(r"(?=(?: \[\d+\]\.)?$)", text, maxsplit=1)
    return _escaped(words) + marker


def _escaped(words: str) -> str:
    """A source's words must lose no sign, as "<0.1%" would by `_plain`."""
    return re.sub(r"[\\\[\]`*_]|<(?=[^\d\s=.$])", r"\\\g<0>", words)


def _sources(draft: Draft, text: str) -> tuple[str, list[wire.Annotation]]:
    """The list that follows the text, and an annotation for each supported sentence and each line
    of the list.
    """
    found = draft.message().sources
    notices = "".join(f"\n\nNote: {_plain(notice)}" for notice in draft.notices)
    if not found:
        looked = any(isinstance(part, WebSearchPart | WebFetchPart) for part in draft.tools)
        none = "None: the web could not be searched or read for this." if looked else "None."
        return SOURCES_HEADING + none + notices if looked or notices else "", []
    cited = {citation.n for citation in found.verdicts}
    cited |= {found.quote.n} if cited and found.quote else set()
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
    if found.quote and is_doubted(found):
        listing += f"\n{quote_label(found)}“{_escaped(found.quote.text)}” [{found.quote.n}]"
    return listing.rstrip("\n") + notices, annotations


def _plain(text: str) -> str:
    return re.sub(r"[\[\]<>`]", "", text)  # Most clients show the list as Markdown.
