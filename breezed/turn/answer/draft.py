"""Reduces a turn's frames to the message that they describe."""

from breezed.store.records import timestamp
from breezed.tools.base import failed
from breezed_protocol import Frame, Message
from breezed_protocol import parts as wire
from breezed_protocol.frames import Delta, Retry, State, Thinking, Tool

STOPPED = "Stopped before it finished."


class Draft:
    """The answer so far."""

    def __init__(self, message_id: str) -> None:
        self.id, self.created_at = message_id, timestamp()
        self.model: str | None = None
        self.usage: wire.Usage | None = None
        self.cut_off = False
        self.errors: list[wire.ErrorPart] = []
        self.notices: list[str] = []
        self.kept_off_web: wire.KeptOffWeb | None = None
        self.status: str | None = None
        self.changes = self.length = 0
        self._text: list[str] = []
        self._thought: list[str] = []
        self._tools: dict[str, wire.ToolPart] = {}

    @property
    def text(self) -> str:
        self._text[:] = ["".join(self._text)]
        return self._text[0]

    @property
    def tools(self) -> list[wire.ToolPart]:
        return list(self._tools.values())

    def apply(self, frame: Frame) -> None:
        if isinstance(frame, Delta | Thinking):
            (self._text if isinstance(frame, Delta) else self._thought).append(frame.text)
            self.length += len(frame.text)
            self.status = None
        elif isinstance(frame, Tool):
            self._tools[frame.part.tool_call_id] = frame.part
        elif isinstance(frame, State):
            self.status = frame.state.message
        elif isinstance(frame, Retry) and frame.phase == "start":
            self.status = (
                f"{frame.error_message} Trying again ({frame.attempt} of {frame.max_attempts})"
            )
        self.changes += 1

    def retract(self, start: int, unsaid: str = "") -> None:
        """The text from `start` on turned out to be thinking."""
        text = self.text
        self._text[:] = [text[:start]]
        self._thought.append(text[start:] + unsaid)

    def message(
        self, stop: wire.StopReason | None = None, error: str | None = None, *, live: bool = False
    ) -> Message:
        """Unless it is `live`, no tool part is left running."""
        parts: list[wire.Part] = [part if live else ended(part) for part in self._tools.values()]
        if (thought := "".join(self._thought)).strip():
            parts.append(
                wire.ThinkingPart(
                    f"{self.id}-thinking-0", "output-available", wire.Thought(thought)
                )
            )
        if self.text:
            parts.append(wire.TextPart(self.text))
        parts += self.errors
        if error:
            parts.append(wire.ErrorPart(error))
        stop = stop or ("length" if self.cut_off else None)
        about = (self.created_at, self.model, self.usage, stop)
        # A model that is down fails each step with the same words, which are said once.
        repeats = {own for own in self.notices if error and (error in own or own in error)}
        notices = [own for own in self.notices if own not in repeats] or None
        kept_off = self.kept_off_web
        return Message(self.id, "assistant", parts, *about, notices=notices, kept_off_web=kept_off)


def ended(part: wire.ToolPart) -> wire.ToolPart:
    """The part as it stands once its turn is over."""
    return failed(part, STOPPED) if part.state == "input-streaming" else part
