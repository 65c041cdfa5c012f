"""Starts the model's process on first use, feeds it one request at a time, and stops it when
idle.
"""

import contextlib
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
    Sink,
)
from breezed.models.builtin import files
from breezed.models.builtin.wire import Event, Request

IDLE_SECONDS = 600
SEND_SECONDS = 2  # A stopped turn still tells the model to stop, and waits no longer than this.
MAX_TOKENS = 700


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
        self._started: str | None = None
        self._is_loaded = False
        self._ids = itertools.count(1)

    async def run(self) -> None:
        """Owns the model's process."""
        await self._child.run()

    async def models(self) -> list[ModelInfo]:
        return [await self.describe(model) for model in files.OFFERED]

    async def describe(self, model: str) -> ModelInfo:
        return ModelInfo(
            model, files.WINDOW, MAX_TOKENS, tools=False, vision=False, reasoning=False
        )

    async def warm(self, model: str) -> None:
        """Start to load it, and return at once. Only a call downloads a model."""
        with contextlib.suppress(ModelError, Died):
            if not self._child.is_busy and files.is_here(model):
                async with self._child.held():
                    await self._start(model)

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        collector = _Collector(sink)
        ending = await self.stream(model, call, collector)
        return Completion("".join(collector.pieces), [], ending.usage, ending.cut_off)

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        if self._child.is_busy:
            await sink.status("Waiting for the model, which is busy with another answer")
        async with self._child.held():
            try:
                await self._start(model.id)
                if not self._is_loaded:
                    await self._until_loaded(model.id, sink)
                return await self._generate(call, sink)
            except Died as death:
                raise ModelError(
                    f"The built-in model failed: {death}. Try again, or choose a smaller model"
                    f" such as builtin/{list(files.OFFERED)[1]}."
                ) from None
            finally:
                if not self._is_loaded:  # Stopping a turn stops its download too.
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

    async def _start(self, model: str) -> None:
        if self._started != model or not self._child.is_running:
            files.cache_folder(model)  # Refuses a name that is no model's.
            self._started, self._is_loaded = model, False
            await self._child.start(model, env=hub_environment())

    async def _until_loaded(self, model: str, sink: Sink) -> None:
        while (event := await self._child.receive(Event)).kind != "ready":
            if event.kind == "error":
                raise ModelError(
                    f"Cannot load builtin/{model} ({event.text}). Check the name, the network and"
                    " the free disk space, or start a model server. If its files are damaged,"
                    f" `breezed models remove builtin/{model}` has them made anew."
                )
            await sink.status(event.text)
        self._is_loaded = True
        await sink.status("Waiting for the model")
