"""Sessions: making, listing, opening and deleting them."""

import os
from pathlib import Path

import trio

from breezed.actors import messages as mail
from breezed.actors import naming
from breezed.actors.session import session_file
from breezed.api import in_text
from breezed.api.route import Core, Routes
from breezed.errors import Invalid
from breezed.store import queries, snippets, transfer, watches
from breezed.store.records import SessionState
from breezed.turn import roles
from breezed_protocol import chat as wire

routes = Routes()


async def snapshot(core: Core, session_id: str) -> wire.Snapshot:
    view = await core.sessions.call(session_id, mail.Look)
    session = wire.Session(
        session_id,
        session_file(session_id),
        await naming.living_folder(core.shared, view.record.cwd),
    )
    last_event_id, running = await view.last_event_id.get(), view.queue is not None
    name, pinned = view.record.name, view.record.state.model
    messages = view.messages
    if in_text.is_wanted(core):
        finished = messages[:-1] if running else messages
        rewritten = await trio.to_thread.run_sync(list, map(in_text.shown, finished))
        messages = [*rewritten, *messages[len(finished) :]]
    return wire.Snapshot(
        session, messages, running, last_event_id, name, view.queue, view.status, pinned
    )


@routes("POST", "/api/chat/new")
async def new(core: Core, asked: wire.NewRequest) -> wire.Snapshot:
    """Start an empty session."""
    level = asked.thinking_level or (
        asked.model.thinking_level if isinstance(asked.model, wire.ModelRef) else None
    )
    model = await naming.chosen_model(core.shared, asked.model, asked.model_chosen)
    record = await naming.new_record(core.shared, asked.cwd, SessionState(model, level))
    await core.shared.store.write(queries.save, record)
    core.shared.broadcaster.announce("history")
    return await snapshot(core, record.id)


@routes("GET", "/api/chat/session")
async def get(core: Core, asked: wire.SessionRef) -> wire.Snapshot:
    """A session's messages, with the answer in progress as of `lastEventId`."""
    return await snapshot(core, naming.session_id(asked))


@routes("POST", "/api/chat/resume")
async def resume(core: Core, asked: wire.SessionRef) -> wire.Snapshot:
    """Open a session, or import the exported `.jsonl` file that `sessionFile` names."""
    named = naming.session_id(asked)
    if not asked.session_id and named.endswith(".jsonl"):
        path, cwd = core.config.workspace / Path(named), str(core.config.workspace)
        found = await trio.to_thread.run_sync(
            lambda: transfer.read_file(
                Path(os.path.expanduser(named)) if named[0] == "~" else path, cwd
            )
        )
        if not found:
            raise Invalid(f"{path} holds no session.")
        for transcript in found:
            await core.shared.store.write(queries.add_transcript, transcript)
        core.shared.broadcaster.announce("history")
        named = found[0].record.id
    return await snapshot(core, named)


@routes("DELETE", "/api/chat/session", in_query=True)
async def delete(core: Core, asked: wire.SessionRef) -> wire.Ok:
    """Delete a session, and purge its text from the disk."""
    await core.sessions.call(naming.session_id(asked), lambda reply: mail.Close(True, reply))
    return wire.Ok(True)


@routes("GET", "/api/chat/sessions")
async def listing(core: Core, asked: wire.SessionsQuery) -> wire.SessionList:
    """Sessions, newest first. `q` searches their names and their whole text."""
    records = await core.shared.store.read(
        queries.list_sessions, asked.cwd or None, asked.q, asked.limit, asked.offset
    )
    ids, store = [record.id for record in records], core.shared.store
    found = await store.read(snippets.matches, ids, asked.q) if asked.q else {}
    folders = {
        cwd: await naming.living_folder(core.shared, cwd)
        for cwd in {record.cwd for record in records}
    }
    return wire.SessionList(
        [
            wire.SessionRow(
                session_file(r.id),
                r.id,
                folders[r.cwd],
                r.created,
                r.modified,
                r.message_count,
                r.first_message,
                r.name,
                found.get(r.id),
            )
            for r in records
        ],
        str(core.config.workspace),
    )


@routes("GET", "/api/chat/privacy")
async def privacy(core: Core, asked: wire.PrivacyQuery) -> wire.Privacy:
    """Every model that may see the text of the next message, and of the session before it."""
    pinned = None
    if session := naming.named_session(asked):
        pinned = (await core.sessions.call(session, mail.Look)).record.state.model
    services = core.shared.services
    privacy = await roles.privacy(services.models, core.config, pinned or asked.model or None)
    privacy.search_services = services.web.searcher.names(core.config)
    privacy.watches = sum(own.on_the_web for own in await core.shared.store.read(watches.listed))
    return privacy


@routes("POST", "/api/chat/verify")
async def verify(core: Core, asked: wire.VerifyRequest) -> wire.Ok:
    """Have the `verify` model judge each sentence of a stored answer, and keep its verdicts."""
    await core.sessions.call(
        naming.session_id(asked),
        lambda reply: mail.Verify(asked.message_id, asked.model or None, reply),
    )
    return wire.Ok(True)


@routes("POST", "/api/chat/model")
async def pin(core: Core, asked: wire.PinRequest) -> wire.Ok:
    """Have one model write every answer of a session."""
    key = f"{asked.model.provider}/{asked.model.id}"
    core.shared.services.models.check(core.config, key)
    await core.sessions.call(naming.session_id(asked), lambda reply: mail.Pin(key, reply))
    return wire.Ok(True)
