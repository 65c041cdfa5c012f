"""breezed's wire format.

Each module without a leading underscore is public, and so are the names below.
"""

from ._base import Depth, Mode, ThinkingLevel, Widgets
from .frames import Frame, decode_frame, encode, ndjson_line, sse_event
from .parts import Message

__all__ = [
    "Depth",
    "Frame",
    "Message",
    "Mode",
    "ThinkingLevel",
    "Widgets",
    "decode_frame",
    "encode",
    "ndjson_line",
    "sse_event",
]
