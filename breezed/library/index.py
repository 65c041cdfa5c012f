"""`index.db`: derived from the user's files, so it can be deleted at any time and is built anew."""

import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

import msgspec

from breezed.documents.document import Document
from breezed.library import terms
from breezed.library.chunks import Chunk, chunks_of

VERSION = 2  # Raise it when the tables, `terms.indexable` or a format's reading change.
CHUNK_BITS = 20  # A chunk's id is its file's id, and then its place in the file in so many bits.
OPENING_CHARS = 1000  # A cover page says whose report it is, and of which year.

# The words tables keep no text, so deleting a row takes the words that it was given.
_WORDS = (
    """content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'\""""
)
_SCHEMA = f"""
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, stamp TEXT NOT NULL, device INTEGER NOT NULL,
    state TEXT NOT NULL, error TEXT, about BLOB, name TEXT, opening TEXT,
    scan TEXT);  -- The digest of a file with pages to recognise.
CREATE TABLE unrecognised (file INTEGER PRIMARY KEY, is_picture INTEGER NOT NULL);
CREATE TABLE recognised (
    digest TEXT, page INTEGER, result BLOB NOT NULL, PRIMARY KEY (digest, page));
CREATE INDEX files_by_state ON files (state);
CREATE TABLE folders (path BLOB PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, chunk BLOB NOT NULL);
CREATE VIRTUAL TABLE chunk_words USING fts5 (text, context, {_WORDS});
CREATE VIRTUAL TABLE file_words USING fts5 (name, opening, {_WORDS});
PRAGMA user_version = {VERSION};
"""
# A file's states. One is `reading` only while it might bring the indexer down.
READ, FAILED, NOT_A_DOCUMENT, READING = "read", "failed", "other", "reading"
_encode, decode_chunk = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Chunk).decode


class File(NamedTuple):
    """A file as the walk found it."""

    path: str
    stamp: str  # It differs whenever the content may.
    device: int


def path_in(data_dir: Path) -> Path:
    return data_dir / "index.db"


def remove(path: Path) -> None:
    """With its write-ahead log."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def for_reading(path: Path) -> sqlite3.Connection | None:
    """None until the indexer has made it."""
    if not path.exists():
        return None
    db = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    try:
        if db.execute("PRAGMA user_version").fetchone() == (VERSION,):
            return db
    except sqlite3.Error:
        db.close()
        raise
    db.close()
    return None


def for_writing(path: Path) -> sqlite3.Connection:
    """One of another version is replaced."""
    if existing := for_reading(path):
        existing.close()
    else:
        remove(path)
        path.touch(0o600)
    db = sqlite3.connect(path, timeout=30)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")  # A power cut may cost the last files, and no more.
    db.execute("PRAGMA secure_delete = FAST")
    if not existing:
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    return db


def under(folder: str) -> tuple[bytes, bytes]:
    """The range of the paths within a folder. "0" is the character after "/"."""
    base = os.fsencode(folder).rstrip(b"/")
    return base + b"/", base + b"0"


def chunk_ids(file_id: int) -> tuple[int, int]:
    """The first and the last that a file's chunks may have."""
    return file_id << CHUNK_BITS, (file_id + 1 << CHUNK_BITS) - 1


def note(db: sqlite3.Connection, file: File, state: str, error: str | None = None) -> int:
    """Record a file with no text, in place of what was known of it. Returns its id."""
    forget(db, file.path)
    row = (os.fsencode(file.path), file.stamp, file.device, state, error)
    query = "INSERT INTO files (path, stamp, device, state, error) VALUES (?, ?, ?, ?, ?)"
    return db.execute(query, row).lastrowid or 0


def put(db: sqlite3.Connection, file: File, document: Document, name: str) -> None:
    """`name` is the file's path from its library folder."""
    file_id, chunks = note(db, file, READ), list(chunks_of(document.blocks))
    texts = [chunk.text for chunk in chunks]
    ids = range(chunk_ids(file_id)[0], chunk_ids(file_id)[0] + len(chunks))
    own = {"title": name, "blocks": [], "size": sum(map(len, texts)) + len(texts)}
    about = _encode(msgspec.structs.replace(document, **own))
    named = (
        f"{terms.indexable_name(os.path.splitext(name)[0])} {terms.indexable(document.title[:200])}"
    )
    opening = terms.indexable(" ".join(texts[:3])[:OPENING_CHARS])
    db.execute(
        "UPDATE files SET about = ?, name = ?, opening = ? WHERE id = ?",
        (about, named, opening, file_id),
    )
    db.execute(
        "INSERT INTO file_words (rowid, name, opening) VALUES (?, ?, ?)", (file_id, named, opening)
    )
    db.executemany("INSERT INTO chunks VALUES (?, ?)", zip(ids, map(_encode, chunks), strict=True))
    rows = (
        (key, *_words(chunk, text, named))
        for key, chunk, text in zip(ids, chunks, texts, strict=True)
    )
    db.executemany("INSERT INTO chunk_words (rowid, text, context) VALUES (?, ?, ?)", rows)


def forget(db: sqlite3.Connection, path: str) -> None:
    """Take a file out, if it is in."""
    query = "SELECT id, name, opening FROM files WHERE path = ?"
    for file_id, named, opening in db.execute(query, (os.fsencode(path),)).fetchall():
        own = "FROM chunks WHERE id BETWEEN ? AND ?"
        for key, encoded in db.execute(f"SELECT id, chunk {own}", chunk_ids(file_id)).fetchall():
            chunk = decode_chunk(encoded)
            _unindex(db, "chunk_words", "text, context", key, *_words(chunk, chunk.text, named))
        if named is not None:
            _unindex(db, "file_words", "name, opening", file_id, named, opening)
        db.execute(f"DELETE {own}", chunk_ids(file_id))
        db.execute("DELETE FROM unrecognised WHERE file = ?", (file_id,))
        db.execute("DELETE FROM files WHERE id = ?", (file_id,))


def _words(chunk: Chunk, text: str, named: str) -> tuple[str, str]:
    heading = terms.indexable(chunk.heading.text[:200]) if chunk.heading else ""
    return terms.indexable(text), f"{named} {heading}"


def _unindex(db: sqlite3.Connection, table: str, columns: str, *row: object) -> None:
    db.execute(f"INSERT INTO {table} ({table}, rowid, {columns}) VALUES ('delete', ?, ?, ?)", row)
