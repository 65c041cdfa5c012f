"""The Cell: a table's value with its row, its headers, its unit and its scale, from any format."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from breezed.documents.document import Table
from breezed.documents.figures import DOUBT, RAISED
from breezed.patterns import regex
from breezed.text.measures import MEASURES
from breezed.text.scales import IN_A_HEADING, scale_of

SCALE_NOTE = " (in "
_SHORT_SCALE = regex(r"([$€£]?) ?[kK]|([$€£]) [mM]")  # "12k" and "$4m". Alone, an m is a metre.
_CURRENCY = regex(
    r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)\b|(?i:dollars|euros?\b)|[元円]"
)
_IN_BRACKETS = regex(r"[(\[（]([^()\[\]（）]{1,12})[)\]）]$")
_PER_UNIT = regex(r"\bper\b|\bje\b|\bpar\b(?! value)", re.I)
_PLAIN_SIGNS = str.maketrans("−–▲△’", "----'")  # Japanese accounts mark a loss with a triangle.
_MARKS = regex(rf"(?<=[\d)% ])[{RAISED}*†‡]+$")
# A sign or a bracket, a unit before or after, and the digits with whatever parts them.
_WRITTEN = regex(
    r"(?P<open>[-+(]?) ?(?P<before>[^\d\s()+.,-]{0,4})\.?(?<![^\w$€£¥₹]\.) ?(?P<sign>[-+(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,30}\d)?(?:[eE][-+]?\d\d?)?)(?:[.,]-)?(?P<minus>-?) ?\)? ?"
    r"(?P<after>[^\d()+.,:/-][^\d()]{0,14}?[23]?)? ?\)?"
)
# By decimal mark: 1,234.5 or 1,23,456.5, and 1.234,5. A space only ever parts thousands.
_DIGITS = {
    mark: regex(
        rf"(?:[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}}){{1,6}}"
        rf"|[1-9]\d?(?:[{other}]\d\d){{1,4}}[{other}]\d{{3}}|\d{{0,20}})"
        rf"(?:[{mark}]\d{{1,20}})?(?:[eE][-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}


class Cell(msgspec.Struct, frozen=True, gc=False):
    """One cell of a table's body."""

    text: str  # As it is shown.
    row: str  # The row's name: its first cell that is no figure.
    row_number: int
    headers: tuple[str, ...]  # Above it, the outermost first.
    # As it is written, and so before its scale. A spreadsheet's is its number in full, which the
    # text may have rounded. None for a cell that holds no figure.
    value: Decimal | None = None
    unit: str = ""  # Such as "$", "%" or "kg", from the cell, else its column, else the title.
    scale: int = 1  # 1,000,000 under "(in millions)".
    is_rounded: bool = False  # The text leaves out digits that the value has.


class Column(msgspec.Struct, frozen=True, eq=False):
    """A column's cells, from the top down."""

    name: str
    cells: list[Cell]
    # Nothing told whether its "1.200" or "1,200" is twelve hundred, so a point is taken as decimal.
    is_ambiguous: bool


class _Written(msgspec.Struct, frozen=True, gc=False):
    digits: str
    is_negative: bool
    unit: str
    marks: str  # The decimal marks with which its digits can be read.


class _Given(NamedTuple):
    text: str
    written: _Written | None
    exact: str  # A spreadsheet's own number.


def is_a_unit(text: str) -> bool:
    """Whether a cell names only a unit or a scale, as in a row of units."""
    is_named = len(text) < 20 and bool(_unit_in(text) or scale_of(text))
    return is_named or text.lower() in MEASURES


def columns_of(table: Table) -> list[Column]:
    """All of a table's cells."""
    width = max(map(len, [table.header, *table.rows]))
    known = {text: _parsed(text) for text in {text for row in table.rows for text in row}}
    names = [next((text for text in row if text and not known[text]), "") for row in table.rows]
    columns = [
        [
            _Given(text := "".join(row[at : at + 1]), known.get(text), "".join(values[at : at + 1]))
            for row, values in zip_longest(table.rows, table.values, fillvalue=())
        ]
        for at in range(width)
    ]
    # "(Dollars in millions)" often stands over the rows' names, and then holds for every column.
    is_of_names = bool(columns) and 2 * sum(bool(own.written) for own in columns[0]) < len(names)
    head = " ".join([*table.header[:1], table.title]) if is_of_names else table.title
    # A column that does not show its decimal mark has the one that the other columns show.
    typed = [[own.written for own in column if own.written and not own.exact] for column in columns]
    marks = list(map(_decimal_mark, typed))
    usual = max(filter(None, marks), key=marks.count, default="")
    return [
        Column(
            "".join(table.header[at : at + 1]),
            list(_cells(table, at, column, names, head, marks[at] or usual or ".")),
            not (marks[at] or usual) and any(re.search("[.,]", own.digits) for own in typed[at]),
        )
        for at, column in enumerate(columns)
    ]


def scale_line(table: Table, caption: str) -> str:
    """The line of a table's title, its corner or its caption that names a scale. Empty if none."""
    return next(filter(scale_of, [*table.title.split("\n"), *table.header[:1], caption]), "")


def with_its_scale(cell: Cell, line: str) -> str:
    """A cell's text, such as "$14,189 (in millions)" where the `scale_line` holds for it."""
    if (scale := IN_A_HEADING.search(line)) and cell.scale == scale_of(line):
        return f"{cell.text}{SCALE_NOTE}{scale[0].lower()})"
    return cell.text


def _cells(
    table: Table, at: int, column: list[_Given], names: list[str], head: str, mark: str
) -> Iterator[Cell]:
    name = "".join(table.header[at : at + 1])
    headers = tuple(table.levels[at] if at < len(table.levels) else filter(None, [name]))
    own_scale, head_scale = scale_of(name), scale_of(head)
    column_unit = _unit_in(name) or (_money_in(head) if head_scale else "")
    for number, row, (text, written, exact) in zip(table.row_numbers, names, column, strict=True):
        shown = _value(written, mark) if written else None
        unit, scale = _measure(written.unit) if written else ("", None)
        value, is_rounded = shown, False
        if exact:  # A spreadsheet keeps 12% as 0.12.
            value, scale = Decimal(exact).scaleb(2 if unit == "%" else 0), None
            readings = [_value(written, own) for own in written.marks] if written else [value]
            is_rounded = value not in readings
        if value is None:
            yield Cell(text, row, number, headers)
            continue
        unit = unit or column_unit
        is_per_unit = head_scale and _PER_UNIT.search(f"{row} {name}")  # "Per share".
        is_scaled = unit != "%" and not is_per_unit
        scale = scale or (is_scaled and (own_scale or head_scale)) or 1
        yield Cell(text, row, number, headers, value, unit, scale, is_rounded)


@functools.lru_cache(maxsize=256)
def _measure(suffix: str) -> tuple[str, int | None]:
    """The unit and the scale in what stands beside a figure, such as "$ bn"."""
    if short := _SHORT_SCALE.fullmatch(suffix):
        return short[1] or short[2] or "", 10**6 if short[2] else 1000
    scale = scale_of(suffix)
    return IN_A_HEADING.sub("", suffix).strip(". ") if scale else suffix, scale


def _money_in(heading: str) -> str:
    money = _CURRENCY.search(heading)
    names = {"dollars": "$", "euro": "€", "euros": "€"}
    return names.get(money[0].lower(), money[0]) if money else ""


def _unit_in(heading: str) -> str:
    if money := _money_in(heading):
        return money
    if "%" in heading:
        return "%"
    bracketed = _IN_BRACKETS.search(heading)
    is_a_unit = bracketed and not (scale_of(bracketed[1]) or bracketed[1].isdecimal())
    return bracketed[1] if bracketed and is_a_unit else ""


def _parsed(text: str) -> _Written | None:
    if len(text) > 60 or not any(map(str.isdecimal, text)):
        return None
    plain = text.removeprefix("'").replace(DOUBT, "")
    if not plain.isascii() or "*" in plain:
        plain = unicodedata.normalize("NFKC", _MARKS.sub("", plain))
        plain = plain.translate(_PLAIN_SIGNS)
    if not (found := _WRITTEN.fullmatch(plain.strip())):
        return None
    before, after = found["before"], (found["after"] or "").strip()
    # "A12", "SKU-8847" and "Item 7" are names, and "USD 12" is a figure.
    is_money = before.isupper() and after != "%" and f"{before} " in plain and len(before) in (2, 3)
    if before and not (is_money or before[-1] in "$€£¥₹" or before in ("kr", "Fr", "Rs")):
        return None
    marks = "".join(mark for mark, form in _DIGITS.items() if form.fullmatch(found["digits"]))
    signs = found["open"] + found["sign"] + found["minus"]
    is_negative = "-" in signs or "(" in signs
    return (
        _Written(found["digits"], is_negative, f"{before} {after}".strip(), marks)
        if marks
        else None
    )


def _decimal_mark(column: list[_Written]) -> str:
    """The mark that most of the column's figures can only be read with. Empty if none tells."""
    telling = Counter(own.marks for own in column if len(own.marks) == 1)
    return max(telling, key=telling.__getitem__, default="")


def _value(written: _Written, usual_mark: str) -> Decimal:
    mark = usual_mark if usual_mark in written.marks else written.marks
    plain = written.digits.translate(dict.fromkeys(map(ord, ".,' ".replace(mark, ""))))
    value = Decimal(plain.replace(mark, "."))
    return -value if written.is_negative else value
