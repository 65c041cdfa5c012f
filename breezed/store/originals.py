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
        if file.data is not None:  # One that nothing uses may be half erased.
            action = "IGNORE" if _is_used(db, file.original) else "REPLACE"
            db.execute(
                f"INSERT OR {action} INTO originals VALUES (?, ?)", (file.original, file.data)
            )
        use = (session_id, file.original, file.name)
        db.execute("INSERT OR IGNORE INTO original_uses VALUES (?, ?, ?)", use)
    return replace(file, data=None)


def get(db: Connection, digest: str) -> tuple[str, bytes] | None:
    """A name that the file was given, and its bytes."""
    query = "SELECT name, data FROM originals JOIN original_uses USING (digest) WHERE digest = ?"
    found: tuple[str, bytes] | None = db.execute(f"{query} LIMIT 1", (digest,)).fetchone()
    return found


def part(db: Connection, digest: str, offset: int, size: int) -> bytes | None:
    """Some of its bytes, without reading the others. None if no session has such a file."""
    row = _row_of(db, digest)
    if row is None or not _is_used(db, digest):
        return None
    with db.blobopen("originals", "data", row, readonly=True) as blob:
        blob.seek(min(offset, len(blob)))
        return blob.read(size)


def unused(db: Connection) -> list[str]:
    """The digests of the files that are to be erased."""
    query = "SELECT digest FROM originals WHERE digest NOT IN (SELECT digest FROM original_uses)"
    return [digest for (digest,) in db.execute(query)]


def erase(db: Connection, digest: str, offset: int, size: int) -> bool:
    """Overwrite this part of an unused file, or after its last part delete it. True for more."""
    row = _row_of(db, digest)
    if row is None or _is_used(db, digest):
        return False
    with db.blobopen("originals", "data", row) as blob:
        if offset < len(blob):
            blob.seek(offset)
            blob.write(bytes(min(size, len(blob) - offset)))
            return True
    db.execute("PRAGMA secure_delete = FAST")  # Or all of it would be overwritten again, at once.
    try:
        db.execute("DELETE FROM originals WHERE rowid = ?", (row,))
    finally:
        db.execute("PRAGMA secure_delete = ON")
    return False


def _row_of(db: Connection, digest: str) -> int | None:
    found = db.execute("SELECT rowid FROM originals WHERE digest = ?", (digest,)).fetchone()
    return found[0] if found else None


def _is_used(db: Connection, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM original_uses WHERE digest = ?", (digest,)).fetchone())
