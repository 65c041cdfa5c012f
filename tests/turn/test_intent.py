"""What a message is taken to mean."""

import pytest

from breezed.turn.intent import need_of, with_subject
from tests.turn.messages import ROWS, Embedder, faults, intent_of

BY_WORDING_ALONE = {"leaves", "shown"}  # The faults that no language may have without the embedder.


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.message[:40])
def test_wording_alone_keeps_all_that_is_private_and_understands_english(row):
    found = faults(row)

    assert not (found if row.is_english else found & BY_WORDING_ALONE)


@pytest.mark.model
def test_with_the_embedder_a_message_is_understood_in_any_language(home, hub, monkeypatch):
    home.tables["evidence"] = {}
    assert home.command("models", "pull", "embedder", timeout=900).returncode == 0
    monkeypatch.setenv("XDG_CACHE_HOME", home.environ["XDG_CACHE_HOME"])
    embedder = Embedder()

    assert not {row.message: found for row in ROWS if (found := faults(row, embedder))}


@pytest.mark.parametrize(
    ("message", "queries"),
    [
        ("When was it built?", ["When was it built Eiffel Tower"]),
        ("And what about Varnholt?", ["And what about Varnholt tall"]),
        ("Is it safe to eat raw eggs?", ["Is it safe to eat raw eggs?"]),
        ("Is it raining in Oslo?", ["Is it raining in Oslo?"]),
        ("What did Roe vs Wade decide?", ["What did Roe vs Wade decide?"]),
        ("Explain the latest Fed rate decision", ["Explain the latest Fed rate decision"]),
        ("Hi, can you look up the tides in Brest", ["the tides in Brest"]),
        ("How do Lisbon and Porto compare for rent?", ["Lisbon for rent", "Porto for rent"]),
        ("What is the difference between TCP and UDP?", ["TCP", "UDP"]),
        ("Who founded Marks and Spencer?", ["Who founded Marks and Spencer?"]),
        ("I fly to Peru soon, is it safe?", []),
        ("What of this? " * 30, []),
    ],
)
def test_a_query_is_the_question_itself_with_what_it_leans_on(message, queries):
    assert list(intent_of(message, "topic").queries) == queries


@pytest.mark.parametrize(
    ("question", "recency"),
    [
        ("Who founded USA Today?", None),
        ("Who owns the Daily News?", None),
        ("Today, who leads the race?", "week"),
        ("WHO LEADS THE RACE TODAY?", "week"),
        ("What did USA Today print yesterday?", "week"),
        ("What was the latest phone in 2019?", None),
    ],
)
def test_a_word_of_time_counts_unless_it_is_in_a_name_or_of_the_past(question, recency):
    assert need_of(question).recency == recency


def test_a_step_that_lost_its_subject_gets_it_back():
    question = "What led to the Zorvath strike of last year, and what did it cost?"

    assert with_subject("What did it cost?", question) == "Zorvath strike: What did it cost?"
    assert with_subject("zorvath strike cause", question) == "zorvath strike cause"
