"""Says how the library stands: in full for its status, and in a few notices for an answer."""

import os
import sqlite3

from msgspec.structs import replace

from breezed.library import index, walk
from breezed.library.keeper import Keeper
from breezed.recognition.host import FETCHING
from breezed.text.counts import counted
from breezed_protocol.library import FailedFile, LibraryStatus

FAILURES_LISTED = 1000


class Report:
    """The indexer's progress at one moment."""

    def __init__(self, keeper: Keeper) -> None:
        self._folders, self._progress = keeper.folders, keeper.progress
        self._trouble, self._recognises = keeper.trouble, keeper.recognises
        self._is_anothers = keeper.has_handed_over
        self._no_scans = keeper.scans_obstacle()
        self._no_meaning, will_pass = keeper.meaning_obstacle()
        self._scans = self._progress.scans if self._no_scans in (None, FETCHING) else 0
        self._meaning = self._progress.meaning if will_pass else 0

    def alone(self) -> LibraryStatus:
        """Without the counts that only the index has."""
        own = self._progress
        failed = [FailedFile(path, why) for path, why in own.problems.items()]
        return LibraryStatus(
            self._folders,
            files=0,
            pending=max(own.pending, own.is_looking and bool(self._folders)) + self._scans,
            failed=failed + [FailedFile(path, why, is_late=True) for path, why in own.late.items()],
            pending_scans=self._scans or None,
            pending_changing=own.resting or None,
            pending_meaning=self._meaning,
            notices=[self._no_meaning] if self._no_meaning else None,
        )

    def with_the_index(self, db: sqlite3.Connection) -> LibraryStatus:
        (files,) = db.execute(
            "SELECT count(*) FROM files WHERE state = ?", (index.READ,)
        ).fetchone()
        query = "SELECT path, error FROM files WHERE state = ? LIMIT ?"
        rows = db.execute(query, (index.FAILED, FAILURES_LISTED))
        failed = [FailedFile(path.decode(errors="replace"), error) for path, error in rows]
        if self._no_scans and self._no_scans != FETCHING:
            failed += self._unrecognised(db)
        status = self.alone()
        return replace(status, files=files, failed=status.failed + failed)

    def shortfalls(self, indexed: list[str]) -> list[str]:
        """`indexed` are the folders that the index knows."""
        own, unknown = self._progress, [path for path in self._folders if path not in indexed]
        if self._trouble:
            return [f"Your library may be out of date: {self._trouble}."]
        if self._is_anothers and unknown:
            return [f"{unknown[0]} was not searched, since the running daemon does not read it."]
        if unread := own.pending - own.resting:
            return [f"Your library is still being read: {counted(unread, 'file')} to go."]
        if own.is_looking:
            return ["Your library is still being compared with its folders."]
        if self._scans:
            scans = f"{self._scans:,} to go"
            return [f"Your library's scans and photos are still being recognised: {scans}."]
        if self._meaning:
            files = "1 file is" if self._meaning == 1 else f"{self._meaning:,} files are"
            told = f"In your library, {files} found only by words so far, and not yet by meaning."
            return [f"{told} {self._no_meaning or ''}".strip()]
        return []

    def _unrecognised(self, db: sqlite3.Connection) -> list[FailedFile]:
        """Each document with scans. Pictures are only counted, since most have no text."""
        query = "SELECT path, is_picture FROM unrecognised JOIN files ON id = file"
        rows = [(path.decode(errors="replace"), own) for path, own in db.execute(query)]
        cause = f"its scanned pages were not read: {self._no_scans}"
        failed = [FailedFile(path, cause) for path, is_picture in rows if not is_picture]
        for folder in self._folders if self._recognises else ():
            if count := sum(own and walk.is_within(path, folder) for path, own in rows):
                cause = f"any text in {counted(count, 'picture')} was not read: {self._no_scans}"
                failed.insert(0, FailedFile(folder, cause))
        return failed[:FAILURES_LISTED]


def indexed_folders(db: sqlite3.Connection) -> list[str]:
    return [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM folders")]
