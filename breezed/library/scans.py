"""The library's scans and photos. They are recognised last, a page at a time, and each page once.

What a page says is kept under its file's digest, so it outlasts a kill, a move and a new date.
"""

import os
import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from breezed.documents.document import Document
from breezed.documents.layout.pieces import Page
from breezed.library.index import under
from breezed.library.walk import File
from breezed.recognition.results import Recognised, with_pages

if TYPE_CHECKING:
    from breezed.recognition.engine import Engine

CRASHED = "recognising it crashed, took too long or needed too much memory"
TRIES = 2


class Scans:
    def __init__(self, db: sqlite3.Connection, *, follows_a_death: bool) -> None:
        self._db = db
        self._engine: Engine | None = None
        if not follows_a_death:  # Being stopped is no fault of the page that was in hand.
            with db:
                db.execute("DELETE FROM recognised WHERE typeof(result) = 'integer'")

    def waiting(self, out_of_reach: Iterable[str] = ()) -> int:
        """How many files have pages that were not recognised yet, but for those at these paths."""
        count = "SELECT count(*) FROM unrecognised"
        within = f"{count} JOIN files ON id = file WHERE path = ? OR (path > ? AND path < ?)"
        apart = (self._db.execute(within, (os.fsencode(p), *under(p))) for p in out_of_reach)
        return max(
            0, int(self._db.execute(count).fetchone()[0] - sum(own.fetchone()[0] for own in apart))
        )

    def in_line(self) -> list[File]:
        """Those files, with documents before photos."""
        rows = self._db.execute(
            "SELECT path, stamp, device FROM unrecognised JOIN files ON id = file"
            " ORDER BY is_picture, file"
        )
        return [File(os.fsdecode(path), stamp, device) for path, stamp, device in rows]

    def as_far_as_known(self, document: Document, digest: str) -> Document:
        """The document with those of its pages that have been recognised."""
        query = "SELECT result FROM recognised WHERE digest = ? AND typeof(result) = 'blob'"
        rows = self._db.execute(query, (digest,))
        results = [msgspec.msgpack.decode(result, type=Recognised) for (result,) in rows]
        return with_pages(document, results) if results else document

    def note(self, file: File, document: Document, digest: str) -> None:
        """Record that an indexed file has scans, and whether any are left to recognise."""
        query = "UPDATE files SET scan = ? WHERE path = ?"
        self._db.execute(query, (digest, os.fsencode(file.path)))
        if document.scans:
            query = "INSERT OR IGNORE INTO unrecognised SELECT id, ? FROM files WHERE path = ?"
            self._db.execute(query, (not document.pages, os.fsencode(file.path)))

    def recognise(self, data: bytes, digest: str, number: int) -> None:
        """Recognise one page. Until it is done, a count of the tries stands in its place."""
        from breezed.recognition.engine import Engine
        from breezed.recognition.scans import recognise

        self._engine = self._engine or Engine(threads=1)
        query = "SELECT result FROM recognised WHERE digest = ? AND page = ?"
        (tries,) = self._db.execute(query, (digest, number)).fetchone() or (0,)
        result = Recognised(Page.blank(number), problem=CRASHED)
        if tries < TRIES:
            self._keep(digest, number, tries + 1)
            result = recognise(self._engine, data, number, is_one_of_many=True)
        self._keep(digest, number, msgspec.msgpack.encode(result))

    def _keep(self, digest: str, number: int, result: bytes | int) -> None:
        with self._db:
            self._db.execute(
                "INSERT OR REPLACE INTO recognised VALUES (?, ?, ?)", (digest, number, result)
            )

    def rest(self) -> None:
        """Give the models' memory back."""
        self._engine = None

    def forget_unused(self) -> None:
        """Delete the text of pages whose files are gone."""
        in_use = "SELECT scan FROM files WHERE scan IS NOT NULL"
        with self._db:
            self._db.execute(f"DELETE FROM recognised WHERE digest NOT IN ({in_use})")
