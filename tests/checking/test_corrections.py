import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from breezed.checking import stating
from breezed.checking.checker import ByWording
from breezed.checking.citations import marks_of
from breezed.checking.claims import claims
from breezed.checking.corrections import Corrector
from breezed.checking.drafts.correcting import corrected
from breezed.checking.drafts.links import with_markers
from breezed.checking.reading import Reading
from breezed_protocol.parts import CheckedText, Citation, Source, SourcesOutput
from tests.checking.test_drafts import ONE, STYLES, TWO, A, B

TOWER = "Ilse Quandt finished the tower in March 1902, at a height of 47 m."
SAID = "“We will never close the ferry,” the mayor said, “whatever it costs the town.”"
TABLE = "(in millions)\n| | 2030 | 2031 |\n|-|-|-|\n| Fares | 1,204 | 1,377 |\n| Tolls | 88 | 91 |"


def checked(text, *sources):
    async def run():
        readings = {n: Reading(Source(n, "Page", "", [own])) for n, own in enumerate(sources, 1)}
        found = []
        for claim in claims(text):
            marks = await marks_of(claim, readings, ByWording(), strict=True)
            await Corrector(readings, ByWording()).swap(claim, marks)
            found += [mark.citation for mark in marks]
        return found

    return trio.run(run)


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        (TOWER, TOWER.replace("47", "74"), TOWER),
        (TOWER, TOWER.replace("March", "June"), TOWER),
        (TOWER, TOWER.replace("Quandt", "Brandt"), TOWER),
        (TOWER, TOWER.replace("1902", "1920").replace("47", "74"), None),
        (TOWER, TOWER.replace("Quandt", "Brandt").replace("47", "74"), None),
        (
            "It has 5 rooms and 9 doors.",
            "It has 6 rooms and 8 doors.",
            "It has 5 rooms and 9 doors.",
        ),
        (
            "The pier is by an Italian firm.",
            "The pier is by a German firm.",
            "The pier is by an Italian firm.",
        ),
        (TOWER, "The tower's height is **74 m**.", "The tower's height is **47 m**."),
        (TABLE, "Fares were $1,733 million in 2031.", "Fares were $1,377 million in 2031."),
        (TABLE, "Fares were 1,204 million in 2031.", "Fares were 1,377 million in 2031."),
        (
            "Der Turm ist 1.200 Jahre alt.",
            "Der Turm ist 900 Jahre alt.",
            "Der Turm ist 1.200 Jahre alt.",
        ),
        ("这座灯塔高47米。", "这座灯塔高74米。", "这座灯塔高47米。"),
        (TOWER, "The tower has a lift for 12 people.", None),
        (TOWER, TOWER, None),
    ],
)
def test_the_sources_own_figure_date_or_name_is_swapped_in(source, wrong, right):
    assert [own.suggestion for own in checked(f"{wrong} [1]", source)] == [right]


def test_nothing_is_suggested_where_one_source_bears_the_sentence_out():
    wrong = TOWER.replace("47", "74")

    for markers in ("[1][2]", "[1]"):
        assert not any(own.suggestion for own in checked(f"{wrong} {markers}", TOWER, wrong))


@pytest.mark.parametrize(
    ("quoted", "is_right"),
    [
        ('"We will never close the ferry, whatever it costs the town"', True),
        ("“We will never close … whatever it costs [the] town”", True),
        ('"We will never close the ferry, whatever the town costs"', False),
        ("‘the ferry we will never close’", False),
    ],
)
def test_a_quotation_must_be_the_sources_own_words(quoted, is_right):
    (citation,) = checked(f"The mayor said: {quoted} [1].", SAID)

    assert (citation.verdict == "supported") == is_right
    assert is_right or "quotation marks" in citation.cause


def test_a_quotation_is_held_to_its_source_in_each_of_its_sentences_and_is_corrected():
    source = "She wrote: “The pier is old. The town council has to repair the pier soon. It leans.”"

    found = checked(source.replace("has to", "must").replace(". ", " [1]. ") + " [1]", source)

    assert [own.reason for own in found] == [None, "not-stated", None]
    assert found[1].suggestion == "The town council has to repair the pier soon."


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("Great question!", "no"),
        ("Here's what I found about the Zorvath lighthouse:", "no"),
        ("**Key takeaways**", "no"),
        ("## History of the tower", "no"),
        ("Wie hoch ist der Turm? [1]", "no"),
        ("If you'd like, I can compare the two.", "no"),
        ("For more details, see [1].", "no"),
        ("## The ferry now carries 260 people", "maybe"),
        ("The tower was rebuilt in 1911 for these reasons:", "yes"),
        ("- Height: 47 m", "yes"),
        ("It sank.", "likely"),
        ("- Closed since 2019", "yes"),
        ("- Built by hand", "likely"),
        ("The tower fell last night!", "likely"),
        ("Here's the catch: the tower is closed.", "likely"),
        ("Thanks to its engine, it is quick.", "likely"),
        ("You need a permit to climb it.", "likely"),
    ],
)
def test_a_sentences_form_says_whether_it_may_state_a_fact(text, states):
    (claim,) = claims(text, with_headings=True)

    assert stating.by_form(claim) == states


def with_wording(original, old, new):
    marked = with_markers(original).draft.text
    edited = Citation(1, new, "supported")
    citation = Citation(1, old, "unsupported", edited=edited)
    return corrected(marked, SourcesOutput([], [citation], checked=CheckedText(original, 2, 2)))


@pytest.mark.parametrize("style", STYLES)
def test_in_every_style_a_correction_alters_only_its_own_words(style):
    original = STYLES[style].format(None, ONE, TWO, a=A, b=B)

    fixed = with_wording(original, f"{TWO}.", f"{TWO.replace('212', '1,260')}.")

    assert fixed == original.replace("212", "1,260")


@given(st.lists(st.sampled_from("The tower is 47 m tall old , very".split()), min_size=1))
def test_any_new_wording_keeps_the_links_and_the_other_sentences(words):
    original = f"First. The [tower is]({A}) 47 m tall ([Vox]({B})).\r\nLast."

    fixed = with_wording(original, f"{ONE}.", " ".join(words) + ".")

    unlinked = fixed.replace(f"([source]({A}))", "").replace(f"]({A})", "")
    unlinked = unlinked.replace(f"([Vox]({B}))", "").replace("[", "").replace(" ", "")
    assert A in fixed and B in fixed and unlinked == f"First.{''.join(words)}.\r\nLast."


@pytest.mark.parametrize(
    ("original", "left"),
    [
        (f"First. {ONE}. ([Vox]({A})) [Last]({B}) one.", f"First. [Last]({B}) one."),
        (f"First. {ONE} ({A}).\r\nLast.", "First.\r\nLast."),
        (f"First. {ONE} ({A}). ![Tower](t.png)\nLast.", "First. ![Tower](t.png)\nLast."),
        (f"- First.\n- {ONE}. [Vox]({A})\n- Last.", "- First.\n- Last."),
    ],
)
def test_a_deleted_sentence_takes_its_citations_along(original, left):
    assert with_wording(original, f"{ONE}.", "") == left
