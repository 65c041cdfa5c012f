"""Lists and reads the workspace, and nothing outside it."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from breezed.errors import Forbidden, Invalid, NotFound, TooLarge
from breezed.limits import ATTACHED_BYTES, MIB, WORKSPACE_FILE_BYTES
from breezed.workspace.ignoring import Rules
from breezed_protocol.workspace import FileContent, FileNode, FileTree, Folder, FolderList

MAX_NODES = 3000
MAX_DEPTH = 8


def existing_folder(path: str, base: Path) -> Path:
    """The folder that was typed, which must exist."""
    folder = _resolved(base, path)
    if not os.path.isdir(folder):
        raise NotFound(f"There is no folder {path[:500]}.")
    return folder


def browse(path: str, base: Path) -> FolderList:
    """The folders within any folder."""
    folder = existing_folder(path, base)
    try:
        names = [entry.name for entry in _visible(folder) if os.path.isdir(entry)]
    except OSError as error:
        raise Forbidden(f"Cannot list {folder}: {error.strerror}.") from None
    parent = None if folder.parent == folder else str(folder.parent)
    return FolderList(
        str(folder), parent, [Folder(name, str(folder / name)) for name in names[:MAX_NODES]]
    )


def tree(root: Path, private: Sequence[Path]) -> FileTree:
    """Level by level, so that a cut takes the deepest files and never a top folder."""
    result, count, hidden = FileTree(str(root), [], []), 0, {path.resolve() for path in private}
    top = root.resolve()
    waiting = deque([(top, result.nodes, Rules())])
    while waiting:
        folder, nodes, rules = waiting.popleft()
        try:
            entries = _visible(folder)
            rules = rules.entering(str(folder))
        except (OSError, ValueError) as error:
            result.diagnostics.append(f"Cannot list {folder}: {getattr(error, 'strerror', error)}.")
            continue
        for entry in entries:
            path, is_folder = Path(entry.path), os.path.isdir(entry)
            if path in hidden or rules.ignore(entry.path, is_folder):
                continue
            if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(top):
                continue
            relative = path.relative_to(top)
            if (count := count + 1) > MAX_NODES or len(relative.parts) > MAX_DEPTH:
                result.diagnostics.append(
                    f"The tree is cut at {MAX_NODES} entries or {MAX_DEPTH} levels. Choose a"
                    " smaller folder."
                )
                return result
            children: list[FileNode] = []
            nodes.append(
                FileNode(
                    entry.name,
                    str(relative),
                    "directory" if is_folder else "file",
                    children if is_folder else None,
                )
            )
            if is_folder and not entry.is_symlink():
                waiting.append((path, children, rules))
    return result


def preview(root: Path, private: Sequence[Path], path: str) -> FileContent:
    """A file as text, or why it cannot be shown."""
    file = _permitted(root, private, path)
    size = file.stat().st_size
    if size > WORKSPACE_FILE_BYTES:
        return FileContent(path, file.name, "", "application/octet-stream", size, "too-large")
    try:
        text = _read(file).decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\x00"
    if "\x00" in text:
        return FileContent(path, file.name, "", "application/octet-stream", size, "unsupported")
    is_markdown = file.suffix.lower() in (".md", ".markdown", ".mdx")
    return FileContent(
        path, file.name, text, "text/markdown" if is_markdown else "text/plain", size, "ok"
    )


def read(root: Path, private: Sequence[Path], path: str) -> bytes:
    """A file's bytes, for attaching it."""
    file = _permitted(root, private, path)
    if file.stat().st_size > ATTACHED_BYTES:
        raise TooLarge(f"{path} is over {ATTACHED_BYTES // MIB} MiB. Attach a part of it.")
    return _read(file)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Forbidden(f"Cannot read {file}: {error.strerror}.") from None


def _permitted(root: Path, private: Sequence[Path], path: str) -> Path:
    top, file = root.resolve(), _resolved(root, path)
    if not file.is_relative_to(top):
        raise Forbidden(f"{path[:500]} is outside the workspace.")
    if any(part.startswith(".") for part in file.relative_to(top).parts):
        raise Forbidden("Dot files and dot folders are never shown.")
    if any(file.is_relative_to(folder.resolve()) for folder in private):
        raise Forbidden("breezed's own data and configuration are never shown.")
    if not os.path.isfile(file):
        raise NotFound(f"There is no file {path[:500]}.")
    return file


def _resolved(base: Path, path: str) -> Path:
    try:
        return Path(os.path.realpath(base / os.path.expanduser(path)))
    except (ValueError, OSError):
        raise Invalid("`path` is not a valid path.") from None


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as scan:  # A name that is not printable may not be text at all.
        entries = [
            entry for entry in scan if not entry.name.startswith(".") and entry.name.isprintable()
        ]
    return sorted(entries, key=lambda entry: (not os.path.isdir(entry), entry.name.casefold()))
