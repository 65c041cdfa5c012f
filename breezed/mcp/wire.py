"""What the daemon and a bridge exchange. Every request gets one Reply."""

import hashlib
from typing import Any

import msgspec


class Listed(msgspec.Struct, frozen=True):
    """A tool, as its server describes it."""

    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        """It changes with anything that a model is told of the tool."""
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:32]


class Connect(msgspec.Struct):
    """Sent first. It has a `command` or a `url`."""

    command: list[str]
    variables: dict[str, str]
    url: str
    headers: dict[str, str]


class Call(msgspec.Struct):
    """It is made only if the tool is still what the user approved."""

    tool: Listed
    arguments: dict[str, Any]


class Reply(msgspec.Struct):
    tools: list[Listed] | None = None  # None when the connection has failed.
    text: str = ""
    error: str = ""
    notes: list[str] = []
