"""Totals are right, or absent, and whatever they leave out is named."""

import csv
import io
import random
import re
from decimal import Decimal

import openpyxl
import pytest

from breezed.documents.cells import columns_of
from breezed.documents.document import Document, Table
from breezed.evidence import totals
from tests.documents.test_formats import read
from tests.documents.test_office import saved

COSTS = [137, 52, 410, 88, 263, 19, 305, 74, 191, 46, 228, 187]  # They add up to 2,000.
ROWS = [[f"Item {chr(65 + n)}", cost] for n, cost in enumerate(COSTS)]
HEADER = ["what", "cost"]


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return read(text.getvalue(), "a.csv")


def as_xlsx(rows, number_format="General"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = number_format
    return read(saved(book), "a.xlsx")


def worked_out(document):
    """The count of rows, the total of the last column of figures, and the caveats."""
    passage, caveats = totals.computed(document, "What is the total?")[0]
    total = [line for line in passage.split("\n") if line.startswith("|")][-1].split(" | ")[2]
    return int(re.search(r"has (\d+) rows", passage)[1]), Decimal(total), " ".join(caveats)


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, ["", 2000]],
        [*ROWS, ["Summe gesamt", 2000]],
        [*ROWS, [], ["Yhteensä", "2,000.00"]],
        [["All", 2000], *ROWS],
        [*ROWS[:5], ["North", 950], *ROWS[5:], ["South", 1050]],
        [*ROWS[:5], ["North", 950], *ROWS[5:], ["South", 1050], ["Both", 2000]],
        [["North", 950], *ROWS[:5], ["South", 1050], *ROWS[5:], ["Both", 2000]],
        [*ROWS, ["Sum", 2000], ["Mean", 166.67], ["Most", 410]],
        [*ROWS[:6], HEADER, *ROWS[6:]],
        [*ROWS, ["Exported on Monday"]],
        [*ROWS, ["Total", 1948]],
    ],
)
@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_a_row_that_is_no_entry_is_not_counted_and_is_named(save, rows):
    count, total, caveats = worked_out(save([HEADER, *rows]))
    assert (count, total) == (12, 2000) and "Not counted" in caveats


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *[["Total Energies", cost] for cost in COSTS]],
        [HEADER, ["", "EUR"], *ROWS],
        [HEADER, ["text", "(kg)"], *ROWS],
        [["", "Harbour"], HEADER, *ROWS],
        [["Costs of 2031"], [], HEADER, *ROWS],
        [HEADER, *[[name, f"{cost} kg"] for name, cost in ROWS]],
        [HEADER, *[[name, f"EUR {cost},00"] for name, cost in ROWS]],
        [HEADER, *[[name, f"'{cost}"] for name, cost in ROWS]],
        [HEADER, ["Item A", "137,0"], *ROWS[1:]],
        [["no.", *HEADER], *[[n, *row] for n, row in enumerate(ROWS, 1)]],
        ROWS,
    ],
)
@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_every_entry_counts_however_the_table_was_typed(save, rows):
    assert worked_out(save(rows)) == (12, 2000, "")


@pytest.mark.parametrize("name", ["cost", "cost 2031", "2031"])
@pytest.mark.parametrize("units", [[], [["", "", "EUR"]]])
@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_headings_of_groups_stand_above_the_names_of_their_columns(save, units, name):
    rows = [[what, "Elsby", cost] for what, cost in ROWS]
    document = save([["Details", "", "Values"], ["what", "where", name], *units, *rows])
    assert document.blocks[0].header[1] == "Details where"
    assert document.blocks[0].header[2].startswith(f"Values {name}")
    assert worked_out(document) == (12, 2000, "")


def test_a_first_entry_that_could_be_a_year_stays_among_its_like():
    rows = [[what, f"Near {what}", 2000 + n] for n, (what, _) in enumerate(ROWS)]
    assert worked_out(as_csv([["what", "", "cost"], *rows])) == (12, 24066, "")


@pytest.mark.parametrize(
    ("header", "first", "beside"),
    [
        (["what", "where", "cost"], ["Rope", "Varnholt", "pending"], "Elsby"),
        (["what", "", "cost"], ["Rope", "asked twice", "pending"], ""),
        (["what", "", "cost"], ["Rope", "Elsby", "pending"], "Elsby"),
        (["what", "", "cost"], ["Rope", "2031-05-04", "pending"], "2031-05-05"),
    ],
)
def test_a_first_entry_without_its_figure_is_no_header(header, first, beside):
    rows = [[name, beside, cost] for name, cost in ROWS]
    count, total, caveats = worked_out(as_csv([header, first, *rows]))
    assert (count, total) == (13, 2000) and "pending" in caveats


def test_rows_that_add_up_by_chance_are_kept():
    chance = random.Random(4)
    for _ in range(300):
        top = chance.choice([3, 10, 100])
        costs = [chance.randint(1, top) * 50 for _ in range(chance.randint(10, 40))]
        table = Table(HEADER, [[f"Item {n}", str(cost)] for n, cost in enumerate(costs)])
        assert worked_out(Document([table])) == (len(costs), sum(costs), ""), costs


def test_readings_that_creep_are_no_sums_of_one_row():
    chance = random.Random(5)
    for _ in range(100):
        readings = [chance.randint(300, 9000)]
        for _ in range(chance.randint(9, 20)):
            readings.append(readings[-1] + chance.choice([1, 1, 1, 0]))
        table = Table(HEADER, [[f"Day {n}", str(own)] for n, own in enumerate(readings)])
        assert worked_out(Document([table])) == (len(readings), sum(readings), ""), readings


def test_the_values_are_added_and_not_what_is_shown():
    document = as_xlsx([HEADER, *zip("abcd", [0.25, 1.25, 2.4, 0.4], strict=True)], "0")
    count, total, caveats = worked_out(document)
    cell = columns_of(document.blocks[0])[1].cells[2]
    assert (count, total) == (4, Decimal("4.3")) and "rounded" in caveats
    assert (cell.text, cell.value, cell.row, cell.row_number) == ("2", Decimal("2.4"), "c", 4)


def test_each_cell_that_is_no_figure_is_named():
    _, total, caveats = worked_out(
        as_csv([HEADER, ["A", "n/a"], *ROWS, ["B", "10-20"], ["C", ""], ["D", 0]])
    )
    assert total == 2000 and "row 2 (n/a); row 15 (10-20). Empty in cost: row 16." in caveats


def test_different_units_are_never_added_together():
    rows = [[name, f"{'$€'[n % 2]}{cost}"] for n, (name, cost) in enumerate(ROWS)]
    passage, _ = totals.computed(as_csv([HEADER, *rows]), "")[0]
    assert "| cost ($) | 6 | 1534 |" in passage and "| cost (€) | 6 | 466 |" in passage


def test_a_mark_that_may_be_either_is_named():
    assert "decimal mark" in worked_out(as_csv([HEADER, *[[n, "1.200"] for n, _ in ROWS]], ";"))[2]


def test_two_tables_on_one_sheet_have_a_total_each():
    document = as_xlsx([HEADER, *ROWS, [], ["who", "hours"], ["Ann", 7], ["Bo", 9]])
    assert [len(table.rows) for table in document.blocks] == [12, 2]
    assert worked_out(document)[:2] == (12, 2000)


def test_a_table_over_two_pages_has_one_total_and_a_part_of_one_has_none():
    rows = [[name, str(cost)] for name, cost in ROWS]
    parts = [Table(HEADER, rows[:7], page=1), Table(HEADER, rows[7:], page=2, continues=True)]
    assert worked_out(Document(parts))[:2] == (12, 2000)
    assert not totals.computed(Document(parts, is_cut=True), "")
    assert not totals.computed(Document(parts, scans=(3,)), "")


@pytest.mark.parametrize(
    ("header", "text", "value", "unit", "scale"),
    [
        ("Umsatz in Mio. €", "1.234,5", "1234.5", "€", 10**6),
        ("Sales (£'000)", "(1,250)", "-1250", "£", 1000),
        ("收入（万元）", "１２", "12", "元", 10**4),
        ("Mass (kg)", "1 234,5", "1234.5", "kg", 1),
        ("Sales in millions", "−4.5%", "-4.5", "%", 1),
        ("Cost", "$2.5bn", "2.5", "$", 10**9),
        ("People", "83,190,556²", "83190556", "", 1),
        ("Cost", "1,23,456.50", "123456.50", "", 1),
        ("Cost", "12.50-", "-12.50", "", 1),
        ("Cases per million", "12", "12", "", 1),
        ("千葉", "▲12", "-12", "", 1),
        ("Day", "2031-05-04", None, "", 1),
        ("Code", "SKU-8847", None, "", 1),
    ],
)
def test_a_cell_has_its_value_its_unit_and_its_scale(header, text, value, unit, scale):
    (cell,) = columns_of(Table(["", header], [["A", text]]))[1].cells
    assert (cell.value, cell.unit, cell.scale) == (value and Decimal(value), unit, scale)


def test_a_part_of_one_row_has_its_sum_too():
    rows = [*ROWS[:4], ["A", 687], ROWS[4], ["B", 263], *ROWS[5:], ["C", 1050], ["All", 2000]]
    assert worked_out(as_csv([HEADER, *rows]))[:2] == (12, 2000)


def test_accounts_that_subtract_get_no_total():
    figures = [500, 120, 620, 210, 90, 300, 320, 40, 31, 22, 93, 227]  # Sales, costs and profits.
    rows = [[f"Line {chr(65 + n)}", figure, 2 * figure] for n, figure in enumerate(figures)]
    ((passage, caveats),) = totals.computed(as_csv([["", "2030", "2031"], *rows]), "")
    assert passage.startswith("No totals") and caveats


def test_a_running_balance_has_no_total():
    rows = [[*row, 5000 - sum(COSTS[: n + 1])] for n, row in enumerate(ROWS)]
    count, total, caveats = worked_out(as_csv([[*HEADER, "left"], *rows]))
    assert (count, total) == (12, 2000) and "running balance" in caveats


def test_a_merged_amount_counts_once():
    book = openpyxl.Workbook()
    for row in [HEADER, ROWS[0], ["Item M"], *ROWS[1:]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    assert worked_out(read(saved(book), "a.xlsx"))[:2] == (13, 2000)


def test_tables_side_by_side_are_two():
    beside = [["who", "hours"], ["Ann", 7], ["Bo", 9]]
    rows = [[*row, "", *(beside[n] if n < 3 else [])] for n, row in enumerate([HEADER, *ROWS])]
    assert [table.header for table in as_csv(rows).blocks] == [HEADER, beside[0]]


def test_a_small_table_above_a_large_one_is_no_part_of_it():
    above = [["region", "target"], ["North", 900], ["South", 700], []]
    assert worked_out(as_csv([*above, HEADER, *ROWS])) == (12, 2000, "")
