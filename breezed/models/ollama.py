"""Ollama's own API, which unlike its /v1 lets the window be set and reports errors."""

import contextlib
import re
from typing import Any

import httpx
import msgspec
import trio

from breezed.config.effective import Provider
from breezed.models.base import (
    Call,
    Completion,
    Ending,
    ModelError,
    ModelInfo,
    Sink,
    ToolCall,
    has_cloud_name,
)
from breezed.models.server import Server, event_data
from breezed_protocol.parts import Usage

WINDOW = 8192  # Room for evidence and history, at a memory cost that a laptop bears.
SHOW_SECONDS = 1.2  # For a whole library's details: a large one must not outlast detection.
_LEVELS = {"minimal": "low", "low": "low", "medium": "medium"}


class _Listed(msgspec.Struct):
    name: str
    remote_host: str = ""
    context_length: int = 0


class _Listing(msgspec.Struct):
    models: list[_Listed] | None


class _Shown(msgspec.Struct):
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    parameters: str = ""  # Those of its Modelfile, one to a line.
    remote_host: str = ""


class _ToolCall(msgspec.Struct):
    function: ToolCall


class _Message(msgspec.Struct):
    content: str = ""
    thinking: str = ""
    tool_calls: list[_ToolCall] | None = None


class _Chunk(msgspec.Struct):
    message: _Message | None = None
    done: bool = False
    done_reason: str = ""
    prompt_eval_count: int = 0
    eval_count: int = 0
    error: Any = None


class Ollama:
    def __init__(self, transport: httpx.AsyncBaseTransport, provider: Provider) -> None:
        self._root = provider.base_url.removesuffix("/v1")
        self._server = Server(
            transport, provider, {"Authorization": f"Bearer {provider.key}"} if provider.key else {}
        )

    async def models(self) -> list[ModelInfo]:
        listed, loaded = await self._list("tags"), await self._loaded()
        shown, limiter = dict[str, _Shown | None](), trio.CapacityLimiter(8)

        async def show(model: str) -> None:
            async with limiter:
                shown[model] = await self._show(model)

        with trio.move_on_after(SHOW_SECONDS):
            async with trio.open_nursery() as nursery:
                for row in sorted(
                    listed, key=lambda row: row.name.removesuffix(":latest") not in loaded
                ):
                    nursery.start_soon(show, row.name)
        found = (_info(row, shown.get(row.name), loaded) for row in listed)
        return [info for info in found if info]

    async def describe(self, model: str) -> ModelInfo:
        return _info(_Listed(model), await self._show(model), await self._loaded()) or ModelInfo(
            model, WINDOW
        )

    async def _list(self, route: str) -> list[_Listed]:
        return (await self._server.json(f"{self._root}/api/{route}", _Listing)).models or []

    async def _loaded(self) -> dict[str, int]:
        with contextlib.suppress(ModelError):
            return {
                row.name.removesuffix(":latest"): row.context_length
                for row in await self._list("ps")
            }
        return {}

    async def _show(self, model: str) -> _Shown | None:
        with contextlib.suppress(ModelError):  # The chat request will report it, in its own words.
            return await self._server.json(f"{self._root}/api/show", _Shown, {"model": model})
        return None

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        reply = await self._server.json(
            f"{self._root}/api/chat", _Chunk, self._body(model, call, stream=False)
        )
        if reply.error:
            raise self._server.failure(200, msgspec.json.encode(reply.error))
        message = reply.message or _Message()
        calls = [made.function for made in message.tool_calls or ()]
        usage = Usage(reply.prompt_eval_count, reply.eval_count)
        return Completion(message.content, calls, usage, reply.done_reason == "length")

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        ending = Ending()

        async def handle(lines: list[bytes]) -> None:
            for data in event_data(lines):
                chunk = self._server.decode(data, _Chunk)
                if chunk.error:
                    raise self._server.failure(200, data)
                if chunk.message and chunk.message.thinking:
                    await sink.thinking(chunk.message.thinking)
                if chunk.message and chunk.message.content:
                    await sink.text(chunk.message.content)
                if chunk.done:
                    ending.finished, ending.cut_off = True, chunk.done_reason == "length"
                    ending.usage = Usage(chunk.prompt_eval_count, chunk.eval_count)

        await self._server.lines(
            f"{self._root}/api/chat", self._body(model, call, stream=True), handle
        )
        return ending

    def _body(self, model: ModelInfo, call: Call, *, stream: bool) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": model.id,
            "stream": stream,
            "truncate": False,
            "shift": False,
        }
        body["messages"] = [
            {
                "role": said.role,
                "content": said.text,
                "images": [image.base64 for image in said.images],
            }
            for said in call.messages
        ]
        body["options"] = {
            "num_ctx": model.window,
            "num_predict": call.max_tokens,
            "temperature": 0.3 if stream else 0,
        }
        if call.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in call.tools]
        if call.schema:
            body["format"] = call.schema.schema
        if model.reasoning:  # Only gpt-oss takes a level, and it cannot be told not to think.
            level = "low" if call.thinking == "off" else _LEVELS.get(call.thinking, "high")
            body["think"] = level if "gpt-oss" in model.id else call.thinking != "off"
        return body


def _info(row: _Listed, shown: _Shown | None, loaded: dict[str, int]) -> ModelInfo | None:
    """None for a model that cannot chat."""
    model, facts = row.name, shown or _Shown()
    can = facts.capabilities
    if (can is not None and "completion" not in can) or (can is None and "embed" in model):
        return None
    lengths = (
        size for key, size in (facts.model_info or {}).items() if key.endswith(".context_length")
    )
    trained = next((size for size in lengths if isinstance(size, int) and size > 0), WINDOW)
    in_use = loaded.get(model.removesuffix(":latest"))
    is_hosted = bool(row.remote_host or facts.remote_host) or has_cloud_name(model)
    own = re.search(r"^num_ctx\s+([1-9]\d{2,8})\b", facts.parameters, re.M)
    # Keeping a larger one that is loaded spares a reload.
    wanted = max(int(own[1]) if own else WINDOW, in_use or 0)
    return ModelInfo(
        model,
        window=trained if is_hosted else min(trained, wanted),
        tools=can is None or "tools" in can,
        vision=None if can is None else "vision" in can,
        reasoning=can is not None and "thinking" in can,
        hosted=is_hosted,
        loaded=in_use is not None,
        guessed=shown is None,
    )
