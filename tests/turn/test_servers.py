"""Habits of real model servers, met in a whole turn."""

from tests.world import one_by_one, refusal, writes


async def test_a_filtered_answer_is_marked_as_cut_off_with_the_reason(api, world):
    world.models["chat"] = writes("It is", finish="content_filter")
    turn = await api.ask("Hi", webSearch=False)
    assert turn.message["stopReason"] == "length" and "content filter" in turn.notices


async def test_a_refused_effort_is_lowered_before_it_is_dropped(api, world):
    world.models["chat"] = one_by_one(refusal(400, "bad reasoning_effort"), writes("Yes."))
    await api.ask("Hi", webSearch=False, thinkingLevel="high")
    assert [call.json["reasoning_effort"] for call in world.calls_to("chat")] == ["high", "medium"]


async def test_a_request_too_large_for_the_quota_is_shrunk_and_not_waited_for(api, world):
    session = (await api.ask("word " * 3000, webSearch=False)).session
    world.models["chat"] = one_by_one(refusal(429, "Request too large for tokens"), writes("Yes."))
    turn = await api.ask("And?", webSearch=False, sessionId=session)
    refused, accepted = map(len, world.prompts("chat")[-2:])
    assert accepted < refused and not turn.only("retry")
