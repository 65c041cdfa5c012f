"""Messages, and the parts that they are made of."""

from typing import Any, Literal

import msgspec

from ._base import Wire
from .scope import Scope

ToolState = Literal["input-streaming", "output-available", "output-error"]
Verdict = Literal["supported", "unsupported", "unknown-source"]
SourceOrigin = Literal["web", "attachment", "library", "chat", "kernel", "tool"]
Reason = Literal["contradicted", "not-stated", "unchecked"]
Judge = Literal["wording", "entailment", "model"]
FindingStatus = Literal["answered", "unsure", "not-found"]
Decision = Literal["accepted", "dismissed"]
# Since an earlier check: other parts of a source are `revised`, the words that were quoted have
# `changed`, it has `died`, or it could not be read then and is `revived`.
SourceChange = Literal["revised", "changed", "died", "revived"]
StopReason = Literal["aborted", "interrupted", "length", "error"]


class TextPart(Wire, tag="text"):
    text: str


class ErrorPart(Wire, tag="error"):
    message: str
    title: str | None = None


class _ToolPart(Wire):
    tool_call_id: str
    state: ToolState


class ToolOutput(Wire, kw_only=True):
    """A tool that failed gives `error` alone."""

    error: str | None = None


class SearchInput(Wire):
    query: str


class SearchResult(Wire):
    title: str
    url: str
    source: str
    date: str
    snippet: str | None = None  # Only from /api/search.


class SearchOutput(ToolOutput):
    backend: str | None = None
    results: list[SearchResult] | None = None
    notes: list[str] | None = None  # Why earlier backends were passed over.
    left_out: int = 0  # Results that were outside the scope.
    needs_a_service: bool = False  # No search of the whole web answered: a key would mend that.


class WebSearchPart(_ToolPart, tag="tool-WebSearch"):
    input: SearchInput
    output: SearchOutput | None = None


class FetchInput(Wire):
    url: str


class FetchOutput(ToolOutput):
    title: str | None = None
    url: str | None = None
    success: bool | None = None  # False beside an `error`, which is what Qredence's card reads.


class WebFetchPart(_ToolPart, tag="tool-WebFetch"):
    input: FetchInput
    output: FetchOutput | None = None


class Coverage(Wire):
    """The characters that a model saw of a source, and those that there are."""

    read: int
    of: int


class Source(Wire):
    n: int
    title: str
    url: str  # Empty for an attachment or the kernel's output.
    passages: list[str]
    date: str | None = None
    origin: SourceOrigin | None = None
    path: str | None = None  # Of a library file.
    locators: list[str] | None = None  # One for each passage, such as "page 47". "" if it has none.
    coverage: Coverage | None = None
    extent: str | None = None  # The coverage in words, such as "12 of 29 pages".
    file: str | None = None  # The route that serves the original of a file.
    recognised: bool | None = None  # True when some of its text came from pictures.
    undated: bool | None = None  # True when it has no date, and a range of dates was asked for.
    # These four are of the sources of a checked text.
    read: str | None = None  # When.
    problem: str | None = None  # Why it could not be read.
    digest: str | None = None  # Of all of its text.
    change: SourceChange | None = None


class Difference(Wire):
    """The words that differ, such as "74 m" and "47 m". One side is empty for a negation."""

    claim: str
    source: str


class Dispute(Wire):
    """Another source, which gives another figure for the same thing."""

    n: int
    quote: str
    differs: Difference | None = None


class QuotedTable(Wire):
    """A few rows of a source's table, around the cells that a verdict rests on."""

    header: list[str]
    rows: list[list[str]]
    marked: list[tuple[int, int]]  # The row and the column of each, from 0.
    caption: str | None = None  # Such as "(in millions)".


class Citation(Wire):
    n: int
    claim: str
    verdict: Verdict
    quote: str | None = None
    added: bool = False
    reason: Reason | None = None  # Of an unsupported one.
    by: Judge | None = None
    differs: Difference | None = None
    disputed: list[Dispute] | None = None
    locator: str | None = None  # Of the quote.
    cause: str | None = None  # Why it is unchecked, or what the claim adds or leaves out.
    table: QuotedTable | None = None
    through: int | None = None  # The source that bears it out, where that is another cited one.
    cell: tuple[int, int] | None = None  # The row and the column that it is for, in a FactTable.
    suggestion: str | None = None  # The sentence as it would be right. It has passed the check.
    decision: Decision | None = None
    edited: "Citation | None" = None  # The user's own wording, with its verdict. Empty if deleted.


class Quote(Wire):
    """The words of source `n` that best answer the question. No language model chose them."""

    n: int
    text: str
    locator: str | None = None


class Finding(Wire):
    """Whether the sources answer a question that seeks a single fact.

    Beside a model's text, `answered` means that breezed stands behind that text as the answer.
    The Finding of a finished message is final.
    """

    status: FindingStatus
    answer: str | None = None  # The few words of source `n` that answer it. They are in the quote.
    n: int | None = None
    cause: str | None = None  # Why it is not answered.
    sources: int | None = None  # How many independent ones give the answer.
    line: str = ""  # All of that as one sentence, to be shown first.


class FactCell(Wire):
    """A cell that has been looked up. `failed` means that looking it up went wrong."""

    row: int
    column: int
    state: Literal["found", "not-found", "failed"]
    value: str | None = None
    n: int | None = None
    cause: str | None = None  # Why it has no value.


class FactTable(Wire):
    """The same facts about several things. The answer's text has the rows that are complete."""

    rows: list[str]
    columns: list[str]
    cells: list[FactCell]
    # Where rows stand for files: each one's path, or an attachment's name.
    files: list[str] | None = None
    markdown: str = ""  # All of it as it stands, with the cells that still wait.


class CheckedText(Wire):
    """Marks an answer whose text came from elsewhere, and was only checked."""

    original: str  # As it was given, with its links.
    sentences: int  # That are to be checked,
    done: int  # and that have been.
    queries: list[str] = []


class NoInput(Wire):
    pass


class SourcesOutput(ToolOutput):
    sources: list[Source]
    citations: list[Citation]
    # Uncited sentences that the sources do not bear out. They stand apart from the citations,
    # since an added citation vouches for its claim.
    doubts: list[Citation] = []
    quote: Quote | None = None
    finding: Finding | None = None
    table: FactTable | None = None
    checked: CheckedText | None = None

    @property
    def verdicts(self) -> list[Citation]:
        return self.citations + self.doubts


class SourcesPart(_ToolPart, tag="tool-Sources"):
    input: NoInput
    output: SourcesOutput


class Thought(Wire):
    thought: str


class ThinkingPart(_ToolPart, tag="tool-Thinking"):
    input: Thought


class Code(Wire):
    code: str


class Raised(Wire):
    ename: str
    evalue: str
    traceback: str | None = None
    package: str | None = None  # What is missing, if POST /api/kernel/install can add it.


class KernelOutput(Wire):
    stdout: str | None = None
    stderr: str | None = None
    result: str | None = None
    error: Raised | str | None = None  # Text when the run itself failed.
    images: list[str] | None = None  # `data:` URLs.
    kernel_restarted: bool = False


class IPythonPart(_ToolPart, tag="tool-IPython"):
    input: Code
    output: KernelOutput | None = None


class McpInput(Wire):
    server: str
    tool: str
    arguments: dict[str, Any]


class McpOutput(ToolOutput):
    text: str | None = None


class McpPart(_ToolPart, tag="tool-Mcp"):
    input: McpInput
    output: McpOutput | None = None


class Option(Wire):
    value: str
    label: str


class Question(Wire):
    id: str
    kind: Literal["single", "multi", "text"]
    title: str
    options: list[Option] | None = None
    allow_custom: bool = False


class Questions(Wire):
    questions: list[Question]


class Answer(Wire):
    kind: Literal["single", "multi", "text", "skip"]
    question_id: str | None = None
    selected_ids: list[str] | None = None
    text: str | None = None


class Answered(ToolOutput):
    answer: Answer


class QuestionPart(_ToolPart, tag="tool-Question"):
    input: Questions
    output: Answered | None = None


class Todo(Wire):
    step: int
    text: str
    completed: bool
    found_nothing: bool = False  # It was tried, and so is not `completed`.
    problem: str | None = None  # Why, where its search failed.


class Plan(Wire):
    id: str
    title: str
    summary: str
    status: Literal["awaiting_approval", "approved", "completed"]
    todos: list[Todo]


class PlanInput(Wire):
    action: Literal["create", "update"]
    pending_decision: bool
    executing: bool
    completed: int
    total: int
    plan: Plan


class PlanWritePart(_ToolPart, tag="tool-PlanWrite"):
    input: PlanInput


ToolPart = (
    WebSearchPart
    | WebFetchPart
    | SourcesPart
    | ThinkingPart
    | IPythonPart
    | QuestionPart
    | PlanWritePart
    | McpPart
)
Part = TextPart | ErrorPart | ToolPart


class Usage(Wire):
    input_tokens: int
    output_tokens: int


class AttachmentInfo(Wire):
    name: str
    media_type: str
    file: str | None = None  # The route that serves the original, if that was kept.


class KeptOffWeb(Wire):
    """A guess about a message kept it off the web. `lookAnyway` overrules that."""

    reason: str  # own-text, unclear, task, talk or at-hand. Later releases may add more.
    notice: str  # The same in words. It is among the message's notices too.


class Change(Wire):
    """What a watch had said, beside the answer that tells what has changed."""

    before: str
    said_at: str
    notice: str  # The same in words. It is among the message's notices too.


class Message(Wire):
    id: str
    role: Literal["user", "assistant"]
    parts: list[Part]
    created_at: str
    model: str | None = None
    usage: Usage | None = None
    stop_reason: StopReason | None = None
    duration_ms: int | None = None
    attachments: list[AttachmentInfo] | None = None
    branches: list[str] | None = (
        None  # The ids of this message and its alternatives, when it has any.
    )
    notices: list[str] | None = None  # What the user should know about how it was made.
    kept_off_web: KeptOffWeb | None = None
    scope: Scope | None = None  # Of a user's message: the one that was chosen for it alone.
    watch: str | None = None  # Of a user's message: the id of the watch that asked it.
    change: Change | None = None

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, TextPart))

    @property
    def sources(self) -> SourcesOutput | None:
        return next((part.output for part in self.parts if isinstance(part, SourcesPart)), None)

    def with_part(self, new: ToolPart) -> "Message":
        """This message, with the tool part of the same id replaced."""
        parts = [
            new if getattr(part, "tool_call_id", None) == new.tool_call_id else part
            for part in self.parts
        ]
        return msgspec.structs.replace(self, parts=parts)
