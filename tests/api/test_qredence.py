"""What Qredence's own page sends, and what it can show."""

import json

import pytest

from tests.rig import in_state, text_of
from tests.world import looks_up, one_by_one, refusal, uses, writes

OWN_PAGE = {"Breezed-Shows-Parts": "1"}
CHART = {"type": "chart", "kind": "bar", "labels": ["A"], "series": [{"name": "m", "values": [47]}]}
ANSWER = (
    "The Zorvath lighthouse is 74 m tall [1].\n\n"
    f"```breeze-ui\n{json.dumps(CHART)}\n```\n\n```python\nprint(1)"
)


@pytest.fixture
def lighthouse(home, world):
    home.tables["server"]["sources_in_text"] = True
    world.models["decide"] = looks_up("Zorvath")
    world.models["chat"] = writes(ANSWER)
    return world.site("Zorvath <b>", "The Zorvath lighthouse is 47 m tall.")


@pytest.mark.parametrize("size", [1, 7, len(ANSWER)])
async def test_the_text_ends_with_its_doubts_and_sources_and_has_no_widget(
    home, world, lighthouse, size
):
    pieces = (ANSWER[at : at + size] for at in range(0, len(ANSWER), size))
    world.models["chat"] = writes(*(own for piece in pieces for own in (piece, 0.001)))
    async with home.daemon() as api:
        frames = await api.ask("How tall is the Zorvath lighthouse?")
        stored = (await api.messages(frames.session))[-1]

    assert frames.text == text_of(frames.message) == text_of(stored)
    answer, ending = frames.text.split("\n\n---\n\n")
    assert "| A | 47 |" in answer and "breeze-ui" not in answer and answer.endswith("print(1)\n```")
    assert "Contradicted by the source: “47 m”, not “74 m”" in ending
    assert f"]({lighthouse})" in ending and "<b>" not in ending


async def test_the_ending_reaches_no_model_and_none_of_breezeds_own_clients(
    home, world, lighthouse
):
    async with home.daemon() as api:
        session = (await api.ask("How tall is the Zorvath lighthouse?")).session
        api.http.headers.update(OWN_PAGE)
        again = await api.ask("And how old?", sessionId=session)
        first = (await api.messages(session))[1]

    assert again.text == text_of(first) == ANSWER and "**Sources**" not in world.prompts("chat")[1]
    assert "**Sources**" not in home.command("ask", "How tall is the Zorvath lighthouse?").stdout


async def test_a_notice_is_in_the_text_and_a_failed_search_stops_spinning(home, world, lighthouse):
    world.routes["/ddg"] = refusal(500)
    async with home.daemon() as api:
        frames = await api.ask("How tall is the Zorvath lighthouse?")

    assert "Nothing in this answer comes from the web" in frames.text
    assert {part["state"] for part in frames.parts("WebSearch")} == {"output-available"}


async def test_an_answer_that_breaks_off_still_gets_its_sources(home, world, lighthouse):
    world.models["chat"] = writes("It is 74 m tall [1].", finish=None)
    async with home.daemon() as api:
        frames = await api.ask("How tall is the Zorvath lighthouse?")

    assert frames[-1]["type"] == "error" and lighthouse in frames.text


async def test_words_stand_between_message_start_and_message_end(api, world):
    frames = await api.ask(f"What does {world.url}/missing say?")
    order = [own["state"]["name"] if own["type"] == "state" else own["type"] for own in frames]

    assert order[order.index("delta") - 1 :][:3] == ["message_start", "delta", "message_end"]
    assert frames.parts("WebFetch")[0]["output"]["success"] is False


async def test_compact_and_branch_act_when_they_come_as_messages(api, world):
    world.models["chat"] = one_by_one(writes("First."), writes("Second."))
    session = (await api.ask("Name a bird.", webSearch=False)).session
    asked, first = await api.messages(session)
    await api.ask("Name a bird.", sessionId=session, replaces=asked["id"])

    listed = await api.ask("/branch", sessionId=session)
    async with api.events(session) as events:
        await api.ask(f"/branch {first['id']}", sessionId=session)
        for _ in range(2):  # The second comes once that page listens again.
            await events.until("state")
    await api.ask("/compact", sessionId=session)

    assert f"/branch {first['id']}" in listed.text
    assert list(map(text_of, await api.messages(session))) == ["Name a bird.", "First."]
    assert len(world.calls_to("chat")) == 2 and not world.calls_to("decide")
    assert any("First." in prompt for prompt in world.prompts("brief"))


async def test_the_chips_under_a_plan_do_what_they_say(api, world):
    world.site("Tolls", "The Varnholt toll is 9 euros.")
    world.models["decide"] = writes('{"steps": ["Find the Varnholt toll"]}')
    sessions = [(await api.ask("/plan What are the tolls?")).session for _ in range(2)]

    await api.ask("Explain the plan in detail", sessionId=sessions[0])
    refined = await api.ask("Refine the plan", sessionId=sessions[1])
    assert "Find the Varnholt toll" in world.prompts("chat")[0] and not world.at("/ddg")
    assert refined.parts("PlanWrite")[0]["input"]["pendingDecision"]

    report = await api.ask("Execute this plan", sessionId=sessions[0])
    assert report.parts("PlanWrite")[0]["input"]["plan"]["status"] == "completed"
    assert not any("Execute" in seen.form.get("q", "") for seen in world.at("/ddg"))


async def test_a_stopped_run_ends_its_card_and_is_not_asked_for_again(api, world):
    world.models["decide"] = one_by_one(uses("run_python", {"code": "print(1)"}), writes("no"))
    async with api.turn("/run delete my files") as reading:
        session = (await reading.until(in_state("tool-Question", "input-streaming"))).session
        await api.send("chat/abort", sessionId=session)
        (card,) = (await reading.until("done")).parts("IPython")
    await api.ask("/run add 1 and 2", sessionId=session)

    assert card["state"] == "output-available" and card["output"]["error"]
    for model in ("decide", "chat"):
        last = world.calls_to(model)[-1].json["messages"]
        assert "stopped" in last[-2]["content"] and "delete" not in last[-1]["content"]


async def test_a_provider_that_stays_is_never_said_to_be_removed(api):
    listed = {own["id"]: own for own in (await api.get("chat/providers"))["providers"]}
    await api.send("chat/providers", providerId="stub", apiKey="sk-secret")

    assert listed["builtin"]["isConfigured"]
    for name in ("stub", "stub", "builtin"):
        reply = await api.http.request("DELETE", "/api/chat/providers", json={"providerId": name})
        assert reply.status_code == 409 and "stay" in reply.json()["message"]
    assert not api.core.config.providers["stub"].key
