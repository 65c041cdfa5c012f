import hashlib

import pytest
from huggingface_hub import constants

from breezed.errors import NotFound, UpstreamError
from breezed.models import hub
from tests.world import DROP, Answer, refusal

WEIGHTS = bytes(range(100))
TAG = {"X-Linked-Etag": f'"{hashlib.sha256(WEIGHTS).hexdigest()}"'}


@pytest.fixture
def fetch(world, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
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
