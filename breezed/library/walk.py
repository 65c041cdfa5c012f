"""The files of a library folder, but for dot files, links and what .gitignore names."""

import os
from collections.abc import Callable, Collection, Iterator

from breezed.library.index import File
from breezed.workspace.ignoring import Rules


def is_within(path: str, folder: str) -> bool:
    """Or is that folder itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def files(
    root: str, only: str, private: Collection[str], on_error: Callable[[str, OSError], None]
) -> Iterator[File]:
    """Those at or under `only`. The way there is walked too, for the rules that lie on it."""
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
        for entry in entries:
            path = entry.path
            if path in private or not (is_within(path, only) or is_within(only, path)):
                continue
            # No link is followed. What one points at within the folder is found where it lies.
            is_folder = entry.is_dir(follow_symlinks=False)
            if rules.ignore(path, is_folder):
                continue
            if is_folder:
                waiting.append((path, rules))
            elif entry.is_file(follow_symlinks=False) and not entry.name.startswith("~$"):
                try:
                    facts = entry.stat(follow_symlinks=False)
                except OSError:
                    continue  # It was deleted just now.
                stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
                yield File(path, stamp, facts.st_dev)
