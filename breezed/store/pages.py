"""The pages that a session has read, kept so that a follow-up asks no site again."""

import contextlib
import zlib
from collections.abc import Collection, Iterable
from sqlite3 import Connection

import msgspec

from breezed.documents.document import Document
from breezed.limits import KEPT_PAGE_BYTES, KEPT_PAGES

QUICKLY = 1  # zlib's level. Text still shrinks to under half.


def keep(db: Connection, session_id: str, documents: Collection[Document]) -> None:
    """The oldest go once a session has too many, or all sessions together take too much room."""
    for document in documents:
        packed = zlib.compress(msgspec.json.encode(document), QUICKLY)
        row = (session_id, document.url, len(packed), packed)
        db.execute("INSERT OR REPLACE INTO pages VALUES (NULL, ?, ?, ?, ?)", row)
    most = max(KEPT_PAGES, len(documents))  # A checked text may have more.
    own = "SELECT seq FROM pages WHERE session_id = ? ORDER BY seq DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM pages WHERE seq IN ({own})", (session_id, most))
    (size,) = db.execute("SELECT total(size) FROM pages INDEXED BY pages_by_age").fetchone()
    while size > KEPT_PAGE_BYTES:
        seq, freed = db.execute("SELECT seq, size FROM pages ORDER BY seq LIMIT 1").fetchone()
        db.execute("DELETE FROM pages WHERE seq = ?", (seq,))
        size -= freed


def kept(db: Connection, session_id: str, urls: Iterable[str]) -> dict[str, Document]:
    """Those of these pages that are still there."""
    found = {}
    for url in urls:
        query = "SELECT document FROM pages WHERE session_id = ? AND url = ?"
        for (packed,) in db.execute(query, (session_id, url)).fetchall():
            with contextlib.suppress(zlib.error, ValueError):  # Its answer's passages stand in.
                found[url] = msgspec.json.decode(zlib.decompress(packed), type=Document)
    return found


def copy(db: Connection, session_id: str, to_session_id: str) -> None:
    """Give a fork the pages of the session that it came from."""
    rows = "SELECT NULL, ?, url, size, document FROM pages WHERE session_id = ? ORDER BY seq"
    db.execute(f"INSERT INTO pages {rows}", (to_session_id, session_id))
