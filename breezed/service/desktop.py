"""A notification on the user's desktop, where there is a program to show one."""

import contextlib
import html
import subprocess

import trio

from breezed.children.child import environment

SECONDS = 5  # With no desktop session, the program waits for one.
TITLE_CHARS, BODY_CHARS = 100, 300


async def notify(title: str, body: str) -> None:
    """A failure is not told: the page and the feed have the same news."""
    # The body is read as markup, after its backslashes have been read as escapes.
    text = html.escape(_line(body, BODY_CHARS), quote=False).replace("\\", "\\\\")
    command = ["notify-send", "--app-name=breezed", "--", _line(title, TITLE_CHARS), text]
    with contextlib.suppress(OSError), trio.move_on_after(SECONDS):
        nowhere = subprocess.DEVNULL
        await trio.run_process(
            command, check=False, env=environment(), stdout=nowhere, stderr=nowhere
        )


def _line(text: str, most: int) -> str:
    line = " ".join("".join(own if own.isprintable() else " " for own in text).split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
