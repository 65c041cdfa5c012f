import json
import random
import threading
from collections import Counter

import pytest
import trio

from breezed.actors import session, shared
from breezed.actors.conversation import Conversation
from breezed.limits import WAITING_MESSAGES
from tests.rig import soon, text_of
from tests.world import HANG, one_by_one, refusal, writes


async def new_session(api):
    return (await api.send("chat/new"))["session"]["sessionId"]


@pytest.mark.parametrize("delivery", ["one-at-a-time", "all"])
@pytest.mark.parametrize("seed", range(8))
async def test_any_interleaving_ends_each_stream_once_and_stores_each_message_once(
    api, world, seed, delivery
):
    chance, streams = random.Random(seed), {}
    replies = [
        writes("Quick."),
        writes("Slow ", 0.01, "answer."),
        writes("Cut", finish=None),
        lambda _: refusal(401),
    ]
    world.models["chat"] = one_by_one(*chance.choices(replies, k=30))
    await api.send(
        "chat/settings", "PATCH", settings={"steeringMode": delivery, "followUpMode": delivery}
    )
    named = await new_session(api)

    async def send(text, behaviour):
        body = {
            "message": text,
            "sessionId": named,
            "streamingBehavior": behaviour,
            "webSearch": False,
        }
        streams[text] = [
            json.loads(line) for line in (await api.http.post("/api/chat", json=body)).iter_lines()
        ]

    async with trio.open_nursery() as nursery:
        for n, move in enumerate(chance.choices(["followUp", "steer", "abort"], [3, 2, 1], k=24)):
            if move == "abort":
                nursery.start_soon(lambda: api.send("chat/abort", sessionId=named))
            else:
                nursery.start_soon(send, f"Message {n}", move)
            await trio.sleep(chance.choice([0, 0, 0.002, 0.01]))

    stored = await api.messages(named)
    by_id = {message["id"]: message for message in stored}
    assert len(by_id) == len(stored)
    assert Counter(text_of(message) for message in stored if message["role"] == "user") == Counter(
        streams.keys()
    )
    for frames in streams.values():
        kinds = [frame["type"] for frame in frames]
        assert kinds[0] == "start" and kinds[-1] in ("done", "error")
        assert kinds.count("start") == kinds.count("done") + kinds.count("error") == 1
        if written := "".join(frame["text"] for frame in frames if frame["type"] == "delta"):
            assert text_of(by_id[frames[0]["id"]]) == written
    assert (await api.get("debug/actors"))["runningTurns"] == 0


async def test_a_snapshot_and_the_events_after_it_give_each_word_once_whenever_it_is_taken(
    api, world
):
    words = [f"w{n} " for n in range(150)]
    world.models["chat"] = writes(*(piece for word in words for piece in (word, 0.001)))

    async def resume(named):
        snapshot = await api.get("chat/session", sessionId=named)
        text = text_of(snapshot["messages"][-1])
        if snapshot["running"]:
            async with api.events(named, lastEventId=snapshot["lastEventId"]) as events:
                text += (await events.until("done")).text
        assert text == "".join(words)

    async with api.turn("Count", webSearch=False) as reading, trio.open_nursery() as nursery:
        while (frames := await reading.until("delta", "done"))[-1]["type"] == "delta":
            if len(frames) % 10 == 0:
                nursery.start_soon(resume, frames.session)


async def test_a_crash_reaches_its_own_client_and_no_other_and_the_next_message_works(
    api, world, monkeypatch
):
    world.models["slow"], append = writes("Still ", HANG), Conversation.append

    async def fails_on_answers(self, entries, *rest):
        if entries[0].message.text == "Hello there.":
            raise ZeroDivisionError
        await append(self, entries, *rest)

    async with api.turn("Other", model="stub/slow", webSearch=False) as other:
        await other.until("delta")
        with monkeypatch.context() as patch:
            patch.setattr(Conversation, "append", fails_on_answers)
            crashed = await api.ask("Hi", webSearch=False)
        assert crashed[-1]["message"] == session.CRASHED
        assert (
            await api.ask("Again", sessionId=crashed.session, webSearch=False)
        ).text == "Hello there."
        assert (await api.get("chat/session", sessionId=other.frames.session))["running"]


async def test_too_many_waiting_messages_or_running_turns_are_refused(api, world, monkeypatch):
    monkeypatch.setattr(shared, "RUNNING_TURNS", 1)
    world.models["chat"], named = writes(HANG), await new_session(api)
    for n in range(1 + WAITING_MESSAGES):
        async with api.turn(f"Message {n}", sessionId=named, webSearch=False) as reading:
            await reading.until("start")

    for body in ({"sessionId": named}, {}):
        assert (
            await api.http.post("/api/chat", json={"message": "More", **body})
        ).status_code == 429


async def test_an_idle_actor_retires_and_its_session_opens_again(api, clock):
    named = (await api.ask("Hi", webSearch=False)).session
    while api.core.sessions.sessions:
        clock.jump(session.IDLE_SECONDS)
        await trio.sleep(0.01)

    assert [text_of(message) for message in await api.messages(named)] == ["Hi", "Hello there."]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ('<think>hm</think>"Lighthouse height"', "Lighthouse height"),
        ("<think>only this", "How tall is it?"),
    ],
)
async def test_a_title_holds_no_thinking_and_falls_back_to_the_question(
    api, world, clock, written, name
):
    world.models["brief"] = writes(written)
    named = (await api.ask("How tall is it?", webSearch=False)).session
    while not (given := (await api.command(named, "session"))["name"]):
        clock.jump(shared.QUIET_SECONDS)

    assert given == name


async def test_a_title_gives_way_to_the_next_message_and_never_replaces_the_users_name(api, world):
    world.models["brief"] = HANG
    named = (await api.ask("Hi", webSearch=False)).session
    await soon(lambda: world.calls_to("brief"))
    await api.command(named, "name", "Mine")

    await api.ask("Next", sessionId=named, webSearch=False)

    await soon(lambda: world.calls_to("brief")[0].left)
    assert (await api.command(named, "session"))["name"] == "Mine"


async def test_a_title_that_gave_way_to_another_session_is_written_afterwards(api, world, clock):
    world.models["brief"] = one_by_one(HANG, writes("A title"))
    named = (await api.ask("Hi", webSearch=False)).session
    await soon(lambda: world.calls_to("brief"))

    await api.ask("Elsewhere", webSearch=False)

    for _ in range(40):
        clock.jump(shared.QUIET_SECONDS)
        name = (await api.command(named, "session"))["name"]
    assert name == "A title"


async def test_waiting_messages_share_a_turn_only_with_the_same_switches_and_are_shown_in_short(
    api, world
):
    gate = threading.Event()
    world.models["chat"] = writes(gate, "Done")
    await api.send("chat/settings", "PATCH", settings={"followUpMode": "all"})
    async with api.turn("First", webSearch=False) as first:
        named = (await first.until("start")).session
        async with (
            api.turn("Public " * 500, sessionId=named, webSearch=True),
            api.turn("Secret", sessionId=named, webSearch=False) as last,
        ):
            queue = (await last.until("queue"))[-1]["followUp"]
            gate.set()
            await last.until("done")

    assert [len(text) for text in queue] == [session.QUEUE_PREVIEW_CHARS, 6]
    assert ["Secret" in seen.prompt for seen in world.calls_to("decide")] == [False]


async def test_a_fork_and_a_copy_are_told_from_their_original_by_name(api):
    session = (await api.ask("One", webSearch=False)).session
    await api.ask("Two", sessionId=session, webSearch=False)
    await api.command(session, "name", "Tolls")
    await api.command(session, "fork", (await api.messages(session))[2]["id"])
    await api.command(session, "clone")

    names = {row["name"] for row in (await api.get("chat/sessions"))["sessions"]}
    assert names == {"Tolls", "Fork of Tolls", "Copy of Tolls"}
