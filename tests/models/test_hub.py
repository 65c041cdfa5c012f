import hashlib
import socket
import threading

import pytest
from huggingface_hub import constants

from breezed import net
from breezed.errors import NotFound, UpstreamError
from breezed.models import hub
from tests.world import DROP, Answer, one_by_one, refusal

WEIGHTS = bytes(range(100))
TAG = {"X-Linked-Etag": f'"{hashlib.sha256(WEIGHTS).hexdigest()}"'}


@pytest.fixture
def waits():
    return []


@pytest.fixture
def fetch(world, tmp_path, monkeypatch, waits):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub.time, "sleep", waits.append)
    monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: f"{world.url}/weights")

    def fetch(answer):
        world.routes["/weights"] = answer
        hub.download("org/name", "main", tmp_path / "weights", print)
        return (tmp_path / "weights").read_bytes()

    return fetch


def test_it_goes_on_as_long_as_each_try_brings_something(fetch):
    def ten_bytes(seen):
        at = int(seen.headers.get("range", "bytes=0-")[6:-1])
        return Answer([WEIGHTS[at : at + 10], *[DROP] * (at < 90)], 206, headers=TAG)

    assert fetch(ten_bytes) == WEIGHTS


@pytest.mark.parametrize(
    "answer", [Answer("Log in", kind="text/html"), Answer("other", headers=TAG), refusal(429)]
)
def test_what_is_not_the_file_is_not_kept_and_not_taken_for_its_absence(fetch, tmp_path, answer):
    with pytest.raises(UpstreamError) as raised:
        fetch(answer)

    assert not isinstance(raised.value, NotFound) and not (tmp_path / "weights").exists()


def test_a_busy_hub_is_waited_for_as_long_as_it_says(fetch, waits):
    limited = refusal(429, headers={"RateLimit": '"resolvers";r=0;t=55'})
    later = refusal(503, headers={"Retry-After": "20"})
    assert fetch(one_by_one(refusal(503), refusal(503), limited, later, Answer(WEIGHTS))) == WEIGHTS
    assert waits == [1, 2, 56, 20]


def test_the_checksum_of_a_renamed_repository_is_checked(fetch, world):
    world.routes["/renamed"] = Answer(status=302, headers=TAG | {"Location": "/store"})
    world.routes["/store"] = Answer("other")
    with pytest.raises(UpstreamError, match="not the published file"):
        fetch(Answer(status=307, headers={"Location": "/renamed"}))


def test_a_socks_proxy_is_used(fetch, monkeypatch):
    def proxy(listener):
        with listener.accept()[0] as client:
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 200 OK\r\n\r\n" + WEIGHTS):
                client.recv(4096)
                client.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=proxy, args=(listener,), daemon=True).start()
        address = f"socks://127.0.0.1:{listener.getsockname()[1]}/"
        monkeypatch.setattr(net, "_proxies", lambda: {"all": address})
        assert fetch(refusal(404)) == WEIGHTS
