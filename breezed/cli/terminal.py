"""How `ask` shows a turn on a terminal: what it is doing, then the answer as Markdown."""

import contextlib
import os
import termios
import tty
from collections.abc import Iterator
from typing import Any, Self

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.live import Live
from rich.markdown import Markdown, TableElement
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from breezed.cli.display import Display, closing_lines, leading_lines
from breezed.render.literals import NESTING, keep_signs
from breezed.service.logfile import printable
from breezed_protocol import Frame, frames
from breezed_protocol import parts as wire


class TerminalDisplay(Display):
    def __init__(self) -> None:
        self._console, self._modes = Console(highlight=False), list[Any]()
        with contextlib.suppress(OSError):  # Only the foreground job may change the terminal.
            self._modes = termios.tcgetattr(1) if os.tcgetpgrp(1) == os.getpgrp() else []
        self._spinner = Spinner("dots", Text("Starting", "dim"))
        self._pending = ""  # The paragraph being written. Finished ones are printed for good.
        self._led_with: wire.SourcesOutput | None = None
        self._live = Live(
            console=self._console, get_renderable=self._view, transient=True, refresh_per_second=12
        )

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._flush(len(self._pending))
        finally:
            self._stop()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._stop()
        yield
        self._start()

    def _start(self) -> None:
        """An echoed key, such as ^C, would move the cursor and leave a stale line behind."""
        if self._modes:
            quiet = list(self._modes)
            quiet[tty.LFLAG] &= ~termios.ECHO
            termios.tcsetattr(1, termios.TCSANOW, quiet)
        self._live.start()

    def _stop(self) -> None:
        if self._modes:
            termios.tcsetattr(1, termios.TCSANOW, self._modes)
        self._live.stop()

    def show(self, frame: Frame) -> None:
        match frame:
            case frames.Delta(text):
                self._pending += printable(text)
                end = self._pending.rfind("\n\n")
                if (
                    end > 0
                    and self._pending[:end].count("```") % 2 == 0
                    and self._pending[end + 2 : end + 3].strip()
                ):
                    self._flush(end)
            case frames.Thinking():
                self._doing("Thinking")
            case (
                frames.State(frames.Status(message=str(message)))
                | frames.PlanProgress(message=str(message))
            ):
                self._doing(message)
            case frames.Retry(phase="start"):
                self._line(
                    f"{frame.error_message} Trying again ({frame.attempt} of"
                    f" {frame.max_attempts}).",
                    "yellow",
                )
            case frames.Compaction(phase="start"):
                self._doing("Summarising the conversation so far")
            case frames.Tool(wire.WebSearchPart(state="input-streaming", input=asked)):
                self._line(f"Searching: {asked.query}", "dim")
                self._doing("Searching")
            case frames.Tool(wire.WebFetchPart(state="input-streaming", input=page)):
                self._doing(f"Reading {page.url}")
            case frames.Tool(wire.SourcesPart(output=found)) if not self._led_with:
                if found.finding or found.quote:
                    self._led_with = found
                    for line, style in (*leading_lines(found), ("", "")):
                        self._line(line, style)
            case frames.Tool(wire.McpPart(state="output-available", input=used)):
                self._line(f"Used {used.server}: {used.tool}", "dim")
            case frames.Tool(
                wire.IPythonPart(state="output-available", output=wire.KernelOutput() as output)
            ):
                error = (
                    output.error
                    if not isinstance(output.error, wire.Raised)
                    else f"{output.error.ename}: {output.error.evalue}"
                )
                self._line(
                    "\n".join(filter(None, (output.stdout, output.result, output.stderr, error))),
                    "dim",
                )
            case frames.Done(message=finished):
                self._flush(len(self._pending))
                opened_with = self._led_with.finding if self._led_with else None
                for line, style in closing_lines(finished, opened_with):
                    self._line(line, style)

    def _view(self) -> RenderableType:
        return _markdown(self._pending) if self._pending else self._spinner

    def _doing(self, message: str) -> None:
        self._spinner.update(text=Text(printable(message), "dim"))

    def _line(self, text: str, style: str) -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def _flush(self, end: int) -> None:
        finished, self._pending = self._pending[:end], self._pending[end:].lstrip("\n")
        if finished.strip():
            self._live.refresh()
            self._console.print(_markdown(finished), "")


class _WholeTable(TableElement):
    """Rich would end a long word with an ellipsis."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


def _markdown(text: str) -> Markdown:
    markdown = Markdown("", hyperlinks=False)
    # Rich's own parser would drop `List<String>` as HTML, and `[1]: Council` as a link's target.
    parser = keep_signs(MarkdownIt("commonmark", {"html": False, "maxNesting": NESTING}))
    markdown.parsed = parser.enable(["table", "strikethrough"]).disable("reference").parse(text)
    markdown.elements = markdown.elements | {"table_open": _WholeTable}  # type: ignore[misc]
    for block in markdown.parsed:
        for token in block.children or ():  # Parsing decodes `%1B` in a link's text.
            token.content = printable(token.content)
    return markdown
