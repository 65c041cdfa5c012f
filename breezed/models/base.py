from typing import Any, Literal, Protocol

import msgspec

from breezed.errors import UpstreamError
from breezed_protocol import ThinkingLevel
from breezed_protocol.parts import Usage


class Image(msgspec.Struct, frozen=True):
    media_type: str
    base64: str


class Said(msgspec.Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[Image, ...] = ()


class ToolSpec(msgspec.Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class Schema(msgspec.Struct, frozen=True):
    name: str
    schema: dict[str, Any]


class Call(msgspec.Struct, frozen=True):
    messages: list[Said]
    max_tokens: int
    tools: tuple[ToolSpec, ...] = ()
    schema: Schema | None = None
    thinking: ThinkingLevel = "off"


class ToolCall(msgspec.Struct, frozen=True):
    name: str
    arguments: Any


class Completion(msgspec.Struct, frozen=True):
    text: str
    calls: list[ToolCall] = []
    usage: Usage | None = None


class Ending(msgspec.Struct):
    finished: bool = False  # False when the stream ended without saying why.
    cut_off: bool = False
    usage: Usage | None = None


class ModelInfo(msgspec.Struct, frozen=True):
    id: str
    window: int | None = None
    max_tokens: int | None = None
    tools: bool = True
    vision: bool | None = None  # None: the server does not say.
    reasoning: bool | None = None
    hosted: bool = False  # A local server passes it on to a cloud.
    loaded: bool = False
    adaptive_thinking: bool = False
    guessed: bool = False  # The server could not be asked.
    # What prompts are held to after a refusal or a cut. Apart from `window`, which is what Ollama is told to load.
    usable_window: int | None = None


class Sink(Protocol):
    async def text(self, text: str) -> None: ...
    async def thinking(self, text: str) -> None: ...
    async def status(self, message: str) -> None: ...


class ModelApi(Protocol):
    async def models(self) -> list[ModelInfo]: ...
    async def describe(self, model: str) -> ModelInfo: ...
    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion: ...
    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending: ...


class ModelError(UpstreamError):
    pass


class Rejected(ModelError):
    """The server did not accept something in the request."""


class Busy(ModelError):
    """Worth trying again."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Overflow(ModelError):
    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


def has_cloud_name(model: str) -> bool:
    """Ollama serves its hosted models from the same loopback address as its local ones."""
    return model.endswith(("-cloud", ":cloud"))
