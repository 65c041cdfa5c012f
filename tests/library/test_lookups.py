"""A question with several parts is several lookups, and a file that is named is that file."""

import json

import pytest

from breezed.turn.intent.lists import sides_of
from tests.library.test_library import RENT, shelve
from tests.world import looks_up, one_by_one, writes

PETS = "No dogs are allowed.\n\nCats need written consent."


def report(firm, figure):
    notes = (f"{firm} note {n}: the staff compare paint and gulls at length." for n in range(300))
    return "\n\n".join(
        [*notes, f"# People\n\n{firm} has a staff of {figure} people in all its yards."]
    )


def searched(world):
    return " ".join(seen.form["q"] for seen in world.at("/ddg"))


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("Staff of Kelm, Van Oss and 3M?", ["Staff of Kelm?", "Staff of Van Oss?", "Staff of 3M?"]),
        ("Umsatz von Kelm 2030 bis 2031", ["Umsatz von Kelm 2030", "Umsatz von Kelm 2031"]),
        ("Compare the gas bill and the water bill", ["the gas bill", "the water bill"]),
        ("What did Ilse Quandt pay Kelm in 2031?", []),
    ],
)
def test_the_sides_of_a_question(question, sides):
    assert list(sides_of(question)) == sides


async def test_each_side_of_a_comparison_is_looked_up(api, home, world):
    staff = {"Zorvath": "4,311", "Varnholt": "7,906", "Kelm": "2,587", "Osterkamp": "1,204"}
    await shelve(api, home, {f"{firm}.md": report(firm, n) for firm, n in staff.items()})

    await api.ask("Who has more people, Zorvath, Varnholt, Kelm or Osterkamp?", webSearch=False)

    assert all(figure in world.prompts("chat")[0] for figure in staff.values())


async def test_a_side_that_only_shares_a_files_name_gets_no_source(api, home):
    await shelve(api, home, {"oak.md": RENT, "pine.md": PETS})
    assert not (await api.ask("Which is better for furniture, Oak or Pine?")).parts("Sources")


async def test_the_webs_queries_and_each_step_of_research_look_in_the_library(api, home, world):
    await shelve(api, home, {"lease.md": RENT, "pets.txt": PETS})
    world.models["decide"] = looks_up("Zorvath flat rent", "dogs allowed")
    await api.ask("Could I afford to move there with Rex?")
    assert RENT in world.prompts("chat")[0] and "No dogs" in world.prompts("chat")[0]

    steps = json.dumps({"steps": ["Zorvath flat rent", "Are dogs allowed?"]})
    world.models["decide"] = one_by_one(writes(steps), writes("no"))
    session = (await api.ask("/plan Should Rex move?")).session
    await api.ask("Execute the plan.", sessionId=session, planAction="execute")

    rent, dogs = world.prompts("chat")[1:3]
    assert RENT in rent and "No dogs" in dogs and RENT not in dogs
    assert "940" not in searched(world) + " ".join(world.prompts("decide"))


async def test_a_further_round_is_written_from_the_files_and_never_leaves(api, home, world):
    keeper = "Ilse Quandt answers on 555 0147."
    await shelve(
        api, home, {"a.md": "The Zorvath flat's caretaker is Ilse Quandt.", "b.md": keeper}
    )
    further = writes('{"searches": ["Ilse Quandt"]}')
    world.models["chat"] = one_by_one(further, further, writes("It is 555 0147."))

    await api.ask("How is the Zorvath flat's caretaker reached?", depth="deep")

    assert keeper in world.prompts("chat")[-1] and "Quandt" not in searched(world)


@pytest.mark.parametrize(
    "message",
    [
        "Summarise House Rules.txt",
        "What does house rules.TXT say?",
        "Summarise the house rules",
        "Fasse “House Rules.txt” zusammen",
        "Summarise the tenancy terms",
    ],
)
async def test_a_file_that_is_named_is_that_file_whole(api, home, world, message):
    text = "\n\n".join(
        ["# Tenancy terms", *(f"Clause {n} is about the bins." for n in range(150)), PETS]
    )
    others = {"rules.txt": "House rules are kept by the door.", "lease.md": RENT}
    await shelve(api, home, {"House Rules.txt": text, **others})

    (source,) = (await api.ask(message, webSearch=False)).found["sources"]

    assert source["extent"] == "all of it" and "written consent" in world.prompts("chat")[0]


async def test_a_name_that_is_missing_or_that_many_files_have_is_told(api, home):
    await shelve(
        api, home, {f"{name}/notes.md": f"Of {name}." for name in "v w x y zorvath".split()}
    )

    assert "No file named pets.docx" in (await api.ask("Summarise pets.docx")).notices
    assert "Name its folder" in (await api.ask("Summarise notes.md")).notices
    assert "No file named" in (await api.ask("Summarise /elsewhere/x/notes.md")).notices
    (source,) = (await api.ask("Summarise zorvath/notes.md")).found["sources"]
    assert source["passages"] == ["Of zorvath."]


async def test_a_named_sheet_is_totalled_from_all_of_its_rows(api, home, world):
    rows = "".join(f"Item {n},{n}\n" for n in range(1, 2001))
    await shelve(api, home, {"costs.csv": f"name,amount\n{rows}"})

    await api.ask("What is the total amount in costs.csv?", webSearch=False)

    assert "2001000" in world.prompts("chat")[0]
