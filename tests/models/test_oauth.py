import base64
import hashlib
from urllib.parse import parse_qsl, urlsplit

import pytest

from breezed.models.oauth import LOGIN_SECONDS
from tests.world import data, refusal


@pytest.fixture
async def login(home, world):
    """A login that has started, against a server that checks the PKCE pair."""

    def exchange(seen):
        challenge = base64.urlsafe_b64encode(
            hashlib.sha256(seen.json["code_verifier"].encode()).digest()
        )
        is_valid = (
            seen.json["code"] == "good"
            and challenge.decode().rstrip("=") == asked["code_challenge"]
        )
        return data({"key": "sk-or-new"}) if is_valid else refusal(403, "bad code")

    async def step(**fields):
        return await api.send(
            "chat/providers/oauth", providerId="openrouter", loginId=started["loginId"], **fields
        )

    home.tables["providers.openrouter"] = {"base_url": f"{world.url}/api/v1"}
    world.routes["/api/v1/auth/keys"] = exchange
    async with home.daemon() as api:
        started = await api.send("chat/providers/oauth", providerId="openrouter")
        asked = dict(parse_qsl(urlsplit(started["authUrl"]).query))
        step.callback = lambda query, suffix="": api.http.get(
            f"{asked['callback_url']}{suffix}?{query}"
        )
        yield step


@pytest.mark.parametrize("pasted", [" good\n", "http://127.0.0.1:7337/oauth/callback/x?code=good"])
async def test_a_pasted_code_or_address_stores_the_key(login, home, pasted):
    reply = await login(promptAnswer=pasted)

    assert reply["status"] == "success" and "sk-or-new" not in str(reply)
    assert home.config().providers["openrouter"].key == "sk-or-new"


async def test_only_the_callback_of_this_login_finishes_it(login):
    assert (await login.callback("code=good", "x")).status_code == 400
    assert (await login())["status"] == "waiting"
    assert (await login.callback("code=good")).status_code == 200
    assert (await login())["status"] == "success"


async def test_a_bad_code_and_a_late_one_store_nothing(login, home, clock):
    assert "bad code" in (await login(promptAnswer="bad"))["error"]
    clock.jump(LOGIN_SECONDS)
    assert "expired" in (await login(promptAnswer="good"))["error"]
    assert not home.config().providers["openrouter"].key
