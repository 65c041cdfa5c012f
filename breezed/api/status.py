"""The daemon's own state, and the renderer that the page uses."""

import time
from typing import Any

import trio

from breezed.api.route import Core, Nothing, Routes
from breezed.config import file
from breezed.kernel import packages
from breezed_protocol.chat import (
    ActorInfo,
    Debug,
    Health,
    InstallRequest,
    Ok,
    RenderReply,
    RenderRequest,
    StoreHealth,
)

routes = Routes()


@routes("GET", "/api/health")
async def health(core: Core, asked: Nothing) -> Health:
    """Whether the daemon is up, whether its store works, and whether a kernel can start."""
    uptime, path = time.monotonic() - core.started, file.path_in_force(core.shared.config.path)
    store = StoreHealth(core.shared.store.failure is None, core.shared.store.failure)
    return Health(store.ok, core.shared.kernels.health, round(uptime * 1000), str(path), store)


@routes("POST", "/api/kernel/install")
async def install(core: Core, asked: InstallRequest) -> Ok:
    """Download one of a few well-known libraries, for the code that /run writes."""
    await packages.install(asked.package)
    return Ok(True)


@routes("GET", "/api/debug/actors")
async def actors(core: Core, asked: Nothing) -> Debug:
    """The live actors, and how much mail waits for each."""
    shared = core.shared
    mailboxes: dict[str, trio.MemorySendChannel[Any]] = {
        "supervisor": core.sessions.mailbox,
        "broadcaster": shared.broadcaster.mailbox,
        "store": shared.store.mailbox,
        "search-workers": core.workers.mailbox,
        "watcher": core.watcher.mailbox,
        "tracing": shared.exporter.mailbox,
    }
    mailboxes |= {f"session:{key}": mailbox for key, mailbox in core.sessions.sessions.items()}
    rows = [
        ActorInfo(name, mailbox.statistics().current_buffer_used)
        for name, mailbox in mailboxes.items()
    ]
    return Debug(
        rows,
        trio.lowlevel.current_statistics().tasks_living,
        shared.traffic.running,
        shared.broadcaster.subscribers,
    )


@routes("POST", "/api/render")
async def render(core: Core, asked: RenderRequest) -> RenderReply:
    """Turn answers into HTML that is safe to show."""

    def work() -> RenderReply:
        from breezed.render.markdown import render

        return RenderReply([render(item) for item in asked.items])

    return await trio.to_thread.run_sync(work)
