"""CSV and TSV, however a spreadsheet saved them."""

import csv
import io
from collections.abc import Iterator

from breezed.documents import plain
from breezed.documents.document import Document, Raw, Unreadable
from breezed.documents.grid import Row, blocks_of
from breezed.limits import DOCUMENT_CHARS

SAMPLE_CHARS = 8000
DELIMITERS = "\t;|,"  # On a tie the earlier wins: a comma is the likeliest to be part of a cell.

csv.field_size_limit(DOCUMENT_CHARS)


def read(raw: Raw) -> Document:
    own = plain.text_of(raw)
    text, skipped = own.text, 0
    if text[:4].lower() == "sep=":  # Excel's hint, which it does not show as a row.
        text, skipped = text.partition("\n")[2], 1
    delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text[:SAMPLE_CHARS], candidate))
    if not (blocks := blocks_of(_rows(text, delimiter, skipped))):
        raise Unreadable("it is empty")
    return Document(blocks, remarks=own.remarks)


def _rows(text: str, delimiter: str, skipped_lines: int) -> Iterator[Row]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for number, cells in enumerate(reader, 1):
        end = reader.line_num
        # An open quote swallows the lines after it, and the lenient reader says nothing.
        if (end - start > 1 or end == len(lines)) and _has_open_quote(lines[start:end], delimiter):
            line = start + 1 + skipped_lines
            raise Unreadable(
                f"a quote that opens in line {line} is never closed; close or remove it"
            )
        start = end
        yield Row(number, cells)


def _has_open_quote(lines: list[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        # Within one line, text after a closing quote does no harm. Over several, the quote that
        # seems to close was meant to open another cell.
        return "end of data" in str(error) or (
            len(lines) > 1 and "".join(lines).count('"') % 2 == 1
        )
    return False


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows have the most common width, and that width."""
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in rows if len(row) > 1 and any(row)]
    return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))
