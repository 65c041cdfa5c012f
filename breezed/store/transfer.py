"""Sessions in and out: breezed's own JSON Lines, and the exports of other products."""

import base64
import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from breezed.documents.writing import as_markdown
from breezed.errors import Invalid, NotFound, TooLarge
from breezed.limits import MIB
from breezed.patterns import regex
from breezed.service.logfile import printable_json
from breezed.store.originals import digest_of
from breezed.store.records import (
    Attached,
    Entry,
    SessionRecord,
    SessionState,
    Transcript,
    timestamp,
)
from breezed_protocol import Message
from breezed_protocol.parts import NoInput, SourcesOutput, SourcesPart, TextPart

# Takes a file's digest, an offset and a size, as `originals.part` does.
ReadOriginal = Callable[[str, int, int], bytes | None]

FORMAT = 3
PIECE_BYTES = 3 * MIB  # A multiple of three, so that the pieces' base64 can be joined.
FILE_BYTES = 1024 * MIB
PREVIEW_CHARS = 200
_HALF_PAIR = regex("[\ud800-\udfff]")


class _Head(msgspec.Struct, tag="session"):
    format: int
    session: SessionRecord


class _Line(msgspec.Struct, tag="message", omit_defaults=True):
    entry: Entry
    attached: list[Attached] = []


def to_jsonl(transcript: Transcript, version: int = FORMAT) -> bytes:
    """A line for the session, and one for each message of every branch."""
    lines = [
        _Line(entry, transcript.attached.get(entry.message.id, [])) for entry in transcript.entries
    ]
    return msgspec.json.Encoder().encode_lines([_Head(version, transcript.record), *lines])


def jsonl_pieces(transcript: Transcript, read: ReadOriginal) -> Iterator[bytes]:
    """The same lines with the bytes of the files, of which only a piece is held at a time."""
    yield printable_json(msgspec.json.encode(_Head(FORMAT, transcript.record))) + b"\n"
    for entry in transcript.entries:
        files = transcript.attached.get(entry.message.id, [])
        line = printable_json(msgspec.json.encode(_Line(entry)))
        yield line.removesuffix(b"}") + b',"attached":[' if files else line + b"\n"
        for number, file in enumerate(files, 1):
            yield from _file_pieces(file, read)
            yield b"," if number < len(files) else b"]}\n"


def _file_pieces(file: Attached, read: ReadOriginal) -> Iterator[bytes]:
    if file.document and not file.is_image:  # For programs that read format 1.
        file = msgspec.structs.replace(file, text=as_markdown(file.document.blocks))
    head, offset = printable_json(msgspec.json.encode(file)), 0
    if (piece := read(file.original, offset, PIECE_BYTES)) is None:
        yield head
        return
    yield head.removesuffix(b"}") + b',"data":"'
    while piece:
        yield base64.b64encode(piece)
        offset += len(piece)
        if (piece := read(file.original, offset, PIECE_BYTES)) is None:
            raise NotFound("The chat was deleted while it was being exported.")
    yield b'"}'


def read_file(path: Path, cwd: str, tell: Callable[[str], object] = print) -> list[Transcript]:
    """Ids follow from the content, so importing a file twice adds nothing.

    A chat of another product that cannot be read is left out, and `tell` is told which.
    """
    try:
        if not path.is_file():
            raise NotFound(f"There is no file {path}.")
        found: list[Transcript] = []
        failures: list[tuple[str, Exception]] = []
        for text in _texts(path):
            is_own = re.match(r'\s*\{[^\n]*"type"\s*:\s*"session"', text[:100_000])
            found += _own(text) if is_own else _foreign_chats(text, cwd, failures)
        if failures and not found:
            raise failures[0][1]
        for name, cause in failures:
            tell(f"{name} was left out: {cause}.")
        return found
    except UnicodeDecodeError:
        raise Invalid(
            f"{path} is no whole zip file, and not UTF-8 text. Export it again."
        ) from None
    except (OSError, ValueError, OverflowError, RecursionError, zipfile.BadZipFile) as error:
        raise Invalid(
            f"Cannot import {path}: {error}. It must be an export of breezed, Open WebUI, ChatGPT"
            " or Claude."
        ) from None


def _texts(path: Path) -> Iterator[str]:
    """The file itself, or the conversations in a zip file."""

    def require_small(size: int) -> None:
        if size > FILE_BYTES:
            raise TooLarge(f"The chats in {path} take over {FILE_BYTES // MIB} MiB. Split them.")

    if not zipfile.is_zipfile(path):
        require_small(path.stat().st_size)
        yield path.read_text(encoding="utf-8-sig")
        return
    with zipfile.ZipFile(path) as archive:
        wanted = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
        if not (members := [m for m in archive.infolist() if wanted.fullmatch(m.filename)]):
            raise ValueError("it has no conversations.json")
        require_small(sum(member.file_size for member in members))
        yield from (archive.read(member).decode("utf-8-sig") for member in members)


def _foreign_chats(text: str, cwd: str, failures: list[tuple[str, Exception]]) -> list[Transcript]:
    chats, found = json.loads(text), []  # msgspec refuses half of a surrogate pair.
    for number, chat in enumerate(chats if isinstance(chats, list) else [chats], 1):
        try:
            whole = _HALF_PAIR.sub("\ufffd", json.dumps(chat, ensure_ascii=False))
            found.append(_foreign(msgspec.convert(json.loads(whole), dict[str, Any]), cwd))
        except (ValueError, OverflowError, OSError) as error:
            title = (chat.get("title") or chat.get("name")) if isinstance(chat, dict) else None
            failures.append((f"Chat {number} ({title or 'untitled'!r:.80})", error))
    return found


def _own(text: str) -> Iterator[Transcript]:
    found: list[Transcript] = []
    versions: list[int] = []
    for number, raw in enumerate(text.split("\n"), 1):
        try:
            line = msgspec.json.decode(raw, type=_Head | _Line) if raw.strip() else None
        except msgspec.DecodeError as error:
            raise ValueError(f"line {number}: {error}") from None
        if isinstance(line, _Head):
            if line.format > FORMAT:
                raise ValueError(f"a newer breezed wrote it (format {line.format})")
            versions.append(line.format)
            found.append(Transcript(line.session, [], {}))
        elif line and found:
            found[-1].entries.append(line.entry)
            if line.attached:
                found[-1].attached[line.entry.message.id] = list(map(_vouched, line.attached))
    for transcript, version in zip(found, versions, strict=True):
        parents = {entry.message.id: entry.parent_id for entry in transcript.entries}
        if len(list(_parents_first(parents))) != len(
            transcript.entries
        ) or transcript.record.leaf_id not in (
            *parents,
            None,
        ):
            raise ValueError("its messages do not form a tree, so it is cut short or was edited")
        # In its own format, so that a file has the id that an earlier release gave it.
        transcript.record.id = _id_for(to_jsonl(transcript, version))
        transcript.record.state.has_outside_text = True
        yield transcript


def _vouched(file: Attached) -> Attached:
    """An imported file is known by the digest of its own bytes, whatever the export claims."""
    return msgspec.structs.replace(file, original=digest_of(file.data) if file.data else "")


def _foreign(chat: dict[str, Any], cwd: str) -> Transcript:
    from breezed.store import foreign

    title, nodes, leaf = foreign.chat_in(chat)
    entries: list[Entry] = []
    # For each node, itself or its closest ancestor that is shown.
    nearest: dict[str | None, str | None] = {}
    for key in _parents_first(
        {key: item.parent if item.parent in nodes else None for key, item in nodes.items()}
    ):
        item = nodes[key]
        nearest[key] = nearest.get(item.parent)
        if item.role in ("user", "assistant") and item.text.strip():
            shown = Message(
                key,
                "user" if item.role == "user" else "assistant",
                [TextPart(item.text)],
                _time(item.time),
            )
            if item.sources:
                found = SourcesOutput(item.sources, [])
                shown.parts.insert(
                    0, SourcesPart(f"{key}-sources", "output-available", NoInput(), found)
                )
            entries.append(Entry(shown, nearest[key]))
            nearest[key] = key
    times = sorted(entry.message.created_at for entry in entries) or [timestamp()]
    record = SessionRecord(
        _id_for(msgspec.json.encode([title, nodes])),
        cwd,
        times[0],
        times[-1],
        str(title) if title else None,
    )
    record.leaf_id = nearest.get(str(leaf)) or (entries[-1].message.id if entries else None)
    record.state = SessionState(has_outside_text=True)
    transcript = Transcript(record, entries, {})
    describe(record, transcript.branch())
    return transcript


def holds(stored: Transcript, other: Transcript) -> bool:
    """Whether importing `other` would only repeat what is stored."""
    texts = {entry.message.id: entry.message.text for entry in stored.entries}
    return all(texts.get(entry.message.id) == entry.message.text for entry in other.entries)


def describe(record: SessionRecord, branch: list[Entry]) -> None:
    """Fill in what the list of sessions shows."""
    record.leaf_id = branch[-1].message.id if branch else None
    record.message_count = len(branch)
    record.first_message = branch[0].message.text[:PREVIEW_CHARS] if branch else ""


def _parents_first(parents: dict[str, str | None]) -> Iterator[str]:
    """Nodes that no root leads to, as in a cycle, are left out."""
    children: dict[str | None, list[str]] = {}
    for key, parent in parents.items():
        children.setdefault(parent, []).append(key)
    waiting = children.get(None, [])
    for key in waiting:
        yield key
        waiting += children.get(key, [])


def _id_for(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _time(seconds: float | None) -> str:
    if not seconds:
        return timestamp()
    return timestamp(datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC))
