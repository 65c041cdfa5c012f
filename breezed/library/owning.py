"""One process at a time writes the index."""

import contextlib
import fcntl
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def owning(index: str) -> Iterator[Callable[[], bool]]:
    """Wait for the index, and hold it. It gives a way to tell whether another process waits."""
    with open(f"{index}.lock", "w") as lock, open(f"{index}.queue", "w") as queue:

        def is_wanted() -> bool:
            try:
                fcntl.flock(queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            fcntl.flock(queue, fcntl.LOCK_UN)
            return False

        fcntl.flock(queue, fcntl.LOCK_SH)
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(queue, fcntl.LOCK_UN)
        yield is_wanted
