"""`breezed serve`.

Run as a module, it is instead the private daemon of an `ask` that found none running.
"""

import argparse
import contextlib
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from breezed.config import effective, file
from breezed.errors import BreezedError, first_of
from breezed.service import listen

# httpx and structlog import these whenever they are installed, and have no switch against it. The
# daemon uses none, and they would add a sixth to its start. So `_hidden` must stay: a None in
# sys.modules is how Python marks a module as absent.
_OPTIONAL_IMPORTS = ("rich", "pygments", "greenlet")


def run(options: argparse.Namespace) -> int:
    path = file.named_path(options.config)
    config = effective.load(path)
    file.make_data_dir(config.config.data_dir)
    with listen.locked(config.config.data_dir) as lock:
        listener = listen.listener(
            config.config.server.port if options.port is None else options.port
        )
        remote_port = config.config.remote.port
        remote = listen.on_port(remote_port, "`remote.port`") if remote_port else None
        port = listener.getsockname()[1]
        print(port, file=lock, flush=True)

        def on_ready() -> None:
            url = f"http://{listen.HOST}:{port}"
            if sys.stderr.isatty():
                print(f"breezed is at {url}. Ctrl-C stops it.", file=sys.stderr)
            if options.open:
                threading.Thread(target=_open_browser, args=(url,), daemon=True).start()

        _start(path, config, listener, on_ready, remote=remote)
    return 0


def _open_browser(url: str) -> None:
    import webbrowser

    # Never a text browser.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        webbrowser.open(url)


def _start(
    path: Path | None,
    config: effective.Effective,
    listener: socket.socket,
    on_ready: Callable[[], None],
    *,
    remote: socket.socket | None = None,
    is_private: bool = False,
) -> None:
    gc.disable()  # Importing makes no garbage worth looking for. The daemon turns it on again.
    with _hidden(_OPTIONAL_IMPORTS):
        from breezed import daemon
        from breezed.config.live import LiveConfig
    daemon.run(LiveConfig(path, config), listener, on_ready, remote=remote, is_private=is_private)


@contextlib.contextmanager
def _hidden(names: tuple[str, ...]) -> Iterator[None]:
    hidden = [name for name in names if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def _serve_privately(descriptor: int, named: str) -> None:
    """It takes no lock, so it makes no `serve` fail.

    It stops when `ask` closes its input, or dies.
    """

    def stop_with_parent() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    path = Path(named) if named else None
    try:
        _start(
            path,
            effective.load(path),
            socket.socket(fileno=descriptor),
            lambda: print("ready", flush=True),
            is_private=True,
        )
    except* BreezedError as group:
        print(first_of(group), flush=True)


if __name__ == "__main__":
    _serve_privately(int(sys.argv[1]), sys.argv[2])
