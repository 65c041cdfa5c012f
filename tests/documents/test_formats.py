import json

import pytest

from breezed.documents import formats
from breezed.documents.document import Code, Raw, Table, Unreadable
from breezed.documents.writing import as_markdown
from tests.documents.pdfs import at, pdf


def read(content, name, **fields):
    return formats.read(
        Raw(content.encode() if isinstance(content, str) else content, name, **fields)
    )


def text_of(content, name):
    return as_markdown(read(content, name).blocks)


@pytest.mark.parametrize(
    "saved",
    [
        b"name,height\nCaf\xc3\xa9,47\n",
        b"\xef\xbb\xbfname;height\r\nCaf\xc3\xa9;47\r\n;\r\n",
        b'sep=;\r\n"name";"height"\r\n\r\n"Caf\xc3\xa9";"47"',
        b",name,height,\n,Caf\xc3\xa9,47,\n",
        "name\theight\rCafé\t47\r".encode("utf-16"),
    ],
)
def test_a_table_reads_the_same_however_a_spreadsheet_saved_it(saved):
    assert text_of(saved, "LIGHTS.CSV") == "| name | height |\n|---|---|\n| Café | 47 |"


@pytest.mark.parametrize(
    ("saved", "title", "header"),
    [
        ("#,name,fee\n1,Zorvath,n/a\n", "", ["#", "name", "fee"]),
        ("town,2026-01,2026-02\nZorvath,n/a,none\n", "", ["town", "2026-01", "2026-02"]),
        ("town,fee,\nZorvath,4,paid\n", "", ["town", "fee", ""]),
        (
            "Lights,,,\nExported,by Excel,,\n,2030,2031,\nZorvath,46,47,\n",
            "Lights\nExported by Excel",
            ["", "2030", "2031"],
        ),
    ],
)
def test_the_header_is_the_first_row_unless_that_is_a_title(saved, title, header):
    (table,) = read(saved, "a.csv").blocks
    assert (table.title, table.header, len(table.rows)) == (title, header, 1)


@pytest.mark.parametrize("rest", ["Dunmar,9\nElsby,3\n", 'Dunmar,"9"\n', ""])
def test_a_quote_that_is_never_closed_is_named_with_its_line(rest):
    with pytest.raises(Unreadable, match="line 3"):
        read(f'town,fee\nZorvath,4\nVarnholt,"7\n{rest}', "a.csv")


def test_a_cell_may_hold_a_bar_a_line_break_or_a_book():
    (table,) = read(f'a,b,c\n"x | y","one\ntwo",{"z" * 140_000}\n', "a.csv").blocks
    assert table.rows[0][:2] == ["x | y", "one two"] and "| x \\| y |" in as_markdown([table])


@pytest.mark.parametrize(
    "table", ["|a|b|c|\n|-|-|-|\n|1||x \\| y|", "a|b|c\n-|-|-\n1||x \\| y", "|a|b|c|\n|1||x \\| y|"]
)
def test_a_markdown_table_needs_no_padding(table):
    assert read(table, "a.md").blocks == [Table(["a", "b", "c"], [["1", "", "x | y"]], line=1)]


def test_markdown_keeps_its_code_and_marks_what_is_struck_out():
    text = "# Fees\nNow <del>64</del> 39, see `<del>`.\n```yaml\n# debug: true\n\nport: 80\n```"
    assert text_of(text, "a.md") == text.replace("<del>64</del>", "~~64~~")


@pytest.mark.parametrize(
    ("name", "fields", "source"),
    [
        ("view.php", {}, "<!doctype html>\n<p>Hello</p>"),
        ("index.html", {}, '<!doctype html>\n<div id="root"></div>\n<script src="a.js"></script>'),
        ("index.html", {"as_source": True}, "<p>The <b>harbour</b></p>"),
    ],
)
def test_html_that_is_meant_as_code_stays_code(name, fields, source):
    assert read(source, name, **fields).blocks == [Code(source, line=1)]


def test_escapes_and_colours_give_way_to_the_words():
    escaped = json.dumps({"a": "灯塔 🌍", "b": "\\u706f\n"})
    assert text_of(escaped, "a.json") == '{"a": "灯塔 🌍", "b": "\\\\u706f\\n"}'
    assert text_of("\x1b[1;31mERROR\x1b[0m at nine", "a.log") == "ERROR at nine"


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("Name;Betrag\r\nMüller;12,50 €\r\nWeiß;3,20 €", "cp1252", "Windows-1252"),
        ("名前;金額\r\n山田太郎;1200\r\n佐藤花子;800", "cp932", "Shift-JIS"),
        ("Имя;Сумма\r\nИванов;12", "cp1251", "Windows-1251"),
    ],
)
def test_a_table_as_windows_saves_it_is_read_and_its_encoding_is_named(text, encoding, name):
    document, clean = read(text.encode(encoding), "a.csv"), read(text, "a.csv")
    assert document.blocks == clean.blocks and name in document.remarks[0] and not clean.remarks


def test_a_text_file_that_quotes_a_meta_tag_is_still_utf8():
    text = '<meta charset="latin1">\nThat line breaks the café page.'
    assert text_of(text, "notes.md") == text


def test_lines_and_words_that_a_pdf_broke_are_joined():
    lines = (
        "The keeper of the old Zorvath light climbed the steps of the light-\nhouse on every"
        " night, and\nlit it."
    )
    assert text_of(pdf(lines), "a.pdf") == lines.replace("-\n", "").replace("\n", " ")


def test_a_table_in_a_pdf_keeps_its_title_its_header_and_its_empty_cell():
    rows = [
        ["Tolls by town"],
        ["Town", "Cars", "Lorries"],
        ["Varnholt", "47", "95"],
        ["Zorvath", "", "90"],
    ]
    cells = (
        at(40 + 150 * x, 700 - 14 * y, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    )
    assert read(pdf(b" ".join(cells)), "a.pdf").blocks == [
        Table(rows[1], rows[2:], "Tolls by town", page=1)
    ]


def test_a_pdf_gives_only_what_a_viewer_shows():
    field = b"/Annots [<< /Subtype /FreeText /Rect [40 500 240 520] /F 4 /AP << /N 4 0 R >> >>]"
    shown = at(40, 700, "On the page") + at(900, 600, "Beside the page")
    text = text_of(pdf(shown, first_page=field + b" /Rotate 90"), "a.pdf")
    assert text.split("\n") == ["On the page", "Filled in"]
