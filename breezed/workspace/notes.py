"""The two Markdown files that the page edits: the memory, and a project's AGENTS.md."""

import stat
import threading
from difflib import SequenceMatcher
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


def _merged(seen: list[str], edited: list[str], current: list[str]) -> str:
    """A line that both have changed is kept in both forms."""
    lines, at = list(edited), 0
    for kind, start, end, new_start, new_end in SequenceMatcher(None, seen, current).get_opcodes():
        for line in seen[start:end]:
            if line in lines[at:]:
                at = lines.index(line, at)
                if kind == "equal":
                    at += 1
                else:
                    del lines[at]
        if kind != "equal":
            at = len(lines) if end == len(seen) else at
            added = [own for own in current[new_start:new_end] if own in seen or own not in edited]
            lines[at:at] = added
            at += len(added)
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
