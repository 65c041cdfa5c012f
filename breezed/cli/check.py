"""`breezed check`."""

import argparse
import os
import sys
from pathlib import Path

from breezed.cli import client
from breezed.cli.jsonl import print_json
from breezed.config import file
from breezed.errors import Invalid
from breezed.limits import ATTACHED_BYTES
from breezed.render.verdicts import is_alarm, remarks
from breezed.service.logfile import printable
from breezed_protocol.checks import CheckReply, CheckRequest, GivenSource

NOT_ALL_SUPPORTED = 3
PATIENCE_SECONDS = 1800  # The reply comes whole, and a long text takes minutes.


def run(options: argparse.Namespace) -> int:
    """Exit 0 if every claim is supported."""
    sources = [_source(named) for named in options.source]
    request = CheckRequest(_text(options.file), sources, options.search)
    named = file.named_path(options.config)
    with client.connected(file.load(named), named) as daemon:
        reply = daemon.call("POST", "/api/check", request, CheckReply, PATIENCE_SECONDS)
    if options.json:
        print_json(reply)
    else:
        print(printable(_report(reply)))
    is_clean = not reply.doubts and all(c.verdict == "supported" for c in reply.citations)
    return 0 if is_clean else NOT_ALL_SUPPORTED


def _bytes_of(path: str) -> bytes:
    try:
        with open(path, "rb") as opened:
            return opened.read(ATTACHED_BYTES)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None


def _text(path: str | None) -> str:
    from breezed.documents.document import Raw, Unreadable
    from breezed.documents.plain import text_of

    if path in (None, "-") and sys.stdin.isatty():
        raise Invalid("Name a file, or pipe the text in: breezed check answer.md")
    data = _bytes_of(path) if path and path != "-" else sys.stdin.buffer.read(ATTACHED_BYTES)
    try:
        read = text_of(Raw(data))
    except Unreadable as error:
        raise Invalid(f"Cannot check {path or 'the input'}: {error}.") from None
    for remark in read.remarks:
        print(printable(f"breezed: {path or 'the input'}: {remark}"), file=sys.stderr)
    return read.text


def _source(named: str) -> GivenSource:
    if named.lower().startswith(("http://", "https://")):
        return GivenSource(named)
    title = os.fsencode(Path(named).name).decode(errors="replace")
    if not (data := _bytes_of(named)):
        raise Invalid(f"The source {named} is empty.")
    return GivenSource(title=title, data=data)


def _report(reply: CheckReply) -> str:
    verdicts = sorted(reply.citations + reply.doubts, key=lambda c: reply.text.find(c.claim[:-1]))
    lines = [f"Searched: {query}" for query in reply.queries]
    for citation in verdicts:
        sign = "✓" if citation.verdict == "supported" else "✗" if is_alarm(citation) else "?"
        lines.append(f"{sign} {citation.claim}" + (f" [{citation.n}]" if citation.n else ""))
        lines += [f"    {remark}" for remark in remarks(citation)]
    supported = sum(citation.verdict == "supported" for citation in verdicts)
    lines += [
        "",
        f"{supported} of {len(verdicts)} supported." if verdicts else "No claim was found.",
    ]
    lines += [
        f"[{s.n}] {s.title} {s.url if s.url != s.title else ''}".rstrip() for s in reply.sources
    ]
    return "\n".join([*lines, *(f"Note: {notice}" for notice in reply.notices)])
