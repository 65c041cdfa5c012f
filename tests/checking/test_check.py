import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.checking.claims import claims, without_markers
from breezed_protocol.parts import Source
from tests.checking.offline import check

PAGE = Source(
    1,
    "Zorvath lighthouse",
    "http://example.org",
    [
        "The lighthouse is 47 m tall and was completed on 3 March 1902. Ingrid Halvorsen"
        " designed the tower.",
        "Visitors cannot climb the stairs in winter. The restoration cost $2.5 million."
        " Oskar Brandt runs the museum.",
        "Ticket sales rose by 12% in 2024, to 31,400. The ferry takes 25 minutes."
        " 灯塔高四十七米，建于1902年。",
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
        "Sales of tickets rose 12 percent in 2024",
        "Ticket sales were about 31,000 in 2024",
        "The ferry crossing takes twenty-five minutes",
        "According to the source, the museum is run by **Oskar Brandt**",
        "The lighthouse is 47 m tall, and the ferry takes 25 minutes",
        "灯塔高四十七米，建于1902年",
        "The ferry takes a 25-minute trip",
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
    found = check(
        "The ferry takes 25 minutes and the adult fare is 14 crowns [1][2].", [PAGE, other]
    ).citations
    assert [(citation.n, citation.verdict) for citation in found] == [
        (1, "supported"),
        (2, "supported"),
    ]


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
    assert [(doubt.n, doubt.claim, doubt.verdict) for doubt in found.doubts] == [
        (1, claim, "unsupported")
    ]
    assert not check(claim, [PAGE], add=False).doubts


@pytest.mark.parametrize(
    "claim",
    [
        "Have a pleasant trip to Norway in 2027!",
        "Was the lighthouse completed on 3 March 1921?",
        "The lighthouse is 47 m tall and was completed on 3 March 1902, and an adult fare is"
        " 14 crowns.",
    ],
)
def test_small_talk_questions_and_facts_from_two_sources_are_not_doubted(claim):
    assert not check(claim, [PAGE, Source(2, "Fares", "", ["An adult fare is 14 crowns."])]).doubts


def test_every_way_of_writing_a_marker_is_a_citation():
    found = claims(
        "Tall [1]. Old [1, 2]. Red 【2】. Wet [^1]. Far [source 2]. Odd.[1-3]"
        " `a[4]`\n```\nb[5]\n```"
    )
    assert [claim.cites for claim in found] == [(1,), (1, 2), (2,), (1,), (2,), (1, 2, 3)]


@given(
    st.lists(
        st.sampled_from(
            ["It is tall", ". ", " [1]", "[", "2]", "【", "`", "```", "\n", "- ", "é", "?"]
        )
    )
)
def test_any_answer_is_checked_and_only_markers_are_ever_removed(pieces):
    answer = "".join(pieces)
    assert all(citation.claim.strip() for citation in check(answer, [PAGE]).verdicts)
    assert without_markers(answer).count("tall") == answer.count("tall")


FEES = Source(
    2,
    "Fees",
    "",
    [
        "The bridge toll is 47 crowns. The tunnel toll is 95 crowns. A pass costs ~~64~~ 39"
        " crowns.",
        "Each keeper was given 50 mg of quinine a day. Sweden paid for the lamp and Norway"
        " built the tower.",
        "The tower was completed in 1902, after the harbour wall. It closed in 1987.",
        "| Town | Cars | Lorries |\n|---|---|---|\n| Zorvath |  | 90 |\n| Varnholt | 12 | 30 |",
    ],
    locators=["", "", "", "rows 2–3"],
)


@pytest.mark.parametrize(
    ("claim", "differs"),
    [
        ("The bridge toll is 74 crowns", ("74", "47")),
        ("Each keeper was given 50 µg of quinine a day", ("50 μg", "50 mg")),
        ("Norway paid for the lamp and Sweden built the tower", ("Norway", "Sweden")),
        ("The tower was completed in 1902, before the harbour wall", ("before", "after")),
        ("The bridge toll is more than 50 crowns", ("more than 50", "47")),
        ("In Zorvath cars pay 90", ("90", "Cars: (empty)")),
        ("In Varnholt lorries pay 12", ("12", "Lorries: 30")),
        ("A pass costs 64 crowns", ("64", "39")),
        ("The bridge toll is 142 crowns", ("142", "47")),
        ("The bridge and the tunnel toll are 152 crowns together", ("152", "47")),
    ],
)
def test_a_near_miss_is_contradicted_with_the_words_that_differ(claim, differs):
    (citation,) = check(f"{claim} [2].", [FEES]).citations
    assert (citation.reason, citation.by) == ("contradicted", "wording")
    assert (citation.differs.claim, citation.differs.source) == differs


@pytest.mark.parametrize(
    "claim",
    [
        "The bridge and the tunnel toll are 142 crowns together [2]",
        "The tunnel toll is 48 crowns more than the bridge toll [2]",
        "The tower closed 85 years after it was completed [2]",
        "Each keeper was given 0.05 g of quinine a day [2]",
        "The lighthouse is 154 ft tall [1]",
        "The bridge toll is over 40 crowns [2]",
        "In Zorvath lorries pay 90 [2]",
        "In Varnholt cars pay 12 and lorries 30 [2]",
    ],
)
def test_a_sum_a_conversion_or_a_cell_that_follows_from_the_source_is_no_alarm(claim):
    assert [citation.verdict for citation in check(f"{claim}.", [PAGE, FEES]).citations] == [
        "supported"
    ]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Im Winter dürfen Besucher die Treppe nicht hinaufsteigen", "unchecked"),
        ("冬天游客不能爬楼梯", "unchecked"),
        ("Der Leuchtturm von Zorvath ist 47 m hoch, und das seit langem", "unchecked"),
        ("The lighthouse is painted pink and green", "not-stated"),
    ],
)
def test_another_language_is_unchecked_and_no_alarm(claim, reason):
    assert check(f"{claim} [1].", [PAGE]).citations[0].reason == reason


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Il ponte è aperto ai camion in inverno", "Il ponte non è aperto ai camion in inverno"),
        ("Bron är öppen för lastbilar på vintern", "Bron är inte öppen för lastbilar på vintern"),
        ("A ponte está aberta para os camiões", "A ponte não está aberta para os camiões"),
        ("Bu köprü kamyonlar için açıktır", "Bu köprü kamyonlar için açık değildir"),
        ("Die Preise sind im Winter gestiegen", "Die Preise sind im Winter gesunken"),
        ("यह पुल सर्दियों में खुला रहता है", "यह पुल सर्दियों में खुला नहीं रहता है"),
        ("الجسر مفتوح للشاحنات في الشتاء", "الجسر غير مفتوح للشاحنات في الشتاء"),
        ("この橋は冬も通行できます", "この橋は冬も通行できません"),
    ],
)
def test_with_no_model_for_its_language_only_the_sources_own_sentence_is_supported(source, claim):
    sources = [Source(1, "Page", "", [f"{source}."])]
    assert check(f"{claim} [1].", sources).citations[0].reason == "unchecked"
    assert check(f"{source} [1].", sources).citations[0].verdict == "supported"
    assert not check(f"{claim}.", sources).citations


@pytest.mark.parametrize(
    ("other", "is_disputed"),
    [
        ("The lighthouse is 52 m tall.", True),
        ("The lighthouse is 154 ft tall.", False),
        ("The church is 52 m wide.", False),
    ],
)
def test_a_source_with_another_figure_for_the_same_thing_disputes_it(other, is_disputed):
    (citation,) = check(
        "The lighthouse is 47 m tall [1].", [PAGE, Source(2, "Guide", "", [other])]
    ).citations
    assert citation.verdict == "supported"
    assert [(d.n, d.quote) for d in citation.disputed or ()] == [(2, other)] * is_disputed


def test_a_pronoun_stands_for_the_subject_before_it():
    found = claims(
        "The Zorvath lighthouse is old. It is tall. Its lamp is new. He lit it. Yes. It is"
        " true that it shines."
    )
    assert [claim.standing_alone for claim in found[1:4]] == [
        "The Zorvath lighthouse is tall.",
        "The Zorvath lighthouse's lamp is new.",
        "He lit it.",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "The text does not mention who designed the tower of the Zorvath lighthouse",
        "The designer of the Zorvath lighthouse tower is not named in the sources",
    ],
)
def test_saying_that_the_sources_lack_something_is_never_marked_as_found(sentence):
    assert not check(f"{sentence}.", [PAGE]).verdicts
    assert [c.reason for c in check(f"{sentence} [1].", [PAGE]).citations] == ["unchecked"]


def test_a_figure_from_elsewhere_in_the_source_is_no_excuse():
    assert verdict("Ticket sales rose by 12% in 47, to 31,400") == "unsupported"
