"""What a paired device may do: ask, and read history. All that is not listed here is refused."""

import re
from collections.abc import Callable
from typing import Any, cast

from quart import request

from breezed.actors.compose import ONLY_ASKING
from breezed.errors import Forbidden
from breezed.patterns import regex
from breezed_protocol.chat import AttachmentRequest, ChatRequest, CommandRequest

COOKIE = "breezed_device"
# In the ASGI scope of a request that came by the remote port: the device's name, if it is paired.
MARK = "breezed.remote"
PAIRING = ("POST", "/api/pair")
# The page's own files hold nothing of the user's, and a device needs them in order to pair.
PAGE = regex(r"/(?:|pair|check|s/[^/]+|ui/[^/]+|opensearch\.xml|manifest\.webmanifest)")


def _anything(asked: object) -> bool:
    return True


def _only_asks(asked: ChatRequest) -> bool:
    """A template or a skill would read a file, and a `cwd` would name any folder."""
    command = re.match(r"\s*/(\S+)", asked.message)
    return (
        asked.mode != "harness"
        and not asked.cwd
        and all(file.data is not None for file in asked.attachments)
        and (not command or command[1] in ("search", "plan", "recall", "table", "check"))
        and not (asked.table and asked.table.folder)
    )


def _is_uploaded(asked: AttachmentRequest) -> bool:
    return asked.attachment.data is not None and not asked.cwd


def _only_looks(asked: CommandRequest) -> bool:
    return asked.command in ("session", "context", "branch")


ALLOWED: dict[tuple[str, str], Callable[[Any], bool]] = {
    PAIRING: _anything,
    ("POST", "/api/chat"): _only_asks,
    ("POST", "/api/chat/abort"): _anything,
    ("POST", "/api/chat/question"): _anything,  # Its route lets only a plan's card through.
    ("POST", "/api/chat/command"): _only_looks,
    ("POST", "/api/chat/verify"): _anything,
    ("POST", "/api/chat/decision"): _anything,
    ("POST", "/api/chat/edit"): _anything,
    ("GET", "/api/chat/desk"): _anything,
    ("POST", "/api/check/draft"): _anything,
    ("POST", "/api/chat/withdraw"): _anything,
    ("POST", "/api/chat/attachment"): _is_uploaded,
    ("POST", "/api/scope/tidy"): _anything,
    ("GET", "/api/watches"): _anything,
    ("POST", "/api/watches/read"): _anything,
    ("GET", "/api/changes"): _anything,
    ("POST", "/api/render"): _anything,
    ("GET", "/api/chat/events"): _anything,
    ("GET", "/api/chat/session"): _anything,
    ("GET", "/api/chat/sessions"): _anything,
    ("GET", "/api/chat/export"): _anything,
    ("GET", "/api/chat/file"): _anything,
    ("GET", "/api/chat/models"): _anything,
    ("GET", "/api/chat/privacy"): _anything,
    ("GET", "/api/device"): _anything,
    ("PATCH", "/api/device"): _anything,
}


def is_remote() -> bool:
    """Whether the request in hand came from another device."""
    return MARK in request.scope


def device() -> str | None:
    """The name of the paired device that the request in hand came from."""
    return cast(str | None, request.scope.get(MARK))


def require(is_allowed: bool) -> None:
    """Refuse a paired device."""
    if not is_allowed:
        raise Forbidden(ONLY_ASKING)
