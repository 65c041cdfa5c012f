"""What was saved through the API: `settings.json`, and `keys.json` for the keys alone."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from breezed.config.file import McpServer, ProviderEntry, explain
from breezed.errors import Invalid, Unavailable
from breezed_protocol.scope import Scope
from breezed_protocol.settings import AnyBackend, Role

FORMAT = 1
ALWAYS = ""  # Among the scopes, in place of a project's folder.


class Device(msgspec.Struct, frozen=True):
    """One that is paired."""

    digest: str  # Of its token.
    paired: str
    switches: dict[str, Any] = {}  # Those that were flipped on it.


class Saved(msgspec.Struct, frozen=True):
    format: int = FORMAT
    settings: dict[str, Any] = {}
    switches: dict[str, Any] = {}
    roles: dict[Role, str] = {}
    search_backends: list[AnyBackend] | None = None
    providers: dict[str, ProviderEntry] = {}
    workspace: str | None = None
    library: list[str] = []
    mcp: dict[str, McpServer] = {}
    tool_fingerprints: dict[str, str] = {}  # Of those in `allow`, as they last ran.
    devices: dict[str, Device] = {}
    scopes: dict[str, Scope] = {}


class StoredKey(msgspec.Struct, frozen=True):
    key: str
    base_url: str  # The only address that it may be sent to.


class Keys(msgspec.Struct, frozen=True):
    format: int = FORMAT
    keys: dict[str, StoredKey] = {}


File = TypeVar("File", Saved, Keys)


def read(path: Path, shape: type[File]) -> File:
    try:
        content = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return shape()
    except (OSError, ValueError) as error:
        cause = explain(error) if isinstance(error, msgspec.DecodeError) else error
        raise Invalid(
            f"Cannot read {path}: {cause}. Mend it or move it away; it was left as it is."
        ) from None
    if content.format > FORMAT:
        raise Invalid(
            f"{path} was written by a newer breezed. Upgrade; the file was left as it is."
        )
    return content


def write(path: Path, content: Saved | Keys) -> None:
    replace_file(path, msgspec.json.format(msgspec.json.encode(content)))


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Whole or not at all."""
    try:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=path.name)
        try:
            with open(descriptor, "wb") as file:
                os.fchmod(descriptor, mode)
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(
            f"Cannot save {path}: {error.strerror}. The old values still hold."
        ) from None


def remove_leftovers(data_dir: Path) -> None:
    """What a kill left of a file that was being replaced. It may hold a key."""
    for name in ("settings.json", "keys.json", "memory.md"):
        for path in data_dir.glob(name + "[a-z0-9_]" * 8):  # As `mkstemp` names it.
            with contextlib.suppress(OSError):
                path.unlink()


def merged(old: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """Nested objects merge, and None clears a key."""
    result = dict(old)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            result[key] = merged(old[key] if isinstance(old.get(key), dict) else {}, value)
        else:
            result[key] = value
    return result
