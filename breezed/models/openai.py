"""OpenAI's chat completions, as the many servers that copy it really speak it."""

import contextlib
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from breezed.config.effective import Provider
from breezed.models.base import (
    Call,
    Completion,
    Ending,
    ModelError,
    ModelInfo,
    NoSuchRoute,
    Overflow,
    Rejected,
    Said,
    Sink,
    ToolCall,
    has_cloud_name,
)
from breezed.models.server import Server, event_data
from breezed.patterns import regex
from breezed_protocol.parts import Usage

# A request works without these, so one that a model refuses by name is left out from then on.
_OPTIONAL = (
    "stream_options",
    "reasoning_effort",
    "chat_template_kwargs",
    "temperature",
    "thinking",
    "max_tokens",
)
_MEANS_EFFORT = regex(r"reasoning[. ]effort|does not support (?:thinking|reasoning)")
_EFFORTS = {"minimal": "low", "xhigh": "high", "max": "high"}  # For servers that know only three.
_LOWER_EFFORT = {
    "max": "xhigh",
    "xhigh": "high",
    "high": "medium",
    "medium": "low",
    "minimal": "low",
}
_CUT_BY = {
    "content_filter": "the provider's content filter stopped it",
    "insufficient_system_resource": "the provider ran out of capacity",
}
# Without a bound, OpenRouter reserves credit for the longest reply that the model could write.
RESERVED_TOKENS = 16_384


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function


class _Piece(msgspec.Struct):
    text: str = ""


class _Delta(msgspec.Struct, gc=False):
    content: str | list[_Piece] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def text(self) -> str:
        return (
            self.content
            if isinstance(self.content, str)
            else "".join(piece.text for piece in self.content or ())
        )


class _Choice(msgspec.Struct, gc=False):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Groq(msgspec.Struct):
    error: Any = None


class _Chunk(msgspec.Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None
    x_groq: _Groq | None = None

    @property
    def counted(self) -> Usage | None:
        return (
            Usage(self.usage.prompt_tokens or 0, self.usage.completion_tokens or 0)
            if self.usage
            else None
        )


class _Architecture(msgspec.Struct):
    input_modalities: list[str] | None = None


class _Listed(msgspec.Struct):
    id: str
    context_length: int | None = None
    context_window: int | None = None
    max_model_len: int | None = None
    supported_parameters: list[str] | None = None
    architecture: _Architecture | None = None


class _Listing(msgspec.Struct):
    data: list[_Listed]


class _Loaded(msgspec.Struct):
    n_ctx: int | None = None
    context_length: int | None = None


class _Props(msgspec.Struct):  # llama.cpp
    default_generation_settings: _Loaded
    modalities: dict[str, Any] = {}


class _Instance(msgspec.Struct):  # LM Studio
    id: str
    config: _Loaded


class _StudioModel(msgspec.Struct):
    loaded_instances: list[_Instance] = []
    capabilities: dict[str, Any] = {}


class _StudioListing(msgspec.Struct):
    models: list[_StudioModel]


class OpenAi:
    def __init__(self, transport: httpx.AsyncBaseTransport, provider: Provider) -> None:
        self._provider = provider
        self._server = Server(
            transport, provider, {"Authorization": f"Bearer {provider.key}"} if provider.key else {}
        )
        self._url = f"{provider.base_url}/chat/completions"
        self._refused: dict[str, set[str]] = {}

    async def models(self) -> list[ModelInfo]:
        try:
            listing = await self._server.json(f"{self._provider.base_url}/models", _Listing)
        except NoSuchRoute:  # Some servers have no list, which is why names can be typed.
            if not self._provider.models:
                raise
            return [ModelInfo(name) for name in self._provider.models]
        return [_info(row) for row in listing.data if "embed" not in row.id.lower()]

    async def describe(self, model: str) -> ModelInfo:
        info = ModelInfo(model)
        if self._provider.window:
            return info
        with contextlib.suppress(ModelError):  # Each of these exists on some servers only.
            info = next((row for row in await self.models() if row.id == model), info)
        if info.window or self._provider.key_variable:
            return info
        root = self._provider.base_url.removesuffix("/v1")
        with contextlib.suppress(ModelError):
            props = await self._server.json(f"{root}/props", _Props)
            if not props.default_generation_settings.n_ctx:  # llama.cpp as a router of models.
                props = await self._server.json(f"{root}/props?model={quote(model, '')}", _Props)
            return ModelInfo(
                model,
                props.default_generation_settings.n_ctx,
                vision=props.modalities.get("vision"),
            )
        with contextlib.suppress(ModelError):
            for row in (await self._server.json(f"{root}/api/v1/models", _StudioListing)).models:
                for instance in row.loaded_instances:
                    if instance.id == model:
                        return ModelInfo(
                            model,
                            instance.config.context_length,
                            vision=row.capabilities.get("vision"),
                        )
        return info

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        body = self._body(model, call)
        body["max_completion_tokens" if self._provider.id == "openai" else "max_tokens"] = (
            call.max_tokens
        )
        body["temperature"] = 0
        while True:
            try:
                reply = await self._server.json(self._url, _Chunk, self._accepted(model, body))
                break
            except Rejected as error:
                self._learn(model, body, error)
        if reply.error or not reply.choices:
            raise self._server.failure(200, msgspec.json.encode(reply.error or "an empty reply"))
        if cause := _CUT_BY.get(reply.choices[0].finish_reason or ""):
            raise ModelError(f"{model.id} gave no whole reply: {cause}.")
        message = reply.choices[0].message or _Delta()
        calls = [
            ToolCall(made.function.name or "", made.function.arguments)
            for made in message.tool_calls or ()
        ]
        return Completion(
            message.text, calls, reply.counted, reply.choices[0].finish_reason == "length"
        )

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        ending, wrote = Ending(), False

        async def handle(lines: list[bytes]) -> None:
            nonlocal wrote
            text, thought, failure = [], [], None
            for data in event_data(lines):
                try:
                    chunk = self._server.decode(data, _Chunk)
                except ModelError as error:  # What came before it in this read is still the answer.
                    failure = error
                    break
                if chunk.error or (chunk.x_groq and chunk.x_groq.error):
                    failure = self._server.failure(200, data)
                    break
                if chunk.usage:
                    ending.usage = chunk.counted
                for choice in chunk.choices or ():
                    if delta := choice.delta or choice.message:
                        text.append(delta.text)
                        thought.append(delta.reasoning_content or delta.reasoning or "")
                    if choice.finish_reason and choice.finish_reason != "error":
                        ending.finished, ending.cause = True, _CUT_BY.get(choice.finish_reason, "")
                        ending.cut_off = choice.finish_reason == "length" or bool(ending.cause)
            if any(thought):
                wrote = True
                await sink.thinking("".join(thought))
            if any(text):
                wrote = True
                await sink.text("".join(text))
            if failure:
                raise failure

        body = self._body(model, call) | {"stream": True, "stream_options": {"include_usage": True}}
        if self._provider.id == "openrouter":
            body["max_tokens"] = min(call.max_tokens, RESERVED_TOKENS)
        # Local servers default to 1.0, at which small models wander.
        if not self._provider.key_variable:
            body["temperature"] = 0.3 if call.thinking == "off" else 0.6
        while True:
            try:
                await self._server.lines(self._url, self._accepted(model, body), handle)
                if self._provider.id == "lmstudio" and not (wrote or ending.finished):
                    raise Overflow(
                        "lmstudio sent an empty reply, as it does when a prompt is too long"
                        " for the model."
                    )
                return ending
            except Rejected as error:
                self._learn(model, body, error)

    def _body(self, model: ModelInfo, call: Call) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": model.id,
            "messages": [_message(said) for said in call.messages],
        }
        if call.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in call.tools]
        if call.schema:
            body["response_format"] = {"type": "json_schema", "json_schema": call.schema}
        name, thinks = self._provider.id, call.thinking != "off"
        if name == "deepseek":
            body["thinking"] = {"type": "enabled" if thinks else "disabled"}
        elif name in ("llamacpp", "vllm"):
            body["chat_template_kwargs"] = {"enable_thinking": thinks}
        if thinks and model.reasoning is not False:
            known = name in ("openai", "openrouter")
            body["reasoning_effort"] = (
                call.thinking if known else _EFFORTS.get(call.thinking, call.thinking)
            )
        elif name == "openai":
            body["reasoning_effort"] = "none"
        return body

    def _accepted(self, model: ModelInfo, body: dict[str, Any]) -> dict[str, Any]:
        if not (refused := self._refused.get(model.id)):
            return body
        body = dict(body)
        while (effort := body.get("reasoning_effort")) in _LOWER_EFFORT:
            if f"reasoning_effort={effort}" not in refused:
                break
            body["reasoning_effort"] = _LOWER_EFFORT[effort]
        return {
            key: value
            for key, value in body.items()
            if key not in _OPTIONAL or f"{key}={value}" not in refused
        }

    def _learn(self, model: ModelInfo, body: dict[str, Any], error: Rejected) -> None:
        sent, said = (
            self._accepted(model, body),
            _MEANS_EFFORT.sub("reasoning_effort", str(error).lower()),
        )
        said = said.replace(
            "chat_template", "chat_template_kwargs"
        )  # As vLLM words it for Mistral.
        named = next((key for key in _OPTIONAL if key in sent and key in said), None)
        if named is None:
            raise error
        self._refused.setdefault(model.id, set()).add(f"{named}={sent[named]}")


def _info(row: _Listed) -> ModelInfo:
    parameters, inputs = (
        row.supported_parameters,
        row.architecture.input_modalities if row.architecture else None,
    )
    return ModelInfo(
        row.id.removeprefix("models/"),
        row.context_length or row.context_window or row.max_model_len,
        tools=parameters is None or "tools" in parameters,
        vision=None if inputs is None else "image" in inputs,
        reasoning=None if parameters is None else "reasoning" in parameters,
        hosted=has_cloud_name(row.id),
    )


def _message(said: Said) -> dict[str, Any]:
    if not said.images:
        return {"role": said.role, "content": said.text}
    images = [
        {"type": "image_url", "image_url": {"url": f"data:{i.media_type};base64,{i.base64}"}}
        for i in said.images
    ]
    return {"role": said.role, "content": [{"type": "text", "text": said.text}, *images]}
