import threading

import pytest

from tests.rig import attached
from tests.world import DROP, HANG, writes

FILE = {
    "webSearch": False,
    "attachments": [attached("a.txt", "The Varnholt bridge cost 412 million euros.")],
}
WRONG = "The bridge cost 912 million euros [1]."


def has_verdict(frame):
    return frame["type"] == "tool" and frame["part"].get("output", {}).get("citations")


async def test_a_sentence_gets_its_verdict_while_the_model_is_still_writing(api, world):
    gate = threading.Event()
    world.models["chat"] = writes(WRONG, " And", gate, " so on.")

    async with api.turn("What did it cost?", **FILE) as reading:
        (citation,) = (await reading.until(has_verdict))[-1]["part"]["output"]["citations"]
        gate.set()
        assert (await reading.until("done")).found["citations"] == [citation]

    assert citation["differs"] == {"claim": "912 million euros", "source": "412 million euros"}


@pytest.mark.parametrize("ending", [HANG, DROP])
async def test_an_answer_that_is_stopped_or_breaks_off_is_checked_too(api, world, ending):
    world.models["chat"] = writes(WRONG, 0.01, ending)

    async with api.turn("What did it cost?", **FILE) as reading:
        session = (await reading.until("delta")).session
        if ending is HANG:
            await api.send("chat/abort", sessionId=session)
        await reading.until("done", "error")

    stored = (await api.messages(session))[-1]["parts"][0]["output"]
    assert [citation["reason"] for citation in stored["citations"]] == ["contradicted"]


async def test_a_sentence_that_was_cut_in_two_is_checked_whole_when_it_is_continued(api, world):
    world.models["chat"] = writes("The bridge cost 912", finish="length")
    session = (await api.ask("What did it cost?", **FILE)).session
    world.models["chat"] = writes("million euros [1].")

    frames = await api.ask("Go on.", sessionId=session, continues=True)

    assert frames.found["citations"][0]["differs"]["claim"] == "912 million euros"
