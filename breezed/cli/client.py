"""A client of the daemon, on the standard library alone so that it starts at once."""

import contextlib
import http.client
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from breezed.config.file import Config
from breezed.errors import BreezedError, Unavailable
from breezed.service import listen
from breezed_protocol import encode
from breezed_protocol.chat import Health, Problem

T = TypeVar("T")

SILENCE_SECONDS = 120  # The daemon sends a keep-alive several times as often.
_HEADERS = {"Breezed-Shows-Parts": "1"}  # So that no source is written into an answer's text.
_LOST = (
    "The connection to the daemon was lost. What was written so far is stored; `breezed logs`"
    " may say why."
)


class Client:
    def __init__(self, port: int, *, is_private: bool = False) -> None:
        self.port, self.is_private = port, is_private

    def lines(
        self, method: str, path: str, body: object = None, timeout: float = SILENCE_SECONDS
    ) -> Iterator[bytes]:
        connection = http.client.HTTPConnection(listen.HOST, self.port, timeout=timeout)
        try:
            connection.request(method, path, None if body is None else encode(body), _HEADERS)
            response = connection.getresponse()
            if response.status != 200:
                raise BreezedError(msgspec.json.decode(response.read(), type=Problem).message)
            yield from (line for line in response if line.strip())
        except (OSError, http.client.HTTPException, msgspec.DecodeError):
            raise Unavailable(_LOST) from None
        finally:
            connection.close()

    def call(
        self, method: str, path: str, body: object, shape: type[T], timeout: float = SILENCE_SECONDS
    ) -> T:
        return msgspec.json.decode(b"".join(self.lines(method, path, body, timeout)), type=shape)


def running(config: Config) -> Client | None:
    """The configured port is tried even with no daemon on record, since systemd starts one on a
    connection.
    """
    for port in dict.fromkeys(
        filter(None, (listen.running_port(config.data_dir), config.server.port))
    ):
        with contextlib.suppress(BreezedError, msgspec.DecodeError, OSError):
            if _is_ours(port):
                Client(port).call("GET", "/api/health", None, Health, timeout=10)
                return Client(port)
    return None


def _has_config(client: Client, named: Path) -> bool:
    its_own = client.call("GET", "/api/health", None, Health).config_file
    return os.path.realpath(its_own or named) == os.path.realpath(named)


def _is_ours(port: int) -> bool:
    """A question must not go to a program of another user that took the port first."""
    if sys.platform != "linux":
        return True
    from breezed.service import peer

    return peer.owner((listen.HOST, port), ("0.0.0.0", 0)) == os.geteuid()


def running_with(config: Config, named: Path | None) -> Client | None:
    """The running daemon, unless it has another config file than the one named."""
    client = running(config)
    return client if client and (named is None or _has_config(client, named)) else None


@contextlib.contextmanager
def connected(config: Config, named: Path | None) -> Iterator[Client]:
    """The running daemon, or else a private one while this lasts."""
    if client := running_with(config, named):
        yield client
        return
    with socket.create_server((listen.HOST, 0)) as listener:
        port = listener.getsockname()[1]
        command = [
            sys.executable,
            "-P",
            "-m",
            "breezed.cli.serve",
            str(listener.fileno()),
            str(named or ""),
        ]
        environment = {name: value for name, value in os.environ.items() if name != "NOTIFY_SOCKET"}
        daemon = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,
            env=environment,
        )
    with daemon:
        assert daemon.stdout
        if (said := daemon.stdout.readline().decode().strip()) != "ready":
            raise Unavailable(said or "breezed could not start. `breezed doctor` may say why.")
        yield Client(port, is_private=True)
