"""The bytes of attached files. Each is stored once, for as long as any session uses it."""

import hashlib
from sqlite3 import Connection

from msgspec.structs import replace

from breezed.store.records import Attached


def digest_of(data: bytes) -> str:
    """The name under which these bytes are stored."""
    return hashlib.sha256(data).hexdigest()


def put(db: Connection, session_id: str, file: Attached) -> Attached:
    """Note that the session uses the file. Returns it without its bytes, which are stored apart."""
    if file.original:
        if file.data is not None:
            db.execute("INSERT OR IGNORE INTO originals VALUES (?, ?)", (file.original, file.data))
        use = (session_id, file.original, file.name)
        db.execute("INSERT OR IGNORE INTO original_uses VALUES (?, ?, ?)", use)
    return replace(file, data=None)


def get(db: Connection, digest: str) -> tuple[str, bytes] | None:
    """A name that the file was given, and its bytes."""
    query = "SELECT name, data FROM originals JOIN original_uses USING (digest) WHERE digest = ?"
    found: tuple[str, bytes] | None = db.execute(f"{query} LIMIT 1", (digest,)).fetchone()
    return found


def release(db: Connection, session_id: str) -> None:
    """Delete the files that no other session uses."""
    query = "SELECT digest FROM original_uses WHERE session_id = ?"
    digests = db.execute(query, (session_id,)).fetchall()
    db.execute("DELETE FROM original_uses WHERE session_id = ?", (session_id,))
    is_used = "EXISTS (SELECT 1 FROM original_uses WHERE digest = ?1)"
    db.executemany(f"DELETE FROM originals WHERE digest = ?1 AND NOT {is_used}", digests)
