"""What a message is taken to mean."""

import pytest
import trio

from breezed.store.records import Ask
from breezed.turn.intent import Setting, need_of, understand, with_subject
from tests.turn.messages import ROWS, Embedder, NoEmbedder, faults, intent_of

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
        ("Wie hoch war der Umsatz im Jahr 2021?", ["Wie hoch war der Umsatz im Jahr 2021?"]),
        ("anna has cancer. what now?", []),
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


@pytest.mark.parametrize(
    "message",
    [
        "Tell me about the Boeing strike. Use a friendly tone.",
        "What is the capital of Peru? Translate the answer into German.",
        "Is this so? Most of what we taste is decided by our sense of smell.",
        'Is this true? Die Hymne ist die dritte Strophe des "Liedes der Deutschen".',
        'Wer schrieb "Die Leiden des jungen Werthers"?',
        "Are you sure? I think you are wrong",
        'Who sang "I will always love you"?',
        "Research this: the effect of tariffs on steel",
        "Summarise the history of Varnholt: when it was founded, and by whom",
        "How to fix error: ModuleNotFoundError when importing trio",
        "Which is correct: is the Eiffel Tower 300 or 330 metres tall?",
        "What is new in Oslo? Summarise it briefly.",
        "Check this out: https://video.example/watch?v=1",
    ],
)
def test_a_question_that_only_looks_like_an_order_with_a_text_is_none(message):
    assert intent_of(message).kind != "own-text"


@pytest.mark.parametrize(
    ("message", "is_opened"),
    [
        ("Corrige este correo: https://shop.example/confirm?t=abc", False),
        ("Sell it better. Old bike, photos at https://me.example/bike", False),
        ("Summarise this: https://news.example/story?id=7", True),
        ("Translate this page: https://news.example/story", True),
    ],
)
def test_a_link_is_opened_unasked_only_where_the_message_is_about_it(message, is_opened):
    assert intent_of(message).is_about_its_links == is_opened


@pytest.mark.parametrize(
    "message",
    ["Summarise this. I need it for my boss", "Summarise this: focus on my risks, please"],
)
def test_words_of_the_users_own_beside_a_file_do_not_cost_the_file_its_summary(message):
    assert intent_of(message, "file").whole == "summary"


@pytest.mark.parametrize(
    ("message", "needs_length"),
    [
        ("How tall is the tower?", False),
        ("How do I get up the tower?", True),
        ("In short, why does the tower lean?", True),
        ("Explain the tower's lean", True),
    ],
)
def test_a_question_that_no_name_or_figure_answers_needs_length(message, needs_length):
    assert intent_of(message).needs_length == needs_length


def test_nor_does_a_remark_on_style_cost_an_earlier_file_its_summary():
    setting = Setting(titles=["report.pdf"])
    message = "Summarise it. Keep the tone formal."

    intent = trio.run(understand, message, Ask(), setting, NoEmbedder())

    assert intent.whole == "summary" and intent.is_about_a_file


def test_a_step_that_lost_its_subject_gets_it_back():
    question = "What led to the Zorvath strike of last year, and what did it cost?"

    assert with_subject("What did it cost?", question) == "Zorvath strike: What did it cost?"
    assert with_subject("zorvath strike cause", question) == "zorvath strike cause"
