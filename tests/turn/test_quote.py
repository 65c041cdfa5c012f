"""The passage that is shown before the answer, or in its place."""

import threading

import pytest
import trio

from breezed.evidence.quote import QUOTE_CHARS, _stretches, best_quote
from breezed_protocol.parts import Source
from tests.rig import attached
from tests.world import HANG, looks_up, writes

HIGH, LOW = 10, 3  # As the real model scores an answer, and a passage on the same subject.
FACT = "The Zorvath lighthouse is 47 metres tall."
QUESTION = "How tall is the Zorvath lighthouse?"


@pytest.fixture(autouse=True)
def page_with_the_fact(world):
    world.site("Zorvath", FACT)
    world.models["decide"] = looks_up("Zorvath lighthouse")


def has_quote(frame):
    return frame["type"] == "tool" and "quote" in frame["part"].get("output", {})


async def test_it_comes_while_the_model_is_silent_even_on_the_first_turn_and_is_kept(
    home, world, ranker
):
    ranker(HIGH)
    gate = threading.Event()
    world.models["chat"] = writes(gate, "It is 47 metres tall [1].")

    async with home.daemon() as api, api.turn(QUESTION) as reading:
        assert not (await reading.until(has_quote, "done")).text
        gate.set()
        found = (await reading.until("done")).found

    assert (found["quote"]["n"], found["quote"]["text"]) == (1, FACT) and found["citations"]


@pytest.mark.parametrize(("score", "status"), [(HIGH, 0), (LOW, 1)])
def test_alone_it_calls_no_model_and_is_shown_only_when_sure(home, world, ranker, score, status):
    ranker(score)
    world.routes["/v1/chat/completions"] = HANG

    result = home.command("ask", "--quote", QUESTION)

    assert result.returncode == status and "[1] Zorvath" in result.stdout
    assert result.stdout.startswith(f"“{FACT}”") == (not status)
    assert ("No passage clearly answers" in result.stdout) == bool(status)
    assert not world.at("/v1") and world.at("/ddg")[0].form["q"] == QUESTION


async def test_without_the_ranker_it_says_what_is_missing_and_a_file_is_not_searched_for(
    api, world
):
    frames = await api.ask(QUESTION, quoteOnly=True, attachments=[attached("a.txt", FACT)])

    assert "evidence.ranker" in frames.notices and frames.found["sources"] and not world.seen


def test_it_is_the_sources_own_words_and_whole_sentences():
    class LikesTheFact:
        is_ready = True

        async def score(self, pairs):
            return [{"relevant": HIGH if FACT in text else 0} for _, text in pairs]

    filler = " ".join(f"The gulls of the year {1900 + n} were loud." for n in range(40))
    passage = f"# Coast\n{filler} {FACT} {filler}"
    sources = [Source(1, "A", "", [filler]), Source(2, "B", "", [passage], locators=["page 3"])]

    quote = trio.run(best_quote, LikesTheFact(), QUESTION, sources)

    assert (quote.n, quote.locator) == (2, "page 3") and len(quote.text) <= QUOTE_CHARS
    assert FACT in quote.text in passage and quote.text.startswith("The") and quote.text[-1] == "."


def test_no_row_is_quoted_without_its_header():
    table = "| Town | Toll |\n" + "| Aldor | 4 |\n" * 60

    assert list(_stretches(f"# Tolls\nThey rose.\n{table}")) == ["They rose."]
