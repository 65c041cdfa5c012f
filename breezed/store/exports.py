"""A session as a file."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from breezed.errors import Conflict, Invalid
from breezed.service.logfile import printable
from breezed.store import transfer
from breezed.store.records import SessionRecord, Transcript
from breezed.store.transfer import ReadOriginal
from breezed_protocol import Message

Format = Literal["html", "md", "jsonl", "csv", "xlsx"]  # The last two are of one table.
MEDIA_TYPES: dict[str, str] = {
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def format_of(path: str) -> Format:
    """By the file's ending. A folder, or no path at all, means HTML."""
    suffix = re.search(r"(?<=[^/.])\.(\w+)\W?$", path.lower())
    kinds: dict[str, Format] = {
        "html": "html",
        "htm": "html",
        "md": "md",
        "markdown": "md",
        "jsonl": "jsonl",
        "csv": "csv",
        "xlsx": "xlsx",
    }
    if suffix and suffix[1] not in kinds:
        raise Invalid(
            "An export's name must end in .html, .md or .jsonl, or for a table .csv or .xlsx."
        )
    return kinds[suffix[1]] if suffix else "html"


def file_name(record: SessionRecord, kind: str, copy: int = 1) -> str:
    """From the words of the session's name, in any script."""
    title = (record.name or record.first_message).lower()
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in title)
    stem = "-".join("".join(kept)[:50].split()) or "session"
    return f"{stem}-{copy}.{kind}" if copy > 1 else f"{stem}.{kind}"


def write_new(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Never over an existing file, and never half of one."""
    try:
        file = path.open("xb")
        try:
            with file:
                file.writelines([content] if isinstance(content, bytes) else content)
        except BaseException:
            path.unlink()
            raise
    except FileExistsError:
        raise Conflict(f"{path} exists, and is never overwritten. Choose another name.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Invalid(f"Cannot write {str(path)[:500]!r}: {cause}.") from None


def require_writable(path: Path) -> None:
    """Raises now what `write_new` would raise once the work is done."""
    write_new(path, b"")
    path.unlink()


def save(transcript: Transcript, cwd: str, typed: str, kind: Format, read: ReadOriginal) -> Path:
    """Write the export to this file, or under a free name in this folder."""
    path = Path(cwd, os.path.expanduser(typed.strip("\"'")))
    if os.path.isdir(path):
        names = (path / file_name(transcript.record, kind, copy) for copy in range(1, 10_000))
        path = next(name for name in names if not os.path.lexists(name))
    write_new(path, exported(transcript, kind, read))
    return path


def exported(
    transcript: Transcript, kind: Format, read: ReadOriginal, message_id: str | None = None
) -> Iterator[bytes]:
    """The file, in pieces. JSON Lines has every branch and file, the others the shown branch."""
    if kind == "jsonl":
        return transfer.jsonl_pieces(transcript, read)
    return iter([_whole(transcript, kind, message_id)])


def _whole(transcript: Transcript, kind: Format, message_id: str | None) -> bytes:
    if kind in ("csv", "xlsx"):
        entries = [own for own in transcript.entries if own.message.id == message_id]
        return table_of(
            [own.message for own in (entries if message_id else transcript.branch())], kind
        )
    from breezed.render import document

    title = transcript.record.name or transcript.record.first_message[:80] or "Session"
    messages = [entry.message for entry in transcript.branch()]
    write = document.as_html if kind == "html" else document.as_markdown
    return printable(write(title, messages)).encode()


def sheet_of(transcript: Transcript, kind: str, message_id: str | None = None) -> bytes:
    """The evidence sheet of this answer, or else of the last that has verdicts."""
    from breezed.render import sheet

    chosen = (own for own in transcript.entries if own.message.id == message_id)
    for entry in chosen if message_id else reversed(transcript.branch()):
        if entry.message.sources:
            title = transcript.record.name or transcript.record.first_message[:80]
            return sheet.written(entry.message, title, kind)
    raise Invalid("There is no such answer with sources, and so no evidence sheet.")


def table_of(messages: list[Message], kind: Format) -> bytes:
    """The last table in these messages, as CSV or as a workbook."""
    from breezed.render import tables

    for found in (message.sources for message in reversed(messages)):
        if found and found.table:
            return (tables.as_csv if kind == "csv" else tables.as_xlsx)(found.table, found)
    raise Invalid("There is no table to export as CSV or XLSX. Make one with /table.")
