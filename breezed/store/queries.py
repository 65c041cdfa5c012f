"""Each function takes the connection first, and runs on the store's thread."""

import contextlib
from collections.abc import Sequence
from itertools import islice
from sqlite3 import Connection

import msgspec
from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.errors import NotFound
from breezed.store import index, originals
from breezed.store.records import Attached, Entry, SessionRecord, SessionState, Transcript
from breezed_protocol import Message
from breezed_protocol.parts import TextPart

_encode = msgspec.json.encode
_decode_entry = msgspec.json.Decoder(Entry).decode
DAMAGED = "(This message is damaged, and cannot be read.)"
SEARCH_WORDS = 16
_COLUMNS = "id, cwd, created, modified, name, leaf_id, message_count, first_message"


def count_start(db: Connection) -> int:
    """How often the daemon has started. Event ids rise with it."""
    db.execute("UPDATE starts SET count = count + 1")
    return int(db.execute("SELECT count FROM starts").fetchone()[0])


def save(db: Connection, record: SessionRecord, entries: Sequence[Entry] = ()) -> None:
    """Add or replace the session and these messages."""
    *columns, state = msgspec.structs.astuple(record)
    db.execute(
        "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*columns, _encode(state)),
    )
    for entry in entries:
        key = (record.id, entry.message.id)
        db.execute(
            "INSERT INTO messages (session_id, id, entry) VALUES (?, ?, ?)"
            " ON CONFLICT (session_id, id) DO UPDATE SET entry = excluded.entry",
            (*key, _encode(entry)),
        )
        (seq,) = db.execute(
            "SELECT seq FROM messages WHERE session_id = ? AND id = ?", key
        ).fetchone()
        index.put(db, seq, record.id, entry.searched_text)


def save_transcript(db: Connection, transcript: Transcript) -> None:
    """As `save`, with the attachments."""
    save(db, transcript.record, transcript.entries)
    session_id = transcript.record.id
    for message_id, files in transcript.attached.items():
        row = (session_id, message_id, _encode([originals.put(db, session_id, f) for f in files]))
        db.execute("INSERT OR REPLACE INTO attachments VALUES (?, ?, ?)", row)


def add_transcript(db: Connection, transcript: Transcript) -> bool:
    """False when the session is there already."""
    if db.execute("SELECT 1 FROM sessions WHERE id = ?", (transcript.record.id,)).fetchone():
        return False
    save_transcript(db, transcript)
    return True


def load(db: Connection, session_id: str, with_attachments: bool = False) -> Transcript | None:
    """None if there is no such session."""
    row = db.execute(
        f"SELECT {_COLUMNS}, state FROM sessions WHERE id = ?", (session_id,)
    ).fetchone()
    if row is None:
        return None
    record = SessionRecord(*row[:-1])
    record.state = SessionState(has_outside_text=True)  # The cautious side, if its own is damaged.
    with contextlib.suppress(ValueError, TypeError):
        record.state = msgspec.json.decode(row[-1], type=SessionState)
    query, entries = (
        "SELECT id, entry FROM messages WHERE session_id = ? ORDER BY seq",
        list[Entry](),
    )
    for key, stored in db.execute(query, (session_id,)):
        try:
            entries.append(_decode_entry(stored))
        except (ValueError, TypeError):  # It keeps its place, so that the messages after it do.
            stand_in = Message(key, "assistant", [TextPart(DAMAGED)], record.modified)
            entries.append(Entry(stand_in, entries[-1].message.id if entries else None))
    with_files = [
        entry.message.id for entry in entries if with_attachments and entry.message.attachments
    ]
    return Transcript(record, entries, attachments(db, session_id, with_files))


def require(db: Connection, session_id: str) -> Transcript:
    """The session with its attachments, which must exist."""
    if transcript := load(db, session_id, with_attachments=True):
        return transcript
    raise NotFound(
        f"There is no session {session_id[:100]}. `breezed sessions list` shows their ids."
    )


def save_document(db: Connection, session_id: str, document: Document) -> None:
    """Store a newer reading of an attachment, for every message of the session that has it."""
    query = "SELECT message_id, files FROM attachments WHERE session_id = ? AND instr(files, ?)"
    for message_id, stored in db.execute(
        query, (session_id, document.original.encode())
    ).fetchall():
        files = [
            replace(file, document=document) if file.original == document.original else file
            for file in msgspec.json.decode(stored, type=list[Attached])
        ]
        db.execute(
            "UPDATE attachments SET files = ? WHERE session_id = ? AND message_id = ?",
            (msgspec.json.encode(files), session_id, message_id),
        )


def attachments(
    db: Connection, session_id: str, message_ids: Sequence[str]
) -> dict[str, list[Attached]]:
    """By message, without their originals' bytes."""
    query = "SELECT files FROM attachments WHERE session_id = ? AND message_id = ?"
    rows = (
        (message_id, db.execute(query, (session_id, message_id)).fetchone())
        for message_id in message_ids
    )
    return {
        message_id: msgspec.json.decode(row[0], type=list[Attached])
        for message_id, row in rows
        if row
    }


def list_sessions(
    db: Connection, cwd: str | None, text: str | None, limit: int | None, offset: int
) -> list[SessionRecord]:
    """Newest first. Each word of `text` must be in the session's name or in some message of it."""
    typed = search_words(text)
    # One scan, for the word that is likeliest to be rare. The others are sought in what it finds.
    found = index.sessions_with(db, typed[0]) if typed else set()
    forms = {word: index.comparable(word) or word for word in typed}

    def matches(session_id: str, name: str | None) -> bool:
        named = _forms_of(name) if name and typed else ""
        return not typed or (
            (session_id in found or forms[typed[0]] in named)
            and all(forms[w] in named or index.first_with(db, session_id, w) for w in typed[1:])
        )

    query = "SELECT id, name FROM sessions WHERE ?1 IS NULL OR cwd = ?1 ORDER BY modified DESC"
    with contextlib.closing(db.execute(query, (cwd,))) as rows:
        matching = (session_id for session_id, name in rows if matches(session_id, name))
        ids = list(islice(matching, offset, None if limit is None else offset + limit))
    by_id = f"SELECT {_COLUMNS} FROM sessions WHERE id = ?"
    return [SessionRecord(*row) for key in ids for row in db.execute(by_id, (key,))]


def search_words(text: str | None) -> list[str]:
    """The longest first."""
    return sorted((text or "").split()[:SEARCH_WORDS], key=len, reverse=True)


def _forms_of(name: str) -> str:
    is_plain = name.isascii() and name.replace(" ", "").isalnum()
    return name.lower() if is_plain else f"{name} {index.comparable(name)}"


def delete(db: Connection, session_id: str) -> None:
    """Remove a session, whose rows `secure_delete` overwrites. `reclaim` removes its files."""
    index.remove(db, session_id)
    for table in ("messages", "original_uses", "prompts", "prompt_texts", "pages", "watches"):
        db.execute(f"DELETE FROM {table} WHERE session_id = ?", (session_id,))
    db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))


def delete_message(db: Connection, session_id: str, message_id: str) -> None:
    """One that nothing refers to."""
    key = (session_id, message_id)
    index.remove(db, session_id, message_id)
    db.execute("DELETE FROM messages WHERE session_id = ? AND id = ?", key)
    db.execute("DELETE FROM attachments WHERE session_id = ? AND message_id = ?", key)
