"""What a session actor can be sent. Each message carries the Reply that answers it."""

from collections.abc import Callable, Mapping
from sqlite3 import Connection

import msgspec

from breezed.actors.mail import Reply
from breezed.actors.outlet import Outlet
from breezed.store.records import Attached, Entry, SessionRecord
from breezed.turn.history import History
from breezed_protocol import Message
from breezed_protocol.chat import QuestionReply
from breezed_protocol.frames import Queue
from breezed_protocol.parts import Answer


class Send(msgspec.Struct):
    entry: Entry
    files: list[Attached]
    steers: bool
    replaces: str | None
    session_reset: bool
    reply: Reply[Outlet]


class Abort(msgspec.Struct):
    reply: Reply[None]


class Withdraw(msgspec.Struct):
    message_id: str
    reply: Reply[Message]


class Respond(msgspec.Struct):
    tool_call_id: str
    answer: Answer
    reply: Reply[QuestionReply]


class View(msgspec.Struct):
    record: SessionRecord
    history: History
    messages: list[Message]
    last_event_id: Reply[int]
    queue: Queue | None  # None when nothing is running.
    status: str | None
    entries: Mapping[str, Entry]


class Look(msgspec.Struct):
    reply: Reply[View]


class Rename(msgspec.Struct):
    name: str
    by_user: bool
    reply: Reply[None]


class Pin(msgspec.Struct):
    model: str
    reply: Reply[None]


class Move(msgspec.Struct):
    message_id: str
    to_the_end: bool
    reply: Reply[None]


class Compact(msgspec.Struct):
    model: str | None  # As `Ask.model`. Without it, the last message's choice holds.
    reply: Reply[None]


class Verify(msgspec.Struct):
    message_id: str
    model: str | None  # As for Compact.
    reply: Reply[None]


class Revise(msgspec.Struct):
    """Change a stored answer. The function is given it as it is by then, and runs in a thread."""

    message_id: str
    revision: Callable[[Message], Message]
    reply: Reply[None]


class Append(msgspec.Struct):
    """Add messages that were written elsewhere. What `also` writes shares their commit."""

    entries: list[Entry]
    also: Callable[[Connection], None]
    reply: Reply[None]


class Close(msgspec.Struct):
    """End what is running, keep it, and retire; or with `delete`, remove the session."""

    delete: bool
    reply: Reply[None]


class Ended(msgspec.Struct):
    """From the running turn's own task."""

    reply: Reply[None]


Mail = (
    Send
    | Abort
    | Withdraw
    | Respond
    | Look
    | Rename
    | Pin
    | Move
    | Compact
    | Verify
    | Revise
    | Append
    | Close
    | Ended
)
