import json

import pytest

from tests.documents.pdfs import pdf
from tests.world import refusal, writes

FACT = "The Zorvath lighthouse is 47 m tall."
GERMAN = "Der Turm am Hafen ist sehr hoch und alt."


async def test_a_sentence_that_cites_nothing_is_tried_against_all_and_none_is_passed_over(api):
    sources = [
        {"title": "Fares", "text": "An adult fare is 14 crowns."},
        {"title": "Survey", "text": FACT},
    ]

    reply = await api.send(
        "check", text=f"{FACT} Penguins run the museum. Is that so?", sources=sources
    )

    assert [(c["n"], c["verdict"]) for c in reply["citations"]] == [(2, "supported")]
    assert [(d["claim"], d["reason"]) for d in reply["doubts"]] == [
        ("Penguins run the museum.", "not-stated")
    ]


async def test_a_link_that_cannot_be_read_is_unchecked_with_the_cause(api, world):
    reply = await api.send("check", text=f"It is red ({world.url}/gone).")

    assert (
        reply["citations"][0]["reason"] == "unchecked" and "404" in reply["citations"][0]["cause"]
    )


@pytest.mark.parametrize("search", [False, True])
async def test_the_web_is_searched_only_when_that_is_asked_for(api, world, search):
    world.site("Survey", FACT)

    reply = await api.send("check", text=FACT, search=search)

    assert (
        len(world.at("/ddg")) == len(reply["citations"]) == len(reply.get("queries", [])) == search
    )


@pytest.mark.parametrize(
    "body",
    [{"text": "a" * 200_001}, {"text": " ".join(f"http://127.0.0.1:1/{n}" for n in range(251))}],
)
async def test_past_the_limits_the_refusal_is_a_413(api, body):
    assert (await api.http.post("/api/check", json=body)).status_code == 413


@pytest.mark.parametrize(
    ("reply", "verdict", "by"),
    [
        (
            writes(
                json.dumps({"verdicts": [{"claim": 1, "quote": "made up", "verdict": "supported"}]})
            ),
            "supported",
            "model",
        ),
        (writes("No idea."), "unsupported", "wording"),
        (refusal(500), "unsupported", "wording"),
    ],
)
async def test_the_verify_role_is_asked_once_and_only_about_what_is_unsure(
    home, world, reply, verdict, by
):
    home.tables["models"]["verify"], world.models["judge"] = "stub/judge", reply
    text = f"{GERMAN[:-1]} [1]. The Zorvath lighthouse is 74 m tall [1]."
    async with home.daemon() as api:
        checked = await api.send("check", text=text, sources=[{"text": FACT}])

    (call,), (unsure, sure) = world.calls_to("judge"), checked["citations"]
    assert (
        "Hafen" in call.prompt
        and FACT in call.prompt
        and "74" not in call.prompt
        and "tools" not in call.json
    )
    assert (unsure["verdict"], unsure["by"], sure["by"]) == (verdict, by, "wording")
    assert unsure.get("quote") != "made up" and ("notices" in checked) == (by == "wording")


def test_the_command_says_what_differs_and_where_and_exits_with_3(home):
    (home.path / "survey.pdf").write_bytes(pdf("Gulls.", FACT))
    (home.path / "draft.md").write_bytes(FACT.encode("utf-16"))
    source = ("--source", str(home.path / "survey.pdf"))

    wrong = home.command("check", *source, stdin=FACT.replace("47", "74"))

    assert (
        wrong.returncode == 3 and "“47 m”, not “74 m”" in wrong.stdout and "page 2" in wrong.stdout
    )
    assert home.command("check", *source, str(home.path / "draft.md")).returncode == 0


def test_the_command_reads_the_links_of_a_text_and_leaves_a_dead_one_unchecked(home, world):
    url = world.site("Survey", FACT)
    link, dead = f"([survey]({url}))", f"([blog]({world.url}/gone))"
    right = FACT.removesuffix(".")

    assert home.command("check", stdin=f"{right} {link}.").returncode == 0
    wrong = home.command(
        "check", "--json", stdin=f"{right.replace('47', '74')} {link}. It is red {dead}."
    )

    reasons = [citation["reason"] for citation in json.loads(wrong.stdout)["citations"]]
    assert (wrong.returncode, reasons) == (3, ["contradicted", "unchecked"])
