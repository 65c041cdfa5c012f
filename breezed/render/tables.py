"""A table of facts as Markdown, as CSV and as a workbook. Its texts stay texts in all three."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from breezed.patterns import regex
from breezed.render.verdicts import LABELS, kind_of
from breezed_protocol.parts import FactCell, FactTable, SourcesOutput

EMPTY = {"not-found": "not found", "failed": "not looked up"}
WAITING = "…"
WIDEST_COLUMN = 60
# An entity, since a backslash before a bracket opens a formula, and does not undo a backtick.
_MARKUP = regex(r"[\\`<\[\]【】]|&(?=#?\w+;)|\$(?![ (]?\d)|~(?=~)")
_EMPHASIS = regex(r"[|*]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = regex(r"(?![-+]\d[\d.,]*%?$)\s*[=+\-@＝＋－＠]")
_CONTROL = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def markdown_lines(table: FactTable) -> list[str]:
    """The header with its rule, and then one for each row. Each filled cell has its marker."""
    cells = {(cell.row, cell.column): cell for cell in table.cells}

    def shown(cell: FactCell | None) -> str:
        if cell and cell.value:
            return f"{literal(cell.value)} [{cell.n}]"
        return f"*{EMPTY[cell.state]}*" if cell else WAITING

    head = row_of(["", *map(literal, table.columns)]) + "|---" * (1 + len(table.columns)) + "|\n"
    columns = range(len(table.columns))
    rows = (
        row_of([literal(name), *(shown(cells.get((row, column))) for column in columns)])
        for row, name in enumerate(table.rows)
    )
    return [head, *rows]


def as_csv(table: FactTable, found: SourcesOutput) -> bytes:
    """Each column is followed by two for its sources and its verdicts."""
    records = list(_records(table, found))
    names = [own for name in table.columns for own in (name, f"{name}: source", f"{name}: check")]
    lines = [["", *names], *([name] for name in table.rows)]
    for at, (_, _, value, check, title, place, address, _) in enumerate(records):
        source = ", ".join(filter(None, (address or title, place)))
        lines[1 + at // len(table.columns)] += [value, source, check]
    return csv_of(lines)


def csv_of(lines: Iterable[Sequence[str]]) -> bytes:
    """No cell is a formula."""
    written = io.StringIO()
    safe = (
        [f"'{own}" if _FORMULA.match(own) else own for own in map(plain, line)] for line in lines
    )
    csv.writer(written).writerows(safe)
    return written.getvalue().encode("utf-8-sig")  # Excel reads any other as Latin-1.


def as_xlsx(table: FactTable, found: SourcesOutput) -> bytes:
    """One sheet for the table, and one with each cell's source."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    records, width = list(_records(table, found)), len(table.columns)
    # Whoever reads only the first sheet must not take a doubted value for a checked one.
    values = [
        own[2] if own[3] == LABELS["supported"] else f"{own[2]} ({own[3]})" if own[4] else own[2]
        for own in records
    ]
    rows = [[name, *values[at * width : (at + 1) * width]] for at, name in enumerate(table.rows)]
    legend = ["row", "column", "value", "check", "source", "place", "address", "quote"]
    book, written = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, lines in (("Table", [["", *table.columns], *rows]), ("Sources", [legend, *records])):
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append([plain(text) or None for text in line])
        for column in sheet.columns:
            longest = max(len(cell.value or "") for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(WIDEST_COLUMN, longest + 3)
            column[0].font = Font(bold=True)
            for cell in column:
                cell.data_type, cell.alignment = "s", Alignment(wrap_text=True, vertical="top")
        sheet.freeze_panes = "B2"
    book.save(written)
    return written.getvalue()


def _records(table: FactTable, found: SourcesOutput) -> Iterator[list[str]]:
    """For each cell: its row, column, value, check, source, place, address and quote."""
    cells = {(cell.row, cell.column): cell for cell in table.cells}
    citations = {citation.cell: citation for citation in found.citations}
    sources = {source.n: source for source in found.sources}
    for row, name in enumerate(table.rows):
        for column, heading in enumerate(table.columns):
            cell, cited = cells.get((row, column)), citations.get((row, column))
            if cell and cell.value and cited and (source := sources.get(cited.n)):
                place, address = cited.locator or "", source.url or source.path or ""
                about = [LABELS[kind_of(cited)], source.title, place, address, cited.quote or ""]
                yield [name, heading, cell.value, *about]
            else:
                state, cause = (cell.state, cell.cause) if cell else ("failed", "it was stopped")
                yield [name, heading, EMPTY.get(state, ""), cause or "", "", "", "", ""]


def row_of(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def literal(text: str) -> str:
    """Text for a cell in Markdown."""
    inert = _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))
    return _EMPHASIS.sub(r"\\\g<0>", inert)


def plain(text: str) -> str:
    """Without the characters that an office file cannot hold."""
    return _CONTROL.sub(" ", text)
