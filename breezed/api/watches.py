"""Watches: questions that are asked again on a schedule."""

import trio
from quart import Response, request

from breezed.actors import watching
from breezed.api.route import Core, Nothing, Routes
from breezed.store import watches
from breezed_protocol.watches import Looked, WatchList, WatchRef, WatchReply, WatchRequest

ATOM = "application/atom+xml"
FEED_ENTRIES = 50
routes = Routes()


@routes("GET", "/api/watches")
async def listing(core: Core, asked: Nothing) -> WatchList:
    """Every watch, the oldest first."""
    listed, looking = await core.shared.store.read(watches.listed), core.watcher.looking
    return WatchList([watching.row_of(w, core.config, is_looking=w.id == looking) for w in listed])


@routes("POST", "/api/watches")
async def add(core: Core, asked: WatchRequest) -> WatchReply:
    """Watch a question, in a new chat. Its first look follows by itself."""
    return WatchReply(watching.row_of(await watching.add(core.shared, asked, None), core.config))


@routes("POST", "/api/watches/run")
async def run(core: Core, asked: WatchRef) -> Looked:
    """Look now, or as soon as no turn is running. The first answer is no change."""
    await core.shared.store.read(watches.require, asked.id)
    return await core.watcher.look_now(asked.id)


@routes("POST", "/api/watches/read")
async def read(core: Core, asked: WatchRef) -> WatchList:
    """Note that the user has seen what a watch has said."""
    await core.shared.store.write(lambda db: watches.update(db, asked.id, unread=False))
    core.shared.broadcaster.announce("history")
    return await listing(core, Nothing())


@routes("DELETE", "/api/watches")
async def remove(core: Core, asked: WatchRef) -> WatchList:
    """Stop watching. Its chat stays."""
    await core.watcher.remove(asked.id)
    return await listing(core, Nothing())


@routes("GET", "/api/watches/feed", media_type=ATOM)
async def feed(core: Core, asked: Nothing) -> Response:
    """The changes that were reported, the newest first."""
    found, origin = await core.shared.store.read(watches.changes, FEED_ENTRIES), request.host_url

    def write() -> bytes:
        from breezed.render.feed import as_atom

        changes = [(watch.question, watch.session_id, report) for watch, report in found]
        return as_atom(origin.rstrip("/"), changes)

    return Response(await trio.to_thread.run_sync(write), content_type=f"{ATOM}; charset=utf-8")
