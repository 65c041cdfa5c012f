"""Counts and totals over all of a table's rows, which a model would only guess from a part."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from statistics import median

from breezed.documents.document import Document, Table
from breezed.documents.writing import row_line
from breezed.evidence.contain import contain, contain_line
from breezed.patterns import regex
from breezed.text.words import words

LEAST_ROWS = 10  # A model adds up fewer by itself.
NUMERIC_SHARE = 0.8  # Of a column's filled cells, so that a few "n/a" leave it a column of figures.
MOST_TABLES = 3
MOST_COLUMNS = 12
MOST_GROUPS = 3
FEW_VALUES = 12  # A column with so few different values is a category, and each is counted.

_TOTAL_ROW = regex(r"(?:grand |sub-?)?totals?\b|sum(?:me)?$|gesamt|合[计計]|итого", re.I)
_DECORATION = regex(r"[$€£¥%\s'’]")
# By decimal mark: 1,234.5 and 1.234,5.
_FIGURES = {
    ".": regex(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3}){1,6}|\d{1,20})(?:\.\d{1,12})?(?:[eE][-+]?0?\d)?"),
    ",": regex(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3}){1,6}|\d{1,20})(?:,\d{1,12})?(?:[eE][-+]?0?\d)?"),
}


def computed(document: Document, question: str) -> list[str]:
    """A passage of figures for each large table, and for its rows that the question singles out."""
    tables = [b for b in document.blocks if isinstance(b, Table) and len(b.rows) >= LEAST_ROWS]
    largest = sorted(tables, key=lambda table: -len(table.rows))[:MOST_TABLES]
    return [contain(_of_table(table, question)) for table in largest if table.header]


def _of_table(table: Table, question: str) -> str:
    rows = [row for row in table.rows if not _TOTAL_ROW.match(next(filter(None, row), ""))]
    columns = [
        [row[at] if at < len(row) else "" for row in rows] for at in range(len(table.header))
    ]
    names = [contain_line(name, 60) or f"column {at + 1}" for at, name in enumerate(table.header)]
    where = f"sheet {table.sheet}" if table.sheet else "the table"
    lines = [f"Computed by breezed from every row: {where} has {len(rows)} rows."]
    if len(rows) < len(table.rows):
        lines.append("Its own rows of totals are not counted.")
    figures: dict[str, list[Decimal | None]] = {}
    for name, column in zip(names, columns, strict=True):
        counts = Counter(filter(None, column))
        if (values := _as_figures(column, name, lines)) and len(figures) < MOST_COLUMNS:
            figures[name] = values
        elif 0 < len(counts) <= FEW_VALUES < len(rows):
            listed = (f"{contain_line(value, 40)} {n}" for value, n in counts.most_common())
            lines.append(f"Rows by {name}: {', '.join(listed)}.")
    lines += _summary(figures, range(len(rows)))
    asked = f" {' '.join(words(question))} "
    named = [
        (name, column, value)
        for name, column in zip(names, columns, strict=True)
        if name not in figures
        for value, n in Counter(column).items()
        if n > 1 and 1 < len(value) < 60 and f" {' '.join(words(value)) or '?'} " in asked
    ]
    for name, column, value in named[:MOST_GROUPS]:
        matching = [at for at, cell in enumerate(column) if cell == value]
        lines.append(f"{len(matching)} rows have {value} as their {name}. Of those alone:")
        lines += _summary(figures, matching)
    return "\n".join(lines)


def _as_figures(column: list[str], name: str, notes: list[str]) -> list[Decimal | None]:
    """Empty unless it is a column of figures.

    Where both decimal marks fit, `notes` says which won.
    """
    cells = [
        _DECORATION.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-")
        for cell in column
    ]
    cells = [f"-{cell[1:-1]}" if cell[:1] + cell[-1:] == "()" else cell for cell in cells]
    fits = {mark: sum(bool(form.fullmatch(c)) for c in cells) for mark, form in _FIGURES.items()}
    mark = max(fits, key=fits.__getitem__)
    if not fits[mark] or fits[mark] < NUMERIC_SHARE * sum(map(bool, cells)):
        return []
    if fits["."] == fits[","] and any("." in cell or "," in cell for cell in cells):
        notes.append(f"In {name}, a point is taken as the decimal mark and a comma as thousands.")
    grouping = "," if mark == "." else "."
    return [
        Decimal(cell.replace(grouping, "").replace(mark, "."))
        if _FIGURES[mark].fullmatch(cell)
        else None
        for cell in cells
    ]


def _summary(figures: dict[str, list[Decimal | None]], rows: Sequence[int]) -> list[str]:
    lines = []
    for name, column in figures.items():
        if values := [value for at in rows if (value := column[at]) is not None]:
            total = sum(values, Decimal())
            mean = f"{total / len(values):.4f}".rstrip("0").rstrip(".")
            cells = (name, len(values), total, mean, median(values), min(values), max(values))
            lines.append(row_line([str(cell) for cell in cells]))
    header = ["Column", "Filled cells", "Total sum", "Average mean", "Median", "Lowest", "Highest"]
    return [row_line(header), "|---" * len(header) + "|", *lines] if lines else []
