"""Everything that a turn says goes through here, into its draft and out as a frame."""

from collections.abc import Awaitable, Callable

from breezed.turn.answer.draft import Draft
from breezed_protocol import Frame, Message
from breezed_protocol.frames import Delta, State, StateName, Status, Thinking, Tool
from breezed_protocol.parts import (
    ErrorPart,
    NoInput,
    SourcesOutput,
    SourcesPart,
    TextPart,
    ThinkingPart,
    ToolPart,
    Usage,
)

MOST_NOTICES = 20
CUT_OFF = "The answer was cut off"


class Silence:
    """The sink of a call that nobody is watching."""

    async def text(self, text: str) -> None:
        pass

    thinking = text

    async def status(self, message: str) -> None:
        pass


async def unheard(frame: Frame) -> None:
    """Publishes for an Output whose frames nobody is waiting for."""


class Output:
    """A turn's voice, and the Sink of its model calls."""

    def __init__(self, message_id: str, publish: Callable[[Frame], Awaitable[None]]) -> None:
        self.draft, self._publish = Draft(message_id), publish
        self._tool_calls, self._is_writing = 0, False

    def emit(self, frame: Frame) -> Awaitable[None]:
        """No checkpoint lies between the draft and the broadcaster, so a snapshot sees both or
        neither.
        """
        self.draft.apply(frame)
        return self._publish(frame)

    async def text(self, text: str) -> None:
        """More of the answer."""
        if not self._is_writing:
            await self._begin_writing()
        await self.emit(Delta(text, self.draft.id))

    async def thinking(self, text: str) -> None:
        """More of the model's thoughts."""
        if not self._is_writing:
            await self._begin_writing()
        await self.emit(Thinking(text, self.draft.id))

    async def _begin_writing(self) -> None:
        self._is_writing = True
        await self.emit(State(Status("message_start")))

    async def end_writing(self) -> None:
        """Close the stretch of words that is open, if one is."""
        if self._is_writing:
            self._is_writing = False
            await self.emit(State(Status("message_end")))

    async def resume(self, earlier: Message) -> None:
        """Say an unfinished answer again, so that what follows becomes a part of it."""
        draft = self.draft
        draft.created_at, draft.usage, draft.model = (
            earlier.created_at,
            earlier.usage,
            earlier.model,
        )
        draft.notices = [text for text in earlier.notices or () if not text.startswith(CUT_OFF)]
        draft.kept_off_web = earlier.kept_off_web
        for part in earlier.parts:
            if isinstance(part, ThinkingPart):
                await self.thinking(part.input.thought)
            elif isinstance(part, TextPart):
                await self.text(part.text)
            elif not isinstance(part, ErrorPart):
                await self.tool(part)

    async def status(self, message: str) -> None:
        """Say what the turn is doing."""
        await self.state("turn_start", message)

    async def state(self, name: StateName, message: str | None = None) -> None:
        """Send one of the states that Qredence's client knows."""
        await self.end_writing()
        await self.emit(State(Status(name, message)))

    async def tool(self, part: ToolPart) -> None:
        """Add a tool part, or replace the one with its id."""
        await self.emit(Tool(part, self.draft.id))

    async def sources(self, output: SourcesOutput) -> None:
        """Replace the answer's one list of sources and verdicts."""
        await self.tool(
            SourcesPart(f"{self.draft.id}-sources", "output-available", NoInput(), output)
        )

    def notice(self, text: str) -> None:
        """Something that the user should know about how the answer was made."""
        notices = self.draft.notices
        if len(notices) >= MOST_NOTICES:
            text = "More was left out than can be listed here."
        if text not in notices:
            notices.append(text)
            self.draft.changes += 1

    def tool_call_id(self) -> str:
        """A new one, unique in the session."""
        self._tool_calls += 1
        return f"{self.draft.id}-{self._tool_calls}"

    def count(self, usage: Usage | None) -> None:
        """Add a call's tokens to the answer's."""
        if usage:
            before = self.draft.usage or Usage(0, 0)
            self.draft.usage = Usage(
                before.input_tokens + usage.input_tokens, before.output_tokens + usage.output_tokens
            )
