import re

import pytest

from breezed.limits import QUESTION_SECONDS
from tests.rig import attached, in_state
from tests.world import looks_up, refusal, uses, writes

ASKS = in_state("tool-Question", "input-streaming")


@pytest.fixture(autouse=True)
def _writes_code(world):
    world.models["decide"] = lambda seen: (
        writes("done")(seen)
        if "That is the output" in seen.prompt
        else uses("run_python", {"code": "print(6 * 7)"})
    )


async def run(api, choice, **fields):
    """The frames of a turn, and how often it asked."""
    async with api.turn("/run multiply", **fields) as reading:
        while (frames := await reading.until(ASKS, "done"))[-1]["type"] != "done":
            answer = {"kind": "single", "selectedIds": [choice]}
            part = frames[-1]["part"]["toolCallId"]
            await api.send(
                "chat/question", sessionId=frames.session, toolCallId=part, answer=answer
            )
    return frames, len(frames.parts("Question"))


async def test_always_holds_only_until_the_session_has_outside_text(api, world):
    frames, asked = await run(api, "always")
    assert asked == 1 and "42" in world.calls_to("chat")[0].prompt
    assert (await run(api, "deny", sessionId=frames.session))[1] == 0

    await api.ask(
        "Read this",
        sessionId=frames.session,
        webSearch=False,
        attachments=[{"name": "a", "data": "SGk="}],
    )

    assert (await run(api, "always", sessionId=frames.session))[1] == 1
    assert [tool["function"]["name"] for tool in world.calls_to("decide")[1].json["tools"]] == [
        "run_python"
    ]


async def test_a_question_that_nobody_answers_runs_nothing(api, clock):
    async with api.turn("/run multiply") as reading:
        await reading.until(ASKS)
        clock.jump(QUESTION_SECONDS)
        frames = await reading.until("done")

    assert [part["state"] for part in frames.parts("IPython") + frames.parts("Question")] == [
        "output-available",
        "output-error",
    ]


async def test_always_is_revoked_by_a_search_too_and_is_then_not_offered(api, world):
    session, writes_code = (await run(api, "always"))[0].session, world.models["decide"]
    world.models["decide"] = looks_up("tides")
    await api.ask("When is high tide?", sessionId=session)
    world.models["decide"] = writes_code

    frames, asked = await run(api, "deny", sessionId=session)

    options = frames.parts("Question")[0]["input"]["questions"][0]["options"]
    assert asked == 1 and [option["value"] for option in options] == ["allow", "deny"]


@pytest.mark.parametrize(
    "decision", [refusal(429), writes("done"), None], ids=["failed", "no code", "denied"]
)
async def test_the_user_and_the_model_are_told_when_no_code_ran(api, world, decision):
    world.models["decide"] = decision or world.models["decide"]

    frames, _ = await run(api, "deny")

    assert (
        "No code was run" in frames.notices
        and "No code was run" in world.calls_to("chat")[0].prompt
    )


async def test_the_code_can_open_an_attachment_and_the_copy_goes_with_the_chat(api, world, home):
    def opens_it(seen):
        path = re.search(r"/\S+fees.csv", seen.prompt)[0]
        return uses("run_python", {"code": f"print(open({path!r}).read())"})

    world.models["decide"] = opens_it

    frames, _ = await run(api, "allow", attachments=[attached("../fees.csv", "fee\n4747\n")])

    assert "4747" in frames.parts("IPython")[0]["output"]["stdout"]
    assert "4747" not in world.calls_to("decide")[0].prompt
    await api.http.delete("/api/chat/session", params={"sessionId": frames.session})
    assert not list(home.path.rglob("*fees.csv"))
