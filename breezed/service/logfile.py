"""The log as people read it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def log_path(data_dir: Path) -> Path:
    """The current log file."""
    return data_dir / "breezed.log"


def rotated(path: Path) -> Path:
    """The one before it."""
    return path.with_suffix(".log.1")


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub("", text)


def readable(event: Mapping[str, Any]) -> str:
    """An event on one line."""
    rest = (
        f"{key}={value}"
        for key, value in event.items()
        if key not in ("timestamp", "level", "event")
    )
    moment = event.get("timestamp", "")[:23].replace("T", " ")
    line = f"{moment} {event.get('level', ''):7} {event.get('event')} {' '.join(rest)}"
    return printable(line).replace("\n", "\\n").rstrip()
