"""The whole process: one nursery, its actors, and the web server in front of them."""

import contextlib
import gc
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import hypercorn.config
import structlog
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.trio.run import worker_serve

from breezed.actors.broadcaster import Broadcaster
from breezed.actors.shared import Shared, Traffic
from breezed.actors.supervisor import Supervisor
from breezed.actors.watcher import Watcher
from breezed.actors.workers import SearchWorkers
from breezed.api.app import create_app
from breezed.api.guard import Guard
from breezed.api.route import Core
from breezed.config import saved
from breezed.config.live import LiveConfig
from breezed.documents.reader import Reader
from breezed.errors import BreezedError
from breezed.kernel.client import Readiness
from breezed.library.host import Library
from breezed.library.keeper import Keeper
from breezed.mcp.host import McpServers
from breezed.models.listing import Listing
from breezed.models.oauth import Logins
from breezed.models.registry import Models
from breezed.models.small.host import SmallModels
from breezed.recognition.host import Recogniser
from breezed.service import listen, logs
from breezed.service.devices import Devices
from breezed.service.notify import feed_watchdog, notify
from breezed.service.tracing import Exporter
from breezed.store import queries, reclaiming, schema, upgrading
from breezed.store.actor import Store
from breezed.tools.base import Web
from breezed.turn.context import Services
from breezed.web.pages import Pages
from breezed.web.searcher import Searcher

SAVE_SECONDS = 2.5  # Of the five that a stop may take: for sessions to store their answers,
FLUSH_SECONDS = 0.5  # and for clients to read their last frames.
SWITCH_SECONDS = 0.001  # How long a thread that reads a page may keep the event loop waiting.
RESTART_SECONDS = 5  # So that a fault which lasts does not fill the log.
UPGRADE_PATIENCE_SECONDS = 60  # What systemd is asked for, with each word of progress.
log = structlog.get_logger()


@contextlib.asynccontextmanager
async def open_core(config: LiveConfig, *, is_private: bool = False) -> AsyncIterator[Core]:
    """Start every actor. Leaving stops them all."""
    data_dir = config.current.config.data_dir
    with contextlib.closing(schema.connect(data_dir)) as db:
        saved.remove_leftovers(data_dir)
        async with trio.open_nursery() as nursery:
            store = Store(db, data_dir)
            nursery.start_soon(store.run)
            broadcaster = Broadcaster(await store.write(queries.count_start))
            models, searcher, workers = Models(data_dir), Searcher(), SearchWorkers()
            pages, files, small = Pages(), Reader(), SmallModels()
            recogniser, web = Recogniser(), Web(searcher, pages, workers)
            keeper, mcp = (
                Keeper(config, recogniser, small, is_private=is_private),
                McpServers(config),
            )
            library = Library(keeper)
            services = Services(models, web, files, recogniser, small, library, mcp)
            shared = Shared(
                config, store, broadcaster, services, Exporter(config), Readiness(), Traffic()
            )
            sessions = Supervisor(shared)
            watcher = Watcher(shared, sessions, keeps_time=not is_private)
            for actor in (sessions, broadcaster, workers, shared.exporter):
                nursery.start_soon(actor.run)
            for owner in (models.builtin, pages, files, recogniser, small, keeper, mcp, watcher):
                nursery.start_soon(_keep_running, owner.run)
            if not is_private:  # Two processes must not erase one file.
                nursery.start_soon(reclaiming.finish_earlier, store)
            nursery.start_soon(_announce_changes, config, broadcaster)
            async with contextlib.aclosing(models), contextlib.aclosing(searcher):
                yield Core(
                    shared,
                    sessions,
                    workers,
                    watcher,
                    Listing(models, nursery, lambda: broadcaster.announce("setup")),
                    Logins(config),
                    Devices(config),
                    nursery,
                    time.monotonic(),
                )
            nursery.cancel_scope.cancel()


async def _keep_running(run: Callable[[], Awaitable[None]]) -> None:
    """Run an owner of processes or watches, and again after a fault. None may end the daemon."""
    while True:
        try:
            return await run()
        except* Exception as faults:
            log.error("owner.crashed", owner=run.__qualname__, error=faults)
        await trio.sleep(RESTART_SECONDS)


async def _announce_changes(config: LiveConfig, broadcaster: Broadcaster) -> None:
    while True:
        await config.changed.wait()
        broadcaster.announce("setup")


async def serve(
    core: Core,
    listener: socket.socket,
    stop: trio.Event,
    remote: socket.socket | None = None,
    task_status: Any = trio.TASK_STATUS_IGNORED,
) -> None:
    """Answer on the sockets until `stop` is set, then have every session store its work."""
    settings, closing = hypercorn.config.Config(), trio.Event()
    listeners = [listener, remote] if remote else [listener]
    ports = [own.getsockname()[1] for own in listeners]
    settings.errorlog, settings.graceful_timeout = logging.getLogger("hypercorn"), FLUSH_SECONDS
    settings.include_server_header = False
    settings.keep_alive_timeout, settings.keep_alive_max_requests = 75, 10**9
    app = ASGIWrapper(Guard(create_app(core), core, os.geteuid(), ports[0]))
    sockets = hypercorn.config.Sockets([], listeners, [])

    async def wind_down() -> None:
        await stop.wait()
        with trio.move_on_after(SAVE_SECONDS):
            await core.sessions.stop()
        await core.shared.broadcaster.close()
        closing.set()
        # This ends as soon as the server does. A client that reads nothing would hold it for ever.
        await trio.sleep(FLUSH_SECONDS)
        for port in ports:
            listen.hang_up(port)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(wind_down)
        await worker_serve(
            app, settings, sockets=sockets, shutdown_trigger=closing.wait, task_status=task_status
        )
        nursery.cancel_scope.cancel()


async def _run(
    config: LiveConfig,
    listener: socket.socket,
    remote: socket.socket | None,
    on_ready: Callable[[], None],
    is_private: bool,
) -> None:
    structlog.contextvars.bind_contextvars(actor="daemon")
    stop, port = trio.Event(), listener.getsockname()[1]
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with open_core(config, is_private=is_private) as core, trio.open_nursery() as nursery:
            await nursery.start(serve, core, listener, stop, remote)
            core.nursery.start_soon(feed_watchdog)
            # What start-up made stays for good, so no collection need look at it again.
            gc.freeze()
            gc.enable()
            notify("READY=1")
            log.info("daemon.ready", url=f"http://{listen.HOST}:{port}")
            on_ready()
            async for received in signals:
                if received != signal.SIGHUP:
                    break
                try:
                    await config.reload()
                    core.shared.services.models.forget_default()
                    log.info("config.reloaded")
                except BreezedError as error:
                    log.error("config.not_reloaded", reason=str(error))
            notify("STOPPING=1")
            stop.set()
    log.info("daemon.stopped")


def run(
    config: LiveConfig,
    listener: socket.socket,
    on_ready: Callable[[], None],
    *,
    remote: socket.socket | None = None,
    is_private: bool = False,
) -> None:
    """Serve on this socket until SIGTERM or SIGINT. A private daemon serves only one command."""
    sys.setswitchinterval(SWITCH_SECONDS)
    for own in filter(None, (listener, remote)):
        listen.prepare(own)
    with logs.configured(
        config.current.config.data_dir,
        lambda: config.current.config.logging.include_text,
        echo=not is_private,
    ):
        # Before the event loop, which would hold back a signal until an upgrade is over.
        try:
            tell = schema.on_stderr if is_private else _tell_of_upgrade
            schema.connect(config.current.config.data_dir, tell).close()
        except upgrading.Stopped as stop:
            log.info("daemon.stopped", reason=str(stop))
        else:
            trio.run(_run, config, listener, remote, on_ready, is_private)


def _tell_of_upgrade(progress: str) -> None:
    log.info("store.upgrading", actor="store", progress=progress)
    notify(f"EXTEND_TIMEOUT_USEC={UPGRADE_PATIENCE_SECONDS * 10**6}")
