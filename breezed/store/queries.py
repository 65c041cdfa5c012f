"""Each function takes the connection first, and runs on the store's thread."""

import re
from collections.abc import Sequence
from sqlite3 import Connection

import msgspec

from breezed.evidence.words import UNSPACED, fold
from breezed.store.records import Attached, Entry, SessionRecord, SessionState, Transcript

_encode = msgspec.json.encode
_decode_entry = msgspec.json.Decoder(Entry).decode
_UNSPACED = re.compile(f"[{UNSPACED}]")
_COLUMNS = "id, cwd, created, modified, name, leaf_id, message_count, first_message"


def count_start(db: Connection) -> int:
    db.execute("UPDATE starts SET count = count + 1")
    return int(db.execute("SELECT count FROM starts").fetchone()[0])


def save(db: Connection, record: SessionRecord, entries: Sequence[Entry] = ()) -> None:
    *columns, state = msgspec.structs.astuple(record)
    db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*columns, _encode(state)))
    for entry in entries:
        key = (record.id, entry.message.id)
        db.execute(
            "INSERT INTO messages (session_id, id, entry) VALUES (?, ?, ?)"
            " ON CONFLICT (session_id, id) DO UPDATE SET entry = excluded.entry",
            (*key, _encode(entry)),
        )
        (seq,) = db.execute("SELECT seq FROM messages WHERE session_id = ? AND id = ?", key).fetchone()
        db.execute("INSERT OR REPLACE INTO search (rowid, text) VALUES (?, ?)", (seq, _spaced(entry.message.text)))


def save_transcript(db: Connection, transcript: Transcript) -> None:
    save(db, transcript.record, transcript.entries)
    for message_id, files in transcript.attached.items():
        db.execute(
            "INSERT OR REPLACE INTO attachments VALUES (?, ?, ?)", (transcript.record.id, message_id, _encode(files))
        )


def add_transcript(db: Connection, transcript: Transcript) -> bool:
    """False when the session is there already."""
    if db.execute("SELECT 1 FROM sessions WHERE id = ?", (transcript.record.id,)).fetchone():
        return False
    save_transcript(db, transcript)
    return True


def load(db: Connection, session_id: str, with_attachments: bool = False) -> Transcript | None:
    row = db.execute(f"SELECT {_COLUMNS}, state FROM sessions WHERE id = ?", (session_id,)).fetchone()
    if row is None:
        return None
    record = SessionRecord(*row[:-1])
    record.state = msgspec.json.decode(row[-1], type=SessionState)
    rows = db.execute("SELECT entry FROM messages WHERE session_id = ? ORDER BY seq", (session_id,))
    entries = [_decode_entry(entry) for (entry,) in rows]
    with_files = [entry.message.id for entry in entries if with_attachments and entry.message.attachments]
    return Transcript(record, entries, attachments(db, session_id, with_files))


def attachments(db: Connection, session_id: str, message_ids: Sequence[str]) -> dict[str, list[Attached]]:
    query = "SELECT files FROM attachments WHERE session_id = ? AND message_id = ?"
    rows = ((message_id, db.execute(query, (session_id, message_id)).fetchone()) for message_id in message_ids)
    return {message_id: msgspec.json.decode(row[0], type=list[Attached]) for message_id, row in rows if row}


def list_sessions(db: Connection, cwd: str | None, text: str | None, limit: int, offset: int) -> list[SessionRecord]:
    db.create_function("fold", 1, fold)  # SQLite's own `lower` knows only ASCII.
    conditions, values = ["1"], list[object]()
    if cwd is not None:
        conditions.append("cwd = ?")
        values.append(cwd)
    # Each word is quoted, so that nothing a user types is search syntax. They may be in different messages.
    for word in (text or "").replace("\x00", " ").split()[:16]:
        conditions.append(
            "(instr(fold(coalesce(name, '')), ?) OR id IN"
            " (SELECT session_id FROM messages WHERE seq IN (SELECT rowid FROM search WHERE search MATCH ?)))"
        )
        values += [fold(word), '"' + _spaced(word).replace('"', '""') + '"*']
    query = f"SELECT {_COLUMNS} FROM sessions WHERE {' AND '.join(conditions)} ORDER BY modified DESC LIMIT ? OFFSET ?"
    return [SessionRecord(*row) for row in db.execute(query, (*values, limit, offset))]


def delete(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM search WHERE rowid IN (SELECT seq FROM messages WHERE session_id = ?)", (session_id,))
    for table, column in (("messages", "session_id"), ("attachments", "session_id"), ("sessions", "id")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (session_id,))
    db.execute("INSERT INTO search (search) VALUES ('optimize')")  # Until a merge, the index keeps deleted words.


def empty_log(db: Connection) -> None:
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _spaced(text: str) -> str:
    """In scripts without spaces each character is a word, and a search is a phrase of them."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)
