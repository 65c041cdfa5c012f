"""Word, Excel, PowerPoint, OpenDocument, EPUB, email and notebooks, as their users see them."""

import datetime
import io
import json
import zipfile

import docx
import openpyxl
import pptx
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from breezed.documents.document import Unreadable
from breezed.documents.office.number_formats import shown
from tests.documents.test_formats import read, text_of

ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table")
)


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members, base=b"", moves=()):
    """With `base`, that archive with these members added or changed by a function."""
    old = zipfile.ZipFile(io.BytesIO(base)) if base else None
    files = {name: old.read(name).decode("latin-1") for name in old.namelist()} if old else {}
    for name, content in members.items():
        files[name] = content(files[name]) if callable(content) else content
    for name in moves:
        files[moves[name]] = files.pop(name)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content.encode("latin-1"))
    return buffer.getvalue()


def open_document(body):
    return zipped({"content.xml": f"<office:d {ODF}><office:body>{body}</office:body></office:d>"})


def test_word_keeps_headings_tables_and_footnotes_and_not_what_was_deleted():
    word = docx.Document()
    word.add_heading("Lease", 2)
    changes = (
        "<w:r><w:t>The rent is </w:t></w:r><w:del><w:r><w:delText>940</w:delText></w:r></w:del>"
        '<w:ins><w:r><w:t>990</w:t></w:r></w:ins><w:r><w:footnoteReference w:id="2"/></w:r>'
    )
    word.add_paragraph()._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
    word.add_paragraph("No pets", style="List Number")
    table = word.add_table(2, 2)
    for at, text in enumerate(["Room", "Size", "Hall", "12"]):
        table.cell(*divmod(at, 2)).text = text
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>With heat.</w:t></w:r></w:p></w:footnote>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    link = f'<Relationship Id="n" Type="{kind}" Target="footnotes.xml"/></Relationships>'
    parts = {
        "word/footnotes.xml": f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>",
        "word/_rels/document.xml.rels": lambda old: old.replace("</Relationships>", link),
    }

    assert text_of(zipped(parts, saved(word)), "lease.docx").split("\n", 3) == [
        "## Lease",
        "The rent is 990 (footnote: With heat.)",
        "1. No pets",
        "| Room | Size |\n|---|---|\n| Hall | 12 |",
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.12, "0%", "12%"),
        (0.125, "0.0%", "12.5%"),
        (0.1 + 0.2, "General", "0.3"),
        (47.0, "General", "47"),
        (123, "00000", "00123"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (datetime.datetime(2031, 5, 4), "dd/mm/yyyy", "2031-05-04"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, number_format, text):
    assert shown(value, number_format) == text


def test_the_three_kinds_of_workbook_read_alike():
    day = datetime.datetime(2031, 5, 4)
    new = openpyxl.Workbook()
    new.active.title = "Fees"
    new.active.append(["town", "due", "rise", "total"])
    new.active.append(["Zorvath", day, 0.12, "=40+7"])
    new.active["C2"].number_format = "0%"
    computed = {"xl/worksheets/sheet1.xml": lambda old: old.replace("</f><v></v>", "</f><v>47</v>")}
    old = xlwt.Workbook()
    sheet = old.add_sheet("Fees")
    cells = [
        ("town", "Zorvath", ""),
        ("due", day, "D-M-YY"),
        ("rise", 0.12, "0%"),
        ("total", 47, ""),
    ]
    for at, (head, value, style) in enumerate(cells):
        sheet.write(0, at, head)
        sheet.write(1, at, value, xlwt.easyxf(num_format_str=style or "General"))
    rows = "".join(
        "<table:table-row>"
        + "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in row)
        + '<table:table-cell table:number-columns-repeated="16380"/></table:table-row>'
        for row in (["town", "due", "rise", "total"], ["Zorvath", "2031-05-04", "12%", "47"])
    )
    table = f'<table:table table:name="Fees">{rows}</table:table>'
    files = {
        "f.xlsx": zipped(computed, saved(new)),
        "f.xls": saved(old),
        "f.ods": open_document(f"<office:spreadsheet>{table}</office:spreadsheet>"),
    }

    for name, data in files.items():
        assert text_of(data, name).endswith("|\n| Zorvath | 2031-05-04 | 12% | 47 |"), name
        assert read(data, name).blocks[-1].sheet == "Fees"
    assert "no value yet" in read(saved(new), "f.xlsx").notes[0]


def test_slides_keep_their_numbers_and_speaker_notes():
    deck = pptx.Presentation()
    for title in ("Welcome", "Budget"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "It is 47 crowns."

    last = read(saved(deck), "talk.pptx").blocks[-1]

    assert (last.slide, last.text) == (2, "Speaker notes: It is 47 crowns.")


def test_open_document_text_leaves_out_tracked_deletions():
    body = (
        "<text:tracked-changes><text:p>940</text:p></text:tracked-changes>"
        '<text:h text:outline-level="2">Lease</text:h><text:p>The rent is<text:s/>990<text:note>'
        "<text:note-citation>1</text:note-citation><text:p>With heat.</text:p></text:note></text:p>"
    )
    text = text_of(open_document(f"<office:text>{body}</office:text>"), "lease.odt")
    assert text == "## Lease\nThe rent is 990 (footnote: With heat.)"


def test_a_book_is_read_in_the_order_of_its_spine():
    items = '<item id="a" href="a.xhtml"/><item id="b" href="b%20c.xhtml"/>'
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="o/p.opf"/></c>',
        "o/p.opf": f'<p><title>Gulls</title>{items}<itemref idref="b"/><itemref idref="a"/></p>',
        "o/a.xhtml": "<html><body><p>The end.</p></body></html>",
        "o/b c.xhtml": "<html><body><h1>One</h1><p>It began.</p></body></html>",
    }
    assert text_of(zipped(book), "gulls.epub") == "# One\nIt began.\nThe end."


def test_an_email_is_decoded_and_names_an_attachment_that_it_cannot_read():
    mail = (
        "Subject: =?utf-8?q?Caf=C3=A9?=\nDate: Sun, 4 May 2031 10:00:00 +0000\n"
        'Content-Type: multipart/mixed; boundary="x"\n\n--x\n'
        "Content-Type: text/plain; charset=iso-8859-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\nIt costs =A347.\n--x\n"
        'Content-Disposition: attachment; filename="bill.pdf"\n\n%PDF\n--x--\n'
    )
    document = read(mail, "bill.eml")
    assert (document.title, document.date) == ("Café", "2031-05-04")
    assert document.blocks[-1].text == "It costs £47." and "bill.pdf" in document.notes[0]


def test_a_notebook_gives_its_text_code_and_output_and_no_image():
    output = {"data": {"text/plain": ["47"], "image/png": "AAAA"}, "output_type": "execute_result"}
    cells = [
        {"cell_type": "markdown", "source": ["# Tolls\n", "By year."]},
        {"cell_type": "code", "source": "sum(tolls)", "outputs": [output]},
    ]
    text = text_of(json.dumps({"cells": cells, "metadata": {}}), "tolls.ipynb")
    assert all(part in text for part in ("# Tolls", "sum(tolls)", "47")) and "AAAA" not in text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"No Word file.", "is no DOCX file"),
        ("a.docx", saved(docx.Document())[:2000], "not saved to its end"),
        ("a.docx", zipped({"word/document.xml": "<"}), "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.odt", zipped({"content.xml": "", "META-INF/manifest.xml": "encryption-data"}), "passw"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as DOCX"),
        ("a.zip", zipped({"a.txt": "a"}), "unpack it"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, name)
