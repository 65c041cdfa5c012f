"""A paired device, on the remote port."""

import socket

import httpx
import pytest
import trio

from breezed.api.app import ROUTES
from tests.rig import Api, attached, in_state
from tests.world import looks_up, uses

URL = "https://desk.example"
# Written out, and not taken from the table that it checks.
MAY = {
    "POST": "pair chat chat/abort chat/question chat/command chat/verify chat/withdraw"
    " chat/attachment render chat/decision chat/edit check/draft scope/tidy watches/read",
    "GET": "device chat/events chat/session chat/sessions chat/export chat/file chat/models"
    " chat/privacy changes chat/desk watches",
    "PATCH": "device",
}


@pytest.fixture
async def desk(home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        home.tables["remote"] = {"port": probe.getsockname()[1], "url": URL}
    async with home.daemon() as api:
        yield api


@pytest.fixture
async def stranger(home, desk):
    url, headers = f"http://127.0.0.1:{home.tables['remote']['port']}", {"Host": "desk.example"}
    unpooled = httpx.Limits(max_keepalive_connections=0)
    options = {"trust_env": False, "verify": False, "timeout": None, "limits": unpooled}
    async with httpx.AsyncClient(base_url=url, headers=headers, **options) as http:
        yield http


async def code_of(desk):
    return (await desk.send("devices"))["link"].removeprefix(f"{URL}/pair#")


@pytest.fixture
async def phone(home, desk, stranger):
    reply = await stranger.post("/api/pair", json={"code": await code_of(desk), "name": "phone"})
    cookie, *flags = reply.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=Strict"} <= set(flags)
    assert cookie.partition("=")[2] not in (home.data / "settings.json").read_text()
    stranger.headers["Cookie"] = cookie
    return Api(stranger, None)


async def test_every_route_is_closed_to_a_stranger(stranger):
    for route in ROUTES:
        reply = await stranger.request(route.method, route.path, json={"code": "", "name": "a"})
        assert reply.status_code == 401, route
    assert "data-remote" in (await stranger.get("/pair")).text
    assert (await stranger.get("/", headers={"Host": "127.0.0.1"})).status_code == 403


async def test_every_route_but_asking_and_reading_is_closed_to_a_paired_device(phone):
    for route in ROUTES:
        is_open = route.path.removeprefix("/api/") in MAY.get(route.method, "").split()
        async with phone.http.stream(route.method, route.path) as reply:  # One never ends.
            assert (reply.status_code != 403) == is_open, route
    by_path = {"attachment": {"name": "a", "path": "a.txt"}}
    assert (await phone.http.post("/api/chat/attachment", json=by_path)).status_code == 403
    foreign = await phone.http.get("/api/chat/sessions", headers={"Origin": "https://evil.example"})
    assert foreign.status_code == 403


async def test_no_message_or_command_does_more_than_ask(desk, phone, home):
    own = await desk.ask("/run add up")
    run_id = (await desk.messages(own.session))[0]["id"]
    for fields in [
        {"message": "Hi", "mode": "harness"},
        {"message": " /run print(1)"},
        {"message": "/remember me"},
        {"message": "/skill:any thing"},
        {"message": "Hi", "cwd": "/"},
        {"message": "Hi", "attachments": [{"name": "a", "path": "a.txt"}]},
        {"message": "/run add up", "sessionId": own.session, "replaces": run_id},
    ]:
        assert (await phone.http.post("/api/chat", json=fields)).status_code == 403, fields
    for command in ("export", "/export", "reload", "system-prompt", "name"):
        fields = {"sessionId": own.session, "command": command}
        assert (await phone.http.post("/api/chat/command", json=fields)).status_code == 403

    home.tables["mcp.broken"] = {"command": "/nonexistent"}
    home.config_file()
    await desk.command(own.session, "reload")
    turn = await phone.ask("What is the toll?", attachments=[attached("a.txt", "It is 47.")])
    assert turn.found["sources"] and not turn.notices
    assert "broken" in (await desk.ask("What is the toll?")).notices


async def test_it_cannot_approve_code_that_the_machine_asked_for(desk, phone, world):
    world.models["decide"] = uses("run_python", {"code": "print(1)"})
    async with desk.turn("/run add up") as reading:
        frames = await reading.until(in_state("tool-Question", "input-streaming"))
        asked = {"sessionId": frames.session, "toolCallId": frames[-1]["part"]["toolCallId"]}
        asked["answer"] = {"kind": "single", "selectedIds": ["allow"]}
        assert (await phone.http.post("/api/chat/question", json=asked)).status_code == 403


async def test_web_search_that_is_off_on_either_side_is_off_for_the_device(desk, phone, world):
    world.models["decide"] = looks_up("secret")

    await phone.send("device", "PATCH", switches={"webSearch": False, "depth": "quick"})
    await desk.command(None, "reload")
    await phone.ask("What is the secret?")
    assert (await phone.get("device"))["switches"]["depth"] == "quick"
    assert (await desk.get("chat/settings"))["switches"]["webSearch"]

    await phone.send("device", "PATCH", switches={"webSearch": True})
    await desk.send("chat/settings", "PATCH", switches={"webSearch": False})
    await phone.ask("What is the secret?", webSearch=True)
    for switches, status in (({"webSearch": True}, 409), ({"depth": 7}, 400), ({"x": True}, 400)):
        reply = await phone.http.patch("/api/device", json={"switches": switches})
        assert reply.status_code == status
    assert not world.calls_to("decide")

    await desk.send("chat/settings", "PATCH", switches={"webSearch": True})
    assert (await phone.ask("What is the secret?")).parts("WebSearch")


async def test_revoking_ends_its_open_stream(desk, phone):
    async with phone.events((await phone.ask("Hi")).session) as reading:
        await desk.send("devices", "DELETE", name="phone")
        with trio.fail_after(20), pytest.raises((httpx.HTTPError, StopAsyncIteration)):
            await reading.until("never")
    assert (await phone.http.get("/api/chat/sessions")).status_code == 401


async def test_a_code_gets_old_and_wrong_ones_are_limited(desk, stranger, clock):
    async def status(code):
        return (await stranger.post("/api/pair", json={"code": code, "name": "a"})).status_code

    old = await code_of(desk)
    clock.jump(301)
    fresh = await code_of(desk)
    assert [await status(code) for code in (old, *"abcd", fresh)] == [401] * 5 + [429]
    clock.jump(61)
    assert [await status(fresh), await status(fresh)] == [200, 401]
