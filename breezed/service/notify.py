"""systemd's readiness and watchdog protocol."""

import contextlib
import os
import socket

import trio


def notify(message: str) -> None:
    """Tell systemd, if it is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with (
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender,
            contextlib.suppress(OSError),
        ):
            sender.setblocking(False)
            sender.sendto(
                message.encode(), "\0" + address[1:] if address.startswith("@") else address
            )


async def feed_watchdog() -> None:
    """From the event loop, so that a stuck loop gets the daemon restarted."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    while microseconds.isdecimal() and int(microseconds):
        notify("WATCHDOG=1")
        await trio.sleep(int(microseconds) / 3e6)
