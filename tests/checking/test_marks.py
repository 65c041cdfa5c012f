"""Each mark is earned."""

import httpx
import pytest

from breezed.checking.claims import claims
from breezed_protocol.parts import Source
from tests.checking.marks import cases
from tests.checking.offline import check
from tests.rig import attached
from tests.world import writes


def page(n, text):
    return Source(n, "Page", "", [text])


def marks(citations):
    return [citation.reason or citation.verdict for citation in citations]


def test_without_a_model_nothing_false_is_supported_and_nothing_true_is_contradicted():
    for case in cases():
        found = check(f"{case.claim} [1].", [page(1, case.source)], question=case.question)
        wrong = "contradicted" if case.mark == "supported" else "supported"
        assert wrong not in marks(found.citations), case


@pytest.mark.model
def test_with_the_real_models_each_case_gets_its_mark(home, hub, world):
    home.tables["evidence"] = {"recogniser": "off"}
    assert home.command("models", "pull", "all", timeout=1800).returncode == 0
    missed = []
    with home.process(), httpx.Client(trust_env=False, timeout=120) as http:
        for case in cases():
            url, text = f"http://127.0.0.1:{home.port}/api", f"{case.claim} [1]."
            if case.question:
                world.models["chat"], file = writes(text), attached("page.md", case.source)
                body = {"message": case.question, "webSearch": False, "attachments": [file]}
                last = http.post(f"{url}/chat", json=body).text.strip().splitlines()[-1]
                parts = httpx.Response(200, text=last).json()["message"]["parts"]
                found = next(part["output"] for part in parts if part["type"] == "tool-Sources")
            else:
                body = {"text": text, "sources": [{"text": case.source}]}
                found = http.post(f"{url}/check", json=body).json()
            got = [own.get("reason", own["verdict"]) for own in found["citations"]]
            missed += [] if case.is_met_by(got) else [(case.claim, got)]
    assert not missed


@pytest.mark.parametrize(
    ("answer", "cites"),
    [
        ("[1] The tower is tall. [2] The ferry is slow.", [(1,), (2,)]),
        ("Here is why.\n\n- [1] It is tall. [2][3] It is slow. It is red.", [(), (1,), (2, 3), ()]),
        ("The tower is tall. [1] The ferry is slow. [2]", [(1,), (2,)]),
        ("The tower is tall.\n[1]\nThe ferry is slow. [2]", [(1,), (2,)]),
        ("मीनार ऊँची है। [1] नाव धीमी है। [2]", [(1,), (2,)]),
    ],
)
def test_a_marker_belongs_to_the_sentence_after_it_where_the_first_one_does(answer, cites):
    assert [claim.cites for claim in claims(answer)] == cites


def test_a_header_a_formula_and_an_offer_of_help_get_no_mark():
    answer = (
        "| Town | Toll [1] |\n|---|---|\n| Zorvath | 47 |\n\n$$\nt = 47 \\cdot n\n$$ [1]\n\n"
        "\\(t = 12\\) [1]\n\nLet me know if you'd like more details! [1]"
    )

    found = check(answer, [page(1, "| Town | Toll |\n|---|---|\n| Zorvath | 47 |")])

    assert [(own.claim, own.verdict) for own in found.verdicts] == [
        ("| Zorvath | 47 |", "supported")
    ]


def test_an_offer_of_help_hides_no_claim():
    found = check("I hope this helps, and the ferry is free [1].", [page(1, "The toll is 47.")])
    assert marks(found.citations) == ["not-stated"]


STORM = "After the storm, 1 million people were left without power."


@pytest.mark.parametrize(
    "other",
    [
        "After the storm, 200 people remain in shelters.",
        "After the storm of 2017, 3 million people in Texas had no water.",
    ],
)
def test_an_unrelated_figure_neither_contradicts_nor_disputes(other):
    sources = [page(1, STORM), page(2, other)]

    both = check(f"{STORM[:-1]} [1][2].", sources).citations
    (one,) = check(f"{STORM[:-1]} [1].", sources).citations

    assert [(own.verdict, own.through) for own in both] == [("supported", None), ("supported", 1)]
    assert not (one.disputed or both[0].disputed or both[1].quote)
    assert marks(check(f"{STORM[:-1]} [2].", sources).citations) == ["not-stated"]


def test_a_second_source_is_still_flagged_if_it_says_otherwise_or_is_on_another_subject():
    sources = [page(1, STORM), page(2, STORM.replace("1", "3")), page(3, "Gulls nest in May.")]
    found = check(f"{STORM[:-1]} [1][2][3].", sources).citations
    assert marks(found) == ["supported", "contradicted", "not-stated"]


@pytest.mark.parametrize(
    ("other", "is_disputed"),
    [
        ("The port handled 52,000 ships in 2021.", True),
        ("The port handled 52,000 ships in 2019.", False),
        ("| Port | 2021 |\n|---|---|\n| Ships handled | 52,000 |", True),
        ("| Port | 2019 |\n|---|---|\n| Ships handled | 52,000 |", False),
    ],
)
def test_sources_disagree_only_about_the_same_time(other, is_disputed):
    claim = "The port handled 47,000 ships in 2021"
    (found,) = check(f"{claim} [1].", [page(1, f"{claim}."), page(2, other)]).citations
    assert bool(found.disputed) == is_disputed


@pytest.mark.parametrize(
    ("source", "claim", "cause"),
    [
        ("The fee is waived if you pay by card.", "The fee is waived", "only “if you pay by card”"),
        ("Die Gebühr entfällt, wenn Sie bar zahlen.", "Die Gebühr entfällt", "only “wenn Sie bar"),
        ("It is the oldest inn in Norway.", "It is the oldest inn", "only “in Norway”"),
        ("The port may close its north gate.", "The port closed its north gate", "less sure"),
        (
            "The port closed. The storm hit.",
            "The port closed because of the storm",
            "no such cause",
        ),
    ],
)
def test_the_reader_is_told_what_was_added_or_dropped(source, claim, cause):
    (found,) = check(f"{claim} [1].", [page(1, source)]).citations
    assert found.reason == "not-stated" and cause in found.cause


@pytest.mark.parametrize(
    "claim", ["Ticket sales fell by 12% in 2024", "In 2024 there was a drop in ticket sales of 12%"]
)
def test_english_with_a_word_exchanged_is_unchecked_without_the_model(claim):
    found = check(f"{claim} [1].", [page(1, "Ticket sales rose by 12% in 2024.")])
    assert marks(found.citations) == ["unchecked"]


def test_the_terminal_calls_a_contradiction_by_its_name(home, world):
    world.models["chat"] = writes("The toll is 74 crowns [1].")
    (home.path / "toll.txt").write_text("The toll is 47 crowns.")

    shown = home.command("ask", "--no-web", "--file", str(home.path / "toll.txt"), "What toll?")

    assert "Contradicted by the source" in shown.stdout and "not found" not in shown.stdout


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("De tunnel is open voor fietsers.", "De tunnel is niet open voor fietsers"),
        ("Hierdie water is veilig vir kinders.", "Hierdie water is nie veilig vir kinders nie"),
        ("Broen lukkes for biler hver vinter.", "Broen lukkes aldrig for biler hver vinter"),
        ("Ten lek to dobra pomoc dla dzieci.", "Ten lek to nie dobra pomoc dla dzieci"),
    ],
)
def test_a_small_word_that_english_shares_does_not_let_wording_vouch(source, claim):
    assert marks(check(f"{claim} [1].", [page(1, source)]).citations) != ["supported"]
