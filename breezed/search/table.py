"""A CSV file as ` | ` lines with its header first, so that the header travels with every row that is quoted."""

import csv
import io

from breezed.errors import UpstreamError

SAMPLE_CHARS = 8000
TITLE_ROWS = 10


def read_table(text: str) -> str:
    if text[:4].lower() == "sep=":  # Excel's hint.
        text = text.partition("\n")[2]
    try:
        rows = _rows(text, max("\t;|,", key=lambda delimiter: _regularity(_rows(text[:SAMPLE_CHARS], delimiter))))
    except csv.Error as error:
        raise UpstreamError(f"it is not valid CSV ({error})") from None
    width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    start = _header(rows[:TITLE_ROWS])
    above = [" ".join(filter(None, row)) for row in rows[:start]]
    return "\n".join([*above, *(" | ".join(row[:width]) for row in rows[start:])])


def _rows(text: str, delimiter: str) -> list[list[str]]:
    read = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [[" ".join(cell.split()) for cell in row] for row in read if any(map(str.strip, row))]


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    widths = [len(row) for row in rows if len(row) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))


def _header(rows: list[list[str]]) -> int:
    """The first row that names the most columns. Titles and notes above it fill few, and rows of data hold figures."""
    names = [sum(any(map(str.isalpha, cell)) or _is_year(cell) for cell in row[1:]) for row in rows]
    return names.index(max(names)) if rows else 0


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.startswith(("19", "20")) and cell.isdecimal()
