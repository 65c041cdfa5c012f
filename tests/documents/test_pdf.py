"""A PDF's tables, columns, margins and forms, as a reader sees them."""

import pytest

from breezed.documents.cells import columns_of
from breezed.documents.document import Table
from breezed.documents.pdf import reading
from breezed.documents.writing import as_markdown
from tests.documents.pdfs import SCAN, at, pdf
from tests.documents.test_formats import read, text_of

DIGIT = 5.56  # The width of one in Helvetica at 10 points.


def right(x, y, figure):
    return at(round(x - DIGIT * len(figure) + 2.8 * sum(map(figure.count, ",.()"))), y, figure)


def rows_at(xs, top, rows, step=14):
    placed = (
        (x, top - step * n, cell)
        for n, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=False)
    )
    return b"".join(at(x, y, cell) for x, y, cell in placed if cell)


def line(x0, y0, x1, y1):
    return b"%d %d m %d %d l S " % (x0, y0, x1, y1)


def small(x, y, text):
    return b"BT /F1 6 Tf %.1f %.1f Td (%s) Tj ET " % (x, y, text.encode())


def tables(*pages):
    return [block for block in read(pdf(*pages), "a.pdf").blocks if isinstance(block, Table)]


def test_a_report_keeps_its_scale_its_years_and_its_losses_with_every_cell():
    page = at(40, 730, "Results by segment") + at(40, 716, "(in millions, except per share)")
    page += at(325, 700, "Year ended 31 May") + line(290, 697, 450, 697)
    page += right(350, 686, "2031") + right(450, 686, "2030")
    body = [
        ("Ferries", "4,120", "3,980"),
        ("Cranes", "(215)", "87"),
        ("Profit per share", "1.25", "1.10"),
    ]
    for n, (label, *figures) in enumerate(body):
        page += at(40, 670 - 14 * n, label)
        for x, figure in zip((350, 450), figures, strict=True):
            page += right(x, 670 - 14 * n, figure) + (
                b"" if n == 1 else at(x - 60, 670 - 14 * n, "$")
            )

    (table,) = tables(page)

    assert table.header == ["", "Year ended 31 May 2031", "Year ended 31 May 2030"]
    assert table.rows[:2] == [["Ferries", "$4,120", "$3,980"], ["Cranes", "(215)", "87"]]
    ferries, cranes, share = columns_of(table)[1].cells
    assert (ferries.value, ferries.unit, ferries.scale) == (4120, "$", 10**6)
    assert (cranes.row, cranes.value, cranes.headers) == (
        "Cranes",
        -215,
        ("Year ended 31 May", "2031"),
    )
    assert share.scale == 1


def test_figures_that_are_set_right_stand_under_their_centred_headings():
    page = at(40, 700, "Town") + at(215, 700, "Cars") + at(335, 700, "Vans")
    for n, (town, cars, vans) in enumerate(
        [("Zorvath", "47", "5"), ("Elsby", "", "12"), ("Dunmar", "9", "")]
    ):
        y = 686 - 14 * n
        page += (
            at(40, y, town)
            + (right(280, y, cars) if cars else b"")
            + (right(400, y, vans) if vans else b"")
        )

    (table,) = tables(page)

    assert table.header == ["Town", "Cars", "Vans"]
    assert table.rows == [["Zorvath", "47", "5"], ["Elsby", "", "12"], ["Dunmar", "9", ""]]


def test_rules_join_a_wrapped_cell_and_show_a_merged_one():
    page = b"".join(line(40, y, 400, y) for y in (712, 695, 665, 648))
    page += b"".join(line(x, 712, x, 648) for x in (40, 160, 400)) + line(280, 712, 280, 665)
    page += rows_at((44, 164, 284), 700, [["Part", "Summer", "Winter"]])
    page += rows_at((44, 164, 284), 683, [["North", "Open all", "Shut"], ["Pier", "Day"]], 12)
    page += at(44, 653, "Slipway") + at(255, 653, "On request")

    (table,) = tables(page)

    assert table.header == ["Part", "Summer", "Winter"]
    assert table.rows == [
        ["North Pier", "Open all Day", "Shut"],
        ["Slipway", "On request", "On request"],
    ]


def test_a_wrapped_label_is_one_row_and_a_parts_name_is_its_own():
    rows = [
        ["Item", "2031"],
        ["Assets:"],
        ["Boats and the cranes that"],
        ["belong to them", "410"],
        ["Cash", "12"],
    ]
    (table,) = tables(rows_at((40, 300), 700, rows))
    assert table.rows == [
        ["Assets:", ""],
        ["Boats and the cranes that belong to them", "410"],
        ["Cash", "12"],
    ]


@pytest.mark.parametrize("repeated", [[], [["Town", "Fee"]]])
def test_a_table_keeps_its_head_over_a_page_break(repeated):
    first = at(40, 160, "Fees (in thousands)") + rows_at(
        (40, 300), 140, [["Town", "Fee"], ["Zorvath", "47"], ["Elsby", "5"]]
    )
    second = rows_at((40, 300), 740, [*repeated, ["Dunmar", "9"], ["Varnholt", "31"]])

    _, rest = tables(first, second)

    assert (rest.page, rest.continues, rest.title, rest.header) == (
        2,
        True,
        "Fees (in thousands)",
        ["Town", "Fee"],
    )
    assert rest.rows == [["Dunmar", "9"], ["Varnholt", "31"]]


def test_two_columns_of_prose_are_no_table():
    left = [f"the keeper climbed the steps at {n} and then" for n in range(6)]
    beside = [f"his wife rowed out to the buoy at {n} and so" for n in range(6)]
    page = rows_at((40,), 700, zip(left), 12) + rows_at((320,), 700, zip(beside), 12)
    assert text_of(pdf(page), "a.pdf").split() == " ".join(left + beside).split()


def test_a_running_line_is_kept_once_and_what_differs_on_each_page_is_kept_always():
    pages = [
        at(40, 765, "Contract 77-A")
        + at(40, 600, f"Clause {word}.")
        + at(40, 60, f"Invoice {4470 + n}")
        + at(300, 30, f"Page {n}")
        for n, word in enumerate(["one", "two", "three"], 1)
    ]
    text = text_of(pdf(*pages), "a.pdf")
    assert (text.count("Contract 77-A"), text.count("Page"), text.count("Invoice 447")) == (1, 1, 3)


@pytest.mark.parametrize("is_last", [False, True])
def test_a_power_or_a_footnotes_mark_is_no_digit_wherever_the_file_has_it(is_last):
    mark, rest = small(117.3, 704, "6"), at(40, 600, "It is old.")
    page = at(40, 700, "The tank holds 10") + (rest + mark if is_last else mark + rest)
    assert "holds 10⁶\n" in text_of(pdf(page), "a.pdf")


def test_a_hyphen_at_the_end_of_a_line_stays_where_it_is_the_words_own():
    lines = "The harbour has a crane of the model Hoist-\nX9 and a ware-\nhouse."
    assert text_of(pdf(lines), "a.pdf").endswith("Hoist-X9 and a warehouse.")


@pytest.mark.parametrize("turning", [b"0 1 -1 0 750 0", b"-1 0 0 -1 612 792", b"0 -1 1 0 -150 792"])
def test_a_table_that_is_turned_on_its_page_reads_the_same(turning):
    rows = [["Town", "Cars", "Vans"], ["Zorvath", "47", "15"], ["Elsby", "", "12"]]
    (table,) = tables(turning + b" cm " + rows_at((40, 200, 300), 700, rows))
    assert [table.header, *table.rows] == rows


def test_a_filled_in_value_stands_beside_its_label_on_a_page_whose_size_is_inherited():
    field = b"/Annots [<< /Subtype /FreeText /Rect [700 495 900 515] /F 4 /AP << /N 4 0 R >> >>]"
    data = pdf(
        at(660, 500, "Name:") + at(40, 300, "Sign below."), first_page=field, size=b"1000 600"
    )
    assert text_of(data, "a.pdf").split("\n") == ["Name: Filled in", "Sign below."]


def test_a_page_that_is_a_picture_waits_for_the_recogniser_even_under_a_stamp():
    layer = b"3 Tr " + at(40, 700, "Read by the scanner.")
    document = read(pdf("Typed text.", SCAN, SCAN + at(40, 20, "Stamp 12"), SCAN + layer), "a.pdf")
    assert (document.scans, document.recognised) == ((2, 3), True)
    assert "Read by the scanner." in as_markdown(document.blocks)


def test_a_first_row_of_measures_is_no_part_of_the_header():
    rows = [["Sign", "Value"], ["Pressure", "142/88 mmHg"], ["Pulse", "78 bpm"], ["Oxygen", "97%"]]
    (table,) = tables(rows_at((40, 300), 700, rows))
    assert [table.header, *table.rows] == rows


def test_a_printed_sheet_has_its_figures_under_their_own_headings_and_a_sign_after_each():
    page = rows_at((40, 150, 230, 310), 700, [["Item", "Net", "VAT", "Gross"]])
    rows = [
        ["Rope", "652.55 $", "123.98 $", "776.53 $"],
        ["Tar", "450.66 $", "185.63 $", "636.29 $"],
    ]
    (table,) = tables(page + rows_at((40, 187, 267, 347), 686, rows))
    assert (table.header, table.rows) == (["Item", "Net", "VAT", "Gross"], rows)


def test_a_cells_first_line_belongs_to_the_figures_at_its_foot():
    page = rows_at((40, 120, 300), 700, [["Day", "To", "Paid"], ["1 May", "Baker", "12.50"]], 17)
    page += at(120, 666, "Chandler") + rows_at(
        (120, 300), 655, [["Ref X", "21.04"], ["Smith", "3.10"]], 17
    )
    assert [row[1] for row in tables(page)[0].rows] == ["Baker", "Chandler Ref X", "Smith"]


def test_an_invoices_addresses_are_no_header_of_its_items():
    addresses = [["Bill to", "Ship to"], ["Acme", "Depot"], ["Mill Road", "Dock Lane"]]
    items = [["Item", "Count", "Price"], ["Rope", "2", "10.50"], ["Tar", "1", "17.50"]]
    table = tables(rows_at((40, 220), 700, addresses, 12) + rows_at((40, 300, 400), 654, items))[-1]
    assert [table.header, *table.rows] == items


def test_what_is_struck_out_is_marked_and_what_is_underlined_is_not():
    page = at(40, 700, "Price 400 300") + line(65, 703, 82, 703) + line(85, 698, 102, 698)
    assert text_of(pdf(page), "a.pdf") == "Price ~~400~~ 300"


def test_a_file_that_is_read_only_in_part_is_known_to_be_cut(monkeypatch):
    monkeypatch.setattr(reading, "DOCUMENT_CHARS", 20)
    document = read(pdf("The first page.", "The second page."), "a.pdf")
    assert document.is_cut and "from page 2" in document.notes[0]
