"""What all sessions share."""

from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
import trio

from breezed.actors.broadcaster import Broadcaster
from breezed.actors.mail import Bell
from breezed.checking.checker import ByEntailment, Checker
from breezed.config.live import LiveConfig
from breezed.errors import TooMany
from breezed.kernel.client import Readiness
from breezed.limits import RUNNING_TURNS
from breezed.service.tracing import Exporter
from breezed.store.actor import Store
from breezed.turn.context import Services

QUIET_SECONDS = 0.5  # A script's next message comes sooner than this.


class Traffic:
    """Counts running turns, and stops titles and watches whenever one starts: a local server may
    have a single slot.
    """

    def __init__(self) -> None:
        self.running = 0
        self._last_left = 0.0
        self._background, self._line = trio.CancelScope(), trio.StrictFIFOLock()

    def admit(self) -> None:
        """Count one more turn, or refuse it."""
        if self.running >= RUNNING_TURNS:
            raise TooMany(
                f"{RUNNING_TURNS} turns are running already. Try again when one has finished."
            )
        self.running += 1
        self._background.cancel()

    def leave(self) -> None:
        """Call once for each `admit`."""
        self.running -= 1
        self._last_left = trio.current_time()

    async def when_quiet(self, work: Callable[[], Awaitable[None]]) -> None:
        """One piece of work at a time. One that a turn interrupts starts again after it."""
        async with self._line:
            while True:
                if not self.running and trio.current_time() >= self._last_left + QUIET_SECONDS:
                    with trio.CancelScope() as self._background:
                        return await work()
                await trio.sleep(QUIET_SECONDS)


class Shared(msgspec.Struct, frozen=True):
    """The actors and services of which the daemon has one each."""

    config: LiveConfig
    store: Store
    broadcaster: Broadcaster
    services: Services
    exporter: Exporter
    kernels: Readiness
    traffic: Traffic
    watches_changed: Bell = msgspec.field(default_factory=Bell)

    def checker(self) -> Checker:
        """For work between turns, which has nobody to give a notice to."""
        config, small = self.config.current.config.evidence, self.services.small
        scorer = partial(small.scorer, config=config, tell=lambda notice: None)
        return ByEntailment(scorer("checker"), scorer("embedder"))
