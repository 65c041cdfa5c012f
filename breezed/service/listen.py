"""The listening socket, and the lock that keeps a second daemon out of the same data."""

import contextlib
import errno
import fcntl
import os
import resource
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from breezed.errors import Conflict, Unavailable

HOST = "127.0.0.1"
FIRST_PASSED_FD = 3
BACKLOG = 1024
STALLED_MS = 60_000  # The kernel closes a connection whose client has read nothing for this long.
OPEN_FILES = 8192  # Room for every SSE client and turn that the limits allow.


@contextlib.contextmanager
def locked(data_dir: Path) -> Iterator[TextIO]:
    """Hold the data folder. The daemon writes its port into the file."""
    with (data_dir / "daemon.lock").open("a+") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            port = running_port(data_dir)
            raise Conflict(
                f"breezed is already running on {data_dir}, at http://{HOST}:{port}. Use"
                " that one, or stop it first."
            ) from None
        lock.truncate(0)
        try:
            yield lock
        finally:
            lock.truncate(0)


def is_held(data_dir: Path) -> bool:
    """Whether another process is the daemon of this data. That daemon itself must never ask, since
    closing the file would give up its lock.
    """
    try:
        with (data_dir / "daemon.lock").open("r+") as lock:
            os.lockf(lock.fileno(), os.F_TEST, 0)
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


def running_port(data_dir: Path) -> int | None:
    """The port that the last daemon on this data wrote down. It may have crashed since."""
    with contextlib.suppress(OSError, ValueError):
        return int((data_dir / "daemon.lock").read_text())
    return None


def listener(port: int) -> socket.socket:
    """The socket that systemd passed, else a new one."""
    if (
        os.environ.get("LISTEN_PID") == str(os.getpid())
        and os.environ.get("LISTEN_FDS", "0") != "0"
    ):
        return socket.socket(fileno=FIRST_PASSED_FD)
    return on_port(port, "--port")


def on_port(port: int, setting: str) -> socket.socket:
    """A new socket on loopback. `setting` is what names another port."""
    try:
        return socket.create_server((HOST, port), backlog=BACKLOG)
    except OSError as error:
        cause = (
            "is already in use"
            if error.errno == errno.EADDRINUSE
            else f"cannot be used ({os.strerror(error.errno or 0)})"
        )
        raise Unavailable(
            f"Port {port} {cause}. Stop what holds it, or choose another with {setting}."
        ) from None


def prepare(server: socket.socket) -> None:
    """Make the socket and the process ready for many clients."""
    server.set_inheritable(False)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_MS)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def hang_up(port: int) -> None:
    """Break every client's connection.

    Hypercorn shields its writes, so one that does not read would hold up a stop.
    """
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            connection = socket.socket(fileno=int(name))
            try:
                if connection.family == socket.AF_INET and connection.getsockname()[1] == port:
                    connection.getpeername()  # Raises for the listener, which may be systemd's.
                    connection.shutdown(socket.SHUT_RDWR)
            finally:
                connection.detach()
