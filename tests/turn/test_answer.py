import threading

import pytest
import trio

from breezed.actors.broadcaster import HEARTBEAT_SECONDS
from tests.rig import in_state, soon, text_of
from tests.world import HANG, Answer, delta, event, looks_up, one_by_one, refusal, writes

FACT = "The Zorvath lighthouse is 47 m tall."
FILLER = [
    f"The council of town {n} talked about paint, gulls and the fair, as it does every year."
    for n in range(9000)
]


@pytest.mark.parametrize(("finish", "last"), [(None, "error"), ("length", "done")])
async def test_an_answer_that_was_cut_off_is_kept_and_marked(api, world, finish, last):
    world.models["chat"] = writes("The height is 4", finish=finish)

    frames = await api.ask("How tall?", webSearch=False)

    stored = (await api.messages(frames.session))[-1]
    assert (frames[-1]["type"], text_of(stored), stored["stopReason"]) == (
        last,
        "The height is 4",
        "length",
    )


async def test_text_before_a_lone_closing_tag_is_stored_as_thinking(api, world):
    world.models["chat"] = writes("Let me see.", 0.01, "</th", 0.01, "ink>", "47 m.")

    frames = await api.ask("How tall?", webSearch=False)

    assert (text_of(frames.message), frames.parts("Thinking")[0]["input"]["thought"]) == (
        "47 m.",
        "Let me see.",
    )


@pytest.mark.parametrize(
    "when", ["before the headers", "in mid-text", "during a fetch", "while deciding"]
)
async def test_stop_closes_the_socket(api, world, when):
    if when == "during a fetch":
        world.site("Slow", answer=HANG)
    world.models |= {
        "decide": HANG if when == "while deciding" else looks_up("zorvath"),
        "chat": HANG if when == "before the headers" else writes("So far", HANG),
    }
    waited_for = {
        "during a fetch": lambda: world.at("/site"),
        "while deciding": lambda: world.calls_to("decide"),
    }
    requests = waited_for.get(when, lambda: world.calls_to("chat"))

    async with api.turn("How tall?") as reading:
        session = (await reading.until("delta" if when == "in mid-text" else "start")).session
        await soon(requests)
        await api.send("chat/abort", sessionId=session)
        frames = await reading.until("done")

    await soon(lambda: requests()[0].left)
    assert frames.message["stopReason"] == "aborted"
    assert all(part.get("state") != "input-streaming" for part in frames.message["parts"])


async def test_a_model_that_takes_minutes_to_load_is_waited_for_with_keep_alives(api, world, clock):
    loaded, sent = threading.Event(), b""

    async def loading(seen):
        while not loaded.is_set():
            await trio.sleep(0.005)
        return writes("Here.")(seen)

    world.models["chat"] = loading
    async with api.http.stream(
        "POST", "/api/chat", json={"message": "Hi", "webSearch": False}
    ) as response:
        await soon(lambda: world.calls_to("chat"))
        for _ in range(150 // HEARTBEAT_SECONDS):
            clock.jump(HEARTBEAT_SECONDS)
            await trio.sleep(0.01)
        loaded.set()
        sent = await response.aread()

    assert b"Waiting for the model" in sent and b"\n\n\n" in sent and b'"type":"done"' in sent
    assert len(world.calls_to("chat")) == 1


async def test_retries_back_off_and_honour_retry_after(api, world, clock):
    world.models["chat"] = one_by_one(
        refusal(503), refusal(503), refusal(429, headers={"Retry-After": "30"}), writes("Hi")
    )
    async with api.turn("Hi", webSearch=False) as reading:
        while (frame := (await reading.until("retry", "done"))[-1])["type"] == "retry":
            clock.jump(frame.get("delayMs", 0) / 1000)

    assert [
        frame.get("delayMs", frame.get("success")) for frame in reading.frames.only("retry")
    ] == [
        2000,
        4000,
        30000,
        True,
    ]


async def test_an_overflow_shrinks_the_prompt_and_keeps_the_fact_from_deep_in_a_long_page(
    home, world
):
    home.tables["providers.stub"]["context_window"] = 128_000
    home.tables["evidence"]["max_chars"] = 60_000
    url = world.site("Annals", *FILLER[:8100], FACT, *FILLER[8100:])
    world.models["chat"] = lambda seen: (
        refusal(400, "maximum context length is 2000 tokens")
        if len(seen.prompt) > 8000
        else writes("47 m.")(seen)
    )
    world.models["decide"] = writes(f'{{"urls": ["{url}"]}}')
    async with home.daemon() as api:
        first = await api.ask(f"How tall is the Zorvath lighthouse? {url}")
        second = await api.ask("And its height in the annals?", sessionId=first.session)

    refused, accepted, _ = world.calls_to("chat")
    assert len(refused.prompt) > 8000 and FACT in accepted.prompt
    assert first.text == second.text == "47 m."


async def test_a_server_that_silently_cuts_the_prompt_is_noticed_and_budgeted_for(home, world):
    home.tables["providers.stub"]["context_window"] = 32_000
    usage = event({"choices": [], "usage": {"prompt_tokens": 2050, "completion_tokens": 1}})
    world.models["chat"] = Answer([delta("stop", content="Yes."), usage])
    async with home.daemon() as api:
        first = await api.ask(" ".join(FILLER[:400]), webSearch=False)
        await api.ask("Sure?", sessionId=first.session, webSearch=False)

    assert "read only 2,050" in first.message["parts"][-1]["message"]
    assert len(world.calls_to("chat")[1].prompt) < 2050 * 4


async def test_a_message_too_long_for_the_window_gets_both_sizes_and_is_kept(api, world):
    frames = await api.ask("word " * 9000, webSearch=False)

    assert (
        "13," in frames[-1]["message"]
        and "8,192" in frames[-1]["message"]
        and "Attach" in frames[-1]["message"]
    )
    assert len(await api.messages(frames.session)) == 2 and not world.calls_to("chat")


async def test_one_slow_site_does_not_set_the_pace(api, world):
    world.site("Quick", FACT)
    world.site("Slow", answer=HANG, snippet="The Zorvath lighthouse is painted red.")
    world.models["decide"] = looks_up("Zorvath lighthouse")

    async with api.turn("What of the Zorvath lighthouse?") as reading:
        slow = (await reading.until(in_state("tool-WebFetch", "output-error")))[-1]
        await reading.until("done")

    assert "snippet" in slow["part"]["output"]["error"]
    assert (
        FACT in world.calls_to("chat")[0].prompt
        and "painted red" in world.calls_to("chat")[0].prompt
    )


async def test_a_passing_overflow_of_a_short_prompt_teaches_no_window(api, world):
    world.models["chat"] = one_by_one(
        refusal(500, "Context size has been exceeded."), writes("Fine")
    )
    await api.ask("Hi", webSearch=False)

    assert (await api.ask("word " * 1000, webSearch=False)).text == "Fine"


async def test_thinking_alone_is_an_empty_answer(api, world):
    world.models["chat"] = writes("<think>hm</think>")

    assert "empty answer" in (await api.ask("Hi", webSearch=False))[-1]["message"]


async def test_a_summary_of_far_too_much_still_sees_every_message(home, world):
    home.tables["providers.stub"]["context_window"] = 2048
    async with home.daemon() as api:
        await api.send("chat/settings", "PATCH", settings={"compaction": {"enabled": False}})
        session = (await api.send("chat/new"))["session"]["sessionId"]
        for n in range(20):
            await api.ask(f"Topic {n}: " + "word " * 300, sessionId=session, webSearch=False)

        await api.command(session, "compact")

    read = "".join(seen.prompt for seen in world.calls_to("brief") if "Summarise" in seen.prompt)
    assert all(f"Topic {n}:" in read for n in range(20))
