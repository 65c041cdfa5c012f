"""Excel's older workbooks. A newer Office file with a password has the same outer form."""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import xlrd

from breezed.documents import grid
from breezed.documents.document import Document, Raw, Unreadable
from breezed.documents.office.number_formats import in_full, shown

PASSWORD = "it needs a password; save a copy without one"


def read(raw: Raw) -> Document:
    if "EncryptedPackage".encode("utf-16-le") in raw.data:
        raise Unreadable(PASSWORD)
    try:
        book = xlrd.open_workbook(
            file_contents=raw.data, formatting_info=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        other = "it is damaged, or in an old format of Office; save it as DOCX, XLSX or PPTX"
        raise Unreadable(PASSWORD if "encrypted" in str(error) else other) from None
    sheets = []
    for sheet in book.sheets():
        areas = [
            grid.Area(top + 1, end, left + 1, right) for top, end, left, right in sheet.merged_cells
        ]
        sheets.append(grid.Sheet(sheet.name, _rows(book, sheet), areas, bool(sheet.visibility)))
    return grid.workbook(sheets, [])


def _rows(book: Any, sheet: Any) -> Iterator[grid.Row]:
    def text_of(cell: Any) -> str:
        value, style = cell.value, book.format_map.get(book.xf_list[cell.xf_index].format_key)
        number_format = style.format_str if style else ""
        if cell.ctype == xlrd.XL_CELL_DATE and "[h" in number_format.lower():
            value = timedelta(value)
        elif cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment if value >= 1 else moment.time()
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code.get(value, "#N/A")
        return shown(value, number_format)

    for number, row in enumerate(sheet.get_rows(), 1):
        values = [in_full(c.value) if c.ctype == xlrd.XL_CELL_NUMBER else "" for c in row]
        yield grid.Row(number, list(map(text_of, row)), values)
