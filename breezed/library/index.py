"""`index.db`: derived from the user's files, so it can be deleted at any time and is built anew."""

import os
import sqlite3
from pathlib import Path

import msgspec

from breezed.documents.document import Document
from breezed.library import terms
from breezed.library.chunks import Chunk, chunks_of
from breezed.library.walk import File
from breezed.models.small.wire import DIGEST_BYTES

VERSION = 3  # Raise it when the tables, `terms.indexable` or a format's reading change.
CHUNK_BITS = 20  # A chunk's id is its file's id, and then its place in the file in so many bits.
OPENING_CHARS = 1000  # A cover page says whose report it is, and of which year.

# The words tables keep no text, so deleting a row takes the words that it was given.
_WORDS = (
    """content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'\""""
)
_TABLES = f"""
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, stamp TEXT NOT NULL, device INTEGER NOT NULL,
    state TEXT NOT NULL, error TEXT, about BLOB, name TEXT, opening TEXT,
    scan TEXT);  -- The digest of a file with pages to recognise.
CREATE INDEX IF NOT EXISTS files_by_state ON files (state);
CREATE TABLE IF NOT EXISTS folders (path BLOB PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, chunk BLOB NOT NULL);
CREATE VIRTUAL TABLE chunk_words USING fts5 (text, context, {_WORDS});
CREATE VIRTUAL TABLE file_words USING fts5 (name, opening, {_WORDS});
-- The file in hand, while it might bring the indexer down.
CREATE TABLE IF NOT EXISTS risks (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, tries INTEGER);
-- Files that an earlier release read. They are served until they have been read again.
CREATE TABLE IF NOT EXISTS outdated (file INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS unrecognised (file INTEGER PRIMARY KEY, is_picture INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS recognised (
    digest TEXT, page INTEGER, result BLOB NOT NULL, PRIMARY KEY (digest, page));
-- `next` is the id of its first chunk that has no vector yet.
CREATE TABLE IF NOT EXISTS unembedded (file INTEGER PRIMARY KEY, next INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS embedder (name TEXT NOT NULL);
-- A row holds `count` vectors of a run of chunks, and has the id of the first of those.
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, count INTEGER, records BLOB);
-- Those of files that were just changed or moved, so that the same text is not embedded again.
CREATE TABLE IF NOT EXISTS spare_vectors (digest BLOB PRIMARY KEY, record BLOB);
PRAGMA user_version = {VERSION};
"""
READ, FAILED, NOT_A_DOCUMENT = "read", "failed", "other"  # A file's states.
_encode, _decode_chunk = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Chunk).decode


def path_in(data_dir: Path) -> Path:
    return data_dir / "index.db"


def remove(path: Path) -> None:
    """With its write-ahead log."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def for_reading(path: Path) -> sqlite3.Connection | None:
    """None until the indexer has made it. One of an earlier version can be searched by words."""
    if not path.exists():
        return None
    db = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    try:
        if 0 < version_of(db) <= VERSION:
            return db
    except sqlite3.Error:
        db.close()
        raise
    db.close()
    return None


def for_writing(path: Path) -> sqlite3.Connection:
    """One of an earlier version is upgraded, and one of a later version is replaced."""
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
        db.executescript(f"BEGIN; {_TABLES} COMMIT;")
    elif version_of(db) < VERSION:
        _upgrade(db)
    return db


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_damage(error: Exception) -> bool:
    """Whether an error shows that the index itself is broken. Nothing less may delete it."""
    name = getattr(error, "sqlite_errorname", "")
    is_corrupt = name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    is_maimed = name == "SQLITE_ERROR" and str(error).startswith(("no such", "vtable", "invalid"))
    return is_corrupt or is_maimed or isinstance(error, msgspec.DecodeError)


def _upgrade(db: sqlite3.Connection) -> None:
    """In one transaction, so that searches have the old index until they have the new one.

    The words are indexed anew, since a row can only be deleted by the words that it was given.
    """
    column = "ALTER TABLE files ADD COLUMN scan TEXT;" if version_of(db) == 1 else ""
    db.executescript(f"BEGIN; DROP TABLE chunk_words; DROP TABLE file_words; {column} {_TABLES}")
    with db:
        db.execute("INSERT OR IGNORE INTO outdated SELECT id FROM files")
        query = "SELECT id, name, opening FROM files WHERE state = ?"
        for file_id, named, opening in db.execute(query, (READ,)).fetchall():
            chunks = chunks_in(db, *chunk_ids(file_id))
            _index_words(db, file_id, named, opening, [(own, own.text) for own in chunks.values()])


def chunks_in(db: sqlite3.Connection, first: int, last: int, most: int = -1) -> dict[int, Chunk]:
    """By their ids, in order."""
    query = "SELECT id, chunk FROM chunks WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?"
    return {key: _decode_chunk(own) for key, own in db.execute(query, (first, last, most))}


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
    db.executemany("INSERT INTO chunks VALUES (?, ?)", zip(ids, map(_encode, chunks), strict=True))
    _index_words(db, file_id, named, opening, list(zip(chunks, texts, strict=True)))


def forget(db: sqlite3.Connection, path: str) -> None:
    """Take a file out, if it is in."""
    query = "SELECT id, name, opening FROM files WHERE path = ?"
    for file_id, named, opening in db.execute(query, (os.fsencode(path),)).fetchall():
        own = chunk_ids(file_id)
        for key, chunk in chunks_in(db, *own).items():
            _unindex(db, "chunk_words", "text, context", key, *_words(chunk, chunk.text, named))
        if named is not None:
            _unindex(db, "file_words", "name, opening", file_id, named, opening)
        query = "SELECT length(records) / count, records FROM vectors WHERE id BETWEEN ? AND ?"
        for size, records in db.execute(query, own).fetchall():
            apart = (records[at : at + size] for at in range(0, len(records), size))
            rows = ((record[:DIGEST_BYTES], record) for record in apart)
            db.executemany("INSERT OR IGNORE INTO spare_vectors VALUES (?, ?)", rows)
        for table in ("chunks", "vectors"):
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", own)
        for table in ("unrecognised", "unembedded", "outdated"):
            db.execute(f"DELETE FROM {table} WHERE file = ?", (file_id,))
        db.execute("DELETE FROM files WHERE id = ?", (file_id,))


def _index_words(
    db: sqlite3.Connection, file_id: int, named: str, opening: str, chunks: list[tuple[Chunk, str]]
) -> None:
    """And put the file in line for the embedder. Each chunk comes with its text."""
    first, _ = chunk_ids(file_id)
    query = "INSERT INTO file_words (rowid, name, opening) VALUES (?, ?, ?)"
    db.execute(query, (file_id, named, opening))
    rows = ((key, *_words(*own, named)) for key, own in enumerate(chunks, first))
    db.executemany("INSERT INTO chunk_words (rowid, text, context) VALUES (?, ?, ?)", rows)
    db.execute("INSERT OR REPLACE INTO unembedded VALUES (?, ?)", (file_id, first))


def _words(chunk: Chunk, text: str, named: str) -> tuple[str, str]:
    heading = terms.indexable(chunk.heading.text[:200]) if chunk.heading else ""
    return terms.indexable(text), f"{named} {heading}"


def _unindex(db: sqlite3.Connection, table: str, columns: str, *row: object) -> None:
    db.execute(f"INSERT INTO {table} ({table}, rowid, {columns}) VALUES ('delete', ?, ?, ?)", row)
