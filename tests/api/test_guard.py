import os
import sys

import pytest

from breezed.api.guard import refusal
from breezed.config.file import Server
from breezed.limits import BODY_BYTES

SERVER = Server(allowed_origins=("https://chat.example/",))


@pytest.mark.parametrize(
    ("host", "origin", "allowed"),
    [
        ("127.0.0.1:7337", None, True),
        ("[::1]:7337", "http://[::1]:7337", True),
        ("LOCALHOST:7337", "https://chat.example", True),
        ("chat.example", None, True),
        ("127.0.0.1.evil.example", None, False),
        ("", None, False),
        ("localhost:7337", "http://localhost:3000", False),
        ("localhost:7337", "null", False),
        ("localhost:7337", "", False),
    ],
)
def test_only_this_machine_and_the_allowed_sites_get_in(host, origin, allowed):
    assert (refusal(SERVER, host, origin) is None) == allowed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is connecting")
@pytest.mark.parametrize(("same_user_only", "status"), [(True, 403), (False, 200)])
async def test_a_daemon_of_another_user_refuses_this_one(home, monkeypatch, same_user_only, status):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    home.tables["server"]["same_user_only"] = same_user_only
    async with home.daemon() as api:
        assert (await api.http.get("/api/health")).status_code == status


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b'{"message": "\xff"}', 400),
        (b'{"message": "\\ud800"}', 400),
        (b"[" * 9999, 400),
        (None, 413),
    ],
    ids=range(5),
)
async def test_a_broken_or_huge_body_gets_a_message_and_stores_nothing(api, body, status):
    reply = await api.http.post("/api/chat", content=body or bytes(BODY_BYTES + 1))

    assert reply.status_code == status and reply.json()["message"]
    assert (await api.get("chat/sessions"))["sessions"] == []
