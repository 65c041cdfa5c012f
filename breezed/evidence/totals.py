"""Counts and totals over all of a table's rows, which a model would only guess from a part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from breezed.documents.cells import Cell, Column, columns_of, is_a_unit
from breezed.documents.document import Document, Table
from breezed.documents.figures import DOUBT
from breezed.documents.ranges import as_ranges
from breezed.documents.writing import row_line, table_head
from breezed.evidence import sums
from breezed.evidence.contain import contain, contain_line
from breezed.text.words import words

LEAST_ROWS = 10  # A model adds up fewer by itself, if it is shown their values.
NUMERIC_SHARE = 0.5  # Of a column's filled cells, so that some "n/a" leave it a column of figures.
MOST_UNITS = 4  # A column with more is no measure: "12 High Street".
FILLED_SHARE = 0.7  # Of a column, where a row that leaves it empty stands out.
MOST_TABLES = 3
MOST_COLUMNS = 12
MOST_GROUPS = 3
MOST_QUOTED = 8  # Further cells that were left out are named by their rows alone.
FEW_VALUES = 12  # A column with so few different values is a category, and each is counted.
CALCULATION = "No totals were computed for {}, as some of its rows are worked out from others."
_HEADER = ["Column", "Filled cells", "Total sum", "Average mean", "Median", "Lowest", "Highest"]


class Computed(NamedTuple):
    """What was worked out from one table."""

    passage: str
    caveats: list[str]  # What was left out or taken for granted. The passage has them too.


def computed(document: Document, question: str) -> list[Computed]:
    """The figures of each large table, and of its rows that the question singles out.

    There are none for a document of which only a part is at hand.
    """
    if document.size or document.is_cut or document.scans:
        return []
    tables = [t for t in _whole_tables(document) if len(t.rows) >= LEAST_ROWS or _hides_digits(t)]
    largest = sorted(tables, key=lambda table: -len(table.rows))[:MOST_TABLES]
    return [_Totals(table, is_alone=len(tables) == 1).computed(question) for table in largest]


def _whole_tables(document: Document) -> list[Table]:
    """A table that runs over several pages is one."""
    tables: list[Table] = []
    for block in document.blocks:
        if isinstance(block, Table) and block.continues and tables:
            tables[-1] = replace(tables[-1], rows=[*tables[-1].rows, *block.rows])
        elif isinstance(block, Table):
            tables.append(block)
    return tables


def _hides_digits(table: Table) -> bool:
    cells = (cell for column in columns_of(table) for cell in column.cells) if table.values else ()
    return any(cell.is_rounded for cell in cells)


def _is_of_figures(column: Column) -> bool:
    figures = [cell for cell in column.cells if cell.value is not None]
    filled = sum(bool(cell.text) for cell in column.cells)
    is_a_measure = len({cell.unit.lower() for cell in figures}) <= MOST_UNITS
    # Such as "01 May" or "00123".
    has_codes = any(cell.text[:1] == "0" and cell.text[1:2].isdecimal() for cell in figures)
    return (
        bool(figures) and len(figures) >= NUMERIC_SHARE * filled and is_a_measure and not has_codes
    )


def _without_strange_units(column: Column) -> Column:
    """Among plain figures, "692.12 CR" or "12 or so" may mean anything, and so is no figure."""
    units = Counter(cell.unit for cell in column.cells if cell.value is not None)
    strange = {
        unit for unit, n in units.items() if unit and 2 * n < units.total() and not is_a_unit(unit)
    }
    if not strange or len(units) > MOST_UNITS:
        return column
    return replace(
        column, cells=[replace(c, value=None) if c.unit in strange else c for c in column.cells]
    )


def _numbers(column: Column) -> list[float | None]:
    return [None if cell.value is None else float(cell.value) * cell.scale for cell in column.cells]


def _step(column: Column) -> float:
    """The size of the column's last written digit, by which each figure may have been rounded."""
    some = [cell for cell in column.cells[:1000] if cell.value is not None]
    sizes = (10.0 ** min(0, int(c.value.as_tuple().exponent)) * c.scale for c in some if c.value)
    return min(sizes, default=1)


class _Totals:
    def __init__(self, table: Table, *, is_alone: bool) -> None:
        self._table, self._is_alone, self._caveats = table, is_alone, list[str]()
        self._columns = [
            replace(column, name=contain_line(column.name, 60) or f"column {number}")
            for number, column in enumerate(columns_of(table), 1)
        ]
        self._columns = list(map(_without_strange_units, self._columns))
        self._figured = [column for column in self._columns if _is_of_figures(column)]
        self._added = self._figured[:MOST_COLUMNS]
        self._numbers = {column: _numbers(column) for column in self._added}

    def computed(self, question: str) -> Computed:
        self._leave_out_balances()
        if (rows := self._counted_rows()) is None:
            return Computed(why := contain(CALCULATION.format(self._name())), [why])
        if rest := self._figured[MOST_COLUMNS:]:
            self._caveats.append(f"The columns of figures from {rest[0].name} on are not added up.")
        for column in self._added:
            self._caveats += self._about(column, rows)
        opening = f"Computed by breezed from every row: {self._name()} has {len(rows)} rows."
        lines = [opening, *self._caveats, *self._summary(rows), *self._groups(rows, question)]
        return Computed(contain("\n".join(lines)), list(map(contain, self._caveats)))

    def _name(self) -> str:
        table = self._table
        if self._is_alone:
            return f"sheet {table.sheet}" if table.sheet else "the table"
        where = f"on page {table.page}" if table.page else f"at row {table.row_numbers[0]}"
        sheet = f" of sheet {table.sheet}" if table.sheet else ""
        return f"the table that begins {where}{sheet}"

    def _leave_out_balances(self) -> None:
        filled = {column: [n or 0 for n in numbers] for column, numbers in self._numbers.items()}
        for column in self._added[1:]:
            if sums.is_a_balance(
                self._numbers[column], [filled[c] for c in filled if c is not column]
            ):
                self._caveats.append(f"{column.name} is a running balance, and so has no total.")
                self._added.remove(column)

    def _counted_rows(self) -> list[int] | None:
        """The rows that are entries, and no sums, headers or notes. None if that is unclear."""
        table, every = self._table, range(len(self._table.rows))
        header_lines = [table.header, *map(list, zip(*table.levels, strict=False))]
        headers = [at for at in every if table.rows[at] in header_lines]
        with_figures = list(self._rows_with_figures(set(headers)))
        found = sums.own_sums(with_figures, list(map(_step, self._added)))
        if found.is_a_calculation:
            return None
        last = with_figures[-1].at if with_figures else len(every)
        figured = {row.at for row in with_figures}
        notes = [
            at
            for at in every
            if at not in figured and figured and len(set(table.rows[at]) - {""}) == 1
            if len(self._columns) > 2 or at > last
        ]
        for rows, why in (
            (sorted(found.sums), "as it equals the sum of other rows"),
            (headers, "as it repeats the header"),
            (notes, "as it holds only a name or a note"),
        ):
            if rows:
                why = why if len(rows) == 1 else why.replace("as it", "as each")
                self._caveats.append(f"Not counted, {why}: {self._listed(rows)}.")
        if found.doubtful is not None:
            self._caveats.append(
                f"Not counted, as it looks like a sum, though the other rows do not add up to it:"
                f" {self._listed([found.doubtful])}. If it is an entry, it has to be added."
            )
        left_out = {*found.sums, *headers, *notes, found.doubtful}
        return [at for at in every if at not in left_out]

    def _rows_with_figures(self, headers: set[int]) -> Iterator[sums.Row]:
        size = len(self._table.rows)
        usual = [
            column
            for column in self._columns
            if sum(bool(cell.text) for cell in column.cells) >= FILLED_SHARE * size
            if column not in self._figured or column is self._columns[0]
        ]
        is_numbered, follows_a_break = self._columns[0] in self._added, False
        for at, numbers in enumerate(zip(*(self._numbers[c] for c in self._added), strict=True)):
            if at in headers or all(number is None for number in numbers):
                follows_a_break = True
                continue
            lacks_its_number = is_numbered and numbers[0] is None
            stands_out = lacks_its_number or any(not column.cells[at].text for column in usual)
            yield sums.Row(
                at, tuple(number or 0 for number in numbers), stands_out, follows_a_break
            )
            follows_a_break = False

    def _listed(self, rows: Sequence[int], column: Column | None = None) -> str:
        """These rows, or their cells in one column, each by its number and its text."""

        def text(at: int) -> str:
            cells = [column.cells[at].text] if column else dict.fromkeys(self._table.rows[at])
            return contain_line(", ".join(filter(None, cells)), 50)

        numbers = self._table.row_numbers
        quoted = [f"row {numbers[at]} ({text(at)})" for at in rows[:MOST_QUOTED]]
        if rest := [numbers[at] for at in rows[MOST_QUOTED:]]:
            quoted.append(f"and {len(rest):,} more, in {as_ranges('row', rest)}")
        return "; ".join(quoted)

    def _about(self, column: Column, rows: list[int]) -> Iterator[str]:
        """What a reader must know of one column's total."""
        cells, name = {at: column.cells[at] for at in rows}, column.name
        if skipped := [at for at, cell in cells.items() if cell.text and cell.value is None]:
            yield f"Not added in {name}, as no figure: {self._listed(skipped, column)}."
        empty = [at for at, cell in cells.items() if not cell.text]
        if 0 < len(empty) <= (1 - FILLED_SHARE) * len(cells):  # More are meant to be empty.
            yield f"Empty in {name}: {as_ranges('row', (cells[at].row_number for at in empty))}."
        if doubted := [at for at, cell in cells.items() if DOUBT in cell.text]:
            yield f"Added in {name}, but hard to read in the scan: {self._listed(doubted, column)}."
        figures = [cell for cell in cells.values() if cell.value is not None]
        if column.is_ambiguous and any("." in cell.text for cell in figures):
            yield f'In {name}, the point is taken as the decimal mark, so that "1.200" is 1.2.'
        elif column.is_ambiguous:
            yield f'In {name}, the comma is taken to part thousands, so that "1,200" is 1200.'
        if any(cell.is_rounded for cell in figures):
            yield f"The sheet shows {name} rounded. Its full values were added."
        units = Counter(cell.unit.lower() for cell in figures)
        if len(units.keys() - {""}) > 1:
            yield f"{name} is in several units, and has a total for each."
        elif len(units) > 1 and units[""] > len(figures) / 2:
            marked = [at for at, cell in cells.items() if cell.value is not None and cell.unit]
            yield f"Added in {name} as if in the others' unit: {self._listed(marked, column)}."

    def _summary(self, rows: Sequence[int]) -> list[str]:
        lines = []
        for column in self._added:
            cells = [cell for at in rows if (cell := column.cells[at]).value is not None]
            by_unit: dict[str, list[Cell]] = defaultdict(list)
            is_mixed = len({cell.unit.lower() for cell in cells} - {""}) > 1
            for cell in cells:
                by_unit[cell.unit.lower() if is_mixed else ""].append(cell)
            lines += [_figures_of(column.name, own, is_mixed) for own in by_unit.values()]
        return [table_head(Table(_HEADER, [])), *lines] if lines else []

    def _groups(self, rows: list[int], question: str) -> Iterator[str]:
        """The rows by category, and the figures of those categories that the question names."""
        asked, named = f" {' '.join(words(question))} ", []
        for column in (column for column in self._columns if column not in self._figured):
            counts = Counter(filter(None, (column.cells[at].text for at in rows)))
            if 0 < len(counts) <= FEW_VALUES < len(rows):
                listed = (f"{contain_line(value, 40)} {n}" for value, n in counts.most_common())
                yield f"Rows by {column.name}: {', '.join(listed)}."
            named += [
                (column, value)
                for value, n in counts.items()
                if n > 1 and 1 < len(value) < 60 and f" {' '.join(words(value)) or '?'} " in asked
            ]
        for column, value in named[:MOST_GROUPS]:
            matching = [at for at in rows if column.cells[at].text.lower() == value.lower()]
            yield f"{len(matching)} rows have {value} as their {column.name}. Of those alone:"
            yield from self._summary(matching)


def _figures_of(name: str, cells: list[Cell], is_one_of_several: bool) -> str:
    scales = {cell.scale for cell in cells}
    scale = min(scales) if len(scales) == 1 else 1
    values = [cell.value * (cell.scale // scale) for cell in cells if cell.value is not None]
    unit = next((cell.unit for cell in cells if cell.unit), "no unit" if is_one_of_several else "")
    measure = [
        unit if is_one_of_several or unit not in name else "",
        f"× {scale:,}" if scale > 1 else "",
    ]
    label = f"{name} ({' '.join(filter(None, measure))})" if any(measure) else name
    total = sum(values, Decimal())
    mean = f"{total / len(values):.4f}".rstrip("0").rstrip(".")
    exact = (f"{own:f}" for own in (median(values), min(values), max(values)))
    return row_line([label, str(len(values)), f"{total:f}", mean, *exact])
