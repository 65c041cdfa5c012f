import json

import pytest
import trio

from tests.rig import attached, soon
from tests.world import HANG, refusal, writes

FACTS = "The ferry leaves at nine. The bridge cost 412 million euros."
FILE = {"webSearch": False, "attachments": [attached("a.txt", FACTS)]}
ANSWER = "The ferry leaves at nine [1]. Penguins run the museum. Enjoy your stay there!"


def verdicts(*words, quote=""):
    rows = [{"claim": at, "quote": quote, "verdict": word} for at, word in enumerate(words, 1)]
    return json.dumps({"verdicts": rows})


def marks(found):
    every = found["citations"] + found.get("doubts", [])
    return [(own["claim"][:8], own.get("reason"), own["by"]) for own in every]


async def stored(api, session):
    answer = (await api.messages(session))[-1]
    return answer["id"], answer["parts"][0]["output"]


JUDGED = [("The ferr", "contradicted", "model"), ("Penguins", "not-stated", "model")]


async def test_with_all_even_sure_and_uncited_sentences_are_judged_but_not_small_talk(home, world):
    home.tables["models"]["verify"], home.tables["evidence"]["verify"] = "stub/judge", "all"
    world.models["chat"] = writes(ANSWER)
    world.models["judge"] = writes(verdicts("contradicted", "not-stated", "no-claim"))
    async with home.daemon() as api:
        frames = await api.ask("When does it leave?", **FILE)

    (call,) = [own for own in world.calls_to("judge") if "smallest change" not in own.prompt]
    assert marks(frames.found) == JUDGED and not frames.notices
    assert "When does it leave?" in call.prompt and "tools" not in call.json


async def test_a_long_text_is_judged_in_several_calls_and_what_is_left_is_told(home, world):
    home.tables["models"]["verify"], home.tables["evidence"]["verify"] = "stub/judge", "all"
    world.models["judge"] = writes(verdicts(*["supported"] * 40))
    text = " ".join(f"Ferry number {n} is painted red [1]." for n in range(205))
    async with home.daemon() as api:
        reply = await api.send("check", text=text, sources=[{"text": "All ferries are red."}])

    assert sum(own["by"] == "model" for own in reply["citations"]) == 200
    assert reply["notices"] == ["The `verify` model gave no verdict on 5 of 205 sentences."]


@pytest.mark.parametrize(("quote", "reason"), [("", "contradicted"), ("The bridge cost", None)])
async def test_the_model_overrules_a_differing_figure_only_with_the_sources_words(
    home, world, quote, reason
):
    home.tables["models"]["verify"], home.tables["evidence"]["verify"] = "stub/judge", "all"
    world.models["judge"] = writes(verdicts("supported", quote=quote))
    async with home.daemon() as api:
        text = "The bridge cost 912 million euros [1]."
        reply = await api.send("check", text=text, sources=[{"text": FACTS}])

    assert reply["citations"][0].get("reason") == reason


async def test_a_capable_default_model_judges_a_stored_answer_and_that_is_kept(home, world):
    world.models["chat"] = writes(ANSWER)
    async with home.daemon() as api:
        session = (await api.ask("When does it leave?", **FILE)).session
        world.models["chat"] = writes(verdicts("contradicted", "not-stated", "no-claim"))
        assert (await api.http.get("/api/chat/privacy")).json()["verifier"] == "stub/chat"

        await api.send("chat/verify", sessionId=session, messageId=(await stored(api, session))[0])

    async with home.daemon() as api:
        assert marks((await stored(api, session))[1]) == JUDGED


@pytest.mark.parametrize(
    ("reply", "fields", "status", "cause"),
    [
        (refusal(401), {}, 502, "key"),
        (writes("No idea."), {}, 502, "no verdict"),
        (writes(verdicts("not-stated")), {"messageId": "none"}, 404, "no message"),
        (writes(verdicts("not-stated")), {"model": "builtin/any"}, 400, "built-in"),
    ],
)
async def test_when_it_cannot_be_judged_the_cause_is_told_and_the_marks_stay(
    api, world, reply, fields, status, cause
):
    world.models["chat"] = writes(ANSWER)
    session = (await api.ask("When does it leave?", **FILE)).session
    before, world.models["chat"] = await stored(api, session), reply

    body = {"sessionId": session, "messageId": before[0]} | fields
    refused = await api.http.post("/api/chat/verify", json=body)

    assert refused.status_code == status and cause in refused.json()["message"]
    assert await stored(api, session) == before


async def test_deleting_the_chat_stops_the_judging(home, world):
    home.tables["models"]["verify"] = "stub/judge"
    world.models["chat"] = writes("The ferry leaves at nine [1].")
    world.models["judge"] = HANG
    async with home.daemon() as api, trio.open_nursery() as nursery:
        session = (await api.ask("When does it leave?", **FILE)).session
        body = {"sessionId": session, "messageId": (await stored(api, session))[0]}

        async def is_stopped():
            assert (await api.http.post("/api/chat/verify", json=body)).status_code == 409

        nursery.start_soon(is_stopped)
        await soon(lambda: world.calls_to("judge"))
        assert (await api.http.delete(f"/api/chat/session?sessionId={session}")).is_success
