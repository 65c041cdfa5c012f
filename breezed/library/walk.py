"""The files of a library folder, but for dot files, links and what .gitignore names."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from breezed.workspace.ignoring import Rules

OnError = Callable[[str, OSError], None]


class File(NamedTuple):
    """A file as the walk found it."""

    path: str
    stamp: str  # It differs whenever the content may.
    device: int

    @property
    def size(self) -> int:
        return int(self.stamp.split()[0])


def is_within(path: str, folder: str) -> bool:
    """Or is that folder itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def root_of(path: str, roots: Collection[str]) -> str:
    """A file belongs to the nearest folder that was named. Empty if it lies in none."""
    return max((root for root in roots if is_within(path, root)), key=len, default="")


def stamp_of(facts: os.stat_result) -> str:
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def identity(path: str) -> str:
    """Its device and its inode. Empty when it is not there."""
    with contextlib.suppress(OSError):
        facts = os.stat(path)
        return f"{facts.st_dev} {facts.st_ino}"
    return ""


def printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def files(root: str, only: str, private: Collection[str], on_error: OnError) -> Iterator[File]:
    """Those at or under `only`."""
    for folder, entries, rules in _listings(root, only, private, on_error):
        for entry in entries:
            path = entry.path
            is_wanted = is_within(folder, only) or path == only
            if not is_wanted or path in private or entry.name.startswith("~$"):
                continue
            if entry.is_file(follow_symlinks=False) and not rules.ignore(path, is_folder=False):
                with contextlib.suppress(OSError):  # It was deleted just now.
                    facts = entry.stat(follow_symlinks=False)
                    yield File(path, stamp_of(facts), facts.st_dev)


def folders(root: str, only: str, private: Collection[str]) -> list[str]:
    """Those at or under `only` that can be listed."""
    listings = _listings(root, only, private, lambda folder, error: None)
    return [folder for folder, _, _ in listings if is_within(folder, only)]


def _listings(
    root: str, only: str, private: Collection[str], on_error: OnError
) -> Iterator[tuple[str, list[os.DirEntry[str]], Rules]]:
    """The way to `only` is walked too, for the rules that lie on it."""
    waiting = [(root, Rules())]
    while waiting:
        folder, rules = waiting.pop()
        try:
            rules = rules.entering(folder)
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            on_error(folder, error)
            continue
        yield folder, entries, rules
        # No link is followed. What one points at within the folder is found where it lies.
        for path in (entry.path for entry in entries if entry.is_dir(follow_symlinks=False)):
            is_wanted = is_within(path, only) or is_within(only, path)
            if is_wanted and path not in private and not rules.ignore(path, is_folder=True):
                waiting.append((path, rules))
