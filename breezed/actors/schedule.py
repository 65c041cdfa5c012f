"""When a watch looks, and when it does not."""

import time

import trio

from breezed.config.effective import Effective
from breezed.store.watches import Watch

FIRST_RETRY_SECONDS = 900  # After a sleep, the network is often not back yet.
LONGEST_RETRY_SECONDS = 86_400  # Unless its own interval is longer.


class Clock:
    """The time of day. Trio's own clock stops while the machine sleeps, and the system's can be
    set back, so this follows whichever is ahead.
    """

    def __init__(self) -> None:
        self._offset = time.time() - trio.current_time()

    def now(self) -> float:
        self._offset = max(self._offset, time.time() - trio.current_time())
        return self._offset + trio.current_time()


def is_due(watch: Watch, now: float) -> bool:
    """However many looks were missed, that is one look. A time that is further off than any wait
    was written under a wrong clock.
    """
    return not now < watch.next_run <= now + max(watch.seconds, LONGEST_RETRY_SECONDS) + 60


def wait_after(failures: int, watch: Watch) -> float:
    """The seconds until the next look, which double with each failure in a row."""
    if not failures:
        return watch.seconds
    longest = max(watch.seconds, LONGEST_RETRY_SECONDS)
    return float(min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20), longest))


def pause_of(watch: Watch, config: Effective) -> str | None:
    """Why it does not look just now."""
    if watch.on_the_web:
        return None if config.switches.web_search else "It is paused while Web search is off."
    if not config.switches.library:
        return "It is paused while Your folders is off."
    return None if config.library_folders else "It is paused while the library has no folder."
