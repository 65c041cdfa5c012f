"""The evidence sheet as a Word document."""

import io
from typing import Any

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt

from breezed.render.sheet import COLOURS, WIDTHS, Row, Sheet
from breezed.text.addresses import is_web_link

TABLE_MM = 277  # It fills an A4 page that lies on its side.


def as_docx(sheet: Sheet) -> bytes:
    document, written = Document(), io.BytesIO()
    about, page = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = sheet.title[:250], "breezed", ""
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    page.left_margin = page.right_margin = Mm(10)
    page.top_margin = page.bottom_margin = Mm(14)
    font = document.styles["Normal"].font
    font.name, font.size = "Arial", Pt(8)
    document.add_heading(sheet.title, 1)
    for line in sheet.summary:
        document.add_paragraph(line).paragraph_format.space_after = Pt(4)
    table = document.add_table(0, len(WIDTHS), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, WIDTHS, strict=True):
        column.width = Mm(TABLE_MM * width / 100)
    header = table.add_row()
    header._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Again on each page.
    for cell, name in zip(header.cells, Row._fields, strict=True):
        cell.paragraphs[0].add_run(name).bold = True
        _shade(cell, COLOURS["unchecked"])
    for row in sheet.rows:
        _fill(table.add_row(), row)
    document.save(written)
    return written.getvalue()


def _fill(line: Any, row: Row) -> None:
    line._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    for cell, (name, text) in zip(line.cells, row._asdict().items(), strict=True):
        run = cell.paragraphs[0].add_run(text)
        if name == "verdict":
            _shade(cell, row.colour)
        elif name == "url" and is_web_link(text):
            key = cell.part.relate_to(text, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link, run.underline = OxmlElement("w:hyperlink", {qn("r:id"): key}), True
            run._r.addprevious(link)
            link.append(run._r)


def _shade(cell: Any, colour: str) -> None:
    shade = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): colour})
    cell._tc.get_or_add_tcPr().append(shade)
