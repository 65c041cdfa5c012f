"""What never reaches a search engine, or the model that writes queries."""

import threading

import pytest

from breezed.models.base import Completion
from breezed.models.builtin.host import Builtin
from tests.documents.pictures import PIXEL
from tests.rig import attached
from tests.turn.messages import ROWS
from tests.world import looks_up, writes

NOTE = "Shorten this note: Dear Dr Weber, the biopsy was positive, and I would like to talk."


@pytest.fixture
def built_in(home, monkeypatch):
    """As the acquire model, one that would search for anything."""

    async def complete(self, model, call, sink):
        return Completion('"search"')

    monkeypatch.setattr(Builtin, "complete", complete)
    home.tables["models"]["acquire"] = "builtin//a/folder"


async def test_with_the_built_in_model_no_private_message_leaves_and_each_says_so(
    home, world, built_in
):
    async with home.daemon() as api:
        for row in (row for row in ROWS if "private" in row.traits):
            session = (await api.ask(NOTE)).session if row.before else None
            frames = await api.ask(row.message, sessionId=session)

            assert not frames.parts("WebSearch") + frames.parts("WebFetch"), row.message
            assert frames.message["keptOffWeb"]["notice"] in frames.message["notices"]
    assert not world.at("/ddg")


@pytest.mark.parametrize(
    ("message", "fields"),
    [
        (NOTE, {}),
        ("Kürze das: Die biopsy von Herrn Weber war leider positiv.", {}),
        ("/remember My biopsy was positive", {}),
        ("/remeber My biopsy was positive", {}),
        ("My biopsy was positive. What now?", {"webSearch": False}),
        ("/plan What follows my biopsy?", {"webSearch": False}),
        ("What does it say?", {"attachments": [attached("a.png", PIXEL)]}),
        ("What does it say?", {"attachments": [attached("a.txt", "The biopsy was positive.")]}),
    ],
)
async def test_what_was_private_once_is_never_shown_to_the_model_that_writes_queries(
    home, world, message, fields
):
    world.models["chat"] = writes("The biopsy was positive.")
    async with home.daemon() as api:
        session = (await api.ask(message, **fields)).session
    world.seen.clear()
    async with home.daemon() as api:
        for later in ("A bit warmer please", "What does a stamp cost now?", "/plan Stamp prices"):
            await api.ask(later, sessionId=session)

    assert len(world.prompts("decide")) >= 2
    assert not any("biopsy" in prompt for prompt in world.prompts("decide"))


async def test_thanks_in_between_does_not_end_the_work_on_an_own_text(home, world, built_in):
    async with home.daemon() as api:
        session = (await api.ask(NOTE)).session
        await api.ask("Thanks", sessionId=session)
        later = await api.ask("mention the positive biopsy", sessionId=session)
        await api.ask("Can you mention the positive biopsy?")

    assert later.message["keptOffWeb"]["reason"] == "own-text" and not world.at("/ddg")


async def test_a_further_round_knows_only_the_question_that_was_sent(home, world, built_in):
    world.site("Clinic", "The Zorvath clinic was founded by Ilse Quandt.")
    async with home.daemon() as api:
        await api.ask("My biopsy was positive. Who founded the Zorvath clinic?", depth="deep")

    between, answering = world.prompts("chat")
    assert "Who founded" in between and "biopsy" not in between and "biopsy" in answering


@pytest.mark.parametrize("how", ["the switch goes off", "it could share a turn"])
async def test_a_message_that_waits_stays_as_private_as_one_that_does_not(api, world, how):
    go_on, is_joined = threading.Event(), how == "it could share a turn"
    world.models["chat"] = writes("One", go_on, ".")
    await api.send("chat/settings", "PATCH", settings={"followUpMode": "all"})
    private = (
        "Shorten this: the biopsy was positive. Call soon." if is_joined else "My biopsy? Bad."
    )
    async with api.turn("Hi") as first:
        session = (await first.until("delta")).session
        async with api.turn("Who founded Zorvath?", sessionId=session) as second:
            await second.until("start")
            async with api.turn(private, sessionId=session) as third:
                await third.until("start")
                await api.send("chat/settings", "PATCH", switches={"webSearch": is_joined})
                go_on.set()
                await third.until("done")

    await api.ask("What does a stamp cost now?", sessionId=session, webSearch=True)

    assert "stamp" in world.prompts("decide")[-1]
    assert not any("biopsy" in prompt for prompt in world.prompts("decide"))


async def test_an_answer_that_may_repeat_the_memory_is_shown_only_as_far_as_the_web_says_it(
    api, world
):
    await api.ask("/remember I am allergic to walnuts")
    world.site("Cake", "The Zorvath cake was invented by Ilse Quandt.")
    world.models["decide"] = looks_up("Zorvath cake")
    world.models["chat"] = writes("The cake was invented by Ilse Quandt [1]. Mind the walnuts.")
    session = (await api.ask("Who invented the Zorvath cake?")).session

    await api.send("memory", text="")
    await api.ask("Where was she born?", sessionId=session)

    assert "Quandt" in world.prompts("decide")[1] and "walnut" not in world.prompts("decide")[1]


@pytest.mark.parametrize(
    "earlier",
    [
        [NOTE, "Done.", "A bit warmer", "Done.", "Also mention the biopsy"],
        ["/remember My biopsy was positive"],
        [[{"type": "file", "file": {"filename": "a.txt", "file_data": "QmlvcHN5"}}]],
    ],
)
async def test_a_clients_history_is_held_to_the_same_rule(api, world, earlier):
    said = [*earlier, "The biopsy was positive.", "What does a stamp cost now?"]
    messages = [{"role": ("user", "assistant")[n % 2], "content": c} for n, c in enumerate(said)]

    await api.http.post("/v1/chat/completions", json={"model": "breezed", "messages": messages})

    (prompt,) = world.prompts("decide")
    assert "stamp" in prompt and "biopsy" not in prompt


async def test_an_ordinary_chat_is_shown_so_that_a_follow_up_can_be_understood(api, world):
    world.models["chat"] = writes("Ilse Quandt wrote it.")
    session = (await api.ask("I loved Zorvath Nights. Who wrote it?")).session

    await api.ask("When did she die?", sessionId=session)

    assert "I loved Zorvath Nights" in world.prompts("decide")[1]
    assert "Ilse Quandt" in world.prompts("decide")[1]


@pytest.mark.parametrize("is_capable", [True, False])
async def test_what_a_guess_kept_off_the_web_can_be_looked_up_anyway(
    home, world, request, is_capable
):
    if not is_capable:
        request.getfixturevalue("built_in")
    message = "Improve this: the Zorvath ferry timetable for winter"
    async with home.daemon() as api:
        kept = await api.ask(message)
        asked = (await api.messages(kept.session))[0]["id"]
        assert kept.message["keptOffWeb"]["reason"] == "own-text" and not world.at("/ddg")

        again = await api.ask(message, sessionId=kept.session, replaces=asked, lookAnyway=True)
        assert again.parts("WebSearch") and "keptOffWeb" not in again.message

        repeated = (await api.messages(kept.session))[0]["id"]
        edited = await api.ask(NOTE, sessionId=kept.session, replaces=repeated)
        assert not edited.parts("WebSearch")
        assert "keptOffWeb" not in (await api.ask(NOTE, webSearch=False)).message
