"""The process that keeps the index current. It commits each file, so a kill loses only one."""

import contextlib
import fcntl
import os
import signal
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from breezed.children.inside import Link
from breezed.documents import formats
from breezed.documents.document import Document, Raw, Unreadable
from breezed.documents.scans import NO_TEXT, with_scans_told
from breezed.library import index, walk
from breezed.library.index import File
from breezed.library.scans import Scans
from breezed.library.wire import Orders, Progress
from breezed.limits import LIBRARY_FILES, MIB, OFFICE_BYTES, PARSE_SECONDS
from breezed.recognition import files as recogniser
from breezed.store.originals import digest_of

TELL_SECONDS = 0.25
LOOK_MS = 2000  # How often a folder is looked for, in case its disk has come or gone.
SETTLE_MS = 300  # A program that saves a file touches it several times.
RESCAN_SECONDS = 60  # Where the system will not watch a folder.
MANY_CHANGES = 200  # Past this, one walk of everything is quicker than one for each.
READING_SECONDS = 4 * PARSE_SECONDS  # It runs at low priority, so it gets longer.
RECOGNISING_SECONDS = 2
SNIFFED_BYTES = 4096
NOT_YET = "the library has not recognised it yet"
UNPLUGGED = "the folder is not there now, so its files are kept as they were last read"
CRASHED = "reading it crashed, took too long or needed too much memory"


class Indexer:
    def __init__(self, orders: Orders, link: Link) -> None:
        self._db, self._link = index.for_writing(Path(orders.index)), link
        self._private = set(orders.private)
        self._path, self._identity = orders.index, _identity(orders.index)
        # The innermost first: a file belongs to the nearest folder that was named.
        self._roots = sorted(orders.folders, key=len, reverse=True)
        if not orders.follows_a_death:  # Being stopped is no fault of the file that was in hand.
            with self._db:
                self._db.execute("UPDATE files SET error = NULL WHERE state = ?", (index.READING,))
        self._problems: dict[str, str] = {}
        self._told = 0.0
        self._scans = Scans(self._db, follows_a_death=orders.follows_a_death)
        self._recognises = orders.recognises
        self._recognising: Iterator[None] = iter(())

    def run(self) -> None:
        self._forget_other_folders()
        while True:
            try:
                self._watch()
            except OSError as error:  # As when the system's limit on watches is reached.
                self._sync(self._roots)
                late = f"changes are noticed only once a minute ({error})"
                self._problems = dict.fromkeys(self._roots, late) | self._problems
                self._tell(0)
                until = time.monotonic() + RESCAN_SECONDS
                self._recognise(RESCAN_SECONDS)
                time.sleep(max(0, until - time.monotonic()))

    def _watch(self) -> None:
        """Returns when a folder has come or gone."""
        import watchfiles

        identities = list(map(_identity, self._roots))
        present = [root for root, identity in zip(self._roots, identities, strict=True) if identity]
        if not present:
            self._sync(self._roots)
            return time.sleep(LOOK_MS / 1000)
        batches = watchfiles.watch(
            *present,
            watch_filter=None,
            ignore_permission_denied=True,
            debounce=SETTLE_MS,
            rust_timeout=SETTLE_MS,
            yield_on_timeout=True,
        )
        next(batches)  # Watching starts before the walk, so that no change falls between them.
        self._sync(self._roots)
        for changes in batches:
            if _identity(self._path) != self._identity:
                sys.exit()  # The index was deleted. The daemon starts this again.
            if list(map(_identity, self._roots)) != identities:
                return None
            if paths := self._affected(path for _, path in changes):
                self._sync(paths if len(paths) < MANY_CHANGES else self._roots)
            self._recognise(RECOGNISING_SECONDS)
        return None

    def _tell(self, pending: int) -> None:
        self._told = time.monotonic()
        gone = [
            path for path, why in self._problems.items() if why.startswith((UNPLUGGED, "it cannot"))
        ]
        self._link.send(Progress(pending, self._problems, self._scans.waiting(gone)))

    @property
    def _can_recognise(self) -> bool:
        return self._recognises and recogniser.is_ready()

    def _recognise(self, seconds: float) -> None:
        """Go on with the scans for a while, and then give way to files that have changed."""
        until = time.monotonic() + seconds
        if self._can_recognise:
            for _ in self._recognising:
                if time.monotonic() > until:
                    return self._tell(0)
        return None

    def _all_scans(self) -> Iterator[None]:
        """Yields after each page."""
        for file in self._scans.in_line():
            try:
                document, data = self._read(file, in_full=True)
            except (Unreadable, OSError):
                document, data = None, b""  # Indexing it says why, or finds it gone.
            digest = digest_of(data)
            if document:
                with self._db:
                    self._scans.note(file, document, digest)
            for number in self._scans.as_far_as_known(document, digest).scans if document else ():
                signal.alarm(READING_SECONDS)
                self._scans.recognise(data, digest, number)
                signal.alarm(0)
                yield
            self._index(file, self._root_of(file.path), in_full=True)
        self._scans.rest()
        self._scans.forget_unused()
        self._tell(0)

    def _affected(self, changed: Iterable[str]) -> list[str]:
        paths = {path.removesuffix("/.gitignore") for path in changed}
        return [
            path
            for path in paths
            if (root := self._root_of(path)) and "/." not in path[len(root) :]
            if not any(walk.is_within(path, own) for own in self._private)
        ]

    def _root_of(self, path: str) -> str:
        return next((root for root in self._roots if walk.is_within(path, root)), "")

    def _sync(self, paths: list[str]) -> None:
        """Bring the index up to date with all that is at or under these paths."""
        self._tell(1)
        waiting: dict[str, tuple[File, str]] = {}
        for path in paths:
            root = self._root_of(path)
            waiting |= {file.path: (file, root) for file in self._changed(root, path)}
        # The small ones first, so that most of a folder can be asked about at once.
        in_order = sorted(waiting.values(), key=lambda pair: int(pair[0].stamp.split()[0]))
        (room,) = self._db.execute(f"SELECT {LIBRARY_FILES} - count(*) FROM files").fetchone()
        for done, (file, root) in enumerate(in_order):
            if time.monotonic() - self._told > TELL_SECONDS:
                self._tell(len(in_order) - done)
            known = self._db.execute(
                "SELECT 1 FROM files WHERE path = ?", (os.fsencode(file.path),)
            )
            if known.fetchall() or (room := room - 1) >= 0:
                self._index(file, root)
            else:
                self._problems[root] = (
                    f"the library is full at {LIBRARY_FILES:,} files; the rest is left out"
                )
        # A picture that is next in line may only have been moved.
        if not (self._can_recognise and self._scans.waiting()):
            self._scans.forget_unused()
        self._recognising = self._all_scans()
        self._tell(0)

    def _changed(self, root: str, path: str) -> list[File]:
        """The files that need reading. Those that are gone are forgotten here."""
        self._problems = {
            key: why for key, why in self._problems.items() if not walk.is_within(key, path)
        }
        query = (
            "SELECT path, stamp, device, state FROM files WHERE path = ? OR (path > ? AND path < ?)"
        )
        rows = self._db.execute(query, (os.fsencode(path), *index.under(path)))
        known = {os.fsdecode(key): (stamp, device, state) for key, stamp, device, state in rows}
        known = {key: row for key, row in known.items() if self._root_of(key) == root}
        if any(walk.is_within(root, own) for own in self._private):
            self._problems[root] = "breezed's own data and configuration are never read"
            return []
        if self._is_unplugged(root):
            self._problems[root] = UNPLUGGED
            return []
        unlisted: list[str] = []

        def on_error(folder: str, error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                unlisted.append(folder)
                self._problems[_printable(folder)] = f"it cannot be listed: {error.strerror}"

        changed, remounted = [], []
        for file in walk.files(root, path, self._private | set(self._roots), on_error):
            stamp, device, state = known.pop(file.path, ("", 0, ""))
            if stamp != file.stamp or state == index.READING:
                changed.append(file)
            elif device != file.device:
                remounted.append((file.device, os.fsencode(file.path)))
        with self._db:
            self._db.executemany("UPDATE files SET device = ? WHERE path = ?", remounted)
            for gone, (_, device, _) in known.items():
                is_hidden = any(walk.is_within(gone, folder) for folder in unlisted)
                # On another device, it lay on a disk that was mounted within the folder.
                if not is_hidden and (os.path.lexists(gone) or _nearest_device(gone) == device):
                    index.forget(self._db, gone)
        return changed

    def _is_unplugged(self, root: str) -> bool:
        """It is gone, or an empty folder stands in its place, as a mount point does."""
        identity, key = _identity(root), os.fsencode(root)
        before = self._db.execute("SELECT identity FROM folders WHERE path = ?", (key,)).fetchall()
        if before != [(identity,)]:
            if not identity or (before and not os.listdir(root)):
                return True
            with self._db:
                self._db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", (key, identity))
        return False

    def _index(self, file: File, root: str, *, in_full: bool = False) -> None:
        name = _printable(os.path.relpath(file.path, os.path.dirname(root)))
        try:
            document, data = self._read(file, in_full=in_full)
            digest = digest_of(data) if document and document.scans else ""
            if document and digest:
                document = self._scans.as_far_as_known(document, digest)
            with self._db:
                self._put(file, document, name)
                if document and digest:
                    self._scans.note(file, document, digest)
        except (Unreadable, PermissionError, MemoryError) as error:
            with self._db:
                cause = getattr(error, "strerror", None) or str(error) or CRASHED
                index.note(self._db, file, index.FAILED, cause)
        except OSError as error:  # As when its disk has just gone. The next walk tries it again.
            self._problems[_printable(file.path)] = f"it cannot be read now: {error.strerror}"
        finally:
            signal.alarm(0)

    def _put(self, file: File, document: Document | None, name: str) -> None:
        if document and document.blocks:
            index.put(self._db, file, with_scans_told(document, NOT_YET), name)
        elif document and not document.scans and (document.pages or document.notes):
            index.note(self._db, file, index.FAILED, "; ".join(document.notes) or NO_TEXT)
        else:  # As a photo with no text is.
            index.note(self._db, file, index.NOT_A_DOCUMENT)

    def _read(self, file: File, *, in_full: bool) -> tuple[Document | None, bytes]:
        """It and its bytes. None for a program or an empty file, which nobody expects to be read.

        Until it is read `in_full`, with the scans, a picture is only known to be one.
        """
        if file.path != _printable(file.path):
            raise Unreadable("its name is not UTF-8 text; rename it")
        suffix = Raw(b"", name := os.path.basename(file.path)).suffix
        named = formats.by_suffix(suffix)
        with open(os.open(file.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            data = opened.read(SNIFFED_BYTES)
            is_a_document = named or suffix in formats.UNSUPPORTED or suffix == "txt"
            is_binary = b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
            if not data.strip() or (
                not is_a_document and (is_binary or formats.binary_format(data))
            ):
                return None, b""
            if formats.picture_type(data) and not in_full:
                return Document([], scans=(1,)), b""
            data += opened.read(OFFICE_BYTES) if len(data) == SNIFFED_BYTES else b""
        binary = formats.binary_format(data)
        if len(data) > (most := binary.most_bytes if binary else OFFICE_BYTES):
            raise Unreadable(f"it is over {most // MIB} MiB")
        if not in_full and (binary or named is formats.EML or len(data) > SNIFFED_BYTES * 16):
            self._note_the_risk(file)
        return formats.read(Raw(data, name)), data

    def _note_the_risk(self, file: File) -> None:
        """A file that was in hand at two deaths of this process is not tried again."""
        query = "SELECT error FROM files WHERE path = ? AND stamp = ? AND state = ?"
        tries = self._db.execute(
            query, (os.fsencode(file.path), file.stamp, index.READING)
        ).fetchall()
        if tries == [("2",)]:
            raise Unreadable(CRASHED)
        with self._db:
            index.note(self._db, file, index.READING, "2" if tries == [("1",)] else "1")
        signal.alarm(READING_SECONDS)  # Its default action ends even a parser that never returns.

    def _forget_other_folders(self) -> None:
        paths = (os.fsdecode(path) for (path,) in self._db.execute("SELECT path FROM files"))
        others = [path for path in paths if not self._root_of(path)]
        with self._db:
            for path in others:
                index.forget(self._db, path)
            if others:
                self._scans.forget_unused()
            # Or their words would stay.
            for table in ("chunk_words", "file_words") if others else ():
                self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        if others:
            self._db.execute("VACUUM")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _identity(folder: str) -> str:
    """Empty when it is not there."""
    with contextlib.suppress(OSError):
        facts = os.stat(folder)
        return f"{facts.st_dev} {facts.st_ino}"
    return ""


def _nearest_device(path: str) -> int:
    return next(folder for folder in Path(path).parents if os.path.exists(folder)).stat().st_dev


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def main() -> None:
    link = Link()
    orders = link.receive(Orders)
    with open(f"{orders.index}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # A command's private daemon may be indexing too.
        try:
            Indexer(orders, link).run()
        except sqlite3.Error as error:
            if error.sqlite_errorname.startswith(
                ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
            ):
                index.remove(Path(orders.index))  # The daemon starts this again.
            else:
                link.send(Progress(1, {orders.index: f"it cannot be written ({error})"}))


if __name__ == "__main__":
    main()
