"""The passage that stands in place of an answer, where a question has no Finding."""

import pytest

from tests.rig import attached
from tests.world import HANG

HIGH, LOW = 10, 3  # As the real model scores an answer, and a passage on the same subject.
FACT = "The Zorvath lighthouse was built because two ferries sank on the reef."
QUESTION = "Why was the Zorvath lighthouse built?"


@pytest.mark.parametrize(("score", "status"), [(HIGH, 0), (LOW, 1)])
def test_it_calls_no_model_and_is_shown_only_when_close(home, world, ranker, score, status):
    ranker(score)
    world.site("Zorvath", FACT)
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


async def test_it_is_the_sources_own_words_and_whole_sentences(home, ranker):
    ranker(HIGH)
    filler = " ".join(f"The gulls of the year {1900 + n} were loud." for n in range(40))
    text = f"{filler} {FACT} {filler}"

    async with home.daemon() as api:
        frames = await api.ask(QUESTION, quoteOnly=True, attachments=[attached("a.txt", text)])

    quote = frames.found["quote"]["text"]
    assert FACT in quote in text and len(quote) < 500 and quote[:3] + quote[-1] == "The."
