"""A source's figures with their places: the Cells of its tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from breezed.checking.figures.labels import Label, label_of
from breezed.documents.cells import Cell, Column, columns_of, is_a_unit
from breezed.documents.figures import is_figure, is_year
from breezed.documents.headers import MOST_ROWS, headed, padded
from breezed.text.amounts import Amount, amounts
from breezed.text.facts import facts
from breezed.text.measures import MEASURES, Measure
from breezed.text.scales import scale_of
from breezed.text.words import fold, fold_in_place
from breezed_protocol.parts import QuotedTable

PERCENT = MEASURES["%"]
VALUE_CHARS = 30
CENT = 0.01
MOST_COLUMNS = 200  # A wider row is read as a line of text.
EXCERPT_ROWS, EXCERPT_COLUMNS, EXCERPT_CHARS = 6, 7, 80
_SCALE_NAMES = {10**3: " thousand", 10**6: " million", 10**9: " billion"}


@dataclass(frozen=True, eq=False)
class Place:
    """A figure of a source, and what names it. An empty cell is a place too."""

    amount: Amount | None  # With its scale, and without its sign.
    shown: str  # As it stands in the source.
    row: Label
    column: Label
    is_negative: bool = False
    line: int = 0  # Its row and its column in its grid.
    at: int = 0

    @property
    def years(self) -> frozenset[int]:
        return self.column.years or self.row.years

    @property
    def written(self) -> str:
        """With a scale or a unit that only the table's head names."""
        if not self.amount or any(map(str.isalpha, self.shown)):
            return self.shown
        unit = self.amount.unit.name if self.amount.unit else ""
        named = f" {unit}" if unit.isalpha() else ""
        return self.shown + _SCALE_NAMES.get(int(self.amount.scale), "") + named


@dataclass(eq=False)
class Grid:
    """A table's rows, and a line above them that may name their scale."""

    header: list[str]
    language: str
    title: str = ""
    caption: str = ""  # The sentence before it.
    rows: list[list[str]] = field(default_factory=list)

    @cached_property
    def depth(self) -> int:
        """How many of its rows go on with the header, which Markdown gives only one line."""

        def is_of_the_header(row: list[str]) -> bool:
            named = [cell for cell in row[1:] if cell]
            if not named:
                return bool(row and scale_of(row[0]))
            # Under a header that names every column, a row with a name of its own is data.
            if row[0] and self.header and all(self.header[1:]) and not all(map(is_a_unit, named)):
                return False
            return any(map(str.isalnum, "".join(named))) and not any(map(_is_a_value, named))

        if not any(_is_a_value(cell) for row in self.rows[: MOST_ROWS + 3] for cell in row[1:]):
            return 0
        return len(list(takewhile(is_of_the_header, self.rows[:MOST_ROWS])))

    @cached_property
    def head(self) -> list[list[str]]:
        """The lines of its header, each as wide as the table."""
        width = max(map(len, [self.header, *self.rows]))
        return padded(filter(any, [self.header, *self.rows[: self.depth]]), width)

    @cached_property
    def columns(self) -> list[Label]:
        labels = []
        for column in self._columns:
            levels = column.cells[0].headers if column.cells else ()
            *above, own = sorted(levels, key=lambda level: not is_a_unit(level)) or [""]
            labels.append(label_of(own, self.language, above))
        return _with_quarters(labels, self.language)

    def places(self, line: int) -> list[Place]:
        """Those of one row, which are made when they are first asked for."""
        if line not in self._places:
            self._places[line] = list(self._row_places(line)) if line >= self.depth else []
        return self._places[line]

    def statement(self, line: int) -> str:
        """A row as a sentence, each cell after the name of its column."""
        named = zip(self._names, self.rows[line], strict=False)
        return ", ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell) + "."

    def excerpt(self, marked: Sequence[tuple[int, int]]) -> QuotedTable:
        """The rows of these cells and their neighbours, under the header."""
        near = (line + step for step in (0, -1, 1) for line, _ in marked)
        lines = [line for line in dict.fromkeys(near) if self.depth <= line < len(self.rows)]
        lines = sorted(lines[:EXCERPT_ROWS])
        wanted = dict.fromkeys([0, *(at for _, at in marked), *range(len(self._names))])
        columns = sorted(list(wanted)[:EXCERPT_COLUMNS])

        def shown(row: Sequence[str]) -> list[str]:
            return ["".join(row[at : at + 1])[:EXCERPT_CHARS] for at in columns]

        return QuotedTable(
            shown(self._names),
            [shown(self.rows[line]) for line in lines],
            [
                (lines.index(line), columns.index(at))
                for line, at in marked
                if line in lines and at in columns
            ],
            self._title[:EXCERPT_CHARS] or None,
        )

    def row_label(self, line: int) -> Label:
        own = [
            text
            for at, text in enumerate(self.rows[line])
            if text and (not _is_a_value(text) or not at)
        ]
        return label_of(", ".join(own), self.language, self._sections[line])

    @cached_property
    def _names(self) -> list[str]:
        width = max(map(len, self.rows))
        return headed([_spread(line) for line in self.head], []).header or [""] * width

    @cached_property
    def _places(self) -> dict[int, list[Place]]:
        return {}

    @cached_property
    def _sections(self) -> list[list[str]]:
        """For each row, the heading of its group, which is a row with nothing but a name."""
        found, heading = [], list[str]()
        for line, row in enumerate(self.rows):
            if line >= self.depth and row and not any(row[1:]):
                heading = row[:1]
            found.append(heading)
        return found

    @cached_property
    def _columns(self) -> list[Column]:
        lines = [_spread(line) for line in self.head]
        return columns_of(replace(headed(lines, self.rows[self.depth :]), title=self._title))

    @cached_property
    def _title(self) -> str:
        """A scale that is alone on its line of the header is the whole table's, wherever it is."""
        named = ({*line[1:]} - {""} for line in self.head)
        lone = (cell for cells in named if len(cells) == 1 for cell in cells if scale_of(cell))
        return " ".join([*lone] or [self.title])

    @cached_property
    def _currencies(self) -> list[str]:
        """Accounts write the currency only in a column's first row and in its sum."""
        units = (
            Counter(cell.unit for cell in column.cells if cell.unit) for column in self._columns
        )
        usual = ("".join(unit for unit, _ in own.most_common(1)) for own in units)
        return [unit if unit in ("$", "€", "£", "¥") else "" for unit in usual]

    @cached_property
    def _has_whole_numbers(self) -> bool:
        values = (cell.value for column in self._columns[1:] for cell in column.cells)
        return any(value and value.as_tuple().exponent in (0, -1) for value in values)

    def _row_places(self, line: int) -> Iterator[Place]:
        row = self.row_label(line)
        for at, column in enumerate(self._columns):
            cell = column.cells[line - self.depth]
            if cell.value is not None:
                amount = self._amount(cell, column, row, at)
                yield Place(amount, cell.text, row, self.columns[at], cell.value < 0, line, at)
            elif at and not any(map(str.isalnum, cell.text)):
                yield Place(None, cell.text or "(empty)", row, self.columns[at], False, line, at)

    def _amount(self, cell: Cell, column: Column, row: Label, at: int) -> Amount:
        assert cell.value is not None
        read = next(iter(amounts(fold_in_place(cell.text), self.language)), Amount(0))
        value, step = abs(float(cell.value)), 10.0 ** int(cell.value.as_tuple().exponent)
        if column.is_ambiguous and read.digits:  # The table's language settles its decimal mark.
            value, step = read.value / read.scale, read.step / read.scale
        unit = MEASURES.get(fold(cell.unit)) or read.unit or _unit_of_row(row.text)
        scale = 1 if unit == PERCENT else scale_of(row.text) or cell.scale
        # A price among whole thousands has its cents, and none of the table's scale.
        if step == CENT and self._has_whole_numbers and not scale_of(column.name):
            scale = scale_of(row.text) or 1
        scale = int(read.scale) if read.scale > 1 else scale
        if not unit and scale > 1:
            unit = MEASURES.get(self._currencies[at])
        return Amount(value * scale, unit, step=step * scale, digits=read.digits, scale=scale)


def _is_a_value(text: str) -> bool:
    """Whether a cell is a figure such as "$361 million", and not a year or the unit "£000"."""
    if scale_of(text) and not any(digit in text for digit in "123456789"):
        return False
    if is_figure(text):
        return True
    found = amounts(fold_in_place(text)) if len(text) < VALUE_CHARS else []
    return len(found) == 1 and found[0].scale > 1 and not found[0].qualifier


def _unit_of_row(name: str) -> Measure | None:
    """As in "Natural gas (MWh)" or "Margin, %"."""
    last = name.rstrip(") ").rpartition("(")[2] if name.endswith(")") else ""
    return PERCENT if name.endswith(("%", "%)")) else MEASURES.get(fold(last))


def _with_quarters(columns: list[Label], language: str) -> list[Label]:
    """Four columns of one year that end in March, June, September and December are its quarters."""
    months = [
        next((part.number for part in facts(own.text, language).dates if part.kind == "month"), 0)
        for own in columns
    ]
    dated = [(own.years, month) for own, month in zip(columns, months, strict=True)]
    return [
        own._replace(text=f"{own.text} (Q{month // 3})", words=own.words | {f"q{month // 3}"})
        if month and all((own.years, end) in dated for end in (3, 6, 9, 12))
        else own
        for own, month in zip(columns, months, strict=True)
    ]


def _spread(line: Sequence[str]) -> list[str]:
    """A header's line in which a heading is repeated over each of the columns that it spans."""
    first, *rest = line
    named = [cell for cell in rest if cell]
    if len(named) > 1 and len(rest) % len(named) == 0:  # It may be centred over them.
        each = len(rest) // len(named)
        groups = [rest[at : at + each] for at in range(0, len(rest), each)]
        if all(sum(map(bool, group)) == 1 for group in groups):
            return [first, *(name for name in named for _ in range(each))]
    if len(named) == 1 and len(rest) > 1 and not is_year(named[0]):
        return [first, *named * len(rest)] if not scale_of(named[0]) else [first, *[""] * len(rest)]
    filled = [first]
    for cell in rest:
        is_repeated = len(filled) > 1 and not scale_of(filled[-1])
        filled.append(cell or (filled[-1] if is_repeated else ""))
    return filled
