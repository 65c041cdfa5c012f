"""What the names in a request stand for: a session, a folder, a model."""

import os
from pathlib import Path

import trio

from breezed.api.route import Core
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


async def folder(core: Core, cwd: str | None) -> Path:
    if not cwd:
        return core.config.workspace
    return await trio.to_thread.run_sync(files.existing_folder, cwd, core.config.workspace)


async def living_folder(core: Core, cwd: str) -> str:
    """A cwd that is gone is reported as the default one."""
    default = str(core.config.workspace)
    return cwd if cwd == default or await trio.to_thread.run_sync(os.path.isdir, cwd) else default


def private_paths(core: Core) -> list[Path]:
    named = core.shared.config.path
    return [core.config.config.data_dir, config_folder(), *([named] if named else [])]


async def new_record(
    core: Core, cwd: str | None, state: SessionState | None = None
) -> SessionRecord:
    now = timestamp()
    return SessionRecord(
        new_id(), str(await folder(core, cwd)), now, now, state=state or SessionState()
    )


async def chosen_model(
    core: Core, choice: str | ModelRef | None, on_purpose: bool | None
) -> str | None:
    """None leaves the choice to the roles.

    So does naming the default, unless that is `on_purpose`: Qredence's client does on every turn.
    """
    if not choice:
        return None
    key, models = (
        choice if isinstance(choice, str) else f"{choice.provider}/{choice.id}",
        core.shared.services.models,
    )
    models.check(core.config, key)
    return key if on_purpose or key != await models.default_key(core.config) else None
