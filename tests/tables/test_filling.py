"""Tables, through a daemon."""

import pytest

from breezed.turn.intent.grids import grid_in
from tests.library.test_library import shelve
from tests.rig import attached, soon
from tests.tables.staff import COLUMN, REPORTS, STAFF, gives, plans, reads, row_of, values
from tests.world import HANG, one_by_one, refusal

ASKED = "/table Staff of Zorvath, Varnholt and Osterkamp in 2030"


@pytest.fixture
async def firms(api, home, world):
    world.models |= {"decide": plans(STAFF), "chat": reads}
    return await shelve(api, home, REPORTS)


def searched(world):
    return [seen.form["q"] for seen in world.at("/ddg")]


async def test_each_cell_is_looked_up_cited_and_checked(api, world, firms):
    world.models["decide"] = plans([*STAFF, "Kelm"])

    turn = await api.ask(ASKED, webSearch=False)

    assert values(turn) == STAFF | {"Kelm": "not-found"}
    sources = {source["n"]: source["title"] for source in turn.found["sources"]}
    for firm, citation in zip(STAFF, turn.found["citations"], strict=True):
        assert (sources[citation["n"]], citation["verdict"]) == (f"papers/{firm}.md", "supported")
        assert f"| {firm} | {STAFF[firm]} [{citation['n']}] |" in turn.text
    assert turn.text.endswith("| Kelm | *not found* |\n")
    assert not any("4,311" in prompt for prompt in world.prompts("decide"))


@pytest.mark.parametrize(
    ("row", "value"), [("Zorvath", "9,999"), ("Kelm", "4,311"), ("Zorvath", "Ilse")]
)
async def test_a_value_that_the_sources_do_not_give_for_that_row_is_withheld(
    api, world, firms, row, value
):
    world.models |= {"decide": plans([row]), "chat": gives(value)}

    turn = await api.ask(ASKED, webSearch=False)

    assert values(turn) == {row: "not-found"} and value not in turn.text


async def test_a_figure_of_another_year_is_withheld(api, world):
    table = "| | 2030 | 2031 |\n|---|---|---|\n| People employed | 4,311 | 5,020 |"
    world.models |= {"decide": plans(["Zorvath"]), "chat": gives("5,020")}

    turn = await api.ask(ASKED, attachments=[attached("Zorvath.md", table)])

    assert values(turn) == {"Zorvath": "not-found"} and not searched(world)


async def test_the_web_is_asked_only_for_what_the_files_lack(api, world, firms):
    url = world.site("Kelm", "Kelm employed 640 people in 2030, most of them in its two yards.")
    world.models["decide"] = plans(["Zorvath", "Kelm"])

    turn = await api.ask(ASKED)
    assert values(turn) == {"Zorvath": "4,311", "Kelm": "640"}
    assert searched(world) == [f"Kelm {COLUMN}"] and url in str(turn.found["sources"])

    private = await api.ask("/table Staff of my clients Zorvath and Kelm")
    assert len(searched(world)) == 1 and private.message["keptOffWeb"]


async def test_a_search_that_fails_is_not_called_not_found(api, world):
    world.routes["/ddg"], world.models["decide"] = refusal(500), plans(["Kelm"])
    turn = await api.ask(ASKED)
    assert "not looked up" in turn.text and "not looked up" in turn.notices


async def test_rows_can_be_files_and_their_names_never_reach_the_web(api, world, firms):
    world.models["decide"] = plans(["*"], [COLUMN, "founder"])
    message = "/table staff and founder for each file in papers"
    first = await api.ask(message)
    assert (
        first.found["table"]["rows"] == sorted(REPORTS) and "| Zorvath.md | 4,311 [" in first.text
    )

    edit = {"rows": ["Zorvath.md"], "columns": ["founder"], "keeps": first.message["id"]}
    for fields in ({"table": edit}, {}):  # Edited, and then regenerated.
        asked = (await api.messages(first.session))[0]["id"]
        again = await api.ask(message, sessionId=first.session, replaces=asked, **fields)
        assert values(again) == {"Zorvath.md": "not-found"}
    world.models["chat"] = gives(None)
    await api.ask("What is new in Oslo?", sessionId=first.session)

    assert not searched(world) and "Zorvath" not in " ".join(world.prompts("decide"))


async def test_an_edit_looks_up_only_the_new_cells(api, world, firms):
    world.models["decide"] = plans(["Zorvath", "Varnholt"])
    first = await api.ask(ASKED, webSearch=False)
    asked = (await api.messages(first.session))[0]["id"]
    edit = {"rows": ["Osterkamp", "Varnholt"], "columns": [COLUMN], "keeps": first.message["id"]}

    turn = await api.ask(ASKED, sessionId=first.session, replaces=asked, table=edit)

    assert values(turn) == {"Osterkamp": "2,587", "Varnholt": "7,906"}
    assert [row_of(seen) for seen in world.calls_to("chat")[2:]] == ["Osterkamp"]
    assert len(turn.found["sources"]) == 2 and len(world.calls_to("decide")) == 1


async def test_a_stopped_table_keeps_its_cells_and_carries_on(api, world, firms):
    world.models["chat"] = one_by_one(reads, reads, HANG)
    async with api.turn(ASKED, webSearch=False) as reading:
        frames = await reading.until(lambda frame: str(frame).count("'found'") == 2)
        await soon(lambda: len(world.calls_to("chat")) == 3)
        await api.send("chat/abort", sessionId=frames.session)
        stopped = await reading.until("done")
    assert len(values(stopped)) == 2 and values(stopped).items() < STAFF.items()
    world.models["chat"], before = reads, len(world.calls_to("chat"))

    turn = await api.ask("Continue", sessionId=frames.session, continues=True)

    assert values(turn) == STAFF and turn.text == turn.found["table"]["markdown"]
    assert len(world.calls_to("chat")) == before + 1 and "stopReason" not in turn.message


async def test_a_model_that_keeps_failing_stops_the_table(api, world, firms):
    world.models |= {
        "decide": plans(STAFF, [f"{COLUMN} {n}" for n in "abcdef"]),
        "chat": refusal(401),
    }
    turn = await api.ask(ASKED, webSearch=False)
    assert "The table was stopped" in str(turn[-1]) and len(world.calls_to("chat")) < 18


async def test_too_many_cells_are_refused_before_any_is_looked_up(api, world, firms):
    world.models["decide"] = plans(map(str, range(101)), "ab")
    assert "limit is 200" in (await api.ask(ASKED))[-1]["message"]
    assert not world.calls_to("chat") and not searched(world)


async def test_the_intent_makes_a_table_unless_a_quick_answer_is_asked_for(api, world, firms):
    message = "What are the staff and founder of Zorvath, Varnholt and Osterkamp?"
    assert values(await api.ask(message, webSearch=False)) == STAFF
    world.models["chat"] = gives(None)
    assert "|" not in (await api.ask(message, webSearch=False, depth="quick")).text
    world.models["decide"] = plans([], [])  # The model finds nothing in it to look up.
    assert (await api.ask(message, webSearch=False)).text == '{"value": null}'


async def test_with_no_language_model_the_reader_fills_the_cells(reader, home, world):
    reader("311", "906")
    reports = {
        "Zorvath.md": "Zorvath had a staff of 311 in 2030.",
        "Kelm.md": "Kelm had a staff of 906 in 2019.",
    }
    async with home.daemon() as api:
        await shelve(api, home, reports)
        message = "/table Staff of Zorvath, Kelm and Osterkamp in 2030"
        turn = await api.ask(message, webSearch=False, quoteOnly=True)

    assert values(turn) == {"Zorvath": "311", "Kelm": "not-found", "Osterkamp": "not-found"}
    assert not world.calls_to("chat") and not world.calls_to("decide")


SUPPLIERS = """\
## Brixel

| Term | Value |
|---|---|
| Discount | 5% |

## Dornau

| Term | Value |
|---|---|
| Credit limit | 8,000 |
"""
RESULTS = """\
Varnholt supplies Osterkamp.

| | 2021 | 2022 |
|---|---|---|
| Revenue | 290 | 320 |

# Quarters

| | Q1 2022 | Q2 2022 |
|---|---|---|
| Revenue | 70 | 85 |
"""


@pytest.mark.parametrize(
    ("asked", "right"),
    [
        ("credit limit of Brixel and Dornau", {"Dornau": "8,000"}),
        ("revenue of Osterkamp and Varnholt in 2022", {"Varnholt": "320"}),
        ("revenue of Osterkamp in 2022", {}),
        ("revenue of Osterkamp and Varnholt in Q1 2022", {"Varnholt": "70"}),
    ],
)
async def test_a_value_counts_only_for_whom_and_when_its_setting_says(
    reader, home, world, asked, right
):
    reader("nothing")
    rows, columns, _ = grid_in(asked)
    world.models |= {
        "decide": plans(rows, columns),
        "chat": gives(next(iter(right.values()), "320")),
    }
    async with home.daemon() as api:
        await shelve(api, home, {"suppliers.md": SUPPLIERS, "Varnholt_2022.md": RESULTS})
        for by_the_reader in (True, False):
            turn = await api.ask(f"/table {asked}", webSearch=False, quoteOnly=by_the_reader)
            vouched = [
                own["cell"] for own in turn.found["citations"] if own["verdict"] == "supported"
            ]
            assert {rows[row]: values(turn)[rows[row]] for row, _ in vouched} == right
            assert len(turn.found["citations"]) == len(right) or not (right or by_the_reader)


@pytest.mark.parametrize(
    ("tables", "value"), [((9, 30, 30), "30"), ((9, 9, 30), "not-found"), ((9, 30), "not-found")]
)
async def test_of_several_values_the_whole_is_taken_only_if_it_is_plain(
    reader, home, tables, value
):
    reader("nothing")
    report = "".join(
        f"# Part\n\n| | 2030 |\n|---|---|\n| Sales | {n} |\n| Other sales | 99 |\n\n"
        for n in tables
    )
    async with home.daemon() as api:
        files = [attached("Kelm.md", report)]
        turn = await api.ask("/table sales of Kelm in 2030", attachments=files, quoteOnly=True)
    assert values(turn) == {"Kelm 2030": value}


@pytest.mark.parametrize(
    "message",
    [
        "/table Rewrite this:\n\nDear Dr Weber, Anna Roth and Tom Brandt tested positive.",
        "/table Anna Roth and Tom Brandt tested positive",
    ],
)
async def test_what_a_message_tells_is_not_searched_for(api, world, message):
    assert (await api.ask(message)).message["keptOffWeb"] and not searched(world)


@pytest.mark.parametrize(("value", "is_vouched_for"), [("30", True), ("9", False), ("99", False)])
async def test_a_model_that_takes_a_part_or_another_row_is_not_vouched_for(
    api, world, value, is_vouched_for
):
    rows = [("Sales", 30), ("Sales", 30), ("Sales", 9), ("Other sales", 99)]
    report = "".join(f"# The year\n\n| | 2030 |\n|---|---|\n| {row} | {n} |\n\n" for row, n in rows)
    world.models |= {"decide": plans(["Kelm 2030"], ["sales"]), "chat": gives(value)}

    turn = await api.ask("/table Sales", attachments=[attached("Kelm.md", report)])

    assert ("supported" in [own["verdict"] for own in turn.found["citations"]]) == is_vouched_for


async def test_a_model_that_cuts_the_users_columns_short_is_overruled(api, world, firms):
    world.models["decide"] = plans(["Zorvath", "Kelm"], ["company", "expense", "staff"])
    turn = await api.ask("/table tax expense and staff of Zorvath and Kelm", webSearch=False)
    assert turn.found["table"]["columns"] == ["tax expense", "staff"]


async def test_a_cell_gets_the_scale_that_the_model_left_out(api, world):
    report = "| (in millions) | 2030 |\n|---|---|\n| Sales | $772 |"
    world.models |= {"decide": plans(["Kelm 2030"], ["sales"]), "chat": gives("$772")}
    turn = await api.ask("/table Sales", attachments=[attached("Kelm.md", report)])
    assert values(turn) == {"Kelm 2030": "$772 (in millions)"}
