"""What every model API takes and gives."""

from typing import Any, Literal, Protocol

import msgspec

from breezed.errors import UpstreamError
from breezed_protocol import ThinkingLevel
from breezed_protocol.parts import Usage

# How a model is best used: see `turn/profiles.py`. Any that follows instructions is capable.
ProfileName = Literal["capable", "small"]


class Image(msgspec.Struct, frozen=True):
    """As the APIs take it."""

    media_type: str
    base64: str


class Said(msgspec.Struct, frozen=True):
    """One message of a prompt."""

    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[Image, ...] = ()


class ToolSpec(msgspec.Struct, frozen=True):
    """A tool, as a model is told of it."""

    name: str
    description: str
    parameters: dict[str, Any]


class Schema(msgspec.Struct, frozen=True):
    """The shape that a reply must have."""

    name: str
    schema: dict[str, Any]


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    """The JSON schema of an object that has exactly these properties."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def strings(most: int, chars: int, least: int = 0) -> dict[str, Any]:
    """The JSON schema of a short list of short texts."""
    item = {"type": "string", "maxLength": chars}
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


class Call(msgspec.Struct, frozen=True):
    """One request, in terms of no particular API."""

    messages: list[Said]
    max_tokens: int
    tools: tuple[ToolSpec, ...] = ()
    schema: Schema | None = None
    thinking: ThinkingLevel = "off"


class ToolCall(msgspec.Struct, frozen=True):
    """As the model wrote it: the arguments may be anything."""

    name: str
    arguments: Any


class Completion(msgspec.Struct, frozen=True):
    """A whole reply."""

    text: str
    calls: list[ToolCall] = []
    usage: Usage | None = None
    cut_off: bool = False


class Ending(msgspec.Struct):
    """How a streamed reply ended."""

    finished: bool = False  # False when the stream ended without saying why.
    cut_off: bool = False
    usage: Usage | None = None
    cause: str = ""  # Why it was cut off, if not for its length.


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
    # What prompts are held to after a refusal or a cut. Apart from `window`, which is what Ollama
    # is told to load.
    usable_window: int | None = None
    refused_tools: tuple[str, ...] = ()  # The identities of those whose schemas it does not take.


class Sink(Protocol):
    """Takes a reply as it comes."""

    async def text(self, text: str) -> None: ...
    async def thinking(self, text: str) -> None: ...
    async def status(self, message: str) -> None: ...


class ModelApi(Protocol):
    async def models(self) -> list[ModelInfo]: ...
    async def describe(self, model: str) -> ModelInfo: ...
    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion: ...
    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending: ...


class ModelError(UpstreamError):
    """A model or its server failed."""


class Rejected(ModelError):
    """The server did not accept something in the request."""


class NoSuchRoute(ModelError):
    """The server is there, and does not have what was asked for."""


class Busy(ModelError):
    """Worth trying again."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Overflow(ModelError):
    """The prompt is too long. `window` is the real one, if the server named it."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


def has_cloud_name(model: str) -> bool:
    """Ollama serves its hosted models from the same loopback address as its local ones."""
    return model.endswith(("-cloud", ":cloud"))
