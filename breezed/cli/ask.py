"""`breezed ask`."""

import argparse
import contextlib
import mimetypes
import os
import re
import select
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from breezed.cli import client, reports
from breezed.cli.display import Display, PlainDisplay
from breezed.cli.scope import scope_of
from breezed.config import file
from breezed.errors import BreezedError, Invalid, TooLarge, Unavailable
from breezed.limits import ATTACHED_BYTES, MIB
from breezed.service.logfile import printable, printable_json
from breezed_protocol import Message, decode_frame
from breezed_protocol.chat import (
    Attachment,
    ChatRequest,
    Ok,
    QuestionReply,
    QuestionRequest,
    SessionRef,
    Snapshot,
    TableRequest,
)
from breezed_protocol.frames import Done, Error, Start, Tool
from breezed_protocol.parts import Answer, PlanWritePart, QuestionPart

_YES = re.compile(r"(?:(?:y|yes|yep|ok|okay|sure|please|go|ahead|run it|do it)\b\W*)*", re.I)
_NO = re.compile(r"(?:n|no|nope|cancel|stop|quit)\b\W*(?:thanks|thank you)?\W*", re.I)


def run(options: argparse.Namespace) -> int:
    named = file.named_path(options.config)
    save = _saver(Path(options.save)) if options.save else None
    report = reports.writer(options.report)
    request = ChatRequest(
        os.fsencode(" ".join(options.question)).decode(errors="replace"),
        session_id=options.session,
        model=options.model,
        model_chosen=True if options.model else None,
        depth=options.depth,
        mode="plan" if options.research else "agent",
        web_search=False if options.no_web else None,
        library=False if options.no_library else None,
        widgets="off",
        quote_only=options.quote,
        table=TableRequest() if options.table or save else None,
        scope=scope_of(options),
        attachments=_attachments(options.file),
    )
    with client.connected(file.load(named), named) as daemon:
        if options.session:  # A mistyped id should not quietly start a new session.
            daemon.call(
                "GET", f"/api/chat/session?sessionId={quote(options.session)}", None, Snapshot
            )
        while True:
            session, message = _turn(daemon, request, options.json)
            card = next(
                (
                    p
                    for p in message.parts
                    if isinstance(p, PlanWritePart) and p.input.pending_decision
                ),
                None,
            )
            if card is None:
                if save:
                    save(message)
                report(message, " ".join(options.question).encode(errors="replace").decode()[:80])
                found = message.sources
                return int(options.quote and not (found and (found.quote or found.citations)))
            decision = QuestionRequest(card.tool_call_id, _decide(options.yes), session_id=session)
            reply = daemon.call("POST", "/api/chat/question", decision, QuestionReply)
            if not reply.message:
                print(
                    "Nothing was searched. Approve the plan in the web page, or ask again"
                    " with --yes.",
                    file=sys.stderr,
                )
                return 0
            request = replace(
                request,
                message=reply.message,
                plan_action=reply.plan_action,
                session_id=session,
                attachments=[],
            )


def _saver(path: Path) -> Callable[[Message], None]:
    """It refuses a file that cannot be written before any cell is looked up."""
    from breezed.store import exports

    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise Invalid("--save takes a name that ends in .csv or .xlsx.")
    exports.require_writable(path)
    kind = exports.format_of(path.name)
    return lambda message: exports.write_new(path, exports.table_of([message], kind))


def _turn(daemon: client.Client, request: ChatRequest, as_json: bool) -> tuple[str, Message]:
    session = None
    try:
        with _display(as_json) as display:
            for line in daemon.lines("POST", "/api/chat", request):
                frame = decode_frame(line)
                if as_json:
                    sys.stdout.buffer.write(printable_json(line))
                    sys.stdout.flush()
                display.show(frame)
                match frame:
                    case Start():
                        session = frame.session_id
                    case Tool(QuestionPart(state="input-streaming") as part):
                        with display.paused():
                            asked = QuestionRequest(
                                part.tool_call_id, _approve(part), session_id=session
                            )
                        daemon.call("POST", "/api/chat/question", asked, QuestionReply)
                    case Done():
                        return frame.session_id, frame.message
                    case Error(message):
                        raise BreezedError(message)
        raise Unavailable(
            "The daemon stopped before the answer was finished. What was written so far is stored."
        )
    except (KeyboardInterrupt, BrokenPipeError):
        with contextlib.suppress(BreezedError):
            daemon.call("POST", "/api/chat/abort", SessionRef(session_id=session), Ok, timeout=5)
        raise


def _display(as_json: bool) -> Display:
    if as_json:
        return Display()
    if not sys.stdout.isatty():
        return PlainDisplay()
    from breezed.cli.terminal import TerminalDisplay

    return TerminalDisplay()


def _typed(prompt: str) -> str | None:
    """None where there is no terminal to ask on."""
    if not sys.stderr.isatty():
        return None
    try:
        with open("/dev/tty", errors="replace") as terminal:
            print(printable(prompt), end=" ", file=sys.stderr, flush=True)
            line = terminal.readline()
    except OSError:
        return None
    except KeyboardInterrupt:
        print(file=sys.stderr)
        raise
    return line.strip() if line else None


def _approve(part: QuestionPart) -> Answer:
    typed = _typed(f"{part.input.questions[0].title}\n\n[y]es, [a]lways or [N]o:") or "n"
    return Answer(
        "single", selected_ids=[{"y": "allow", "a": "always"}.get(typed[0].lower(), "deny")]
    )


def _decide(approved: bool) -> Answer:
    typed = "y" if approved else _typed("Run this plan? [Y]es, [n]o, or say what to change:")
    if typed is None or _NO.fullmatch(typed):
        return Answer("single", selected_ids=["stay"])
    return (
        Answer("single", selected_ids=["execute"])
        if _YES.fullmatch(typed)
        else Answer("text", text=typed)
    )


def _attachments(paths: list[str]) -> list[Attachment]:
    found = []
    for path in map(Path, paths):
        try:
            with path.open("rb") as opened:
                name = os.fsencode(path.name).decode(errors="replace")
                found.append(
                    Attachment(
                        name, mimetypes.guess_type(name)[0] or "", opened.read(ATTACHED_BYTES + 1)
                    )
                )
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    if _is_piped() and (piped := sys.stdin.buffer.read(ATTACHED_BYTES + 1)).strip():
        found.append(Attachment("piped input", data=piped))
    if sum(len(attachment.data or b"") for attachment in found) > ATTACHED_BYTES:
        raise TooLarge(
            f"The attachments are over {ATTACHED_BYTES // MIB} MiB together. Attach less."
        )
    return found


def _is_piped() -> bool:
    if sys.stdin is None or sys.stdin.isatty():
        return False
    if stat.S_ISFIFO(os.fstat(0).st_mode) and not select.select([0], [], [], 2)[0]:
        print("breezed: waiting for piped input (add </dev/null if there is none)", file=sys.stderr)
    return not stat.S_ISSOCK(os.fstat(0).st_mode) or bool(select.select([0], [], [], 0.2)[0])
