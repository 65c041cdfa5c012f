"""How `ask` shows a turn when its output is not a terminal."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Self

from breezed.render.lead import closing_line, is_doubted, opening_line, quote_label
from breezed.render.verdicts import is_alarm, remarks
from breezed.service.logfile import printable
from breezed_protocol import Frame, Message
from breezed_protocol import parts as wire
from breezed_protocol.frames import Delta, Done, State, Tool


class Display:
    """Shows nothing."""

    def show(self, frame: Frame) -> None:
        pass

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        yield

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


class PlainDisplay(Display):
    def __init__(self) -> None:
        self._announced: set[str] = set()
        self._mid_line = self._has_begun = False
        self._finding: wire.Finding | None = None  # As it stood before the first word.

    def show(self, frame: Frame) -> None:
        match frame:
            case Tool(wire.SourcesPart(output=found)) if not self._has_begun:
                self._finding = found.finding
            case Delta(text):
                if not self._has_begun and (line := opening_line(self._finding)):
                    print(printable(line), end="\n\n")
                print(printable(text), end="", flush=True)
                self._mid_line = self._has_begun = True
            case State(status) if status.message and status.message.startswith(
                ("Downloading", "Compressing", "Reading")
            ):
                if (
                    what := status.message.rsplit(": ", 1)[0]
                ) not in self._announced:  # Too long a wait to be silent.
                    self._announced.add(what)
                    print(printable(what), file=sys.stderr)
            case Tool(wire.WebSearchPart(state="input-streaming", input=asked)):
                print(f"Searching: {printable(asked.query)}", file=sys.stderr)
            case Done(_, message):
                found = message.sources or wire.SourcesOutput([], [])
                if not message.text:
                    print(printable("\n".join(line for line, _ in leading_lines(found))), end="")
                elif found.quote and is_doubted(found):
                    print(printable(f"\n\n{_quoted(found, found.quote)}"), end="")
                lines = closing_lines(message, self._finding)
                closing = "".join(f"\n{printable(line)}" for line, _ in lines)
                print("\n" + closing.rstrip("\n"))
                self._mid_line = False

    def __exit__(self, *_: object) -> None:
        if self._mid_line:
            print()


def leading_lines(found: wire.SourcesOutput) -> Iterator[tuple[str, str]]:
    """What comes before a model's text, each line with a style for a terminal."""
    if finding := found.finding:
        yield finding.line, _style(found)
        if finding.answer:
            yield finding.answer, "bold"
    if found.quote:
        yield _quoted(found, found.quote), "italic"


def _quoted(found: wire.SourcesOutput, quote: wire.Quote) -> str:
    source = next(source for source in found.sources if source.n == quote.n)
    place = ", ".join(dict.fromkeys(filter(None, (source.title, quote.locator, source.date))))
    return f"{quote_label(found)}“{quote.text}”\n    [{quote.n}] {place}"


def _style(found: wire.SourcesOutput) -> str:
    return "bold yellow" if is_doubted(found) else "green"


def closing_lines(message: Message, opened_with: wire.Finding | None) -> Iterator[tuple[str, str]]:
    """What follows the answer, likewise."""
    found = message.sources
    if found and (revised := closing_line(opened_with, found.finding)):
        yield f"{revised}\n", _style(found)
    for part in message.parts:
        match part:
            case wire.PlanWritePart(input=wire.PlanInput(pending_decision=True, plan=plan)):
                yield from ((f"{todo.step}. {todo.text}", "") for todo in plan.todos)
            case wire.ErrorPart(error):
                yield error, "yellow"
    yield from ((f"Note: {notice}", "yellow") for notice in message.notices or ())
    if message.stop_reason:
        yield f"(The answer was cut off: {message.stop_reason}.)", "yellow"
    if not found:
        if any(isinstance(part, wire.WebSearchPart) for part in message.parts):
            yield "This answer used no sources.", "yellow"
        return
    yield "Sources", "bold"
    for source in found.sources:
        read = f"read {source.extent}" if source.extent and not source.url else None
        recognised = "text recognised in a picture" if source.recognised else None
        about = "; ".join(
            filter(None, ("no date" if source.undated else source.date, read, recognised))
        )
        yield f"[{source.n}] {source.title}" + (f" ({about})" if about else ""), ""
        if source.url:
            yield f"    {source.url}", "dim"
        for citation in found.verdicts:
            if citation.n == source.n:
                yield from _verdict_lines(citation, "dim" if is_doubted(found) else "green")
    for citation in found.citations:
        if citation.verdict == "unknown-source":
            yield f"! there is no source [{citation.n}]: {citation.claim}", "yellow"


def _verdict_lines(citation: wire.Citation, when_found: str) -> Iterator[tuple[str, str]]:
    style = "red" if citation.reason == "contradicted" else "yellow"
    if is_alarm(citation):
        yield f"    ! {citation.claim}", style
    elif citation.verdict == "unsupported":
        style = "dim"
        yield f"    ? {citation.claim}", style
    elif citation.added or citation.disputed:
        place = f" ({citation.locator})" if citation.locator else ""
        yield f"    + found in this source{place}: {citation.claim}", when_found
    yield from ((f"      {remark}", style) for remark in remarks(citation))
