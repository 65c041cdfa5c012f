"""Gives the library's chunks their vectors, a few at a time, and never twice for the same text."""

import hashlib
import os
import sqlite3
from typing import TYPE_CHECKING

from breezed.evidence.gists import gists_of
from breezed.library import index
from breezed.models.small.files import READY, THREADS, Small
from breezed.models.small.wire import DIGEST_BYTES
from breezed.text.language import language_of

if TYPE_CHECKING:
    from breezed.models.small.encoder import Encoder

CORES = os.cpu_count() or 1  # One is left to chats, which even a low priority would slow.
CHUNKS_AT_ONCE = 32  # Under a second's work, which is all that a kill or a new file can lose.
# Past this chunk of a file, a table's rows get no vectors of their own: it is data, and no report.
CHUNKS_WITH_ROWS = 1500


class Embedding:
    def __init__(self, db: sqlite3.Connection, model: Small | None) -> None:
        self._db, self._model = db, model
        self._encoder: Encoder | None = None
        known = db.execute("SELECT name FROM embedder").fetchall()
        if model and known != [(model.folder.name,)]:  # Two models' vectors do not compare.
            with db:
                for table in ("embedder", "vectors", "spare_vectors"):
                    db.execute(f"DELETE FROM {table}")
                db.execute("INSERT INTO embedder VALUES (?)", (model.folder.name,))
                db.execute(
                    "INSERT OR REPLACE INTO unembedded SELECT id, id << ? FROM files"
                    " WHERE state = ?",
                    (index.CHUNK_BITS, index.READ),
                )

    def waiting(self) -> int:
        """How many files have chunks without a vector."""
        query = "SELECT count(*) FROM unembedded"
        return int(self._db.execute(query).fetchone()[0]) if self._model else 0

    def step(self) -> bool:
        """Embed the next few chunks, of the file that was read last. False if it cannot."""
        row = self._db.execute("SELECT * FROM unembedded ORDER BY file DESC LIMIT 1").fetchone()
        if not (row and (encoder := self._loaded())):
            self._rest()
            return False
        file_id, start = row
        first, last = index.chunk_ids(file_id)
        chunks = index.chunks_in(self._db, start, last, CHUNKS_AT_ONCE)
        gists = [
            (key, text)
            for key, own in chunks.items()
            for text in gists_of(own.heading, own.blocks, with_rows=key - first < CHUNKS_WITH_ROWS)
        ]
        records = self._records(encoder, gists) if gists else b""
        with self._db:
            if records:
                self._db.execute(
                    "INSERT INTO vectors VALUES (?, ?, ?)", (start, len(gists), records)
                )
            self._db.execute("DELETE FROM unembedded WHERE file = ?", (file_id,))
            if len(chunks) == CHUNKS_AT_ONCE:
                self._db.execute("INSERT INTO unembedded VALUES (?, ?)", (file_id, max(chunks) + 1))
        return True

    def _records(self, encoder: "Encoder", gists: list[tuple[int, str]]) -> bytes:
        from breezed.models.small import records

        digests = {text: _digest(text) for _, text in gists}
        query = "SELECT record FROM spare_vectors WHERE digest = ?"
        spare = {text: self._db.execute(query, (own,)).fetchone() for text, own in digests.items()}
        known = {text: row[0] for text, row in spare.items() if row}
        if new := [text for text in digests if text not in known]:
            made = records.of_vectors(encoder.vectors(new), [digests[text] for text in new])
            known.update(zip(new, made, strict=True))
        # A row's few words show little, so each has the language of its chunk's first gist.
        languages = {key: language_of(text) for key, text in dict(reversed(gists)).items()}
        keys = [key for key, _ in gists]
        return records.joined(
            [known[text] for _, text in gists], keys, [*map(languages.__getitem__, keys)]
        )

    def _loaded(self) -> "Encoder | None":
        if self._model and self._model.is_ready and not self._encoder:
            from breezed.models.small.encoder import Encoder
            from breezed.models.small.files import is_whole

            if is_whole(self._model.folder):
                self._encoder = Encoder(self._model.folder, max(1, min(THREADS, CORES - 1)))
            else:  # The daemon then fetches it again.
                (self._model.folder / READY).unlink(missing_ok=True)
        return self._encoder

    def _rest(self) -> None:
        """Give the model's memory back, and keep nothing of a text that is gone."""
        if self._encoder:
            from breezed.models.small.encoder import give_memory_back

            self._encoder = None
            give_memory_back()
        if self._db.execute("SELECT 1 FROM spare_vectors LIMIT 1").fetchall():
            with self._db:
                self._db.execute("DELETE FROM spare_vectors")


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=DIGEST_BYTES).digest()
