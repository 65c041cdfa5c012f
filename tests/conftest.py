import os
import signal
import warnings

import pytest
import structlog
import trio.testing
from hypothesis import settings

from tests.models import tiny
from tests.rig import Home
from tests.world import World

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")
structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
REAL_ENVIRON = dict(os.environ)
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_trace_of_the_user(monkeypatch, tmp_path):
    """No key, proxy or config of whoever runs the tests can reach them."""
    for name in os.environ:
        if name.upper().endswith(("_KEY", "_PROXY")) or name.startswith(
            ("XDG_", "LANGFUSE_", "OLLAMA_", "BREEZED_")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    # httpx leaves its generators to the garbage collector when a stream is abandoned.
    warnings.filterwarnings("ignore", "Async generator", ResourceWarning)


@pytest.fixture
def clock():
    """It runs, since real sockets take real time, and a test jumps over the long waits."""
    return trio.testing.MockClock(rate=1)


@pytest.fixture
def world():
    with World().running() as world:
        yield world


@pytest.fixture
def home(tmp_path, world):
    return Home(tmp_path, world)


@pytest.fixture
def hub(home):
    """For tests marked `model`: the real model hub, and the cache of whoever runs them."""
    home.uses_the_hub = True
    home.environ = {
        name: value
        for name, value in REAL_ENVIRON.items()
        if name.startswith(("HF_", "SSL_", "PIP_"))
    }
    home.environ["XDG_CACHE_HOME"] = REAL_ENVIRON.get(
        "XDG_CACHE_HOME", f"{REAL_ENVIRON['HOME']}/.cache"
    )


@pytest.fixture
async def api(home):
    async with home.daemon() as api:
        yield api


@pytest.fixture
def ranker(home, world, monkeypatch):
    """Puts a ranking model on the hub that gives every passage this score, yet to be downloaded."""

    def publish(score):
        tiny.publish(world, "lab/ranker", tiny.files(["relevant"], [score]))
        home.tables["evidence"] |= {"ranker": "lab/ranker", "reader": "off"}

    home.uses_the_hub, home.environ = True, {"HF_ENDPOINT": world.url}
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", world.url)
    return publish


@pytest.fixture
def reader(home, world, ranker):
    """Publishes and pulls a reading model that picks these answers, and a ranker for it."""

    def publish(*answers, pulled=True):
        ranker(1)
        tiny.publish(world, "lab/reader", tiny.reader(*answers))
        home.tables["evidence"]["reader"] = "lab/reader"
        if pulled:
            result = home.command("models", "pull", "lab/ranker", "lab/reader")
            assert result.returncode == 0, result.stderr

    return publish


@pytest.fixture
def embedder(home, world, ranker):
    """Publishes and pulls an embedder that knows these groups of words of one meaning."""

    def publish(*groups, pulled=True):
        tiny.publish(world, "lab/embedder", tiny.embedder(*groups))
        home.tables["evidence"]["embedder"] = "lab/embedder"
        if pulled:
            result = home.command("models", "pull", "lab/embedder")
            assert result.returncode == 0, result.stderr

    return publish
