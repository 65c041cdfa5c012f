"""Which model is given what, and that the user's choices hold."""

import pytest

from breezed.models.base import Completion
from breezed.models.builtin.host import Builtin
from tests.documents import pictures
from tests.rig import attached, soon
from tests.world import HANG, looks_up, refusal, writes

ROLES = ("evidence", "thinking", "widgets", "vision")
PIXEL = attached("a.png", pictures.PIXEL)


@pytest.fixture
def roles(home, world):
    home.tables["models"] |= {role: f"stub/{role}" for role in ROLES}
    world.models |= {role: writes(role) for role in (*ROLES, "mine")}


@pytest.mark.parametrize(
    ("fields", "model"),
    [
        ({}, "chat"),
        ({"attachments": [attached("a.txt", "Gulls.")]}, "evidence"),
        ({"attachments": [attached("a.txt", "Gulls.")], "thinkingLevel": "low"}, "thinking"),
        ({"thinkingLevel": "low", "widgets": "on"}, "widgets"),
        ({"attachments": [PIXEL], "widgets": "on"}, "vision"),
        ({"widgets": "on", "model": "stub/mine"}, "mine"),
        ({"widgets": "on", "model": "stub/chat"}, "widgets"),
        ({"widgets": "on", "model": "stub/chat", "modelChosen": True}, "chat"),
    ],
)
async def test_the_answer_comes_from_the_chosen_model_or_the_first_role_that_applies(
    home, roles, fields, model
):
    async with home.daemon() as api:
        assert (await api.ask("Hi", webSearch=False, **fields)).message["model"] == f"stub/{model}"


async def test_no_call_goes_to_a_model_that_the_privacy_route_does_not_name(home, world, roles):
    home.tables["providers.cloud"] = {
        "base_url": "https://cloud.example/v1",
        "context_window": 8192,
    }
    home.tables["models"] = {"detect": False, "default": "cloud/big", "evidence": "cloud/big"}
    async with home.daemon() as api:
        assert not (await api.get("chat/privacy"))["local"]
        privacy = await api.get("chat/privacy", model="stub/mine")
        session = (await api.ask("My diagnosis is private", model="stub/mine")).session
        asked = (await api.messages(session))[0]["id"]
        again = await api.ask("My diagnosis is private", sessionId=session, replaces=asked)
        await api.command(session, "compact")
        await soon(lambda: any("Write a title" in seen.prompt for seen in world.calls_to("mine")))

    assert privacy["local"] and [model["key"] for model in privacy["models"]] == ["stub/mine"]
    assert again.message["model"] == "stub/mine"
    assert any("Summarise" in seen.prompt for seen in world.calls_to("mine"))


async def test_regenerating_does_not_search_what_was_asked_with_the_web_off(api, world):
    world.models["decide"] = looks_up("private")
    session = (await api.ask("My rash", webSearch=False)).session

    await api.ask("My rash", sessionId=session, replaces=(await api.messages(session))[0]["id"])

    assert not world.calls_to("decide")


async def test_continuing_keeps_the_sources_and_searches_for_nothing(api, world):
    url = world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    world.models["decide"] = looks_up("zorvath")
    session = (await api.ask("How tall is it?")).session

    frames = await api.ask("Go on.", sessionId=session, continues=True)

    assert frames.found["sources"][0]["url"] == url and len(world.calls_to("decide")) == 1


async def test_a_long_conversation_is_summarised_by_itself(home, world):
    home.tables["providers.stub"]["context_window"] = 2048
    world.models["brief"] = writes("They spoke of gulls.")
    async with home.daemon() as api:
        session = (await api.ask("Hi", webSearch=False)).session
        turns = [await api.ask("word " * 300, sessionId=session, webSearch=False) for _ in range(4)]

    assert any(frames.only("compaction") for frames in turns)
    assert "They spoke of gulls." in world.calls_to("chat")[-1].prompt


async def test_deleting_a_chat_stops_its_summary(api, world, nursery):
    session = (await api.ask("Hi", webSearch=False)).session
    await api.command(session, "name", "Mine")
    world.models["brief"] = HANG
    body = {"sessionId": session, "command": "compact"}
    nursery.start_soon(lambda: api.http.post("/api/chat/command", json=body))
    await soon(lambda: any("Summarise" in seen.prompt for seen in world.calls_to("brief")))

    await api.http.delete("/api/chat/session", params={"sessionId": session})

    await soon(lambda: world.calls_to("brief")[-1].left)


async def test_a_title_that_the_user_gave_is_not_replaced_by_one_that_was_being_written(api, world):
    renamed = []

    async def late_title(seen):
        await soon(lambda: renamed)
        return writes("The model's title")(seen)

    world.models["brief"] = late_title
    session = (await api.ask("Hi", webSearch=False)).session
    await soon(lambda: world.calls_to("brief"))
    renamed.append(await api.command(session, "name", "Mine"))
    await soon(lambda: not api.core.shared.traffic._line.locked())

    assert (await api.command(session, "session"))["name"] == "Mine"


@pytest.mark.parametrize(
    ("message", "reply", "calls", "queries"),
    [
        ("Who is mayor of Zorvath now?", "", 0, ["Who is mayor of Zorvath now?"]),
        ("What is 17 * 23?", "", 0, []),
        ("is the ferry safe", '"search"', 1, ["is the ferry safe"]),
        ("is the ferry safe", '"answer"', 1, []),
        (
            "How do Lisbon and Porto compare for rent?",
            '"search"',
            1,
            ["Lisbon for rent", "Porto for rent"],
        ),
    ],
)
async def test_the_built_in_model_is_asked_briefly_and_only_where_wording_leaves_a_doubt(
    home, monkeypatch, message, reply, calls, queries
):
    asked = []

    async def complete(self, model, call, sink):
        asked.append(call)
        return Completion(reply)

    monkeypatch.setattr(Builtin, "complete", complete)
    home.tables["models"]["acquire"] = "builtin//a/folder"
    async with home.daemon() as api:
        frames = await api.ask(message)

    assert [part["input"]["query"] for part in frames.parts("WebSearch")] == queries
    assert len(asked) == calls and all(call.max_tokens <= 50 and not call.tools for call in asked)


def test_the_prompts_of_a_run_are_shown_as_they_were_sent_until_the_chat_is_deleted(home, world):
    world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    world.models["decide"] = looks_up("zorvath")
    home.command("ask", "How tall is the Zorvath lighthouse?")

    shown = home.command("logs", "--run", "last", "--prompts").stdout

    for seen in world.calls_to("decide") + world.calls_to("chat"):
        assert all(f"--- {m['role']}\n{m['content']}" in shown for m in seen.json["messages"])
    assert "web_search" in shown and "to stub/chat" in shown


def test_the_terminal_is_told_of_a_failed_decision(home, world):
    world.models["decide"] = refusal(429)

    assert "Note: What to look up could not be decided" in home.command("ask", "High tide?").stdout


async def test_a_first_question_is_searched_for_before_the_built_in_model_is_downloaded(home):
    home.tables["models"]["acquire"] = "builtin/org/small"
    async with home.daemon() as api:
        frames = await api.ask("How do Lisbon and Porto compare for rent?")

    assert frames.parts("WebSearch") and "decided" not in frames.notices
