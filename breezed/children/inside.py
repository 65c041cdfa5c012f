"""A helper process, seen from within. This imports no trio, so that a helper starts quickly."""

import contextlib
import os
import resource
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

import msgspec

T = TypeVar("T")

TERMS_VARIABLE = "BREEZED_CHILD"
LENGTH_BYTES = 4  # A message is its length, then that many bytes of MessagePack.
WATCH_SECONDS = 0.3  # How soon a helper ends after the daemon was killed.


class Terms(msgspec.Struct, frozen=True):
    """What a helper holds itself to, before it reads any input."""

    parent: int
    memory_bytes: int
    niceness: int


def framed(message: object) -> bytes:
    """A message as it goes through the pipe, in either direction."""
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


def kill_group(pid: int, how: signal.Signals = signal.SIGKILL) -> None:
    """Signal a helper and all that it started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, how)


class Link:
    """The pipes to the daemon. Make one first of all: it also applies the helper's limits."""

    def __init__(self) -> None:
        terms = msgspec.json.decode(os.environ[TERMS_VARIABLE], type=Terms)
        _die_with(terms.parent)
        os.nice(terms.niceness)
        if terms.memory_bytes:
            with contextlib.suppress(ValueError):  # macOS has no such limit.
                resource.setrlimit(resource.RLIMIT_DATA, (terms.memory_bytes,) * 2)
        # Libraries print to standard output, so the pipes move out of their way.
        self._input, self._output = os.dup(0), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

    @property
    def has_mail(self) -> bool:
        return bool(select.select([self._input], [], [], 0)[0])

    def send(self, message: object) -> None:
        """Pass a message to the daemon."""
        self._output.write(framed(message))
        self._output.flush()

    def receive(self, shape: type[T]) -> T:
        """The daemon's next message. The process ends when there can be no more."""
        length = int.from_bytes(self._read(LENGTH_BYTES))
        return msgspec.msgpack.decode(self._read(length), type=shape)

    def serve(self, shape: type[T], answer: Callable[[T], object]) -> NoReturn:
        """Send one reply to each request."""
        while True:
            self.send(answer(self.receive(shape)))

    def restart(self) -> NoReturn:
        """Run this helper again from its start, on the same pipes, with its memory given back."""
        os.dup2(self._input, 0)
        os.dup2(self._output.fileno(), 1)
        os.execv(sys.executable, sys.orig_argv)

    def _read(self, size: int) -> bytearray:
        data = bytearray()  # Unbuffered, or `has_mail` would miss what a buffer had taken.
        while len(data) < size:
            if not (piece := os.read(self._input, min(size - len(data), 1 << 20))):
                sys.exit()
            data += piece
        return data


def _die_with(parent: int) -> None:
    """End this process's group when the daemon ends, however it does."""
    group = os.getpid()
    # A separate process, since native code can hold the interpreter lock against a watching thread.
    if os.fork() == 0:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.closerange(0, 3)
        while os.getppid() == group and _is_alive(parent):
            time.sleep(WATCH_SECONDS)
        kill_group(group)
        os._exit(0)

    def watch() -> None:
        # Seen from here a parent is gone at once, even while it is still an unreaped zombie.
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        kill_group(group)

    threading.Thread(target=watch, daemon=True).start()


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
