import pytest

from breezed.limits import QUESTION_SECONDS
from tests.rig import in_state
from tests.world import uses, writes

ASKS = in_state("tool-Question", "input-streaming")


@pytest.fixture(autouse=True)
def _writes_code(world):
    world.models["decide"] = lambda seen: (
        writes("done")(seen) if "That is the output" in seen.prompt else uses("run_python", {"code": "print(6 * 7)"})
    )


async def run(api, choice, **fields):
    """The frames of a turn, and how often it asked."""
    async with api.turn("/run multiply", **fields) as reading:
        while (frames := await reading.until(ASKS, "done"))[-1]["type"] != "done":
            answer = {"kind": "single", "selectedIds": [choice]}
            part = frames[-1]["part"]["toolCallId"]
            await api.send("chat/question", sessionId=frames.session, toolCallId=part, answer=answer)
    return frames, len(frames.parts("Question"))


async def test_always_holds_only_until_the_session_has_outside_text(api, world):
    frames, asked = await run(api, "always")
    assert asked == 1 and "42" in world.calls_to("chat")[0].prompt
    assert (await run(api, "deny", sessionId=frames.session))[1] == 0

    await api.ask("Read this", sessionId=frames.session, webSearch=False, attachments=[{"name": "a", "data": "SGk="}])

    assert (await run(api, "always", sessionId=frames.session))[1] == 1
    assert [tool["function"]["name"] for tool in world.calls_to("decide")[1].json["tools"]] == ["run_python"]


async def test_a_question_that_nobody_answers_runs_nothing(api, clock):
    async with api.turn("/run multiply") as reading:
        await reading.until(ASKS)
        clock.jump(QUESTION_SECONDS)
        frames = await reading.until("done")

    assert [part["state"] for part in frames.parts("IPython") + frames.parts("Question")] == ["output-error"] * 2
