import pytest

from breezed.turn import cues


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Who is mayor of Zorvath now?", "search"),
        ("weather in Oslo tomorrow", "search"),
        ("What is 17 * 23?", "no"),
        ("Write a poem about the latest fashion", "no"),
        ("are you a robot", "no"),
        (
            "Is my rash worse than yesterday?",
            "unsure",
        ),  # Personal, so it is never sent as it stands.
        ("convert 30 euros to yen", "unsure"),
        ("The oldest ferry still afloat is being moved to which port?", "search"),
        ("My sister should see a doctor of which kind?", "unsure"),
    ],
)
def test_only_clear_cases_are_decided_by_wording(message, expected):
    assert cues.reading(message) == expected


@pytest.mark.parametrize(
    ("message", "query"),
    [
        ("When was it built?", "When was it built Zorvath lighthouse"),
        ("And what about Varnholt?", "And what about Varnholt tall lighthouse"),
    ],
)
def test_a_follow_up_takes_its_subject_from_the_search_before(message, query):
    assert cues.standing_alone(message, "How tall is the Zorvath lighthouse?") == query


@pytest.mark.parametrize(
    "message", ["I fly to Peru soon, is it safe?", "look up the tides", "What of this? " * 30]
)
def test_a_personal_or_long_message_is_never_the_query_as_it_stands(message):
    assert not cues.is_fit_to_send(message) and cues.is_fit_to_send("Is Peru safe?")


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("Could you please make this note shorter: the rash on my arm is back again", True),
        ("Dear doctor, the rash on my arm is back again. Shorten this.", True),
        ("How to fix error: ModuleNotFoundError when importing trio", False),
        ("Which is correct: is the Eiffel Tower 300 or 330 metres tall?", False),
        ("Translate into German: the rash on my arm is back again", True),
        ("Check this claim: the Varnholt toll went up to 74 crowns", False),
        ("Summarise the history of Varnholt: when it was founded, and by whom", False),
        ("What is new in Oslo? Summarise it briefly.", False),
    ],
)
def test_only_an_order_to_rework_a_text_marks_it_as_the_users_own(message, own):
    assert cues.brings_own_text(message) == own


def test_a_step_that_lost_its_subject_gets_it_back():
    question = "What led to the Zorvath strike of last year, and what did it cost?"

    assert cues.with_subject("What did it cost?", question) == "Zorvath strike: What did it cost?"
    assert cues.with_subject("zorvath strike cause", question) == "zorvath strike cause"


@pytest.mark.parametrize(
    ("question", "queries"),
    [
        ("How do Lisbon and Porto compare for rent?", ["Lisbon for rent", "Porto for rent"]),
        ("heat pump vs gas boiler", ["heat pump", "gas boiler"]),
        ("What is the difference between TCP and UDP?", ["TCP", "UDP"]),
        ("Who founded Marks and Spencer?", []),
    ],
)
def test_each_thing_compared_gets_a_query(question, queries):
    assert cues.compared(question) == queries
