"""The Finding in a whole turn, with a reading model that knows two names."""

import threading

import pytest

from breezed.models.base import Ending
from breezed.models.builtin.host import Builtin
from tests.finding.regatta import (
    BESIDE_THE_POINT,
    EARLIER,
    FACT,
    QUESTION,
    RIGHT,
    SAID,
    WRONG,
    days_ago,
    stock,
)
from tests.rig import attached
from tests.turn.test_verify import verdicts
from tests.world import HANG, Answer, one_by_one, writes


@pytest.fixture
def knows_two_names(reader):
    reader(RIGHT, WRONG)


@pytest.fixture
def built_in(home, monkeypatch):
    """The prompts that the built-in model is given."""
    prompts = []

    async def stream(self, model, call, sink):
        prompts.append(call.messages[-1].text)
        await sink.text(SAID.replace(" [1]", ""))
        return Ending(finished=True)

    async def warm(self, model):
        pass

    monkeypatch.setattr(Builtin, "stream", stream)
    monkeypatch.setattr(Builtin, "warm", warm)
    home.tables["models"] = {"detect": False, "default": "builtin/org/small"}
    return prompts


def has_finding(frame):
    return frame["type"] == "tool" and "finding" in frame["part"].get("output", {})


async def test_the_short_answer_comes_while_the_model_is_silent_and_is_kept(
    knows_two_names, api, world
):
    stock(world, FACT)
    world.models["chat"] = writes(gate := threading.Event(), SAID)

    async with api.turn(QUESTION) as reading:
        early = await reading.until(has_finding, "done")
        assert not early.text and early[-1]["part"]["output"]["finding"]["answer"] == RIGHT
        gate.set()
        frames = await reading.until("done")

    line = "Answered by 1 source."
    finding = {"status": "answered", "answer": RIGHT, "n": 1, "sources": 1, "line": line}
    assert frames.found["finding"] == finding and frames.found["quote"]["text"] == FACT
    assert (await api.messages(frames.session))[-1]["parts"] == frames.message["parts"]


async def test_the_quote_keeps_the_lines_of_its_source(knows_two_names, api):
    lines = f"Winner of the 2031 Zorvath regatta\n{RIGHT}\nHarbour Road 4"
    files = [attached("a.txt", lines)]
    frames = await api.ask(QUESTION, webSearch=False, attachments=files, quoteOnly=True)

    assert frames.found["quote"]["text"] == lines


async def test_the_models_text_is_vouched_for_only_if_it_gives_the_answer_and_nothing_false(
    knows_two_names, api, world
):
    stock(world, FACT, f"The crowd also cheered {WRONG}.", "The course was 47 miles long.")
    causes = {
        f"**{RIGHT}** [1].": None,
        f"The crowd also cheered {WRONG} [1].": "the model says something else",
        "Thousands lined the quay on Sunday [1].": "the model says something else",
        f"The sources do not say whether {RIGHT} won.": "the model says something else",
        f"{SAID} The sources do not mention her age.": None,
        f"{SAID} Her prize was a golden anchor from the mayor.": "not found in the sources",
        f"{SAID} The course was 74 miles long [1].": "contradicts",
        f"{SAID} The prize was a golden anchor from the mayor [1].": "not found in the sources",
    }
    for text, cause in causes.items():
        world.models["chat"] = writes(text)
        finding = (await api.ask(QUESTION)).found["finding"]
        assert finding["status"] == ("unsure" if cause else "answered"), text
        assert (cause or "Answered") in finding["line"], text

    world.models["chat"] = writes(f"{SAID} However, she was later", finish="length")
    assert "interrupted" in (await api.ask(QUESTION)).found["finding"]["line"]


async def test_a_second_opinion_against_the_text_takes_the_answer_back(knows_two_names, api, world):
    stock(world, FACT)
    world.models["chat"] = writes(SAID)
    frames = await api.ask(QUESTION)
    world.models["chat"] = writes(verdicts("not-stated"))

    await api.send("chat/verify", sessionId=frames.session, messageId=frames.message["id"])

    parts = (await api.messages(frames.session))[-1]["parts"]
    (stored,) = (part["output"] for part in parts if part["type"] == "tool-Sources")
    assert [own["finding"]["status"] for own in (frames.found, stored)] == ["answered", "unsure"]


async def test_a_stopped_text_is_not_vouched_for_and_keeps_its_short_answer(
    knows_two_names, api, world
):
    stock(world, FACT)
    world.models["chat"] = writes(f"{WRONG} ", HANG)
    async with api.turn(QUESTION) as reading:
        session = (await reading.until("delta")).session
        await api.send("chat/abort", sessionId=session)
        stopped = (await reading.until("done")).found["finding"]
    world.models["chat"] = writes("won it [1].")

    continued = await api.ask("Continue", sessionId=session, continues=True)

    assert (stopped["status"], stopped["answer"]) == ("unsure", RIGHT)
    assert continued.found["finding"] == stopped


async def test_a_true_sentence_about_another_year_is_marked_supported_but_is_not_the_answer(
    knows_two_names, api, world
):
    stock(world, EARLIER)
    world.models["chat"] = writes(f"{WRONG} won the Zorvath regatta [1].")

    found = (await api.ask(QUESTION)).found

    assert found["citations"][0]["verdict"] == "supported" and "quote" not in found
    assert found["finding"]["line"] == "Unsure: the only source speaks of 2029, not 2031."


async def test_a_question_that_seeks_no_single_fact_has_no_finding(knows_two_names, api, world):
    stock(world, FACT)

    found = (await api.ask("Why is the Zorvath regatta so popular?")).found

    assert found["sources"] and not {"finding", "quote"} & found.keys()


@pytest.mark.parametrize(("depth", "searches"), [("auto", 2), ("quick", 1)])
async def test_not_found_gives_one_more_round_at_depth_auto(
    knows_two_names, built_in, api, world, depth, searches
):
    stock(world, BESIDE_THE_POINT)
    first = world.routes["/ddg"](None)
    world.site("Results", FACT)
    world.routes["/ddg"] = one_by_one(first, world.routes["/ddg"])

    frames = await api.ask(QUESTION, depth=depth)

    assert len({seen.form["q"] for seen in world.at("/ddg")}) == searches
    assert frames.found["finding"]["status"] == ("answered" if searches > 1 else "not-found")


async def test_a_question_about_this_week_is_searched_again_and_an_old_page_is_no_answer(
    knows_two_names, api, world
):
    stock(world, f"{WRONG} won the Zorvath regatta.", date=days_ago(800))

    frames = await api.ask("Who won the Zorvath regatta this week?", quoteOnly=True)

    assert frames.found["finding"]["cause"] == f"the only source is from {days_ago(800)[:4]}"
    assert "answer" not in frames.found["finding"] and "quote" not in frames.found
    assert len({seen.body for seen in world.at("/ddg")}) == 2


async def test_the_built_in_model_is_given_the_readers_sentence_with_its_date_and_little_else(
    knows_two_names, built_in, api, world
):
    filler = [f"Boat {n} of the Zorvath regatta won praise for its sails." for n in range(80)]
    stock(world, *filler[:5], FACT, *filler[5:], date=days_ago(1))

    frames = await api.ask(QUESTION)

    (prompt,) = built_in
    assert FACT in prompt and days_ago(1) in prompt and len(prompt) < 1200
    assert frames.found["finding"]["status"] == "answered"


async def test_with_nothing_found_the_built_in_model_is_not_asked_and_the_nearest_is_shown(
    knows_two_names, built_in, api, world
):
    stock(world, BESIDE_THE_POINT)

    frames = await api.ask(QUESTION)

    assert not built_in and frames.text.startswith("The sources that were found do not say.")
    assert frames.found["finding"]["status"] == "not-found"
    assert BESIDE_THE_POINT in frames.found["quote"]["text"]


async def test_the_built_in_model_still_tries_on_a_file_which_needs_no_date(
    knows_two_names, built_in, api
):
    async def finding(text):
        file = [attached("letter.txt", text)]
        frames = await api.ask("Who will steer the boat?", webSearch=False, attachments=file)
        return frames.found["finding"]

    assert (await finding("I shall steer the boat."))["status"] == "not-found" and built_in
    assert (await finding(f"{RIGHT} will steer the boat."))["answer"] == RIGHT


async def test_on_a_first_run_the_short_answer_comes_before_the_built_in_model_is_fetched(
    reader, built_in, home, world
):
    reader(RIGHT, pulled=False)
    stock(world, FACT)

    async with home.daemon() as api, api.turn(QUESTION) as reading:
        assert has_finding((await reading.until(has_finding, "delta", "done"))[-1])
        await reading.until("done")


async def test_a_served_model_does_not_wait_for_the_reader(reader, home, world):
    reader(RIGHT, pulled=False)
    stock(world, FACT)
    world.routes["/lab/reader/resolve/main/model.safetensors"] = Answer([HANG])

    async with home.daemon() as api:
        frames = await api.ask(QUESTION)

    assert frames.text and "finding" not in frames.found


async def test_a_cell_of_a_file_is_a_short_answer_and_nothing_is_searched_for(
    knows_two_names, api, world
):
    table = f"Regatta,Winner\nAldor,Jon Tarn\nZorvath,{RIGHT}\n"

    frames = await api.ask(
        "Who won at Zorvath?", quoteOnly=True, attachments=[attached("winners.csv", table)]
    )

    assert frames.found["quote"]["text"] == f"Zorvath, Winner: {RIGHT}." and not world.at("/ddg")
