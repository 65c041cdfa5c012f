"""Notices changes in the library's folders, and walks them now and then for what it may miss."""

import contextlib
import math
import os
import time
from collections.abc import Collection, Generator
from pathlib import Path
from typing import Any

from breezed.library import walk

SETTLE_SECONDS = 0.3  # A program that saves a file touches it several times.
SCAN_SECONDS = 900  # The system drops events when there are very many, and says nothing.
LATE_SCAN_SECONDS = 60
LATE = "changes in it are noticed only once a minute"
MOUNTS = Path("/proc/self/mountinfo")
# These can be changed from elsewhere, and this system then hears nothing of it.
_SHARED = ("nfs", "cifs", "smb", "fuse.", "9p", "virtiofs", "vboxsf", "ceph", "afs", "davfs")


class Watcher:
    """Each folder is watched by itself, so that those which are never read use up no watch."""

    def __init__(self, roots: list[str], private: Collection[str]) -> None:
        self._roots, self._private = roots, {*private, *roots}
        self.late: dict[str, str] = {}  # By folder.
        self._watched: set[str] = set()
        self._events: Generator[set[Any]] | None = None
        self._noticed: dict[str, float] = {}
        self._identities: list[str] = []
        self._scanned = -math.inf

    def changed(self, *, at_once: bool = False) -> list[str]:
        """The paths at or under which something may have changed. At first, all folders."""
        now, identities = time.monotonic(), list(map(walk.identity, self._roots))
        is_due = now - self._scanned > (LATE_SCAN_SECONDS if self.late else SCAN_SECONDS)
        if is_due or identities != self._identities:  # A disk has come or gone.
            self._scanned, self._identities = now, identities
            self._watch()  # Before the walk, so that no change falls between the two.
            return self._roots
        self._listen()
        if now - min(self._noticed.values(), default=now) < SETTLE_SECONDS and not at_once:
            return []
        # All together, or a file that was moved would be forgotten before it was found again.
        paths, self._noticed = list(self._noticed), {}
        if reshaped := [path for path in paths if self._has_other_folders(path)]:
            self._watch()
            # A folder that is being copied may have gained more of them meanwhile.
            self._noticed |= dict.fromkeys(reshaped if self._events else (), now)
        return paths

    def _listen(self) -> None:
        try:
            events = next(self._events, ()) if self._events else ()
        except (OSError, RuntimeError):
            self._events, self._scanned = None, -math.inf
            return
        for change, path in events:
            if change.name == "deleted" and path in self._watched:
                # A folder that takes its name needs a watch of its own.
                self._watched -= {own for own in self._watched if walk.is_within(own, path)}
            path = path.removesuffix("/.gitignore")
            root = walk.root_of(path, self._roots)
            if root and "/." not in path[len(root) :]:
                self._noticed.setdefault(path, time.monotonic())

    def _has_other_folders(self, path: str) -> bool:
        if not (self._events and os.path.isdir(path)):
            return False
        root = walk.root_of(path, self._roots)
        return not self._watched.issuperset(walk.folders(root, path, self._private))

    def _watch(self) -> None:
        import watchfiles

        folders = {own for root in self._roots for own in walk.folders(root, root, self._private)}
        self.late = _on_shared_disks(self._roots, folders)
        events = watchfiles.watch(
            *(own for own in folders if own == walk.printable(own)),
            watch_filter=None,
            recursive=False,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
        )
        try:
            next(events)
            self._listen()  # To the last that the old watches have heard.
            self._events, self._watched = events, folders
        except FileNotFoundError:  # A folder went between the walk and the watch.
            self._scanned = -math.inf
        except (OSError, RuntimeError) as error:  # As at the system's limit on watches.
            self._events = None
            cause = str(error).partition(" about [")[0]
            self.late = dict.fromkeys(self._roots, f"{LATE}, since it cannot be watched ({cause})")


def _on_shared_disks(roots: list[str], folders: set[str]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    with contextlib.suppress(OSError):  # Only Linux lists them there.
        for line in os.fsdecode(MOUNTS.read_bytes()).splitlines():
            kinds[line.split()[4].replace("\\040", " ")] = line.partition(" - ")[2].split()[0]
    places = {root: walk.root_of(root, kinds) for root in roots}
    places |= {mount: mount for mount in kinds.keys() & folders}
    return {
        walk.printable(folder): f"{LATE}, since it is on a shared disk ({kinds[mount]})"
        for folder, mount in places.items()
        if kinds.get(mount, "").startswith(_SHARED) or kinds.get(mount) == "fuse"
    }
