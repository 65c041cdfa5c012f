import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.checking.check import check
from breezed.checking.claims import claims, without_markers
from breezed_protocol.parts import Source

PAGE = Source(
    1,
    "Zorvath lighthouse",
    "http://example.org",
    [
        "The lighthouse is 47 m tall and was completed on 3 March 1902. Ingrid Halvorsen designed the tower.",
        "Visitors cannot climb the stairs in winter. The restoration cost $2.5 million. Oskar Brandt runs the museum.",
        "Ticket sales rose by 12% in 2024, to 31,400. The ferry takes 25 minutes. 灯塔高四十七米，建于1902年。",
        "The lamp works at -12 degrees.",
    ],
)


def verdict(claim):
    (citation,) = check(f"{claim} [1].", [PAGE]).citations
    return citation.verdict


@pytest.mark.parametrize(
    "claim",
    [
        "The Zorvath lighthouse stands 47 metres tall",
        "Work on the lighthouse was completed in March 1902",
        "The tower was designed by Ingrid Halvorsen",
        "In winter, visitors can't climb the stairs",
        "Restoring it cost 2,500,000 dollars",
        "Sales of tickets went up 12 percent in 2024",
        "About 31,000 tickets were sold in 2024",
        "The ferry crossing takes twenty-five minutes",
        "According to the source, the museum is run by **Oskar Brandt**",
        "The lighthouse is 47 m tall, and the ferry takes 25 minutes",
        "灯塔建于1902年",
        "灯塔高47米",
        "It is a 25-minute ferry trip",
        "The lamp works at minus 12 degrees",
    ],
)
def test_a_faithful_paraphrase_is_supported(claim):
    assert verdict(claim) == "supported"


@pytest.mark.parametrize(
    "claim",
    [
        "The lighthouse is 74 m tall",
        "The lighthouse is 25 m tall",
        "The lighthouse was completed on 3 May 1902",
        "The restoration cost $2.5 billion",
        "Ingrid Solberg designed the tower",
        "Oskar Brandt designed the tower",
        "Solberg designed the tower",
        "Visitors can climb the stairs in winter",
        "Ingrid Halvorsen did not design the tower",
        "Ticket sales fell by 12% in 2024",
        "The lighthouse is painted pink and green",
        "灯塔建于1920年",
        "灯塔高七十四米",
        "The lighthouse is 47 ft tall",
        "The ferry takes 25 hours",
        "The restoration cost €2.5 million",
        "The lamp works at 12 degrees",
    ],
)
def test_a_claim_that_differs_from_its_source_is_flagged(claim):
    assert verdict(claim) == "unsupported"


def test_a_sentence_may_take_a_half_from_each_of_two_sources():
    other = Source(2, "Fares", "", ["An adult fare is 14 crowns."])
    found = check("The ferry takes 25 minutes and the adult fare is 14 crowns [1][2].", [PAGE, other]).citations
    assert [(citation.n, citation.verdict) for citation in found] == [(1, "supported"), (2, "supported")]


@pytest.mark.parametrize(
    "claim",
    [
        "The lighthouse is 74 m tall.",
        "The lighthouse was completed on 3 March 1921.",
        "Visitors can climb the stairs in winter.",
        "Oskar Brandt designed the tower.",
    ],
)
def test_an_uncited_sentence_with_a_changed_fact_is_doubted_and_gets_no_source(claim):
    found = check(claim, [Source(2, "Fares", "", ["An adult fare is 14 crowns."]), PAGE])
    assert not found.citations
    assert [(doubt.n, doubt.claim, doubt.verdict) for doubt in found.doubts] == [(1, claim, "unsupported")]
    assert not check(claim, [PAGE], add=False).doubts


@pytest.mark.parametrize(
    "claim",
    [
        "Have a pleasant trip to Norway in 2027!",
        "Was the lighthouse completed on 3 March 1921?",
        "The lighthouse is 47 m tall and was completed on 3 March 1902, and an adult fare is 14 crowns.",
    ],
)
def test_small_talk_questions_and_facts_from_two_sources_are_not_doubted(claim):
    assert not check(claim, [PAGE, Source(2, "Fares", "", ["An adult fare is 14 crowns."])]).doubts


def test_every_way_of_writing_a_marker_is_a_citation():
    found = claims("Tall [1]. Old [1, 2]. Red 【2】. Wet [^1]. Far [source 2]. Odd.[1-3] `a[4]`\n```\nb[5]\n```")
    assert [claim.cites for claim in found] == [(1,), (1, 2), (2,), (1,), (2,), (1, 2, 3), ()]


@given(st.lists(st.sampled_from(["It is tall", ". ", " [1]", "[", "2]", "【", "`", "```", "\n", "- ", "é", "?"])))
def test_any_answer_is_checked_and_only_markers_are_ever_removed(pieces):
    answer = "".join(pieces)
    assert all(citation.claim.strip() for citation in check(answer, [PAGE]).verdicts)
    assert without_markers(answer).count("tall") == answer.count("tall")
