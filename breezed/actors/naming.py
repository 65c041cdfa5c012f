"""What the names in a request stand for: a session, a folder, a model."""

import os
from pathlib import Path

import trio

from breezed.actors.shared import Shared
from breezed.config.file import config_folder
from breezed.errors import Invalid
from breezed.store.records import SessionRecord, SessionState, new_id, timestamp
from breezed.workspace import files
from breezed_protocol.chat import ModelRef, SessionRef


def named_session(ref: SessionRef) -> str | None:
    return ref.session_id or (ref.session_file or "").removeprefix("breezed:") or None


def session_id(ref: SessionRef) -> str:
    if named := named_session(ref):
        return named
    raise Invalid("Name a session with `sessionId` or `sessionFile`.")


async def folder(shared: Shared, cwd: str | None) -> Path:
    """The folder that `cwd` names, or the default one. Raises if it does not exist."""
    default = shared.config.current.workspace
    return await trio.to_thread.run_sync(files.existing_folder, cwd, default) if cwd else default


async def living_folder(shared: Shared, cwd: str) -> str:
    """A cwd that is gone is reported as the default one."""
    default = str(shared.config.current.workspace)
    return cwd if cwd == default or await trio.to_thread.run_sync(os.path.isdir, cwd) else default


def private_paths(shared: Shared) -> list[Path]:
    named = shared.config.path
    return [shared.config.current.config.data_dir, config_folder(), *([named] if named else [])]


async def new_record(
    shared: Shared, cwd: str | None, state: SessionState | None = None
) -> SessionRecord:
    now = timestamp()
    return SessionRecord(
        new_id(), str(await folder(shared, cwd)), now, now, state=state or SessionState()
    )


async def chosen_model(
    shared: Shared, choice: str | ModelRef | None, on_purpose: bool | None
) -> str | None:
    """None leaves the choice to the roles.

    So does naming the default, unless that is `on_purpose`: Qredence's client does on every turn.
    """
    if not choice:
        return None
    key = choice if isinstance(choice, str) else f"{choice.provider}/{choice.id}"
    models, config = shared.services.models, shared.config.current
    models.check(config, key)
    return key if on_purpose or key != await models.default_key(config) else None
