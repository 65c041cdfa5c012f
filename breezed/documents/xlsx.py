"""Excel's workbooks: every sheet that is shown, with each formula's last value."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from breezed.documents import grid
from breezed.documents.cells import shown
from breezed.documents.document import Document, Raw

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
# A formula with no value after it, as in a file that a program wrote and Excel never opened.
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read(raw: Raw) -> Document:
    book: Any = openpyxl.load_workbook(io.BytesIO(raw.data), read_only=True, data_only=True)
    archive, sheets, notes = zipfile.ZipFile(io.BytesIO(raw.data)), [], []
    for sheet in book.worksheets:
        # openpyxl tells of merged cells only when it loads a whole workbook, at ten times the cost.
        markup = archive.read(sheet._worksheet_path)
        merged = [range_boundaries(cells.decode()) for cells in _MERGED.findall(markup)]
        areas = [
            grid.Area(top or 1, bottom or 1, left or 1, right or 1)
            for left, top, right, bottom in merged
        ]
        sheets.append(grid.Sheet(sheet.title, _rows(sheet), areas, sheet.sheet_state != "visible"))
        if _UNCOMPUTED.search(markup) and b't="str"' not in markup:
            notes.append(f"formulas in {sheet.title} have no value yet; open the file and save it")
    return grid.workbook(sheets, notes)


def _rows(sheet: Any) -> Iterator[grid.Row]:
    sheet.reset_dimensions()  # Some programs declare a size that is too small.
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield grid.Row(number, [shown(cell.value, cell.number_format or "") for cell in row])
