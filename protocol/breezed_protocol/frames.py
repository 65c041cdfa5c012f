"""What a turn streams, and how a frame is written as NDJSON and as SSE."""

from typing import Literal

import msgspec

from ._base import Mode, Wire
from .parts import Message, Todo, ToolPart

StateName = Literal[
    "agent_start",
    "turn_start",
    "message_start",
    "message_end",
    "turn_end",
    "agent_end",
    "agent_settled",
]


class Start(Wire, tag="start"):
    id: str
    run_id: str
    session_id: str
    session_file: str
    session_reset: bool = False
    diagnostics: list[str] | None = None


class Delta(Wire, tag="delta"):
    text: str
    message_id: str


class Thinking(Wire, tag="thinking"):
    text: str
    message_id: str


class Tool(Wire, tag="tool"):
    part: ToolPart
    message_id: str


class PlanState(Wire):
    mode: Mode
    executing: bool
    pending_decision: bool
    completed: int
    total: int
    todos: list[Todo]
    message: str | None = None


class PlanProgress(Wire, tag="plan"):
    mode: Mode
    executing: bool
    completed: int
    total: int
    state: PlanState
    message: str | None = None


class Status(Wire):
    name: StateName
    message: str | None = None


class State(Wire, tag="state"):
    state: Status


class Queue(Wire, tag="queue"):
    steering: list[str]
    follow_up: list[str]
    ids: list[str] | None = None  # Of those messages, the steering ones first.


class Compaction(Wire, tag="compaction"):
    phase: Literal["start", "end"]
    reason: str
    aborted: bool | None = None
    will_retry: bool | None = None
    error_message: str | None = None


class Retry(Wire, tag="retry"):
    phase: Literal["start", "end"]
    attempt: int
    max_attempts: int | None = None
    delay_ms: int | None = None
    error_message: str | None = None
    success: bool | None = None
    final_error: str | None = None


class Done(Wire, tag="done"):
    run_id: str
    message: Message
    session_id: str
    session_file: str
    session_reset: bool = False


class Error(Wire, tag="error"):
    message: str
    run_id: str


class Connected(Wire, tag="connected"):
    session_id: str


class Changed(Wire, tag="changed"):
    """Only on /api/changes: what a client shows of this is out of date."""

    what: Literal["setup", "history"]


Frame = (
    Start
    | Delta
    | Thinking
    | Tool
    | PlanProgress
    | State
    | Queue
    | Compaction
    | Retry
    | Done
    | Error
    | Connected
)

encode = msgspec.json.Encoder().encode
_decoder: msgspec.json.Decoder[Frame] = msgspec.json.Decoder(Frame)


def decode_frame(data: bytes) -> Frame:
    return _decoder.decode(data)


def ndjson_line(encoded: bytes) -> bytes:
    return encoded + b"\n"


def sse_event(encoded: bytes, event_id: int | None = None) -> bytes:
    numbered = b"" if event_id is None else b"id: %d\n" % event_id
    return b"%sevent: message\ndata: %s\n\n" % (numbered, encoded)
