"""Child processes: they get none of the daemon's keys, and never outlive it."""

import contextlib
import os
import re
import signal
import sys
import threading
import time

import trio

_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|^LANGFUSE_|^LISTEN_|^NOTIFY_SOCKET|^WATCHDOG_", re.I)
_PARENT = "BREEZED_PARENT"


def command(module: str, *arguments: str) -> list[str]:
    # -P keeps a file in the child's working folder from standing in for a module.
    return [sys.executable, "-P", "-m", module, *arguments]


def environment(secret_names: frozenset[str] = frozenset()) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not _SECRET.search(name) and name not in secret_names}
    return kept | {_PARENT: str(os.getpid())}


def kill_group(pid: int, how: signal.Signals = signal.SIGKILL) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, how)


async def stop(process: trio.Process) -> None:
    """End a child and all that it started, even from a cancelled task."""
    kill_group(process.pid)
    with trio.move_on_after(2, shield=True):
        await process.wait()
        for pipe in (process.stdin, process.stdout):
            if pipe:
                await pipe.aclose()


def die_with_parent() -> None:
    """Call first in a child that leads its own process group: the group ends when the daemon does."""
    parent, group = int(os.environ[_PARENT]), os.getpid()
    # A separate process, since native code can hold the interpreter lock against a watching thread.
    if os.fork() == 0:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.closerange(0, 3)
        while os.getppid() == group and _is_alive(parent):
            time.sleep(0.3)
        kill_group(group)
        os._exit(0)

    def watch() -> None:
        # Seen from here a parent is gone at once, even while it is still an unreaped zombie.
        while os.getppid() == parent:
            time.sleep(0.3)
        kill_group(group)

    threading.Thread(target=watch, daemon=True).start()


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
