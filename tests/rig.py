"""Runs breezed for a test: inside the test's own event loop, or as the real command."""

import base64
import json
import os
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx
import trio

from breezed import daemon
from breezed.config import effective
from breezed.config.live import LiveConfig


class Home:
    """A user's folders and config file. Change `tables` before starting anything."""

    def __init__(self, path, world):
        self.path, self.workspace, self.data = path, path / "work", path / "data"
        self.workspace.mkdir(exist_ok=True)
        self.environ, self.uses_the_hub = {}, False
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        services = ("tavily", "brave", "wikipedia")
        self.tables = {
            "server": {
                "port": self.port,
                "data_dir": str(self.data),
                "workspace": str(self.workspace),
            },
            "providers.stub": {"base_url": f"{world.url}/v1", "context_window": 8192},
            "models": {
                "detect": False,
                "default": "stub/chat",
                "acquire": "stub/decide",
                "summary": "stub/brief",
            },
            "search": {
                "backends": ["duckduckgo"],
                "duckduckgo_url": f"{world.url}/ddg",
                "duckduckgo_interval_s": 0,
            }
            | {f"{name}_url": f"{world.url}/{name}" for name in services},
            "evidence": {"ranker": "wording", "checker": "wording"},
            "fetch": {"allow_hosts": [f"127.0.0.1:{world.port}"]},
        }

    def config_file(self):
        sections = (
            f"[{name}]\n"
            + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
            for name, table in self.tables.items()
        )
        (self.path / "config.toml").write_text("\n".join(sections))
        return self.path / "config.toml"

    def config(self):
        return effective.load(self.config_file())

    def popen(self, *arguments, **options):
        environ = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.path),
            "BREEZED_CONFIG": str(self.config_file()),
        }
        options = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        } | options
        environ |= {} if self.uses_the_hub else {"HF_HUB_OFFLINE": "1"}
        return subprocess.Popen(
            [sys.executable, "-m", "breezed", *arguments], env=environ | self.environ, **options
        )

    def command(self, *arguments, stdin="", timeout=120):
        with self.popen(*arguments, text=True) as process:
            try:
                output = process.communicate(stdin, timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    @contextmanager
    def process(self):
        """`breezed serve`, once it is ready."""
        with self.popen("serve", stdout=subprocess.DEVNULL) as process:
            try:
                first = process.stderr.readline()
                assert b"daemon.ready" in first, first
                process.stderr.close()  # The log file has the rest.
                yield process
            finally:
                process.terminate()

    @asynccontextmanager
    async def daemon(self):
        """The whole daemon in this event loop, on a real socket."""
        config, stop = LiveConfig(self.config_file(), self.config()), trio.Event()
        listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with daemon.open_core(config) as core, trio.open_nursery() as nursery:
            port = config.current.config.remote.port
            remote = socket.create_server(("127.0.0.1", port)) if port else None
            await nursery.start(daemon.serve, core, listener, stop, remote)
            unpooled = httpx.Limits(
                max_keepalive_connections=0
            )  # A jump of the clock closes idle connections.
            async with httpx.AsyncClient(
                base_url=url, trust_env=False, timeout=None, verify=False, limits=unpooled
            ) as http:
                yield Api(http, core)
            stop.set()


class Frames(list):
    def only(self, kind):
        return [frame for frame in self if frame["type"] == kind]

    @property
    def session(self):
        return self[0]["sessionId"]

    @property
    def text(self):
        return "".join(frame["text"] for frame in self.only("delta"))

    @property
    def message(self):
        assert self[-1]["type"] == "done", self[-1]
        return self[-1]["message"]

    @property
    def notices(self):
        return " ".join(self.message.get("notices", []))

    def parts(self, name):
        return [part for part in self.message["parts"] if part["type"] == f"tool-{name}"]

    @property
    def found(self):
        """The sources and the citations."""
        return self.parts("Sources")[0]["output"]


class Reading:
    """A stream of NDJSON or SSE frames. An SSE frame has its id under `eventId`."""

    def __init__(self, response):
        self.frames, self._chunks, self._rest, self._id = Frames(), response.aiter_bytes(), b"", {}

    async def until(self, *wanted):
        """Read on to a frame of one of these types, or that one of these functions accepts."""
        while True:
            while b"\n" not in self._rest:
                self._rest += await anext(self._chunks)
            line, _, self._rest = self._rest.partition(b"\n")
            if line.startswith(b"id: "):
                self._id = {"eventId": int(line[4:])}
            elif line.startswith((b"{", b"data: ")):
                self.frames.append(frame := json.loads(line.removeprefix(b"data: ")) | self._id)
                self._id = {}
                if any(test(frame) if callable(test) else test == frame["type"] for test in wanted):
                    return self.frames


class Api:
    def __init__(self, http, core):
        self.http, self.core = http, core

    async def get(self, path, **query):
        return _ok(await self.http.get(f"/api/{path}", params=query))

    async def send(self, path, method="POST", /, **body):
        return _ok(await self.http.request(method, f"/api/{path}", json=body))

    @asynccontextmanager
    async def _stream(self, method, path, **options):
        async with self.http.stream(method, path, **options) as response:
            assert response.status_code == 200, await response.aread()
            reading = Reading(response)
            try:
                yield reading
            finally:
                await reading._chunks.aclose()

    def turn(self, message, **fields):
        return self._stream("POST", "/api/chat", json={"message": message, **fields})

    def events(self, session, **query):
        return self._stream("GET", "/api/chat/events", params={"sessionId": session, **query})

    async def ask(self, message, **fields):
        async with self.turn(message, **fields) as reading:
            return await reading.until("done", "error")

    async def messages(self, session):
        return (await self.get("chat/session", sessionId=session))["messages"]

    async def command(self, session, command, args=""):
        return await self.send("chat/command", sessionId=session, command=command, args=args)


def _ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def attached(name, content):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "data": base64.b64encode(data).decode()}


def text_of(message):
    return "".join(part["text"] for part in message["parts"] if part["type"] == "text")


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def in_state(kind, state):
    """Accepts the frame of a tool part."""
    return lambda frame: (
        frame["type"] == "tool" and (frame["part"]["type"], frame["part"]["state"]) == (kind, state)
    )


async def soon(condition):
    """Wait for something that another thread or process brings about."""
    with trio.fail_after(20):
        while not condition():
            await trio.sleep(0.005)
