"""How `ask` shows a turn when its output is not a terminal."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Self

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
        self._mid_line = False

    def show(self, frame: Frame) -> None:
        match frame:
            case Delta(text):
                print(printable(text), end="", flush=True)
                self._mid_line = True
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
                if not message.text and message.sources and message.sources.quote:
                    print(printable(quoted(message.sources)), end="")
                closing = "".join(f"\n{printable(line)}" for line, _ in closing_lines(message))
                print("\n" + closing.rstrip("\n"))
                self._mid_line = False

    def __exit__(self, *_: object) -> None:
        if self._mid_line:
            print()


def quoted(found: wire.SourcesOutput) -> str:
    """Its quote, and where that is from."""
    assert found.quote
    source = next(source for source in found.sources if source.n == found.quote.n)
    place = ", ".join(dict.fromkeys(filter(None, (source.title, found.quote.locator, source.date))))
    return f"“{found.quote.text}”\n    [{found.quote.n}] {place}"


def closing_lines(message: Message) -> Iterator[tuple[str, str]]:
    """What follows the answer, each line with a style for a terminal."""
    for part in message.parts:
        match part:
            case wire.PlanWritePart(input=wire.PlanInput(pending_decision=True, plan=plan)):
                yield from ((f"{todo.step}. {todo.text}", "") for todo in plan.todos)
            case wire.ErrorPart(error):
                yield error, "yellow"
    yield from ((f"Note: {notice}", "yellow") for notice in message.notices or ())
    if message.stop_reason:
        yield f"(The answer was cut off: {message.stop_reason}.)", "yellow"
    found = message.sources
    if not found:
        if any(isinstance(part, wire.WebSearchPart) for part in message.parts):
            yield "This answer used no sources.", "yellow"
        return
    yield "Sources", "bold"
    for source in found.sources:
        read = f"read {source.extent}" if source.extent and not source.url else None
        recognised = "text recognised in a picture" if source.recognised else None
        about = "; ".join(filter(None, (source.date, read, recognised)))
        yield f"[{source.n}] {source.title}" + (f" ({about})" if about else ""), ""
        if source.url:
            yield f"    {source.url}", "dim"
        for citation in found.verdicts:
            if citation.n == source.n:
                yield from _verdict_lines(citation)
    for citation in found.citations:
        if citation.verdict == "unknown-source":
            yield f"! there is no source [{citation.n}]: {citation.claim}", "yellow"


def _verdict_lines(citation: wire.Citation) -> Iterator[tuple[str, str]]:
    style = "red" if citation.reason == "contradicted" else "yellow"
    if is_alarm(citation):
        yield f"    ! {citation.claim}", style
    elif citation.verdict == "unsupported":
        style = "dim"
        yield f"    ? {citation.claim}", style
    elif citation.added or citation.disputed:
        place = f" ({citation.locator})" if citation.locator else ""
        yield f"    + found in this source{place}: {citation.claim}", "green"
    yield from ((f"      {remark}", style) for remark in remarks(citation))
