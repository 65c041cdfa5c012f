"""A session as a file."""

import re
from typing import Literal

from breezed.errors import Invalid
from breezed.store import transfer
from breezed.store.records import SessionRecord, Transcript

Format = Literal["html", "md", "jsonl"]
MEDIA_TYPES: dict[Format, str] = {
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "jsonl": "application/x-ndjson",
}


def format_of(path: str) -> Format:
    """By the file's ending. A folder, or no path at all, means HTML."""
    suffix = re.search(r"(?<=[^/.])\.(\w+)\W?$", path.lower())
    kinds: dict[str, Format] = {"html": "html", "htm": "html", "md": "md", "markdown": "md", "jsonl": "jsonl"}
    if suffix and suffix[1] not in kinds:
        raise Invalid("An export's name must end in .html, .md or .jsonl.")
    return kinds[suffix[1]] if suffix else "html"


def file_name(record: SessionRecord, kind: Format, copy: int = 1) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", (record.name or record.first_message).lower())[:50].strip("-") or "session"
    return f"{stem}{f'-{copy}' * (copy > 1)}.{kind}"


def exported(transcript: Transcript, kind: Format) -> bytes:
    if kind == "jsonl":
        return transfer.to_jsonl(transcript)
    from breezed.render import document

    title = transcript.record.name or transcript.record.first_message[:80] or "Session"
    messages = [entry.message for entry in transcript.branch()]
    return (document.as_html if kind == "html" else document.as_markdown)(title, messages).encode()
