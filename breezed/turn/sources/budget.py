"""Fits sources and history into the model's real window, so that the server has nothing to cut."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, Self

import msgspec

from breezed.config.effective import Effective
from breezed.errors import TooLarge
from breezed.evidence.fence import fenced
from breezed.models.base import Call, Image, Said
from breezed.models.registry import Model
from breezed.store.records import Ask
from breezed.turn import prompts
from breezed.turn.history import BYTES_PER_TOKEN, History, alternating, tokens
from breezed.turn.profiles import profile_of
from breezed_protocol import ThinkingLevel
from breezed_protocol.parts import Source

MOST_REPLY_TOKENS = 32_000
LEAST_REPLY_TOKENS = 128
IMAGE_TOKENS = 800
EVIDENCE_SHARE = 0.75  # Of the room, when history wants some too.
PASSAGE_SHARE = 0.93  # Of the evidence. Titles and locators take the rest.
MOST_CHARS = 60_000  # Past this, more text from the web makes answers slower and no better.
READING_SECONDS = 10  # The longest that sources may keep the first word waiting,
SLOW_MODEL_CHARS = 2000  # unless that would leave fewer characters than these.


class Prompt(msgspec.Struct, frozen=True):
    call: Call
    tokens: int


class Room(NamedTuple):
    """What sources may take."""

    tokens: int  # All told.
    chars: int  # Their passages.
    whole: int  # Their passages, if that lets the user's own documents go in whole.

    @classmethod
    def of_tokens(cls, most: int, chars: int, whole: int | None = None) -> Self:
        """No more characters than these tokens can hold."""
        fitting = int(most * BYTES_PER_TOKEN * PASSAGE_SHARE)
        return cls(most, min(chars, fitting), min(whole or chars, fitting))


class Framing(msgspec.Struct, frozen=True):
    """All of a prompt but its question and its sources."""

    instructions: str = ""
    history: History | None = None
    images: tuple[Image, ...] = ()
    thinking: ThinkingLevel = "off"
    max_chars: int | None = None  # The user's own limit on passages.

    @classmethod
    def of(
        cls, instructions: str, ask: Ask, config: Effective, history: History | None = None
    ) -> Self:
        """The framing that the user's choices and settings give."""
        return cls(
            instructions, history, (), ask.thinking or "off", config.config.evidence.max_chars
        )

    def spare_tokens(self, model: Model, question: str) -> int:
        """What is left for sources and history. Raises when the message alone is too much."""
        fixed = tokens(prompts.system(prompts.ANSWER, self.instructions)) + tokens(question)
        fixed += IMAGE_TOKENS * len(self.images)
        if fixed + LEAST_REPLY_TOKENS > model.window:
            raise TooLarge(
                f"This message is about {fixed:,} tokens with its instructions, and the window of"
                f" {model.key} is {model.window:,}. Attach the text as a file, so that the parts"
                " that matter are picked out, or choose a model with a larger window."
            )
        for_the_reply = min(model.window // 4, 4096)
        return max(0, model.window - fixed - for_the_reply)

    def room(self, model: Model, question: str, *, at_any_wait: bool = False) -> Room:
        """The budget follows the model's window and its speed. `at_any_wait`, only its window."""
        spare = self.spare_tokens(model, prompts.WITH_SOURCES + question)
        earlier = self.history.tokens if self.history else 0
        most = max(int(spare * EVIDENCE_SHARE), spare - earlier)
        everything = int(model.window * BYTES_PER_TOKEN)
        if self.max_chars:
            return Room.of_tokens(most, self.max_chars)
        if chars := profile_of(model).evidence_chars:
            return Room.of_tokens(most, chars, everything if at_any_wait else chars)
        chars = min(MOST_CHARS, everything // 2)
        if speed := model.chars_per_second:
            chars = min(chars, max(SLOW_MODEL_CHARS, int(speed * READING_SECONDS)))
        return Room.of_tokens(most, chars, everything)

    def builder(
        self, question: str, sources: Sequence[Source], template: str
    ) -> Callable[[Model], Awaitable[Prompt]]:
        """For `answer`, where the sources cannot be chosen again."""

        async def build(model: Model) -> Prompt:
            return self.prompt(model, question, sources, template)

        return build

    def prompt(
        self, model: Model, question: str, sources: Sequence[Source], template: str | None = None
    ) -> Prompt:
        """The sources sit in the user's turn, so that all before it is the same as last time."""
        profile, text = profile_of(model), question
        if sources:
            block = fenced(sources, with_locators=profile.sees_locators)
            text = (template or profile.from_sources).format(block=block, question=question)
        spare = self.spare_tokens(model, text)
        earlier, used = (self.history or History(())).fitted(spare, keep_markers=not sources)
        retells = sources or self.history is None  # Without a history, it writes a report.
        opening = profile.system_beside_sources if retells else profile.system
        system = prompts.system(opening, self.instructions)
        used += tokens(system) + tokens(text)
        left = model.window - used - IMAGE_TOKENS * len(self.images)
        most = min(MOST_REPLY_TOKENS, max(LEAST_REPLY_TOKENS, left))
        messages = alternating([Said("system", system), *earlier, Said("user", text, self.images)])
        return Prompt(Call(messages, most, thinking=self.thinking), used)
