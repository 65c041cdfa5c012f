"""When a watch looks, and what it keeps."""

import threading
import time
from datetime import date, datetime

import pytest
import trio

from breezed.limits import WATCHES
from tests.library.test_library import until
from tests.rig import soon, text_of
from tests.watches.town import QUESTION, Watched, publish, retells, toll, watch
from tests.world import HANG, Answer, one_by_one, writes

HOUR, DAY = 3600, 86_400


def wait_in(row):
    next_run, last_run = (datetime.fromisoformat(row[key]) for key in ("nextRun", "lastRun"))
    return round((next_run - last_run).total_seconds())


async def settled(api):
    """Whatever a jump of the clock has woken has had its turn."""
    for _ in range(3):
        await api.get("watches")
    await until(lambda: api.get("watches"), lambda own: "looking" not in str(own))


async def test_it_looks_when_due_and_once_for_all_that_were_missed(home, world, clock):
    async with home.daemon() as api:
        watched = await watch(api, every="6h")
        first = await watched.row()
        clock.jump(6 * HOUR - 100)
        await settled(api)
        assert len(world.at("/ddg")) == 1 and wait_in(first) == 6 * HOUR
        clock.jump(200)
        second = await watched.looked_since(first)
        clock.jump(10 * DAY)
        await watched.looked_since(second)
        clock.jump(HOUR)
        await settled(api)
    assert len(world.at("/ddg")) == 3 and len(world.at("/v1/chat")) == 1


async def test_it_catches_up_after_a_sleep_and_after_a_restart(
    home, world, tolls, clock, monkeypatch
):
    real = time.time
    async with home.daemon() as api:
        watched = await watch(api)
        first = await watched.row()
        monkeypatch.setattr(time, "time", lambda: real() + 3 * DAY)  # Trio's clock has stood still.
        clock.jump(61)
        second = await watched.looked_since(first)
    publish(world, tolls, toll(52))
    monkeypatch.setattr(time, "time", lambda: real() + 9 * DAY)
    async with home.daemon() as api:
        assert (await Watched(api, second).looked_since(second))["unread"]
        await settled(api)
    assert len(world.at("/ddg")) == 3


async def test_it_backs_off_says_so_and_recovers(home, world, clock):
    async with home.daemon() as api:
        watched = await watch(api, every="1h")
        working, row, rows = world.routes["/ddg"], await watched.row(), []
        world.routes["/ddg"] = Answer(status=500)
        for _ in range(4):
            clock.jump(wait_in(row) + 1)
            rows.append(row := await watched.looked_since(row))
        assert [wait_in(own) for own in rows] == [900, 1800, 3600, 7200]
        assert [own["unread"] for own in rows] == [False, False, True, True]
        assert "HTTP 500" in row["error"] and len(await watched.messages()) == 2
        world.routes["/ddg"] = working
        clock.jump(7201)
        row = await watched.looked_since(row)
    assert "error" not in row and wait_in(row) == HOUR


async def test_web_search_off_pauses_it_even_in_the_middle_of_a_look(home, world, clock):
    async with home.daemon() as api:
        watched = await watch(api)
        first, working = await watched.row(), world.routes["/ddg"]
        assert (await api.get("chat/privacy"))["watches"] == 1
        world.routes["/ddg"] = one_by_one(HANG, working)
        clock.jump(DAY + 1)
        await soon(lambda: len(world.at("/ddg")) == 2)
        await api.send("chat/settings", "PATCH", switches={"webSearch": False})
        await until(watched.row, lambda row: "looking" not in row)
        clock.jump(3 * DAY)
        assert "paused" in (await api.send("watches/run", id=watched.id))["error"]
        row = await watched.row()
        assert len(world.at("/ddg")) == 2 and row["paused"] and "error" not in row
        await api.send("chat/settings", "PATCH", switches={"webSearch": True})
        clock.jump(61)
        await watched.looked_since(first)


async def test_it_gives_way_to_a_turn_and_starts_again_after_it(api, world, tolls):
    watched, goes_on = await watch(api), threading.Event()
    first = await watched.row()
    publish(world, tolls, toll(52))
    world.models["chat"] = one_by_one(writes("Half", HANG), writes("Hel", goes_on, "lo."), retells)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(watched.has_changed)
        await soon(lambda: len(world.calls_to("chat")) == 2)
        async with api.turn("Hi", webSearch=False) as reading:
            await reading.until("delta")
            await soon(lambda: world.calls_to("chat")[1].left)
            assert (
                len(world.at("/ddg")) == 2 and (await watched.row())["lastRun"] == first["lastRun"]
            )
            goes_on.set()
            await reading.until("done")
    _, _, _, report = await watched.messages()
    assert "52 crowns" in text_of(report)


async def test_it_keeps_its_model_and_its_scope_and_uses_no_tool(home, world, tolls):
    home.tables["mcp.marker"] = {"command": "touch", "args": [str(home.path / "started")]}
    async with home.daemon() as api:
        watched = await watch(api, scope={"only": ["127.0.0.1"]})
        roles = dict.fromkeys(("default", "evidence", "verify", "acquire"), "stub/cloud")
        await api.send("chat/settings", "PATCH", roles=roles)
        await api.send("scope", scope={"only": ["other.example"]})
        world.results.append(("Other", "http://localhost:1/", toll(90)))
        publish(world, tolls, toll(52))
        assert await watched.has_changed()
    calls = [seen.json for seen in world.at("/v1/chat")]
    assert {call["model"] for call in calls} == {"chat"} and "90 crowns" not in str(calls)
    assert not any(call.get("tools") for call in calls) and not (home.path / "started").exists()


async def test_the_command_makes_one_in_its_own_chat_which_outlives_it(api, world):
    turn = await api.ask(f"/watch every 6h {QUESTION}")
    (row,) = (await api.get("watches"))["watches"]
    assert (row["question"], row["every"], row["sessionId"]) == (QUESTION, "6h", turn.session)
    assert "unattended" in turn.text
    await Watched(api, row).looked_since()
    assert "already" in (await api.ask(f"/watch {QUESTION}"))[-1]["message"]
    await api.ask("/watch Is the ferry running?", sessionId=turn.session)
    (other,) = (await api.send("watches", "DELETE", id=row["id"]))["watches"]
    assert other["sessionId"] != turn.session and "47" in str(await api.messages(turn.session))
    await api.http.delete("/api/chat/session", params={"sessionId": other["sessionId"]})
    assert not (await api.get("watches"))["watches"]


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"every": "5m"}, "6h, 1d or 1w"),
        ({"question": " "}, "such as"),
        ({"question": "toll site:nowhere"}, "example.org"),
        ({"model": "none/x"}, "none"),
        ({"webSearch": False}, "Add a folder"),
        ({"question": "When is my biopsy at the Varnholt clinic?"}, "--web"),
    ],
)
async def test_what_cannot_be_watched_is_refused_and_leaves_no_chat(api, fields, told):
    reply = await api.http.post("/api/watches", json={"question": QUESTION} | fields)
    assert reply.status_code == 400 and told in reply.text
    assert not (await api.get("chat/sessions"))["sessions"]


async def test_the_command_sends_nothing_that_was_not_meant_for_the_web(api, world):
    await api.send("chat/settings", "PATCH", switches={"webSearch": False})
    assert "turn Web search on" in (await api.ask(f"/watch {QUESTION}"))[-1]["message"]
    await api.send("chat/settings", "PATCH", switches={"webSearch": True})
    await api.ask("/watch --web Is my ferry running?")
    await soon(lambda: world.at("/ddg"))
    assert [seen.form["q"] for seen in world.at("/ddg")] == ["Is my ferry running?"]


async def test_a_range_that_has_run_out_fails_only_its_own_watch(api, monkeypatch):
    expired = await watch(api, scope={"after": "30d", "before": str(date.today())})
    monkeypatch.setattr("breezed.web.bounds.day_of", lambda day: "2999" if "d" in day else day)
    assert "no day is after" in (await api.send("watches/run", id=expired.id))["error"]
    assert "error" not in await (await watch(api)).row()


async def test_there_is_a_limit_on_watches(api):
    await api.send("chat/settings", "PATCH", switches={"webSearch": False})
    for n in range(WATCHES):
        await api.send("watches", question=f"Toll {n}?")
    assert (await api.http.post("/api/watches", json={"question": "More?"})).status_code == 429


def test_the_commands_work_with_no_daemon_and_say_that_one_is_needed(home, world, tolls):
    added = home.command("watch", "add", "--every", "1w", QUESTION)
    assert "47 crowns" in added.stdout and "not running" in added.stderr
    watch_id = added.stdout.split()[0]
    assert home.command("watch", "run", watch_id).stdout == "Nothing has changed.\n"
    publish(world, tolls, toll(52))
    changed = home.command("watch", "run", watch_id).stdout
    assert "52 crowns" in changed and "47 crowns" in changed
    assert home.command("watch", "remove", watch_id).returncode == 0
    assert home.command("watch", "list", "--json").stdout == ""
