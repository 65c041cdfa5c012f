"""Answers for a client that shows only their text, as Qredence's page does.

With `server.sources_in_text`, each ends with its doubts, sources and notices, and its widgets are
Markdown. This is only a view: what is stored, and what a model is sent, stay as they are.
"""

import re
from collections.abc import AsyncIterator

import trio
from msgspec.structs import replace
from quart import request

from breezed.actors.outlet import Outlet
from breezed.api.route import Core
from breezed.patterns import regex
from breezed.turn.answer.draft import Draft
from breezed_protocol import Frame, Message, decode_frame, encode, ndjson_line
from breezed_protocol import parts as wire
from breezed_protocol.frames import Delta, Done, Error, Start, Tool

SHOWS_PARTS = "Breezed-Shows-Parts"  # A header of breezed's own page and commands.
_WIDGET_OPENS = regex(r"^[ \t>]*[`~]{3,} ?breeze-ui", re.M | re.I)
_WIDGET_CLOSES = regex(r"\n[ \t>]*[`~]{3,}[ \t]*\n")
_MAY_OPEN_ONE = regex(r"^[ \t>]*(?:[`~][^\n]{0,20})?\Z", re.M)


def is_wanted(core: Core) -> bool:
    """Whether the request in hand gets this view."""
    return core.config.config.server.sources_in_text and SHOWS_PARTS not in request.headers


def shown(message: Message) -> Message:
    """A finished message with all that its reader must know in its text. Run it in a thread."""
    from breezed.render.document import self_contained

    if message.role == "user":
        return message
    parts = [_at_rest(part) for part in message.parts if not isinstance(part, wire.TextPart)]
    text = self_contained(message)
    return replace(message, parts=[*parts, wire.TextPart(text)] if text else parts)


def _at_rest(part: wire.ToolPart | wire.ErrorPart) -> wire.Part:
    """These two cards spin for ever in any other state. The notices say what went wrong."""
    if isinstance(part, wire.WebSearchPart | wire.IPythonPart):
        return replace(part, state="output-available")
    return part


class Frames:
    """A turn's NDJSON in this view. Its deltas still add up to the text of its `done`."""

    def __init__(self, outlet: Outlet) -> None:
        self._outlet, self._draft = outlet, Draft("")
        self._sent: list[str] = []
        self._held = ""

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        while True:  # An empty piece would end the reply.
            lines = (await anext(self._outlet)).split(b"\n")[:-1]
            frames = [own for line in lines if line for own in await self._of(decode_frame(line))]
            if frames or not any(lines):
                return b"".join(ndjson_line(encode(frame)) for frame in frames) or b"\n"

    async def aclose(self) -> None:
        self._outlet.drop()

    async def _of(self, frame: Frame) -> list[Frame]:
        self._draft.apply(frame)
        match frame:
            case Start():
                self._draft.id = frame.id
            case Delta(text):
                return self._delta(await self._released(text))
            case Tool(part) if part.state == "output-error":
                return [replace(frame, part=_at_rest(part))]
            case Done() | Error():
                message = frame.message if isinstance(frame, Done) else self._draft.message()
                message, sent = await trio.to_thread.run_sync(shown, message), "".join(self._sent)
                # Text that turned out to be thinking is taken back by `done` alone.
                rest = message.text[len(sent) :] if message.text.startswith(sent) else ""
                last = replace(frame, message=message) if isinstance(frame, Done) else frame
                return [*self._delta(rest), last]
        return [frame]

    def _delta(self, text: str) -> list[Frame]:
        self._sent.append(text)
        return [Delta(text, self._draft.id)] if text else []

    async def _released(self, text: str) -> str:
        """What can be shown by now. A widget is held back until it is whole."""
        held, ready = self._held + text, ""
        while opening := _WIDGET_OPENS.search(held):
            if not (closing := _WIDGET_CLOSES.search(held, opening.end())):
                break
            ready += await trio.to_thread.run_sync(_as_markdown, held[: closing.end()])
            held = held[closing.end() :]
        cut = opening or _MAY_OPEN_ONE.search(held)
        at = cut.start() if cut else len(held)
        self._held = held[at:]
        return ready + held[:at]


def _as_markdown(text: str) -> str:
    from breezed.render.widgets import without_widgets

    return without_widgets(text)
