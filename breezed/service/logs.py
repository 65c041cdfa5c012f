"""structlog, to standard error and to a bounded file.

A thread does the writing, so a slow disk stalls no turn.

Whatever may hold a user's words goes under the key `private`, which is dropped unless
`logging.include_text` is on.
"""

import contextlib
import logging
import os
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, MutableMapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import structlog

from breezed.errors import first_of
from breezed.limits import MIB
from breezed.service.logfile import log_path, printable_json, readable, rotated

FILE_BYTES = 4 * MIB  # And one older file of the same size.
BACKLOG = 10_000
BATCH_SECONDS = 0.05
_PRIORITIES = {"error": 3, "warning": 4, "info": 6, "debug": 7}


class _Writer:
    def __init__(self, path: Path, echo: bool) -> None:
        self._path, self._echo = path, echo
        self._events: deque[MutableMapping[str, Any]] = deque(maxlen=BACKLOG)
        self._wake, self._closing = threading.Event(), threading.Event()
        self._terminal = sys.stderr.isatty()
        stream = os.fstat(2)
        self._journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def info(self, event: MutableMapping[str, Any]) -> None:
        self._events.append(event)
        if not self._wake.is_set():
            self._wake.set()

    debug = warning = error = info

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._thread.join(1)

    def _run(self) -> None:
        while self._events or not self._closing.is_set():
            self._wake.wait()
            self._closing.wait(BATCH_SECONDS)
            if not self._closing.is_set():
                self._wake.clear()
            self._write([self._events.popleft() for _ in range(len(self._events))])

    def _write(self, events: list[MutableMapping[str, Any]]) -> None:
        lines = [
            printable_json(msgspec.json.encode(event, enc_hook=str)) + b"\n" for event in events
        ]
        with (
            contextlib.suppress(OSError),  # A full disk must not take the daemon down with its log.
            open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file,
        ):
            file.write(b"".join(lines))
            if file.tell() > FILE_BYTES:
                self._path.replace(rotated(self._path))
        if self._terminal:
            lines = [f"{readable(event)}\n".encode(errors="replace") for event in events]
        elif self._journal:
            lines = [
                b"<%d>%s" % (_PRIORITIES[event["level"]], line)
                for event, line in zip(events, lines, strict=True)
            ]
        with contextlib.suppress(OSError), open(2, "wb", closefd=False) as stderr:
            stderr.write(b"".join(lines) if self._echo else b"")


class _Libraries(logging.Handler):
    """Their messages can quote a URL, so they are private too."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        structlog.get_logger().warning(
            "library", name=record.name, error=error, private={"text": record.getMessage()}
        )


@contextlib.contextmanager
def configured(
    data_dir: Path, include_text: Callable[[], bool], *, echo: bool = True
) -> Iterator[None]:
    """While this lasts, events go to the log file, and with `echo` to standard error."""
    writer = _Writer(log_path(data_dir), echo)

    def finish(
        _: object, level: str, event: MutableMapping[str, Any]
    ) -> tuple[tuple[Any], dict[str, Any]]:
        private = event.pop("private", {})
        if isinstance(error := event.pop("error", None), BaseException):
            error = first_of(error)
            frames = traceback.walk_tb(error.__traceback__)
            event.update(
                error=type(error).__name__,
                at=[f"{f.f_globals.get('__name__')}:{line}" for f, line in frames],
            )
            private = private | {"reason": repr(error)}
        head = {"timestamp": datetime.now(UTC).isoformat(timespec="microseconds"), "level": level}
        return (head | dict(event) | (private if include_text() else {}),), {}

    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, finish],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: writer,
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        writer.close()
