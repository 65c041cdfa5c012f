"""What the daemon and a bridge exchange. Several calls may be under way at once."""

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


class Call(msgspec.Struct, tag=True):
    """It is made only if the tool is still what the user approved."""

    id: int
    tool: Listed
    arguments: dict[str, Any]


class Cancel(msgspec.Struct, tag=True):
    id: int


class Quit(msgspec.Struct, tag=True):
    """The bridge lets its server end by itself, and then ends too."""


class Tools(msgspec.Struct, tag=True):
    """Sent once the server answers, and again whenever its tools have changed."""

    usable: list[Listed]
    unusable: list[str]  # The names of those whose description breaks the protocol's rules.


class Started(msgspec.Struct, tag=True):
    """From here on the call may have had its effect, and must never be repeated."""

    id: int


class Result(msgspec.Struct, tag=True):
    id: int
    text: str = ""
    error: str = ""
    notes: list[str] = []
    may_be_mended: bool = False  # The server itself gave the error, so other arguments may work.


class Gone(msgspec.Struct, tag=True):
    """The bridge's last message, where the connection has failed."""

    cause: str


Order = Call | Cancel | Quit
News = Tools | Started | Result | Gone
