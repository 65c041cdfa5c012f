"""The parts of Office files beside their plain text, and what a damaged one costs."""

import datetime
import re

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from breezed.documents import limited
from breezed.documents.writing import as_markdown
from tests.documents.pictures import PIXEL
from tests.documents.test_formats import read, text_of
from tests.documents.test_office import open_document, saved, zipped

CHART = "ppt/charts/chart1.xml"


def word_with(markup):
    word = docx.Document()
    word.element.body[:0] = parse_xml(f"<w:body {nsdecls('w', 'm')}>{markup}</w:body>")
    return saved(word)


def deck_with(*charts):
    deck = pptx.Presentation()
    for kind, data in charts:
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = "Tolls"
        slide.shapes.add_chart(kind, 0, 9**7, 9**6, 9**6, data)
    return saved(deck)


def by_month():
    data = CategoryChartData()
    data.categories = [datetime.date(2031, 1, 1), datetime.date(2031, 2, 1)]
    data.add_series("Cars", [47, 52])
    return XL_CHART_TYPE.COLUMN_CLUSTERED, data


def test_a_power_and_a_formula_are_not_run_together():
    up = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>{}</w:t></w:r>'.format
    top, bottom = (f"<m:r><m:t>{text}</m:t></m:r>" for text in ("a+b", "2"))
    markup = (
        f"<w:p><w:r><w:t>10</w:t></w:r>{up('-')}{up('6')}<w:r><w:t> m</w:t></w:r>{up('2')}</w:p>"
        f"<w:p><w:r><w:t>It is </w:t></w:r><m:oMath><m:rad><m:e><m:f><m:num>{top}</m:num>"
        f"<m:den>{bottom}</m:den></m:f></m:e></m:rad></m:oMath></w:p>"
    )
    assert text_of(word_with(markup), "a.docx") == "10⁻⁶ m²\nIt is sqrt((a+b)/2)"


def test_a_contract_that_is_numbered_by_style_has_the_numbers_that_word_shows():
    forms = [
        ("decimal", "%1", "Heading1"),
        ("decimal", "%1.%2", "Heading2"),
        ("lowerRoman", "(%3)", "Quote"),
    ]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:pStyle w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text, style) in enumerate(forms)
    )
    numbering = (
        f'<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="1">{levels}</w:abstractNum>'
        '<w:num w:numId="7"><w:abstractNumId w:val="1"/></w:num></w:numbering>'
    )
    word = docx.Document()
    for name in ("Heading 1", "Heading 2", "Quote"):
        word.styles[name].element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 7
    for level, text in [(1, "Parties"), (1, "Money"), (2, "Rent"), (2, "Deposit")]:
        word.add_heading(text, level)
    for text in ("held apart", "paid back"):
        word.add_paragraph(text, "Quote")

    text = text_of(zipped({"word/numbering.xml": numbering}, saved(word)), "a.docx")

    assert text.endswith("## 2.1 Rent\n## 2.2 Deposit\n    (i) held apart\n    (ii) paid back")


def test_a_page_header_is_read_and_a_picture_is_told(tmp_path):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "Contract 77-A"
    (picture := tmp_path / "a.png").write_bytes(PIXEL)
    word.add_picture(str(picture))
    document = read(saved(word), "a.docx")
    assert as_markdown(document.blocks) == "Page header: Contract 77-A"
    assert document.notes == ("1 picture was not read",)


def strict(markup):
    return re.sub(
        r"schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/",
        r"purl.oclc.org/ooxml/\1/",
        markup,
    )


def renamed(markup):
    return markup.replace("document.xml", "document2.xml")


LEASE = word_with("<w:p><w:r><w:t>The rent is 940.</w:t></w:r></w:p>")
MACROS = "application/vnd.ms-word.document.macroEnabled.main+xml"


@pytest.mark.parametrize(
    "changes",
    [
        dict.fromkeys(["word/document.xml", "_rels/.rels", "word/styles.xml"], strict),
        {"[Content_Types].xml": lambda old: re.sub(r'[^"]+document\.main\+xml', MACROS, old)},
        {
            "word/document.xml": "word/document2.xml",
            "_rels/.rels": renamed,
            "[Content_Types].xml": renamed,
        },
        {"word/_rels/document.xml.rels": lambda old: old.replace("fontTable.xml", "NULL")},
        {"word/styles.xml": lambda old: old[:900]},
    ],
)
def test_word_is_read_however_it_was_packed(changes):
    moves = {old: new for old, new in changes.items() if isinstance(new, str)}
    edits = {name: edit for name, edit in changes.items() if name not in moves}
    assert text_of(zipped(edits, LEASE, moves), "a.docm") == "The rent is 940."


@pytest.mark.parametrize(
    "change",
    [
        lambda old: old.replace("<fill>", "<fill/><fill>", 1),
        lambda old: old.replace('<family val="2"', '<family val="34"'),
        strict,
    ],
)
def test_a_workbook_is_read_whatever_its_fonts_and_fills(change):
    book = openpyxl.Workbook()
    book.active.append(["town", "rise"])
    book.active.append(["Zorvath", 0.12])
    book.active["B2"].number_format = "0%"
    book.active["B2"].comment = openpyxl.comments.Comment("A guess.", "Ann")
    text = text_of(zipped({"xl/styles.xml": change}, saved(book)), "a.xlsx")
    assert text.endswith("| Zorvath | 12% |\nComment on B2: A guess.")


def test_a_chart_of_any_kind_is_its_table():
    points = XyChartData()
    points.add_series("Tide").add_data_point(1.5, 3)
    deck = deck_with(by_month(), (XL_CHART_TYPE.XY_SCATTER, points))
    in_3d = {CHART: lambda old: old.replace("barChart", "bar3DChart").replace(">52<", ">#N/A<")}

    text = text_of(zipped(in_3d, deck), "a.pptx")

    assert "| 2031-01-01 | 47 |\n| 2031-02-01 | #N/A |" in text and "| 1.5 | 3 |" in text


@pytest.mark.parametrize("part", [CHART, "ppt/slides/slide1.xml"])
def test_a_damaged_part_of_a_deck_costs_only_itself_and_is_told(part):
    document = read(zipped({part: "<broken"}, deck_with(by_month(), by_month())), "a.pptx")
    assert [block.slide for block in document.blocks if hasattr(block, "rows")] == [2]
    assert re.fullmatch(r"1 damaged \w+ on slide 1 was not read", *document.notes)


def test_a_diagram_gives_its_text():
    def as_a_diagram(slide):
        return re.sub(r"<c:chart ([^>]*)r:id=", r"<c:relIds \1r:dm=", slide)

    points = "".join(f"<pt><t><p><r><t>{text}</t></r></p></t></pt>" for text in ("Dredge", "Build"))
    changes = {"ppt/slides/slide1.xml": as_a_diagram, CHART: f"<dataModel>{points}</dataModel>"}
    assert (
        text_of(zipped(changes, deck_with(by_month())), "a.pptx") == "## Tolls\n- Dredge\n- Build"
    )


def test_open_document_slides_keep_their_numbers_and_notes():
    def frame(kind, text):
        box = f"<office:text-box><text:p>{text}</text:p></office:text-box>"
        return f'<office:frame office:class="{kind}">{box}</office:frame>'

    notes = f"<office:notes>{frame('notes', 'It is 47.')}</office:notes>"
    pages = f"<office:page/><office:page>{frame('title', 'Budget')}{notes}</office:page>"
    blocks = read(
        open_document(f"<office:presentation>{pages}</office:presentation>"), "a.odp"
    ).blocks
    assert [(block.slide, block.text) for block in blocks] == [
        (2, "Budget"),
        (2, "Speaker notes: It is 47."),
    ]


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
def test_rtf_keeps_its_table_its_powers_and_its_scripts(name):
    row = r"\trowd\cellx900\cellx1800\pard\intbl {}\cell {}\cell\row ".format
    rich = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}{\*\generator X;}"
        r"Caf\'e9 {\f1 \'cc\'e8\'f0} \u28783? 10{\super 6}{\deleted  gone}{\footnote Litres.}\par "
        + row("Room", "Size")
        + row("Hall", "12")
        + r"\pard End.{\pict ff00}}"
    )
    document = read(rich, name)
    assert as_markdown(document.blocks).split("\n") == [
        "Café Мир 灯 10⁶ (footnote: Litres.)",
        *("| Room | Size |", "|---|---|", "| Hall | 12 |"),
        "End.",
    ]
    assert document.notes == ("1 picture was not read",)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", word_with(f"<w:p><w:r><w:t>{'tide ' * 80}</w:t></w:r></w:p>" * 9)),
        ("a.odt", open_document(f"<text:p>{'tide ' * 900}</text:p>")),
        ("a.rtf", r"{\rtf1 " + "tide " * 900 + "}"),
        ("a.eml", "Subject: Tides\n\n" + "tide " * 900),
    ],
    ids=range(4),
)
def test_one_limit_on_text_holds_for_every_format(name, data, monkeypatch):
    monkeypatch.setattr(limited, "DOCUMENT_CHARS", 1000)
    document = read(data, name)
    assert sum(len(block.text) for block in document.blocks) == 1000
    assert document.is_cut and "too long" in document.notes[0]


def test_a_figure_on_a_slide_stays_with_the_name_under_it():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for at, text in enumerate(["42%", "118", "Margin", "Boats"]):
        shapes.add_textbox(at % 2 * 9**7, at // 2 * 9**7 + 9000 * (4 - at), 9**6, 9**6).text = text
    assert text_of(saved(deck), "a.pptx").split() == ["42%", "Margin", "118", "Boats"]
