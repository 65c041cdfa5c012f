"""What all sessions share."""

import contextlib
from collections.abc import Iterator

import msgspec
import trio

from breezed.actors.broadcaster import Broadcaster
from breezed.config.live import LiveConfig
from breezed.errors import TooMany
from breezed.kernel.client import Readiness
from breezed.limits import RUNNING_TURNS
from breezed.service.tracing import Exporter
from breezed.store.actor import Store
from breezed.turn.context import Services


class Traffic:
    """Counts running turns, and stops titles whenever one starts: a local server may have a single slot."""

    def __init__(self) -> None:
        self.running = 0
        self._background: set[trio.CancelScope] = set()

    def admit(self) -> None:
        if self.running >= RUNNING_TURNS:
            raise TooMany(f"{RUNNING_TURNS} turns are running already. Try again when one has finished.")
        self.running += 1
        for scope in self._background:
            scope.cancel()

    def leave(self) -> None:
        self.running -= 1

    @contextlib.contextmanager
    def in_background(self) -> Iterator[trio.CancelScope]:
        with trio.CancelScope() as scope:
            self._background.add(scope)
            try:
                if self.running:
                    scope.cancel()
                yield scope
            finally:
                self._background.discard(scope)


class Shared(msgspec.Struct, frozen=True):
    config: LiveConfig
    store: Store
    broadcaster: Broadcaster
    services: Services
    exporter: Exporter
    kernels: Readiness
    traffic: Traffic
