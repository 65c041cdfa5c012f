"""AGENTS.md, prompt templates and skills. A broken file is named, and spoils nothing else."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import trio

from breezed.config.effective import Effective
from breezed.config.file import config_folder
from breezed.patterns import regex
from breezed.workspace import notes
from breezed_protocol.settings import Settings
from breezed_protocol.workspace import Resource

FILE_BYTES = 200_000
_FRONT_MATTER = regex(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
_FIELD = regex(r"^([\w-]+):[ \t]+(?![\"'|>])(.*?)[ \t]*$(?!\n[ \t]+\S)", re.M)
_ARGUMENT = regex(
    r"""["“]([^"”]+)["”](?!\S)|'([^']+)'(?!\S)|\S+"""
)  # Not a shell's: `it's` and `C:\a` are words.
_UNDECODED = regex("[\udc80-\udcff]")
_PLACEHOLDER = regex(r"\$(?:ARGUMENTS\b|@|([1-9])(?![\d,.]?\d))")


class Loaded(msgspec.Struct, frozen=True):
    about: Resource
    body: str


class Resources(msgspec.Struct):
    """The instructions, prompts and skills that were found for a folder."""

    agents: list[Loaded] = []
    prompts: dict[str, Loaded] = {}
    skills: dict[str, Loaded] = {}
    diagnostics: list[str] = []

    @property
    def instructions(self) -> str:
        return "\n\n".join(file.body for file in self.agents)

    def expand(self, name: str, arguments: str) -> str | None:
        """The text that a prompt or a skill of this name stands for."""
        if name.startswith("skill:") and (skill := self.skills.get(name.removeprefix("skill:"))):
            return f"Follow these instructions:\n\n{skill.body}\n\n{arguments}".strip()
        if name not in self.prompts:
            return None
        words = [word[1] or word[2] or word[0] for word in _ARGUMENT.finditer(arguments)]
        body = self.prompts[name].body
        numbers = {int(n) for n in _PLACEHOLDER.findall(body) if n}
        # Without $1 to $4 beside it, "under $5" is a price. A lone $2 may be the second word.
        prices = {n for n in numbers if not numbers.issuperset(range(1, n))}
        if words[1:] and "$ARGUMENTS" not in body:
            prices.discard(2)

        def filled(found: re.Match[str]) -> str:
            if not found[1]:
                return arguments
            n = int(found[1])
            return found[0] if n in prices else "".join(words[n - 1 : n])

        text = _PLACEHOLDER.sub(filled, body)
        is_used = any(not n or int(n) not in prices for n in _PLACEHOLDER.findall(body))
        return text if is_used else f"{text}\n\n{arguments}".strip()


async def instructions(cwd: Path, config: Effective) -> tuple[str, list[str]]:
    """The AGENTS.md files and the memory, and notices of what could not be read.

    They are read anew for each turn, so that an edit applies at once.
    """

    def read() -> tuple[str, list[str]]:
        found = load(cwd, config.settings, agents_only=True)
        if cwd != config.workspace and not os.path.isdir(cwd):
            found.diagnostics.append(
                f"This chat's folder, {cwd}, is gone or was renamed, so any instructions in it"
                " were not followed. Give it its name back, or start a chat in its new place."
            )
        text = f"{found.instructions}\n\n{notes.instructions(config.config.data_dir)}"
        return text.strip(), found.diagnostics

    return await trio.to_thread.run_sync(read)


def load(cwd: Path, settings: Settings, *, agents_only: bool = False) -> Resources:
    """The workspace's files win over the config folder's."""
    found, shared = Resources(), config_folder()
    for path, source in ((shared / "AGENTS.md", "user"), (cwd / "AGENTS.md", "workspace")):
        if os.path.exists(path) and (file := _read(path, "AGENTS.md", source, found.diagnostics)):
            found.agents.append(file)
    if agents_only:
        return found
    kinds = (
        ("prompts", settings.prompts, "*.md", found.prompts),
        ("skills", settings.skills, "*/SKILL.md", found.skills),
    )
    for kind, extra, pattern, into in kinds:
        places = [(shared / kind, "user"), (cwd / ".breezed" / kind, "workspace")]
        for place, source in [
            *places,
            *((cwd / os.path.expanduser(p.replace("\x00", "")), "settings") for p in extra),
        ]:
            if source == "settings" and not os.path.exists(place):
                found.diagnostics.append(
                    f"The setting `{kind}` names {place}, which does not exist."
                )
            for path in _files(place, pattern):
                name = path.parent.name if kind == "skills" else path.stem
                if file := _read(path, name, source, found.diagnostics):
                    into[file.about.name] = file
    return found


def _files(place: Path, pattern: str) -> Iterator[Path]:
    if os.path.isfile(place):
        yield place
    elif os.path.isdir(place):
        yield from (
            p
            for p in sorted({*place.glob(pattern), *place.glob(pattern.removeprefix("*/"))})
            if p.name[0] != "."
        )


def _read(path: Path, name: str, source: str, diagnostics: list[str]) -> Loaded | None:
    if _UNDECODED.search(str(path)):
        diagnostics.append(f"{str(path)!a} was skipped: its name is not UTF-8 text. Rename it.")
        return None
    try:
        if not path.is_file() or path.stat().st_size > FILE_BYTES:
            raise ValueError(f"it is not a file of at most {FILE_BYTES // 1000} kB")
        text = path.read_text(encoding="utf-8-sig")
        if "\x00" in text:
            raise UnicodeError
        head = _FRONT_MATTER.match(text)
        fields = _fields(head[1]) if head else {}
    except UnicodeError:
        diagnostics.append(f"{path} was skipped: it is not UTF-8 text. Save it again as UTF-8.")
    except (OSError, ValueError) as error:
        diagnostics.append(f"{path} was skipped: {error}.")
    else:
        body = text[head.end() if head else 0 :].strip()
        name = "-".join((fields.get("name", name) if path.name == "SKILL.md" else name).split())
        description = fields.get("description") or body.partition("\n")[0].lstrip("# ")[:100]
        return Loaded(
            Resource(name, description, str(path), source, fields.get("argument-hint")), body
        )
    return None


def _fields(head: str) -> dict[str, str]:
    import yaml

    def quoted(line: re.Match[str]) -> str:
        """People write `description: Use when: ...` and `argument-hint: [a] [b]`, which YAML would
        refuse.
        """
        value = line[2]
        unclosed = value.count("[") != value.count("]") or value.count("{") != value.count("}")
        return line[0] if unclosed else f"{line[1]}: {msgspec.json.encode(value).decode()}"

    try:
        fields = yaml.safe_load(_FIELD.sub(quoted, head)) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            "its front matter is not valid YAML" + (f" near line {mark.line + 2}" if mark else "")
        ) from None
    if not isinstance(fields, dict):
        raise ValueError("its front matter is not a list of `key: value` lines")
    return {str(key): value.strip() for key, value in fields.items() if isinstance(value, str)}
