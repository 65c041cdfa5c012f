"""The log as people read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from breezed.patterns import regex

_CONTROL = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Those of them that JSON lets stand as they are, in UTF-8.
_CONTROL_IN_JSON = regex(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]")


def log_path(data_dir: Path) -> Path:
    """The current log file."""
    return data_dir / "breezed.log"


def rotated(path: Path) -> Path:
    """The one before it."""
    return path.with_suffix(".log.1")


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub("", text)


def printable_json(encoded: bytes) -> bytes:
    """The same values, written so that they cannot drive a terminal."""
    return _CONTROL_IN_JSON.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), encoded)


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
