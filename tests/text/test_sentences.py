import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.checking.claims import claims
from breezed.text.language import language_of
from breezed.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Am 19. Oktober 1973 begann der Streik. ", "Er dauerte z. B. in Bonn bis Mai."],
        [
            "Im 19. Jahrhundert wuchs die Stadt. ",
            "Der 2. Platz ging 1873 an Bonn. ",
            "Es blieb so.",
        ],
        ["Am 6. Oktober 1973 griff Ägypten an."],
        ["The count was 6. ", "October was cold."],
        ["Il en reste 6. ", "Les autres sont partis."],
        ["Dr. Quandt left on Jan. 5. ", '"It is tall. ', 'It is old." ', "Then she came back."],
        ["The tower is 47 m. ", "The bridge is longer."],
        ["**It is closed.** ", "*Why* is not known."],
        ['"Why?" she asked. ', "Nobody knew."],
        ["(It was open.) ", "* Next comes this."],
        ["It is shut.</b>"],
        ["Il dit : « C'est haut. » ", "Puis il est parti."],
        ["Take vitamin C\xa0. ", "Is it good?"],
        ["She said 'It is tall. ", "It is old.' ", "That's all."],
        ["1. Take the ferry. ", "It leaves at nine."],
        ["他说：“好。”", "“真的？”", "然后走了。"],
        ["यह मीनार ऊँची है। ", "वह पुरानी है।"],
    ],
)
def test_a_line_is_cut_where_its_sentences_end(sentences):
    assert split_sentences("".join(sentences)) == sentences


@given(
    st.lists(
        st.sampled_from(
            [
                *".!?。\"“”'* \n\r(1",
                "\n\n",
                "Dr",
                "It",
                "7 m",
                "灯",
                "C",
                "\xa0",
                "\u3000",
                "\ud800",
            ]
        )
    )
)
def test_the_sentences_joined_are_the_line_again(pieces):
    assert "".join(split_sentences("".join(pieces))) == "".join(pieces)


def test_a_long_line_is_cut_at_the_same_places_as_its_parts():
    sentences = [
        f"Dr. Quandt counted {'many ' * (n % 50) * 12}gulls on day {n}. " for n in range(99)
    ]

    assert split_sentences("".join(sentences)) == sentences


def test_a_short_line_of_an_answer_is_split_in_the_language_of_the_whole():
    answer = "Der Krieg ist gut belegt [1].\n- Am 19. Oktober starteten Flugzeuge [1]."

    assert claims(answer)[1].text == "Am 19. Oktober starteten Flugzeuge."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Who is the mayor of Los Angeles?", "en"),
        ("Wie hoch ist der Turm?", "de"),
        ("¿Cuál es la altura del faro?", "es"),
        ("Quelle est la hauteur du phare ?", "fr"),
        ("灯台の高さは？", "ja"),
        ("灯塔有多高？", "zh"),
        ("Какова высота маяка?", "ru"),
        ("Milyen magas világítótorony?", "und"),
    ],
)
def test_a_language_is_known_by_its_script_or_its_small_words(text, language):
    assert language_of(text) == language
