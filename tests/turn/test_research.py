import json
import re

import pytest

from tests.rig import soon
from tests.world import HANG, Answer, looks_up, one_by_one, page, refusal, writes

TOWNS = ["Aldor", "Brisk", "Corvin", "Dunmar", "Elsby", "Farrow", "Gault", "Hesper"]


@pytest.fixture
def towns(world):
    """Each town has five pages of its own, and a plan has a step for each town that the question
    names.
    """
    results = world.routes["/ddg"]

    def search(seen):
        found = [town for town in TOWNS if town in seen.form["q"]]
        world.results = [
            (f"{town} {n}", f"{world.url}/page?town={town}&n={n}", "")
            for town in found
            for n in range(5)
        ]
        return results(seen)

    def decide(seen):
        last = seen.json["messages"][-1]["content"]
        if "response_format" in seen.json:
            return writes(
                json.dumps({"steps": [f"{town} harbour" for town in re.findall(r"[A-Z]\w+", last)]})
            )(seen)
        return looks_up(last.rpartition(": ")[2])

    def town_page(seen):
        town, n = seen.query["town"], int(seen.query["n"])
        filler = [
            f"In {1900 + 10 * n + k} the {town} harbour took {37 * n + k} ships of the fleet."
            for k in range(9)
        ]
        return page(f"{town} {n}", *filler)

    world.routes |= {"/ddg": search, "/page": town_page}
    world.models["decide"] = decide


def execute(api, session):
    return api.turn("Execute the plan.", sessionId=session, planAction="execute")


def has_finished(steps):
    return lambda frame: frame["type"] == "plan" and frame["completed"] == steps


async def test_a_small_window_uses_forty_pages_under_one_numbering(home, world, towns):
    home.tables["providers.stub"]["context_window"] = 4096
    world.models["chat"] = lambda seen: writes(
        " ".join(re.findall(r"^In \d+ .*?\.", seen.prompt, re.M)[:1]) or "So."
    )(seen)
    async with home.daemon() as api:
        session = (await api.ask(f"/plan compare {', '.join(TOWNS)}")).session
        assert not world.at("/ddg")
        async with execute(api, session) as reading:
            frames = await reading.until("done", "error")
        exported = (
            await api.http.get("/api/chat/export", params={"sessionId": session, "format": "md"})
        ).text

    sources = {source["n"]: source for source in frames.found["sources"]}
    assert list(sources) == list(range(1, 41))
    assert [sources[citation["n"]]["title"].split()[0] for citation in frames.found["citations"]][
        :8
    ] == TOWNS
    assert all(len(seen.prompt) < 4096 * 3 for seen in world.calls_to("chat"))
    assert not any("ships" in seen.prompt for seen in world.calls_to("decide"))
    assert "## Conclusion" in frames.text and "town=Hesper" in exported


async def test_a_step_that_finds_nothing_is_tried_once_more_and_named(api, world, towns):
    async with execute(api, (await api.ask("/plan compare Aldor, Nowhere")).session) as reading:
        frames = await reading.until("done")

    tried = [seen.form["q"] for seen in world.at("/ddg") if "Aldor" not in seen.form["q"]]
    assert len(tried) == len(set(tried)) == 2
    assert "established\n\n- Nowhere harbour: the search found nothing" in frames.text
    todos = frames.only("plan")[-1]["state"]["todos"]
    assert [(todo["completed"], "foundNothing" in todo) for todo in todos] == [
        (True, False),
        (False, True),
    ]


async def test_a_plan_and_its_finished_steps_survive_restarts_and_a_stop_keeps_what_was_found(
    home, world, towns
):
    home.tables["search"]["backends"] = ["searxng"]
    home.tables["search"]["searxng_url"] = f"{world.url}/searx"

    def searx(stalls):
        def respond(seen):
            town = seen.query["q"].split()[0]
            hit = {"title": town, "url": f"{world.url}/page?town={town}&n=1"}
            return HANG if town in stalls else Answer(json.dumps({"results": [hit]}))

        return respond

    async with home.daemon() as api:
        session = (await api.ask("/plan compare Aldor, Brisk")).session
    world.routes["/searx/search"] = searx(["Brisk"])
    async with home.daemon() as api, execute(api, session) as reading:
        await reading.until(has_finished(1))
        await soon(lambda: len(world.at("/searx")) == 2)
        await api.send("chat/abort", sessionId=session)
        assert [source["title"] for source in (await reading.until("done")).found["sources"]] == [
            "Aldor 1"
        ]
    world.routes["/searx/search"] = searx([])
    async with home.daemon() as api, execute(api, session) as reading:
        frames = await reading.until("done")

    assert [source["title"] for source in frames.found["sources"]] == ["Aldor 1", "Brisk 1"]
    assert sorted(seen.query["q"].split()[0] for seen in world.at("/searx")) == [
        "Aldor",
        "Brisk",
        "Brisk",
    ]


async def test_there_is_nothing_to_execute_without_a_plan(api):
    assert "no plan" in (await api.ask("Go", planAction="execute"))[-1]["message"]


async def test_a_section_that_overflows_is_written_from_less(api, world, towns):
    world.models["chat"] = one_by_one(
        refusal(400, "maximum context length is 2048 tokens"), writes("So.")
    )
    session = (await api.ask("/plan Aldor Brisk Corvin")).session

    async with execute(api, session) as reading:
        frames = await reading.until("done", "error")

    assert (
        frames[-1]["type"] == "done"
        and frames.text.count("## ") == 5
        and "notices" not in frames.message
    )


async def test_a_section_that_fails_costs_only_itself(api, world, towns):
    world.models["chat"] = one_by_one(writes("So."), refusal(401), writes("So."))

    async with execute(api, (await api.ask("/plan Aldor Brisk Corvin")).session) as reading:
        frames = await reading.until("done", "error")

    assert "Brisk harbour" in frames.notices and frames.text.count("So.") == 3
    assert "- Brisk harbour: its section could not be written" in frames.text


async def test_a_plan_is_run_as_the_user_edited_it(api, world, towns):
    session = (await api.ask("/plan Aldor Brisk")).session

    await api.ask(
        "Go", sessionId=session, planAction="execute", steps=["Aldor harbour", " ", "Gault pier"]
    )

    assert sorted(seen.form["q"] for seen in world.at("/ddg")) == ["Aldor harbour", "Gault pier"]


async def test_regenerating_a_report_writes_it_again_and_searches_for_nothing(api, world, towns):
    session = (await api.ask("/plan Aldor Brisk")).session
    async with execute(api, session) as reading:
        first = await reading.until("done")
    asked = (await api.messages(session))[-2]["id"]

    again = await api.ask("Execute the plan.", sessionId=session, replaces=asked)

    assert again.text == first.text and len(world.at("/ddg")) == 2


@pytest.mark.parametrize("reply", [refusal(401), writes("Sure, I can add that for you.")])
async def test_a_change_that_fails_leaves_the_plan_as_it_was(api, world, towns, reply):
    session = (await api.ask("/plan Aldor Brisk")).session
    working, world.models["decide"] = world.models["decide"], reply

    changed = await api.ask("Add my tunnel", sessionId=session, planAction="refine")

    assert changed[-1]["type"] == "error" or changed.notices
    world.models["decide"] = working
    async with execute(api, session) as reading:
        await reading.until("done")
    assert sorted(seen.form["q"] for seen in world.at("/ddg")) == ["Aldor harbour", "Brisk harbour"]


async def test_an_edited_change_to_the_plan_is_still_a_change_to_the_plan(api, world, towns):
    session = (await api.ask("/plan compare Aldor")).session
    await api.ask("Add Brisk", sessionId=session, planAction="refine")
    change = (await api.messages(session))[-2]["id"]

    frames = await api.ask("Add Corvin", sessionId=session, replaces=change)

    assert "Corvin" in str(frames.parts("PlanWrite")) and not world.at("/ddg")
