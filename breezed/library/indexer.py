"""The process that keeps the index current: first words, then meaning, then scans.

It commits several times a second, so a kill loses next to nothing.
"""

import math
import os
import signal
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec

from breezed.children.inside import Link
from breezed.documents.document import Document, Unreadable
from breezed.documents.scans import NO_TEXT, with_scans_told
from breezed.library import index, reading, walk
from breezed.library.backlog import Backlog
from breezed.library.changes import Changes
from breezed.library.embedding import Embedding
from breezed.library.owning import owning
from breezed.library.scans import Scans
from breezed.library.walk import File
from breezed.library.watching import Watcher
from breezed.library.wire import Look, Orders, Progress
from breezed.limits import LIBRARY_FILES, MIB
from breezed.recognition import files as recogniser
from breezed.store.originals import digest_of

SLICE_SECONDS = 0.25  # Of work, after which changes are looked for and progress is told.
IDLE_SECONDS = 0.15
MANY_CHANGES = 200  # Past this, one walk of everything is quicker than one for each.
LARGE_BYTES = MIB  # A larger file is read apart.
NOT_YET = "the library has not recognised it yet"
RESTLESS = "it keeps changing, so it is read again only now and then"


class Indexer:
    def __init__(self, orders: Orders, link: Link) -> None:
        self._db, self._link, self._orders = index.for_writing(Path(orders.index)), link, orders
        self._identity = walk.identity(orders.index)
        if not orders.follows_a_death:  # Being stopped is no fault of the file that was in hand.
            with self._db:
                self._db.execute("DELETE FROM risks")
        self._changes = Changes(self._db, orders.folders, orders.private)
        self._watcher = Watcher(orders.folders, orders.private) if orders.stays else None
        self._backlog, self._room = Backlog(), 0
        self._apart: reading.Apart | None = None
        self._embedding = Embedding(self._db, orders.embedder)
        self._scans = Scans(self._db, follows_a_death=orders.follows_a_death)
        self._recognising: Iterator[bool] | None = None
        self._has_looked = self._has_new_scans = False
        self._told: Progress | None = None

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Returns only if it is not to stay."""
        self._purge()
        paths = self._watcher.changed() if self._watcher else self._orders.folders
        while True:
            self._look_at(paths if len(paths) < MANY_CHANGES else self._orders.folders)
            if walk.identity(self._orders.index) != self._identity:
                sys.exit()  # The index was deleted. The daemon starts this again.
            with self._db:
                is_busy = self._work(until=time.monotonic() + SLICE_SECONDS)
            is_done = not (is_busy or self._backlog or self._link.has_mail)
            if not (self._orders.stays or self._apart) and (is_done or is_wanted()):
                return self._tell(is_last=True)
            self._tell()
            time.sleep(0 if is_busy else IDLE_SECONDS)
            paths = self._changed()

    def _changed(self) -> list[str]:
        """A file that is asked about may have been moved, so all other changes go with it."""
        asked = list[str]()
        while self._link.has_mail:
            asked += self._link.receive(Look).paths
        if self._watcher:
            return [*self._watcher.changed(at_once=bool(asked)), *asked]
        return self._orders.folders if asked else []

    def _tell(self, *, is_looking: bool = False, is_last: bool = False) -> None:
        problems, resting = self._changes.problems, self._backlog.resting
        late = dict.fromkeys(map(walk.printable, resting), RESTLESS)
        progress = Progress(
            pending=len(self._backlog) + bool(self._apart),
            is_looking=is_looking,
            problems=dict(problems),
            late=(self._watcher.late if self._watcher else {}) | late,
            resting=len(resting),
            scans=self._scans.waiting(self._changes.out_of_reach),
            meaning=self._embedding.waiting(),
            is_last=is_last,
        )
        if progress != self._told:
            self._link.send(progress)
        self._told = progress

    def _look_at(self, paths: list[str]) -> None:
        if not paths:
            return
        if paths == self._orders.folders:  # Any other look is over at once.
            self._tell(is_looking=True)
        for path in dict.fromkeys(paths):
            for file in self._changes.under(path):
                if not (self._apart and self._apart.file == file):
                    self._backlog.add(file, time.monotonic())
        (self._room,) = self._db.execute(f"SELECT {LIBRARY_FILES} - count(*) FROM files").fetchone()
        self._has_looked = True
        self._tell()

    def _work(self, until: float) -> bool:
        """Returns whether there may be more that can be done at once."""
        if self._read_one():  # What has been read is saved and told before any model is loaded.
            while time.monotonic() < until and self._read_one():
                pass
            return True
        while time.monotonic() < until:
            if not (self._has_read_all and self._go_deeper()):
                return False
        return True

    @property
    def _has_read_all(self) -> bool:
        return not self._apart and len(self._backlog) == len(self._backlog.resting)

    def _go_deeper(self) -> bool:
        if self._embedding.step():
            return True
        can_recognise = self._orders.recognises and recogniser.is_ready()
        if self._has_looked and not can_recognise:
            self._scans.forget_unused()
        self._has_new_scans |= self._has_looked
        self._has_looked = False
        if self._has_new_scans and can_recognise and not self._recognising:
            self._recognising, self._has_new_scans = self._all_scans(), False
        if self._recognising and not next(self._recognising, False):
            self._recognising = None
            return True
        return self._recognising is not None

    def _read_one(self) -> bool:
        if self._apart and (result := self._apart.result()):
            large, self._apart = self._apart.file, None
            self._keep(large, result)
            self._look_at([large.path])  # It may have gone meanwhile.
            return True
        file = self._backlog.take(time.monotonic(), LARGE_BYTES if self._apart else math.inf)
        if file and self._has_room_for(file):
            if file.size > LARGE_BYTES:
                self._apart = reading.Apart(file, os.path.dirname(self._orders.index))
            else:
                self._keep(file, reading.result_for(file.path, partial(self._note_the_risk, file)))
        return file is not None

    def _has_room_for(self, file: File) -> bool:
        query = "SELECT 1 FROM files WHERE path = ?"
        if self._db.execute(query, (os.fsencode(file.path),)).fetchall():
            return True
        self._room -= 1
        if self._room < 0:
            full = f"the library is full at {LIBRARY_FILES:,} files; the rest is left out"
            self._changes.problems[walk.root_of(file.path, self._orders.folders)] = full
        return self._room >= 0

    def _note_the_risk(self, file: File) -> None:
        """A file that was in hand at two deaths of this process is not tried again."""
        own = (os.fsencode(file.path), file.stamp)
        query = "SELECT tries FROM risks WHERE path = ? AND stamp = ?"
        (tries,) = self._db.execute(query, own).fetchone() or (0,)
        if tries == 2:
            raise Unreadable(reading.CRASHED)
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO risks VALUES (?, ?, ?)", (*own, tries + 1))

    def _keep(self, file: File, result: reading.Result) -> None:
        """Its last version stays in the index until this takes its place."""
        document = result.document
        if document and result.digest:
            document = self._scans.as_far_as_known(document, result.digest)
        self._db.execute("DELETE FROM risks WHERE path = ?", (os.fsencode(file.path),))
        if result.hindrance:  # The next walk tries it again.
            self._changes.problems[walk.printable(file.path)] = result.hindrance
        elif result.fault:
            index.note(self._db, file, index.FAILED, result.fault)
        elif not result.is_gone:
            self._put(file, document)
        if document and result.digest:
            self._scans.note(file, document, result.digest)

    def _put(self, file: File, document: Document | None) -> None:
        if document and document.blocks:
            top = os.path.dirname(walk.root_of(file.path, self._orders.folders))
            name = walk.printable(os.path.relpath(file.path, top))
            index.put(self._db, file, with_scans_told(document, NOT_YET), name)
        elif document and not document.scans and (document.pages or document.notes):
            index.note(self._db, file, index.FAILED, "; ".join(document.notes) or NO_TEXT)
        else:  # As a photo with no text is.
            index.note(self._db, file, index.NOT_A_DOCUMENT)

    def _all_scans(self) -> Iterator[bool]:
        """Yields after each page."""
        for file in self._scans.in_line():
            try:
                document, data = reading.read(file.path, lambda: None, in_full=True)
            except (Unreadable, OSError):
                document, data = None, b""  # Indexing it says why, or finds it gone.
            digest = digest_of(data)
            if document:
                with self._db:
                    self._scans.note(file, document, digest)
            for number in self._scans.as_far_as_known(document, digest).scans if document else ():
                signal.alarm(reading.SECONDS)
                self._scans.recognise(data, digest, number)
                signal.alarm(0)
                yield True
            self._keep(file, reading.result_for(file.path, lambda: None, in_full=True))
            yield True
        self._scans.rest()
        self._scans.forget_unused()

    def _purge(self) -> None:
        """Leave no word of a folder that was removed."""
        if self._changes.forget_other_folders():
            self._scans.forget_unused()
            with self._db:
                self._db.execute("DELETE FROM spare_vectors")
                for table in ("chunk_words", "file_words"):
                    self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
            self._db.execute("VACUUM")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def main() -> None:
    link = Link()
    orders = link.receive(Orders)
    with owning(orders.index) as is_wanted:
        try:
            Indexer(orders, link).run(is_wanted)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            if index.is_damage(error):
                index.remove(Path(orders.index))  # The daemon starts this again.
            else:
                link.send(Progress(1, problems={orders.index: f"it cannot be written ({error})"}))


if __name__ == "__main__":
    main()
