"""The two Markdown files that the page edits: the memory, and a project's AGENTS.md."""

import stat
import threading
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path

from breezed.config import saved
from breezed.errors import Invalid, TooLarge
from breezed.limits import MEMORY_CHARS

MEMORY_HEADING = "The user asked you to remember this. Use it only where it matters:"


_changing = threading.Lock()  # Each change reads a file, and then writes it.


def memory_path(data_dir: Path) -> Path:
    """What the user asked to be remembered."""
    return data_dir / "memory.md"


def read(path: Path) -> str:
    """Empty if there is no such file yet."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise Invalid(f"Cannot read {path}: {cause}. Mend it, or move it away.") from None


def save(path: Path, edited: str, seen: str | None, most_chars: int) -> None:
    """Store an edit of the text that was `seen`, together with what has changed in it since."""
    with _changing:
        if seen is not None and (current := read(path)) != seen:
            edited = _merged(seen.splitlines(), edited.splitlines(), current.splitlines())
        _write(path, edited, most_chars)


def _merged(seen: list[str], *versions: list[str]) -> str:
    """All that any version has added or removed. A line that two have changed is kept twice."""
    removed = set[int]()
    added = defaultdict[int, list[list[str]]](list)  # By the line that they come before.
    for version in versions:
        for kind, start, end, first, last in SequenceMatcher(None, seen, version).get_opcodes():
            if kind != "equal":
                removed.update(range(start, end))
                if version[first:last] not in added[end]:
                    added[end].append(version[first:last])
    lines = list[str]()
    for at in range(len(seen) + 1):
        lines += chain(*added[at], () if at in removed else seen[at : at + 1])
    return "".join(f"{line}\n" for line in lines)


def _write(path: Path, text: str, most_chars: int) -> None:
    """Whole or not at all."""
    if len(text) > most_chars:
        raise TooLarge(
            f"{path.name} would have {len(text):,} characters, and the limit is {most_chars:,},"
            " since it goes into every prompt. Shorten it in the page."
        )
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    saved.replace_file(path.resolve(), text.encode(), mode)


def instructions(data_dir: Path) -> str:
    """The memory, as a part of the system prompt."""
    text = read(memory_path(data_dir)).strip()
    if len(text) > MEMORY_CHARS:
        raise TooLarge(
            f"{memory_path(data_dir)} has more than {MEMORY_CHARS:,} characters, and goes into"
            " every prompt. Shorten it in Settings."
        )
    return text and f"{MEMORY_HEADING}\n{text}"


def remember(data_dir: Path, fact: str) -> None:
    """Add a line to the memory, unless it has that line."""
    path, line = memory_path(data_dir), f"- {' '.join(fact.split())}"
    with _changing:
        lines = read(path).splitlines()
        if line not in lines:
            _write(path, "\n".join([*lines, line]) + "\n", MEMORY_CHARS)
