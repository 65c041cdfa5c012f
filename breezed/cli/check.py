"""`breezed check`."""

import argparse
import codecs
import os
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from breezed.checking.drafts.reply import answer_of, reply_of
from breezed.checking.located import located
from breezed.cli import client, reports
from breezed.cli.jsonl import print_json
from breezed.config import file
from breezed.documents.document import Raw, Unreadable
from breezed.documents.drafts import is_markdown
from breezed.documents.plain import as_typed
from breezed.errors import BreezedError, Invalid
from breezed.limits import ATTACHED_BYTES
from breezed.render.verdicts import is_alarm, remarks
from breezed.service.logfile import printable
from breezed.store.records import timestamp
from breezed.text.addresses import is_web_link
from breezed_protocol import decode_frame
from breezed_protocol.chat import ChatRequest, Snapshot
from breezed_protocol.checks import CheckReply, CheckRequest, DraftReply, DraftRequest, GivenSource
from breezed_protocol.frames import Done, Error

NOT_ALL_SUPPORTED = 3
PATIENCE_SECONDS = 3600  # The reply comes whole, and a long text takes minutes.
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Draft(NamedTuple):
    """The text to check, and how its file was written."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""


def run(options: argparse.Namespace) -> int:
    """Exit 0 if every claim is supported."""
    if options.again and (options.file or options.source or options.search):
        raise Invalid("--again repeats a saved check as it was, and takes no text or sources.")
    report = reports.writer(options.report)
    sources = [_source(named) for named in options.source]
    raw = None if options.again or is_web_link(options.file or "") else _raw(options.file)
    named = file.named_path(options.config)
    with client.connected(file.load(named), named) as daemon:
        draft = _draft(raw, daemon, options.fix) if raw else Draft(options.file or "")
        if options.again:
            reply = _again(options.again, daemon)
        else:
            choices = (options.search, options.library, options.reword, raw.name if raw else "")
            request = CheckRequest(draft.text, sources, *choices, save=options.save)
            reply = daemon.call("POST", "/api/check", request, CheckReply, PATIENCE_SECONDS)
    if options.json:
        print_json(reply)
    elif options.fix:
        _print_fixed(reply.corrected or (draft.text if raw else reply.text), draft)
        print(printable(_report(reply, only_flags=True)), file=sys.stderr)
    else:
        print(printable(_report(reply)))
    report(answer_of(reply, timestamp()), raw.name if raw else options.file or "")
    is_clean = not reply.doubts and all(c.verdict == "supported" for c in reply.citations)
    return 0 if is_clean else NOT_ALL_SUPPORTED


def _name_of(path: str) -> str:
    return os.fsencode(Path(path).name).decode(errors="replace")


def _bytes_of(path: str) -> bytes:
    try:
        with open(path, "rb") as opened:
            return opened.read(ATTACHED_BYTES)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None


def _raw(path: str | None) -> Raw:
    if path and path != "-":
        return Raw(_bytes_of(path), _name_of(path))
    if sys.stdin.isatty():
        raise Invalid("Name a file, or pipe the text in: breezed check answer.md")
    return Raw(sys.stdin.buffer.read(ATTACHED_BYTES))


def _draft(raw: Raw, daemon: client.Client, to_be_fixed: bool) -> Draft:
    name = raw.name or "the input"
    try:
        if is_markdown(raw):
            typed = as_typed(raw)
            for remark in typed.remarks:
                _tell(f"{name}: {remark}")
            return Draft(*typed, next(filter(raw.data.startswith, _MARKS), b""))
    except Unreadable as error:
        raise Invalid(f"Cannot check {name}: {error}.") from None
    read = daemon.call("POST", "/api/check/draft", DraftRequest(name, raw.data), DraftReply)
    for notice in read.notices:
        _tell(notice)
    if to_be_fixed:
        _tell(f"{name} is no plain text, so its corrected text is printed as Markdown.")
    return Draft(read.text + "\n")


def _source(named: str) -> GivenSource:
    if is_web_link(named):
        return GivenSource(named)
    if not (data := _bytes_of(named)):
        raise Invalid(f"The source {named} is empty.")
    return GivenSource(title=_name_of(named), data=data)


def _again(session: str, daemon: client.Client) -> CheckReply:
    messages = daemon.call(
        "GET", f"/api/chat/session?sessionId={quote(session)}", None, Snapshot
    ).messages
    pairs = pairwise(messages)
    asked = [own for own, answer in pairs if answer.sources and answer.sources.checked]
    if not asked:
        raise Invalid(f"Session {session} has no checked text. `breezed check --save` keeps one.")
    request = ChatRequest(asked[-1].text, session_id=session, replaces=asked[-1].id)
    for line in daemon.lines("POST", "/api/chat", request):
        match decode_frame(line):
            case Done(message=answer) if answer.sources and not answer.stop_reason:
                return replace(reply_of(answer), session_id=session)
            case Error(message=problem):
                raise BreezedError(problem)
    raise BreezedError("The check was stopped. What it had found is in the history.")


def _print_fixed(text: str, draft: Draft) -> None:
    """To a file, in the encoding and with the line ends that it came in."""
    if sys.stdout.isatty():
        return print(printable(text.replace("\r\n", "\n")), end="")
    try:
        data = draft.mark + text.encode(draft.encoding)
    except UnicodeEncodeError:
        _tell(f"A correction cannot be written in {draft.encoding}, so the text is in UTF-8 now.")
        data = text.encode()
    sys.stdout.buffer.write(data)
    return None


def _tell(notice: str) -> None:
    print(printable(f"breezed: {notice}"), file=sys.stderr)


def _report(reply: CheckReply, *, only_flags: bool = False) -> str:
    found = reply.citations + reply.doubts
    verdicts = [found[at] for own in located(reply.text, found) for at in sorted(own.indexes)]
    lines = [f"Searched: {query}" for query in reply.queries]
    for citation in verdicts:
        sign = "✓" if citation.verdict == "supported" else "✗" if is_alarm(citation) else "?"
        if remarks(citation) or not only_flags:
            lines.append(f"{sign} {citation.claim}" + (f" [{citation.n}]" if citation.n else ""))
            lines += [f"    {remark}" for remark in remarks(citation)]
    supported = sum(citation.verdict == "supported" for citation in verdicts)
    lines += [
        "",
        f"{supported} of {len(verdicts)} supported." if verdicts else "No claim was found.",
    ]
    for source in () if only_flags else reply.sources:
        address = source.url if source.url != source.title else ""
        lines.append(f"[{source.n}] {source.title} {address}".rstrip())
        lines += [f"    Not read: {source.problem}."] if source.problem else []
    lines += [f"Note: {notice}" for notice in reply.notices]
    if reply.session_id:
        lines.append(f"Saved. To check it again: breezed check --again {reply.session_id}")
    return "\n".join(lines)
