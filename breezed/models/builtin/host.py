"""Starts the model's process on first use, feeds it one request at a time, and stops it when
idle.
"""

import importlib.util
import itertools

import msgspec
import trio

from breezed.children.child import Child, Died, Limits, hub_environment
from breezed.limits import MODEL_SILENCE_SECONDS
from breezed.models.base import (
    Call,
    Completion,
    Ending,
    ModelError,
    ModelInfo,
    Overflow,
    Profile,
    Sink,
)
from breezed.models.builtin import files
from breezed.models.builtin.wire import Event, Request

IDLE_SECONDS = 600
SEND_SECONDS = 2  # A stopped turn still tells the model to stop, and waits no longer than this.
WINDOW = (
    4096  # The models allow more, but a processor reads a longer prompt too slowly to be of use.
)
MAX_TOKENS = 700
PROFILE = Profile(
    is_terse=True,
    evidence_chars=2000,  # A processor reads a few hundred characters a second.
    plan_steps=4,  # Past this it repeats itself.
    patience_seconds=float("inf"),  # It may have to download, and has bounds of its own.
    can_be_interrupted=False,
)
NO_WHEEL = (
    "The built-in model does not run on this kind of machine. Start a model server (Ollama,"
    " llama.cpp or LM Studio),"
    " or add a provider in the settings."
)


def is_installed() -> bool:
    """Whether the engine has a wheel for this machine."""
    return importlib.util.find_spec("mistralrs") is not None


class _Collector:
    def __init__(self, sink: Sink) -> None:
        self.pieces: list[str] = []
        self._sink = sink

    async def text(self, text: str) -> None:
        self.pieces.append(text)

    async def thinking(self, text: str) -> None:
        pass

    async def status(self, message: str) -> None:
        await self._sink.status(message)


class Builtin:
    """The ModelApi of the models that breezed runs itself."""

    def __init__(self) -> None:
        limits = Limits(IDLE_SECONDS, MODEL_SILENCE_SECONDS)
        self._child = Child("breezed.models.builtin.child", limits)
        self._loaded: str | None = None
        self._ids = itertools.count(1)

    async def run(self) -> None:
        """Owns the model's process."""
        await self._child.run()

    async def models(self) -> list[ModelInfo]:
        return [await self.describe(model) for model in files.OFFERED] if is_installed() else []

    async def describe(self, model: str) -> ModelInfo:
        return ModelInfo(model, WINDOW, MAX_TOKENS, tools=False, vision=False, reasoning=False)

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        collector = _Collector(sink)
        ending = await self.stream(model, call, collector)
        return Completion("".join(collector.pieces), [], ending.usage, ending.cut_off)

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        async with self._child.held():
            try:
                if self._loaded != model.id or not self._child.is_running:
                    await self._load(model.id, sink)
                return await self._generate(call, sink)
            except Died as death:
                raise ModelError(
                    f"The built-in model failed: {death}. Try again, or choose a smaller model"
                    f" such as builtin/{list(files.OFFERED)[1]}."
                ) from None
            finally:
                if self._loaded is None:  # Stopping a turn stops its download too.
                    await self._child.stop()

    async def _generate(self, call: Call, sink: Sink) -> Ending:
        request = next(self._ids)
        bounded = msgspec.structs.replace(call, max_tokens=min(call.max_tokens, MAX_TOKENS))
        await self._send(Request(request, bounded))
        try:
            while True:
                match await self._child.receive(Event):
                    case Event(id=other) if other != request:
                        continue
                    case Event("text", text):
                        await sink.text(text)
                    case Event("thinking", text):
                        await sink.thinking(text)
                    case Event("end", reason, _, usage):
                        return Ending(True, reason == "length", usage)
                    case Event(_, text):
                        kind = Overflow if "length" in text else ModelError
                        raise kind(f"The built-in model failed: {text}")
        finally:
            await self._send(Request(request, None))

    async def _send(self, request: Request) -> None:
        with trio.move_on_after(SEND_SECONDS, shield=True):
            await self._child.send(request)

    async def _load(self, model: str, sink: Sink) -> None:
        if not is_installed():
            raise ModelError(NO_WHEEL)
        files.cache_folder(model)  # Refuses a name that is no model's.
        self._loaded = None
        await self._child.start(model, env=hub_environment())
        while (event := await self._child.receive(Event)).kind != "ready":
            if event.kind == "error":
                raise ModelError(
                    f"Cannot load builtin/{model} ({event.text}). Check the name, the network and"
                    " the free disk space, or start a model server."
                )
            await sink.status(event.text)
        self._loaded = model
        await sink.status("Waiting for the model")
