"""Starts the model's process on first use, feeds it one request at a time, and stops it when idle."""

import contextlib
import importlib.util
import itertools
import os
import subprocess
from collections import deque

import msgspec
import trio

from breezed import children, net
from breezed.limits import MODEL_SILENCE_SECONDS
from breezed.models.base import Call, Completion, Ending, ModelError, ModelInfo, Overflow, Sink
from breezed.models.builtin import files
from breezed.models.builtin.wire import Event, Request

IDLE_SECONDS = 600
WINDOW = 4096  # The models allow more, but a processor reads a longer prompt too slowly to be of use.
MAX_TOKENS = 700
NO_WHEEL = (
    "The built-in model does not run on this kind of machine. Start a model server (Ollama, llama.cpp or LM Studio),"
    " or add a provider in the settings."
)


def is_installed() -> bool:
    return importlib.util.find_spec("mistralrs") is not None


class _Child:
    def __init__(self, model: str, process: trio.Process) -> None:
        self.model, self.process, self.ready = model, process, False
        self._lines, self._waiting = net.Lines(), deque[bytes]()

    async def send(self, request: Request) -> None:
        assert self.process.stdin
        with trio.move_on_after(2, shield=True), contextlib.suppress(trio.BrokenResourceError):
            await self.process.stdin.send_all(msgspec.json.encode(request) + b"\n")

    async def receive(self) -> Event:
        assert self.process.stdout
        while not self._waiting:
            data = b""
            with trio.move_on_after(MODEL_SILENCE_SECONDS):
                data = bytes(await self.process.stdout.receive_some())
            if not data:
                self.ready = False
                raise ModelError(
                    "The built-in model's process stopped, perhaps for lack of memory. Try again, or choose a smaller"
                    f" model such as builtin/{list(files.OFFERED)[1]}."
                )
            self._waiting += self._lines.feed(data)
        return msgspec.json.decode(self._waiting.popleft(), type=Event)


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
    def __init__(self) -> None:
        self._child: _Child | None = None
        self._lock = trio.Lock()
        self._ids = itertools.count(1)
        self._last_used = 0.0

    async def run(self) -> None:
        try:
            while True:
                await trio.sleep(IDLE_SECONDS / 10)
                if not self._lock.locked() and trio.current_time() - self._last_used > IDLE_SECONDS:
                    await self._stop()
        finally:
            await self._stop()

    async def models(self) -> list[ModelInfo]:
        return [await self.describe(model) for model in files.OFFERED] if is_installed() else []

    async def describe(self, model: str) -> ModelInfo:
        return ModelInfo(model, WINDOW, MAX_TOKENS, tools=False, vision=False, reasoning=False)

    async def complete(self, model: ModelInfo, call: Call, sink: Sink) -> Completion:
        collector = _Collector(sink)
        ending = await self.stream(model, call, collector)
        return Completion("".join(collector.pieces), [], ending.usage)

    async def stream(self, model: ModelInfo, call: Call, sink: Sink) -> Ending:
        async with self._lock:
            try:
                child = await self._loaded(model.id, sink)
                return await self._generate(child, call, sink)
            finally:
                self._last_used = trio.current_time()
                if self._child and not self._child.ready:  # Stopping a turn stops its download too.
                    await self._stop()

    async def _generate(self, child: _Child, call: Call, sink: Sink) -> Ending:
        request = next(self._ids)
        await child.send(Request(request, msgspec.structs.replace(call, max_tokens=min(call.max_tokens, MAX_TOKENS))))
        try:
            while True:
                match await child.receive():
                    case Event(id=other) if other != request:
                        continue
                    case Event("text", text):
                        await sink.text(text)
                    case Event("thinking", text):
                        await sink.thinking(text)
                    case Event("end", reason, _, usage):
                        return Ending(True, reason == "length", usage)
                    case Event(_, text):
                        raise (Overflow if "length" in text else ModelError)(f"The built-in model failed: {text}")
        finally:
            await child.send(Request(request, None))

    async def _loaded(self, model: str, sink: Sink) -> _Child:
        if self._child and self._child.model == model and self._child.process.poll() is None:
            return self._child
        if not is_installed():
            raise ModelError(NO_WHEEL)
        files.cache_folder(model)
        await self._stop()
        hub = {name: value for name, value in os.environ.items() if name.startswith("HF_")}
        with trio.CancelScope(shield=True):
            process = await trio.lowlevel.open_process(
                children.command("breezed.models.builtin.child", model),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=children.environment() | {"HF_HUB_DISABLE_TELEMETRY": "1"} | hub,
                start_new_session=True,
            )
        child = self._child = _Child(model, process)
        while (event := await child.receive()).kind != "ready":
            if event.kind == "error":
                raise ModelError(
                    f"Cannot load builtin/{model} ({event.text}). Check the name, the network and the free disk space,"
                    " or start a model server."
                )
            await sink.status(event.text)
        child.ready = True
        await sink.status("Waiting for the model")
        return child

    async def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            await children.stop(child.process)
