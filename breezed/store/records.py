"""What is stored.

These structs are a file format: add optional fields, and migrate for anything else.
"""

import os
from datetime import UTC, datetime
from typing import Literal

import msgspec

from breezed.documents import format1
from breezed.documents.document import Document
from breezed_protocol import Depth, Message, Mode, ThinkingLevel, Widgets
from breezed_protocol.chat import TableRequest
from breezed_protocol.parts import Source
from breezed_protocol.scope import Scope


class Step(msgspec.Struct, omit_defaults=True):
    """One question of a research plan."""

    text: str
    found: list[Source] | None = None  # None until the step has finished.
    problem: str | None = None  # Why its search failed, if it has found nothing.


class Research(msgspec.Struct, omit_defaults=True):
    """A plan, and what its steps have found."""

    card_id: str
    question: str
    steps: list[Step]
    approved: bool = False
    reported: bool = False
    scopes: tuple[Scope, ...] = ()  # Of the messages that asked for it and changed it.


class SessionState(msgspec.Struct, omit_defaults=True):
    """What holds for a whole session."""

    model: str | None = None
    thinking_level: ThinkingLevel | None = None
    has_outside_text: bool = False
    research: Research | None = None


class SessionRecord(msgspec.Struct):
    """A session without its messages."""

    id: str
    cwd: str
    created: str
    modified: str
    name: str | None = None
    leaf_id: str | None = None
    message_count: int = 0
    first_message: str = ""
    state: SessionState = msgspec.field(default_factory=SessionState)


class Attached(msgspec.Struct, omit_defaults=True):
    """A file that came with a message."""

    name: str
    media_type: str
    text: str = ""  # A picture as models take it, in base64. In format 1, also a document's text.
    document: Document | None = None
    original: str = ""  # The digest of its bytes. Format 1 kept none.
    data: bytes | None = None  # Those bytes, on their way into the store or in an export.

    def read(self) -> Document:
        """What it says, whichever release stored it."""
        document = self.document or format1.document_of(self.text)
        own = {"title": self.name, "origin": "attachment", "original": self.original}
        return msgspec.structs.replace(document, **own)

    @property
    def is_image(self) -> bool:
        """Whether a model is shown it. A TIFF of several pages is only read."""
        return self.media_type.startswith("image/") and bool(self.text)


MemoryCommand = Literal["remember", "recall"]


class CheckSource(msgspec.Struct, frozen=True, omit_defaults=True):
    """A source that was given for a text: an address, or an attachment of its message."""

    url: str = ""
    title: str = ""
    original: str = ""


class CheckAsk(msgspec.Struct, frozen=True, omit_defaults=True):
    """The choices for a text that is checked."""

    sources: tuple[CheckSource, ...] = ()
    search: bool = False
    library: bool | None = None
    reword: bool | None = None
    name: str = ""


class Ask(msgspec.Struct, frozen=True, omit_defaults=True):
    """The user's choices for one message. Regenerating and continuing repeat them."""

    mode: Mode = "agent"
    plan_action: Literal["execute", "refine"] | None = None
    web_search: bool = True
    forced_query: str | None = None
    widgets: Widgets = "off"
    thinking: ThinkingLevel | None = None  # None: as the session or the settings have it.
    model: str | None = None  # Writes the answer, whatever the roles say.
    depth: Depth = "auto"
    continues: bool = False
    steps: tuple[str, ...] = ()  # The plan, as the user edited it.
    library: bool = True
    command: MemoryCommand | Literal["watch"] | None = None
    is_remote: bool = False  # It came from a paired device, and gets no MCP tools.
    quote_only: bool = False
    device: str | None = None  # The name of that device.
    look_anyway: bool = False  # No guess may keep it off the web.
    table: TableRequest | None = None
    keeps_cells: bool = False  # Of the table that it edits. Not when it is only asked again.
    check: CheckAsk | None = None
    repeats: str | None = None  # The check that the very same message had before.
    scope: Scope | None = None


class Entry(msgspec.Struct, omit_defaults=True):
    """A message in its session's tree."""

    message: Message
    parent_id: str | None = None
    prompt: str | None = (
        None  # What the model was sent, where a template or a skill expanded the text.
    )
    summary: str | None = None  # Of the branch up to and including this message.
    queued: bool = False  # Acknowledged, and not in the tree yet.
    ask: Ask | None = None  # Of a user's message, since format 2.
    saw_memory: bool = False  # Of an answer: its model was told what the user had it remember.

    @property
    def model_text(self) -> str:
        """The message as a model is sent it."""
        return self.message.text if self.prompt is None else self.prompt

    @property
    def searched_text(self) -> str:
        """What a search of the history looks through. A checked text has its evidence too."""
        found = self.message.sources
        if not (found and found.checked):
            return self.message.text
        evidence = (text for own in found.sources for text in (own.title, own.url, *own.passages))
        return "\n".join([self.message.text, *evidence])


class Transcript(msgspec.Struct):
    """A session with the messages of all its branches."""

    record: SessionRecord
    entries: list[Entry]
    attached: dict[str, list[Attached]] = {}  # By message id.

    def branch(self) -> list[Entry]:
        """The messages that are shown, in order."""
        return branch_to({entry.message.id: entry for entry in self.entries}, self.record.leaf_id)


def branch_to(entries: dict[str, Entry], leaf_id: str | None) -> list[Entry]:
    """From the first message down to this one."""
    branch = []
    while leaf_id in entries:
        branch.append(entries[leaf_id])
        leaf_id = branch[-1].parent_id
    return branch[::-1]


def new_id() -> str:
    """Random, so that no id can be guessed."""
    return os.urandom(12).hex()


def timestamp(moment: datetime | None = None) -> str:
    """ISO 8601, in UTC. These sort as text."""
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
