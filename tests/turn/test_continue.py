"""An answer is one thing, however often it was cut off and continued."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.turn.answer.continuing import Continuation
from tests.rig import attached, text_of
from tests.world import HANG, looks_up, one_by_one, refusal, writes

TABLE = "| Town | Toll |\n|---|---|\n| Aldor | 4 |\n"
JOINS = [
    ("It was built in", "was built in 1902.", "It was built in 1902."),
    ("It was built in", "1902.", "It was built in 1902."),
    ("It is old. It", "It fell.", "It is old. It fell."),
    ("It cost 41", "2 million.", "It cost 412 million."),
    ("It was built", "... in 1902.", "It was built in 1902."),
    ("灯塔建于", "一九零二年。", "灯塔建于一九零二年。"),
    ("```python\na = 1\n", "```python\nb = 2\n```", "```python\na = 1\nb = 2\n```"),
    (TABLE, "| Town | Toll |\n| --- | --- |\n| Brisk | 5 |", f"{TABLE}| Brisk | 5 |"),
    ("- one\n- two", "- three", "- one\n- two\n- three"),
]


@pytest.mark.parametrize(("earlier", "rest", "whole"), JOINS)
@given(size=st.integers(1, 40))
def test_the_join_does_not_show_however_the_rest_is_streamed(earlier, rest, whole, size):
    continuation = Continuation(earlier)
    pieces = [continuation.feed(rest[at : at + size]) for at in range(0, len(rest), size)]

    assert earlier + "".join(pieces) + continuation.finish() == whole


async def test_it_has_one_text_one_set_of_sources_and_one_check_and_searches_once(api, world):
    world.site("Bridge", "The Varnholt bridge cost 412 million euros. It opened in 1998.")
    world.models["decide"] = looks_up("Varnholt bridge")
    world.models["chat"] = one_by_one(
        writes("The bridge cost 912 million euros [1]. It", finish="length"),
        writes("It opened in 1998 [1]."),
    )
    first = await api.ask("What did the Varnholt bridge cost?")

    await api.ask("Continue.", sessionId=first.session, continues=True)

    _, answer = await api.messages(first.session)
    assert answer["id"] == first.message["id"] and "stopReason" not in answer
    assert text_of(answer) == "The bridge cost 912 million euros [1]. It opened in 1998 [1]."
    (found,) = [part["output"] for part in answer["parts"] if part["type"] == "tool-Sources"]
    verdicts = [citation["verdict"] for citation in found["citations"]]
    assert verdicts == ["unsupported", "supported"]
    assert len(world.at("/ddg")) == 1
    assert not any("Continue" in prompt for prompt in world.prompts("decide"))


@pytest.mark.parametrize(
    "widget",
    [
        {"type": "metrics", "items": [{"label": "Bridge cost", "value": "912 million euros [1]"}]},
        {"type": "card", "title": "Bridge", "text": "The bridge cost 912 million euros [1]."},
        {
            "type": "table",
            "title": "Costs [1]",
            "columns": ["Bridge", "cost"],
            "rows": [["Varnholt bridge", "912 million euros"]],
        },
    ],
)
async def test_a_figure_in_a_widget_is_checked_like_any_other(api, world, widget):
    world.models["chat"] = writes(
        f"It opened in 1998 [1].\n\n```breeze-ui\n{json.dumps(widget)}\n```"
    )
    source = attached("a.txt", "The Varnholt bridge cost 412 million euros. It opened in 1998.")

    frames = await api.ask("What did it cost?", webSearch=False, attachments=[source])

    assert [found.get("reason") for found in frames.found["citations"]] == [None, "contradicted"]


async def test_it_runs_no_message_that_was_stopped_and_can_be_tried_again(api, world):
    world.models["chat"] = one_by_one(writes("One", HANG), refusal(400), writes("two"))
    async with api.turn("Count", webSearch=False) as first:
        session = (await first.until("delta")).session
        async with api.turn("/remember I row", sessionId=session) as waiting:
            await waiting.until("queue")
            await api.send("chat/abort", sessionId=session)
    for ending in ("error", "done"):
        assert (await api.ask("Go on", sessionId=session, continues=True))[-1]["type"] == ending

    said = [text_of(message) for message in await api.messages(session)]
    assert said == ["Count", "One two", "/remember I row"]
    assert not (await api.get("memory"))["text"]
