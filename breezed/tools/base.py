"""What a tool is, and what it is given to work with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from breezed.config.effective import Effective
from breezed.documents.document import Document
from breezed.kernel.client import Show
from breezed.models.base import ToolSpec
from breezed.recognition.host import Recognition
from breezed.service.tracing import Trace
from breezed.store.records import Ask
from breezed.web.bounds import Bounds
from breezed.web.links import Links
from breezed.web.pages import Pages
from breezed.web.searcher import Searcher
from breezed_protocol import parts as wire

T = TypeVar("T")
Arguments = dict[str, Any]


class Workers(Protocol):
    async def submit(self, owner: str, job: Callable[[], Awaitable[T]]) -> T: ...


class Web(msgspec.Struct, frozen=True):
    """The way out, which all sessions share."""

    searcher: Searcher
    pages: Pages
    workers: Workers


class Reporter(Protocol):
    """How a tool tells the user what it does."""

    def tool_call_id(self) -> str: ...
    def notice(self, text: str) -> None: ...
    async def tool(self, part: wire.ToolPart) -> None: ...
    async def status(self, message: str) -> None: ...


class ToolContext(msgspec.Struct, frozen=True):
    """All that a tool may use. It holds no history and no model."""

    config: Effective
    web: Web
    out: Reporter
    trace: Trace
    links: Links
    read_pages: int
    bounds: Bounds
    at_hand: Mapping[str, Document] = {}  # Pages that earlier turns have read, by URL.
    run_python: Callable[[str, Show], Awaitable[wire.KernelOutput]] | None = None
    recognition: Recognition | None = None  # For a scan that the user has linked.
    keep_page: Callable[[Document], None] | None = None  # For later turns.
    anew: bool = False  # No page comes from the cache.


class Use:
    """One call of a tool, and the part that shows it."""

    def __init__(self, arguments: Arguments, part: wire.ToolPart, out: Reporter) -> None:
        self.arguments, self.part, self._out = arguments, part, out
        self.may_be_mended = False  # The tool refused it, and may take other arguments.

    @property
    def problem(self) -> object:
        """Why it could not run, or the error that it ran into. None if all went well."""
        return getattr(getattr(self.part, "output", None), "error", None)

    async def begin(self) -> None:
        """Show it as running."""
        await self._out.tool(self.part)

    async def progress(self, output: object) -> None:
        """Show what it has given so far."""
        self.part = replace(self.part, output=output)
        await self._out.tool(self.part)

    async def finish(self, output: object) -> None:
        """Show what it gave."""
        self.part = replace(self.part, state="output-available", output=output)
        await self._out.tool(self.part)

    async def fail(self, reason: str, output: object = None) -> None:
        """Show why it gave nothing. An `output` says more than the reason, which it has too."""
        self.part = failed(self.part, reason)
        self.part = replace(self.part, output=output) if output else self.part
        await self._out.tool(self.part)


class Tool(msgspec.Struct, frozen=True, kw_only=True):
    """Something that a model can call, and that gives Documents."""

    spec: ToolSpec
    listed_as: str  # Its key in the JSON that a model without tools replies with, if it has one.
    is_offered: Callable[[Ask], bool]
    tidy: Callable[[Arguments], Arguments | None]  # None for arguments that are of no use.
    part: Callable[[str, Arguments], wire.ToolPart]  # For an id: its frame, while it runs.
    # All its calls of one round come together, so that they can share a budget. A call that fails
    # says so in its part, and raises nothing.
    run: Callable[[Sequence[Use], ToolContext], Awaitable[list[Document]]]
    question: Callable[[Arguments], str] | None = None  # With this, it asks the user first.
    identity: str = ""  # What "always" holds for, where that is not the kernel.
    # Its output is the user's own, and is shown to the model that called it. From then on that
    # model gets no tool which sends anything out.
    is_private: bool = False
    is_pointed: bool = False  # The user meant this very document, which goes in whole if it fits.


def failed(part: wire.ToolPart, reason: str) -> wire.ToolPart:
    """The part of a call that did not run to its end."""
    if isinstance(part, wire.IPythonPart):
        output = part.output or wire.KernelOutput()  # What it printed is kept.
        told = output.error.evalue if isinstance(output.error, wire.Raised) else reason
        # Qredence's card for code spins for ever in any other state.
        return replace(part, state="output-available", output=replace(output, error=told))
    outputs = {
        wire.WebSearchPart: wire.SearchOutput(error=reason),
        wire.WebFetchPart: wire.FetchOutput(error=reason, success=False),
        wire.McpPart: wire.McpOutput(error=reason),
        wire.QuestionPart: wire.Answered(wire.Answer("skip"), error=reason),
    }
    return replace(part, state="output-error", output=outputs[type(part)])


def text_argument(arguments: Arguments, name: str) -> str:
    """Empty where a model left it out, or gave something that is not text."""
    given = arguments.get(name)
    return given.encode(errors="ignore").decode().strip() if isinstance(given, str) else ""
