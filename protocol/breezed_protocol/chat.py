"""Requests and replies about turns and sessions."""

from typing import Annotated, Literal

from msgspec import Meta

from ._base import Depth, Mode, ThinkingLevel, Widgets, Wire
from .checks import CheckChoices
from .frames import Queue
from .parts import Answer, Citation, Decision, Message, Source, SourcesOutput
from .scope import Scope

Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]


class Problem(Wire):
    message: str
    ok: bool | None = None


class Ok(Wire):
    ok: bool
    session_id: str | None = None


class ModelRef(Wire):
    provider: str
    id: str
    thinking_level: ThinkingLevel | None = None


class SessionRef(Wire, kw_only=True):
    session_id: str | None = None
    session_file: str | None = None


class Attachment(Wire):
    name: str
    media_type: str = ""
    data: bytes | None = None
    path: str | None = None  # A workspace file, in place of `data`.


class TableRequest(Wire):
    """Asks for a table. What it leaves out is taken from the message."""

    rows: Annotated[list[str], Meta(max_length=1000)] = []
    columns: Annotated[list[str], Meta(max_length=1000)] = []
    folder: str | None = None  # Each file of this library folder is a row.
    keeps: str | None = (
        None  # An answer of the session, whose filled cells are not looked up again.
    )


class ChatRequest(SessionRef):
    message: str
    cwd: str | None = None
    model: str | ModelRef | None = None
    thinking_level: ThinkingLevel | None = None
    mode: Mode = "agent"
    plan_action: Literal["execute", "refine"] | None = None
    streaming_behavior: Literal["steer", "followUp"] = "followUp"
    web_search: bool | None = None
    widgets: Widgets | None = None
    attachments: list[Attachment] = []
    replaces: str | None = None  # A user message: this one starts a branch beside it.
    # True: `model` writes the answer even if it is the default one. False with no `model`: the
    # roles choose, whatever was chosen for the message that this one replaces.
    model_chosen: bool | None = None
    depth: Depth | None = None
    continues: bool = False  # Make the last answer longer. `message` is then not used.
    steps: Annotated[list[str], Meta(max_length=100)] | None = (
        None  # The plan, as the user edited it.
    )
    library: bool | None = None
    quote_only: bool = False  # Give the short answer or a quote, and call no language model.
    look_anyway: bool = False  # Search, though the message looks private or seems to need no web.
    table: TableRequest | None = None
    check: CheckChoices | None = None  # `message` is a text to check, or an article's address.
    scope: Scope | None = None  # It narrows those of the project and the settings.


class AttachmentRequest(Wire):
    attachment: Attachment
    cwd: str | None = None  # What its `path` starts from.


class WithdrawRequest(SessionRef):
    message_id: str


class QuestionRequest(SessionRef):
    tool_call_id: str
    answer: Answer


class QuestionReply(Wire):
    ok: bool
    message: str | None = None
    plan_action: Literal["execute", "refine"] | None = None


class NewRequest(Wire):
    cwd: str | None = None
    model: str | ModelRef | None = None
    thinking_level: ThinkingLevel | None = None
    model_chosen: bool | None = None


class PinRequest(SessionRef):
    model: ModelRef


class VerifyRequest(SessionRef, kw_only=True):
    message_id: str  # Of an answer.
    model: str | None = None  # The chosen one, which judges unless the `verify` role is set.


class AnswerRef(SessionRef, kw_only=True):
    message_id: str


class DecisionRequest(AnswerRef, kw_only=True):
    index: Count  # It counts the answer's `citations`, and then its `doubts`.
    decision: Decision | None  # It holds for the whole sentence. Null takes it back, or an edit.


class EditRequest(AnswerRef, kw_only=True):
    index: Count
    text: Annotated[str, Meta(max_length=5000)]  # The sentence anew. Empty deletes it.


class DeskSentence(Wire):
    """A sentence that has a verdict."""

    number: int  # Its place in the text, which `data-sentence` gives in the HTML.
    indexes: list[int]  # Of its verdicts, the one that matters most first.
    kind: str  # How it stands, after any correction.
    is_flagged: bool  # The check found fault with it, or could not judge it.


class Desk(Wire):
    """An answer or a checked text, as the page shows it beside its sources."""

    blocks: list[str]  # HTML.
    sentences: list[DeskSentence]
    found: SourcesOutput
    corrected: str  # The text as it was given, with what was accepted or edited.


class Session(Wire):
    session_id: str
    session_file: str
    cwd: str


class Snapshot(Wire):
    session: Session
    messages: list[Message]
    running: bool
    last_event_id: int
    name: str | None = None
    queue: Queue | None = None
    status: str | None = None
    model: str | None = None  # The one that is pinned.


class SessionsQuery(Wire):
    cwd: str | None = None
    q: Annotated[str, Meta(max_length=1000)] | None = None
    limit: Count = 200
    offset: Count = 0


class Match(Wire):
    """Where a search found its words: `words`, with the text on either side."""

    message_id: str
    before: str
    words: str
    after: str


class SessionRow(Wire):
    path: str
    id: str
    cwd: str
    created: str
    modified: str
    message_count: int
    first_message: str
    name: str | None = None
    match: Match | None = None


class SessionList(Wire):
    sessions: list[SessionRow]
    workspace: str | None = None  # The `cwd` of a session that was given none.


class EventsQuery(SessionRef):
    last_event_id: str | None = None


class ExportQuery(SessionRef):
    # CSV and XLSX are of a table, and DOCX only of an evidence sheet.
    format: Literal["html", "md", "jsonl", "csv", "xlsx", "docx"] = "html"
    message_id: str | None = None  # The answer that has that table, if it is not the last one.
    sheet: bool = False  # The evidence sheet of that answer, with a row for each verdict.


class CommandRequest(SessionRef):
    command: str
    args: str = ""
    model: str | None = None  # For `compact`: the chosen model, in place of the last message's.


class FileQuery(Wire):
    id: str


class PrivacyQuery(SessionRef):
    model: str | None = None  # The one that is chosen for the next message.


class Recipient(Wire):
    key: str
    local: bool
    roles: list[str]


class Privacy(Wire):
    """Every model that may see a session's text."""

    local: bool
    models: list[Recipient]
    library: bool = False  # Passages of the user's folders may be among that text.
    tools: bool = False  # MCP servers may be sent arguments that a model writes.
    verifier: str | None = None  # The model that would judge an answer, if any is fit to.
    search_services: list[str] = []  # The names of those that a query may go to, in order.
    watches: int = 0  # That search the web unattended.


class ContextUsage(Wire):
    tokens: int
    context_window: int
    percent: float


class TreeMessage(Wire):
    role: str
    content: str


class TreeEntry(Wire):
    id: str
    type: Literal["message"]
    message: TreeMessage


class TreeNode(Wire):
    entry: TreeEntry
    children: "list[TreeNode]"


class Tree(Wire):
    leaf_id: str | None
    tree: list[TreeNode]


class NameReply(Wire):
    ok: bool
    name: str | None


class CommandReply(Wire):
    ok: bool
    usage: ContextUsage | None = None
    system_prompt: str | None = None
    path: str | None = None
    format: Literal["html", "md", "jsonl", "csv", "xlsx"] | None = None
    tree: Tree | None = None
    new_session_id: str | None = None
    selected_text: str | None = None
    diagnostics: list[str] | None = None


class RenderItem(Wire):
    text: Annotated[str, Meta(max_length=4_000_000)]
    sources: list[Source] = []
    citations: list[Citation] = []
    doubts: list[Citation] = []
    streaming: bool = False
    as_markdown: bool = False  # For a copy: one block of Markdown, with its widgets as tables.


class RenderRequest(Wire):
    items: Annotated[list[RenderItem], Meta(max_length=100)]


class Rendered(Wire):
    blocks: list[str]  # HTML, one string for each top-level block.
    settled_blocks: int  # While streaming: how many blocks no further text can change,
    settled_lines: int  # and how many lines of the text they cover.


class RenderReply(Wire):
    items: list[Rendered]


class KernelHealth(Wire):
    ok: bool
    reason: str | None = None


class InstallRequest(Wire):
    package: str


class StoreHealth(Wire):
    ok: bool
    reason: str | None = None


class Health(Wire):
    ok: bool
    kernel: KernelHealth
    uptime_ms: int
    config_file: str | None = None
    store: StoreHealth | None = None


class ActorInfo(Wire):
    name: str
    mailbox: int


class Debug(Wire):
    actors: list[ActorInfo]
    tasks: int
    running_turns: int
    subscribers: int
