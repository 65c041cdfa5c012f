"""The messages that the daemon and the model's process exchange.

A request cancels the one before.
"""

from typing import Literal

import msgspec

from breezed.models.base import Call
from breezed_protocol.parts import Usage


class Request(msgspec.Struct):
    id: int
    call: Call | None  # None only cancels.


class Event(msgspec.Struct, omit_defaults=True):
    kind: Literal["status", "ready", "text", "thinking", "end", "error"]
    text: str = ""
    id: int = 0  # 0 while loading.
    usage: Usage | None = None
