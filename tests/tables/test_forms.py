"""A table's grid from a message's shape, and its texts in each form that it leaves in."""

import csv
import io
import json

import openpyxl
import pytest
from selectolax.lexbor import LexborHTMLParser

from breezed.turn.intent.grids import grid_in, table_in
from tests.library.test_library import put
from tests.rig import attached
from tests.tables.staff import REPORTS, STAFF, gives, plans, reads

FIRMS = ("Kelm 2030", "Kelm 2031", "Van Oss 2030", "Van Oss 2031")


@pytest.mark.parametrize(
    ("message", "grid"),
    [
        (
            "Sales and net income of Kelm and Van Oss in 2030 and 2031",
            (FIRMS, ("Sales", "net income"), None),
        ),
        ("Umsatz und Gewinn von Kelm und Van Oss 2030–2031", (FIRMS, ("Umsatz", "Gewinn"), None)),
        (
            "Make me a table of staff for Kelm and 3M, 2030 to 2031",
            (("Kelm", "3M"), ("staff 2030", "staff 2031"), None),
        ),
        (
            "A table of rent and deposit of Elm Street 4 and Oak Road 9b",
            (("Elm Street 4", "Oak Road 9b"), ("rent", "deposit"), None),
        ),
        ("rent and deposit for each file in this folder", ((), ("rent", "deposit"), "")),
        (
            "rent and deposit of every lease in the Old flats folder",
            ((), ("rent", "deposit"), "Old flats"),
        ),
        (
            "refund and fee for each file in Tax Returns please",
            ((), ("refund", "fee"), "Tax Returns"),
        ),
        ("Kelm's sales in 2030 and 2031 as a table", (FIRMS[:2], ("sales",), None)),
        ("total, due date for each file in ~/bills", ((), ("total", "due date"), "~/bills")),
    ],
)
def test_a_table_is_read_from_a_messages_shape(message, grid):
    assert grid_in(message) == table_in(message) == grid


@pytest.mark.parametrize(
    "message",
    [
        "Compare Lisbon and Porto for rent",
        "Suggest names and slogans for Nike, Adidas and Puma",
        "Make a table of contents for Romeo and Juliet",
        "Show in a table: Anna Weber and Tom Brandt tested positive",
        "Did Alice, Bob and Carol meet in Paris, and who paid?",
        "How do I copy all files in src and rename them?",
        "What are the pros and cons of Rust, Go and Zig?",
        "Chart the sales and profit of Kelm, Oss and Varn",
        "What do Kelm and Oss report in table 3?",
    ],
)
def test_other_messages_are_no_table(message):
    assert table_in(message) is None


@pytest.mark.parametrize(
    "text", ['=HYPERLINK("a","b")', "@x | [2] <b>*y*</b> `z` \\(a\\)", "+1+cmd"]
)
async def test_text_stays_text_in_the_page_and_in_both_exports(api, world, text):
    world.models |= {"decide": plans([text, "b"], [text]), "chat": gives(text)}
    turn = await api.ask(
        "/table Codes", attachments=[attached("a.txt", f"The code is {text} now.")]
    )
    shown = {key: turn.found[key] for key in ("sources", "citations")} | {"text": turn.text}

    async def exported(kind):
        query = {"sessionId": turn.session, "format": kind}
        return (await api.http.get("/api/chat/export", params=query)).content

    (item,) = (await api.send("render", items=[shown]))["items"]
    name, cell = LexborHTMLParser("".join(item["blocks"])).css("td")[:2]
    assert name.text() == text and cell.text().startswith(text)
    assert json.loads(cell.css_first(".cite").attributes["data-why"])["cell"] == [0, 0]
    head, first, _ = csv.reader(io.StringIO((await exported("csv")).decode("utf-8-sig")))
    assert head[1] == first[0] == first[1] == f"'{text}" and first[2].startswith("a.txt")
    book = openpyxl.load_workbook(io.BytesIO(await exported("xlsx")))
    assert book["Sources"]["C2"].value == text and book["Sources"]["E2"].value == "a.txt"
    assert {own.data_type for sheet in book for row in sheet for own in row if own.value} == {"s"}


def test_ask_saves_a_table_and_never_over_a_file(home, world):
    put(home.path / "papers", REPORTS)
    home.tables["library"] = {"folders": [str(home.path / "papers")]}
    world.models |= {"decide": plans(STAFF), "chat": reads}
    command = ("ask", "--no-web", "--table", "--save", str(home.path / "staff.csv"), "Their staff")

    assert "| Zorvath | 4,311 [" in home.command(*command).stdout
    assert '"4,311"' in (home.path / "staff.csv").read_text()
    assert "never overwritten" in home.command(*command).stderr and len(world.calls_to("chat")) == 3
