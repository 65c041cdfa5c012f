"""Excel's workbooks: every sheet that is shown, with each formula's last value."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries

from breezed.documents import grid
from breezed.documents.document import Block, Document, Paragraph, Raw
from breezed.documents.figures import raised
from breezed.documents.office import drawings
from breezed.documents.office.number_formats import in_full, shown
from breezed.documents.office.package import mended, name_of, parsed
from breezed.documents.omissions import Omissions
from breezed.documents.ranges import as_ranges

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row r="(\d+)"[^>]* hidden="(?:1|true)"')
# A formula with no value after it, as in a file that a program wrote and Excel never opened.
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_RAISED_RUN = re.compile(rb'(val="superscript"(?:(?!</r>).){0,400}?<t[^>]*>)([^<&]{1,20})')


def read(raw: Raw) -> Document:
    package, omissions = mended(raw.data, _mend), Omissions()
    with warnings.catch_warnings(action="ignore"):  # Of features that it would not save again.
        book: Any = openpyxl.load_workbook(
            package, read_only=True, data_only=True, keep_links=False
        )
    archive, sheets, notes, remarks = zipfile.ZipFile(package), [], [], []
    for sheet in book.worksheets:
        # openpyxl tells of merged cells only when it loads a whole workbook, at ten times the cost.
        markup = archive.read(sheet._worksheet_path)
        merged = [range_boundaries(cells.decode()) for cells in _MERGED.findall(markup)]
        areas = [
            grid.Area(top or 1, bottom or 1, left or 1, right or 1)
            for left, top, right, bottom in merged
        ]
        is_hidden, beside = sheet.sheet_state != "visible", list[Block]()
        with omissions.guarding("drawing"):
            beside += () if is_hidden else _beside(archive, sheet._worksheet_path, omissions)
        sheets.append(grid.Sheet(sheet.title, _rows(sheet), areas, is_hidden, beside))
        if _UNCOMPUTED.search(markup) and b't="str"' not in markup:
            notes.append(f"formulas in {sheet.title} have no value yet; open the file and save it")
        if not is_hidden and (hidden := _HIDDEN_ROW.findall(markup)):
            rows = as_ranges("row", map(int, hidden))
            remarks.append(f"what is hidden or filtered out in {sheet.title} was read too ({rows})")
    return omissions.told_in(grid.workbook(sheets, notes, remarks))


def _mend(name: str, content: bytes) -> bytes:
    """Only number formats matter here, and openpyxl refuses fonts and fills that Excel takes."""
    if b'"superscript"' in content and not name.endswith("styles.xml"):
        return _RAISED_RUN.sub(lambda run: run[1] + raised(run[2].decode()).encode(), content)
    if not name.endswith("styles.xml"):
        return content
    styles = parsed(content)
    for part in list(styles):
        if name_of(part) not in ("numFmts", "cellXfs"):
            styles.remove(part)
    for style in styles.iterfind("{*}cellXfs/*"):
        number_format = style.get("numFmtId", "0")
        style.clear()
        style.set("numFmtId", number_format)
    return bytes(etree.tostring(styles))


def _rows(sheet: Any) -> Iterator[grid.Row]:
    sheet.reset_dimensions()  # Some programs declare a size that is too small.
    for number, row in enumerate(sheet.iter_rows(), 1):
        texts = [shown(cell.value, _format_of(cell)) for cell in row]
        yield grid.Row(number, texts, [in_full(cell.value) for cell in row])


def _format_of(cell: Any) -> str:
    try:
        return str(cell.number_format or "")
    except IndexError:  # It names a style that the file does not have.
        return ""


def _beside(archive: zipfile.ZipFile, sheet: str, omissions: Omissions) -> Iterator[Block]:
    """A sheet's comments and text boxes. Its charts only show its cells again."""
    links = get_rels_path(sheet)
    for link in get_dependents(archive, links) if links in archive.namelist() else ():
        kind = link.Type.rpartition("/")[2]
        if kind == "comments":
            for comment in parsed(archive.read(link.target)).iter("{*}comment"):
                text = "".join(run.text or "" for run in comment.iter("{*}t")).strip()
                yield Paragraph(f"Comment on {comment.get('ref')}: {text}")
        elif kind == "drawing":
            drawing = parsed(archive.read(link.target))
            omissions.add("picture", len(drawing.findall(".//{*}pic")))
            texts = map(drawings.text_of, drawing.iter("{*}txBody"))
            yield from (Paragraph(text) for text in texts if text)
