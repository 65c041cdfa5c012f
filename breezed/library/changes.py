"""Compares the library's folders with its index."""

import os
import sqlite3
from pathlib import Path

from breezed.library import index, walk
from breezed.library.walk import File

UNPLUGGED = "the folder is not there now, so its files are kept as they were last read"
DELETED = "the folder is not there any more"
NOT_LISTED = "it cannot be listed"
OWN_DATA = "breezed's own data and configuration are never read"


class Changes:
    """`problems` says, by its path, why a folder could not be compared."""

    def __init__(self, db: sqlite3.Connection, roots: list[str], private: list[str]) -> None:
        self._db, self._roots, self._private = db, roots, private
        self.problems: dict[str, str] = {}

    @property
    def out_of_reach(self) -> list[str]:
        """The paths that cannot be read just now."""
        hindered = (UNPLUGGED, "it cannot")
        return [path for path, why in self.problems.items() if why.startswith(hindered)]

    def under(self, path: str) -> list[File]:
        """The files at or under it that need reading. Those that are gone are forgotten here."""
        root, db = walk.root_of(path, self._roots), self._db
        self.problems = {
            key: why
            for key, why in self.problems.items()
            if not (walk.is_within(key, path) and walk.root_of(key, self._roots) == root)
        }
        if walk.root_of(path, self._private):
            self.problems |= {root: OWN_DATA} if path == root else {}
            return []
        if self._is_unplugged(root):
            self.problems[root] = UNPLUGGED
            return []
        known, unlisted = self._known(root, path), list[str]()

        def on_error(folder: str, error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                unlisted.append(folder)
                self.problems[walk.printable(folder)] = f"{NOT_LISTED}: {error.strerror}"
            elif folder == root:
                self.problems[root] = DELETED

        changed, remounted = [], []
        for file in walk.files(root, path, {*self._private, *self._roots}, on_error):
            stamp, device = known.pop(file.path, ("", 0))
            if stamp != file.stamp:
                changed.append(file)
            elif device != file.device:
                remounted.append((file.device, os.fsencode(file.path)))
        with db:
            db.executemany("UPDATE files SET device = ? WHERE path = ?", remounted)
            for gone, (_, device) in known.items():
                # On another device, it lay on a disk that was mounted within the folder.
                is_deleted = os.path.lexists(gone) or _nearest_device(gone) == device
                if is_deleted and not walk.root_of(gone, unlisted):
                    index.forget(db, gone)
        return changed

    def forget_other_folders(self) -> bool:
        """Take out the files of folders that were removed. Returns whether there were any."""
        db = self._db
        paths = (os.fsdecode(path) for (path,) in db.execute("SELECT path FROM files"))
        others = [path for path in paths if not walk.root_of(path, self._roots)]
        with db:
            for path in others:
                index.forget(db, path)
            for (path,) in db.execute("SELECT path FROM folders").fetchall():
                if os.fsdecode(path) not in self._roots:
                    db.execute("DELETE FROM folders WHERE path = ?", (path,))
        return bool(others)

    def _known(self, root: str, path: str) -> dict[str, tuple[str, int]]:
        """Each file's stamp and device. One that an earlier release read has no stamp."""
        rows = self._db.execute(
            "SELECT path, iif(id IN outdated, '', stamp), device FROM files"
            " WHERE path = ? OR (path > ? AND path < ?)",
            (os.fsencode(path), *index.under(path)),
        )
        known = {os.fsdecode(key): (stamp, device) for key, stamp, device in rows}
        if not any(other != root and walk.is_within(other, path) for other in self._roots):
            return known
        return {key: own for key, own in known.items() if walk.root_of(key, self._roots) == root}

    def _is_unplugged(self, root: str) -> bool:
        """It is gone, or an empty folder stands in its place, as a mount point does."""
        identity, key = walk.identity(root), os.fsencode(root)
        query = "SELECT identity FROM folders WHERE path = ?"
        (before,) = self._db.execute(query, (key,)).fetchone() or ("",)
        if before == identity != "":
            return False
        # Within another of the folders, and with its disk still here, it was simply deleted.
        outer = walk.root_of(os.path.dirname(root), self._roots)
        is_on_this_disk = before.startswith(f"{_nearest_device(root)} ")
        is_nested = is_on_this_disk and outer not in ("", root) and not self._is_unplugged(outer)
        if not is_nested and (not identity or (before and _is_empty(root))):
            return True
        if identity:
            with self._db:
                self._db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?)", (key, identity))
        return False


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError:  # The walk says why.
        return False


def _nearest_device(path: str) -> int:
    return next((own.stat().st_dev for own in Path(path).parents if os.path.exists(own)), 0)
