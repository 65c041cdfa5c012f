"""Sessions in and out: breezed's own JSON Lines, and the exports of Open WebUI and ChatGPT."""

import contextlib
import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from breezed.errors import Invalid, NotFound, TooLarge
from breezed.limits import MIB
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
from breezed_protocol.parts import NoInput, Source, SourcesOutput, SourcesPart, TextPart

FORMAT = 2
FILE_BYTES = 1024 * MIB
PREVIEW_CHARS = 200
PASSAGE_CHARS = 2000
_THOUGHT = re.compile(r'<details type="reasoning".*?</details>\s*', re.S)


class _Head(msgspec.Struct, tag="session"):
    format: int
    session: SessionRecord


class _Line(msgspec.Struct, tag="message", omit_defaults=True):
    entry: Entry
    attached: list[Attached] = []


class _WebUiSource(msgspec.Struct):
    document: list[str | None] = []
    metadata: list[dict[str, Any] | None] = []


class _WebUiMessage(msgspec.Struct, rename="camel"):
    sources: Any = None
    role: str = ""
    content: Any = ""
    parent_id: str | None = None
    timestamp: float | None = None


class _WebUiHistory(msgspec.Struct, rename="camel"):
    messages: dict[str, _WebUiMessage] = {}
    current_id: str | None = None


class _WebUiChat(msgspec.Struct):
    title: str | None = None
    history: _WebUiHistory | None = None
    messages: list[_WebUiMessage] = []


class _GptContent(msgspec.Struct):
    parts: list[Any] | None = None


class _GptMessage(msgspec.Struct):
    author: dict[str, Any]
    content: _GptContent
    create_time: float | None = None
    recipient: str | None = "all"


class _GptNode(msgspec.Struct):
    message: _GptMessage | None = None
    parent: str | None = None


class _Node(msgspec.Struct):
    parent: str | None
    role: str
    text: str
    time: float | None
    sources: list[Source] = []


def to_jsonl(transcript: Transcript, version: int = FORMAT) -> bytes:
    """A line for the session, and one for each message of every branch."""
    lines = [
        _Line(entry, transcript.attached.get(entry.message.id, [])) for entry in transcript.entries
    ]
    return msgspec.json.Encoder().encode_lines([_Head(version, transcript.record), *lines])


def read_file(path: Path, cwd: str) -> list[Transcript]:
    """Ids follow from the content, so importing a file twice adds nothing."""
    try:
        if not path.is_file():
            raise NotFound(f"There is no file {path}.")
        if path.stat().st_size > FILE_BYTES:
            raise TooLarge(f"{path} is over {FILE_BYTES // MIB} MiB. Split it.")
        text = path.read_text(encoding="utf-8-sig")
        if re.match(r'\s*\{[^\n]*"type"\s*:\s*"session"', text[:100_000]):
            return list(_own(text))
        chats = msgspec.json.decode(text, type=list[dict[str, Any]] | dict[str, Any])
        return [_foreign(chat, cwd) for chat in (chats if isinstance(chats, list) else [chats])]
    except UnicodeDecodeError:
        raise Invalid(
            f"{path} is not UTF-8 text. Unpack it if it is a zip file, or save it again as UTF-8."
        ) from None
    except (OSError, ValueError, OverflowError, RecursionError) as error:
        raise Invalid(
            f"Cannot import {path}: {error}. It must be an export of breezed, Open WebUI or"
            " ChatGPT."
        ) from None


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
    nodes: dict[str, _Node] = {}
    if "mapping" in chat:
        title, leaf = chat.get("title"), chat.get("current_node")
        for key, node in msgspec.convert(chat["mapping"], dict[str, _GptNode]).items():
            said = node.message or _GptMessage({}, _GptContent())
            text = "\n".join(part for part in said.content.parts or () if isinstance(part, str))
            text = (
                re.sub("\ue200[^\ue201]*\ue201", "", text)
                if said.recipient in ("all", None)
                else ""
            )
            nodes[key] = _Node(node.parent, str(said.author.get("role")), text, said.create_time)
    elif chat.keys() & {"chat", "history", "messages"}:
        body = msgspec.convert(chat.get("chat", chat), _WebUiChat)
        tree = body.history or _WebUiHistory()
        title, leaf = chat.get("title") or body.title, tree.current_id
        for key, message in (
            tree.messages or {str(n): m for n, m in enumerate(body.messages)}
        ).items():
            parent = message.parent_id if tree.messages else next(reversed(nodes), None)
            text = _THOUGHT.sub("", message.content) if isinstance(message.content, str) else ""
            nodes[key] = _Node(
                parent, message.role, text, message.timestamp, _web_ui_sources(message.sources)
            )
    else:
        raise ValueError("it holds no chats")

    entries: list[Entry] = []
    nearest: dict[
        str | None, str | None
    ] = {}  # For each node, itself or its closest ancestor that is shown.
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


def _web_ui_sources(listed: object) -> list[Source]:
    """Open WebUI numbers its sources by each passage's origin, in the order that they first
    appear.
    """
    found: dict[str, Source] = {}
    with contextlib.suppress(msgspec.ValidationError):  # The chat is worth having without them.
        for item in msgspec.convert(listed or [], list[_WebUiSource]):
            for passage, about in zip(
                item.document, (about or {} for about in item.metadata), strict=False
            ):
                origin = str(about.get("source") or "")
                title, url = (
                    str(about.get("title") or about.get("name") or origin),
                    origin * ("://" in origin),
                )
                source = found.setdefault(
                    origin, Source(len(found) + 1, title[:PREVIEW_CHARS], url, [])
                )
                source.passages += [passage[:PASSAGE_CHARS]] if passage else []
    return list(found.values())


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
