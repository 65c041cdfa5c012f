"""Anthropic's Messages API."""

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
    Said,
    Sink,
    ToolCall,
)
from breezed.models.server import Server, event_data
from breezed_protocol.parts import Usage

MAX_TOKENS = 8192  # For a model that does not say; every current one allows it.
_BUDGETS = {
    "minimal": 1024,
    "low": 2048,
    "medium": 4096,
    "high": 16_000,
    "xhigh": 24_000,
    "max": 31_000,
}
_EFFORTS = {"minimal": "low", "xhigh": "high"}


class _Thinking(msgspec.Struct):
    supported: bool = True
    types: list[str] | dict[str, Any] | None = None


class _Capabilities(msgspec.Struct):
    thinking: _Thinking | None = None


class _Listed(msgspec.Struct):
    id: str
    max_input_tokens: int | None = None
    max_tokens: int | None = None
    capabilities: _Capabilities | None = None


class _Listing(msgspec.Struct):
    data: list[_Listed]


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    output_tokens: int | None = None

    def over(self, earlier: Usage | None) -> Usage:
        read = (
            (self.input_tokens or 0)
            + (self.cache_read_input_tokens or 0)
            + (self.cache_creation_input_tokens or 0)
        )
        return Usage(read or (earlier.input_tokens if earlier else 0), self.output_tokens or 0)


class _Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    thinking: str = ""
    name: str = ""
    input: Any = None
    stop_reason: str | None = None


class _Message(msgspec.Struct):
    content: list[_Block] = []
    stop_reason: str | None = None
    usage: _Usage | None = None


class _Event(msgspec.Struct):
    type: str
    message: _Message | None = None
    delta: _Block | None = None
    usage: _Usage | None = None


class Anthropic:
    def __init__(self, transport: httpx.AsyncBaseTransport, provider: Provider) -> None:
        self._root = provider.base_url.removesuffix("/v1") + "/v1"
        self._server = Server(
            transport, provider, {"x-api-key": provider.key, "anthropic-version": "2023-06-01"}
        )

    async def models(self) -> list[ModelInfo]:
        return [
            _info(row)
            for row in (await self._server.json(f"{self._root}/models?limit=1000", _Listing)).data
        ]

    async def describe(self, model: str) -> ModelInfo:
        with contextlib.suppress(ModelError):
            listed = await self._server.json(
                f"{self._root}/models/{quote(model, safe='')}", _Listed
            )
            return msgspec.structs.replace(_info(listed), id=model)
        return ModelInfo(model, vision=True, reasoning=True, guessed=True)

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        reply = await self._server.json(f"{self._root}/messages", _Message, _body(model, call))
        calls = [
            ToolCall(block.name, block.input) for block in reply.content if block.type == "tool_use"
        ]
        text = "".join(block.text for block in reply.content)
        usage = reply.usage.over(None) if reply.usage else None
        return Completion(text, calls, usage, reply.stop_reason == "max_tokens")

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        ending = Ending()

        async def handle(lines: list[bytes]) -> None:
            for data in event_data(lines):
                event = self._server.decode(data, _Event)
                if event.type == "error":
                    raise self._server.failure(200, data)
                if usage := event.usage or (event.message and event.message.usage):
                    ending.usage = usage.over(ending.usage)
                delta = event.delta or _Block()
                if delta.thinking:
                    await sink.thinking(delta.thinking)
                if delta.text:
                    await sink.text(delta.text)
                if delta.stop_reason == "refusal":
                    raise ModelError(
                        f"{model.id} declined to answer. Reword the message, or choose"
                        " another model."
                    )
                if delta.stop_reason:
                    ending.finished = True
                    ending.cut_off = delta.stop_reason in (
                        "max_tokens",
                        "model_context_window_exceeded",
                    )

        await self._server.lines(
            f"{self._root}/messages", _body(model, call) | {"stream": True}, handle
        )
        return ending


def _info(row: _Listed) -> ModelInfo:
    thinking = (row.capabilities or _Capabilities()).thinking or _Thinking()
    types, reasoning = thinking.types or [], thinking.supported
    offer = types.get("adaptive") if isinstance(types, dict) else "adaptive" in types
    adaptive = bool(offer.get("supported") if isinstance(offer, dict) else offer)
    return ModelInfo(
        row.id,
        row.max_input_tokens,
        row.max_tokens,
        True,
        True,
        reasoning,
        adaptive_thinking=adaptive,
    )


def _body(model: ModelInfo, call: Call) -> dict[str, Any]:
    """Never a temperature: newer models refuse it."""
    most = min(call.max_tokens, model.max_tokens or MAX_TOKENS)
    body: dict[str, Any] = {"model": model.id, "max_tokens": most}
    body["messages"] = [_message(said) for said in call.messages if said.role != "system"]
    if system := "\n\n".join(said.text for said in call.messages if said.role == "system"):
        body["system"] = system
    if call.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.parameters}
            for t in call.tools
        ]
    if call.schema:  # It refuses size limits in a schema; the caller applies them anyway.
        body["output_config"] = {
            "format": {"type": "json_schema", "schema": _unbounded(call.schema.schema)}
        }
    if call.thinking != "off" and model.reasoning:
        if model.adaptive_thinking:
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
            body["output_config"] = {"effort": _EFFORTS.get(call.thinking, call.thinking)}
        elif most >= 2 * _BUDGETS["minimal"]:
            body["thinking"] = {
                "type": "enabled",
                "budget_tokens": min(_BUDGETS[call.thinking], most // 2),
            }
    return body


def _unbounded(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {
        key: _unbounded(value)
        for key, value in schema.items()
        if not key.startswith(("min", "max"))
    }


def _message(said: Said) -> dict[str, Any]:
    images = [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": image.media_type, "data": image.base64},
        }
        for image in said.images
    ]
    return {"role": said.role, "content": [*images, {"type": "text", "text": said.text}]}
