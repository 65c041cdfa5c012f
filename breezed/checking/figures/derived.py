"""The figures that follow from two cells of a table: a change, a share or a sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Literal

from msgspec.structs import replace

from breezed.checking.figures.grids import PERCENT, Place
from breezed.checking.figures.labels import NAMED, Label
from breezed.text.amounts import Amount

MOST_CELLS = 12  # Of a row or a column. Among more, some result would match by chance.


@dataclass(frozen=True)
class Derived:
    """A figure that no cell holds."""

    kind: Literal["change", "difference", "share", "sum"]
    amount: Amount
    first: Place  # The earlier cell of a change, or the part of a share.
    second: Place

    @property
    def written(self) -> str:
        value = self.amount.value / self.amount.scale
        shown = f"{value:,.1f}%" if self.amount.unit == PERCENT else f"{value:,.10g}"
        return Place(self.amount, shown, Label(), Label()).written


def from_two_cells(cells: Sequence[Place], said: Label) -> Iterator[Derived]:
    """Of the cells of one row or one column, for those pairs that a claim may be speaking of."""
    usable = [cell for cell in cells if cell.amount]
    usable = sorted(usable, key=lambda cell: not cell.years & said.years)[:MOST_CELLS]
    for one, other in combinations(usable, 2):
        assert one.amount and other.amount
        if (one.amount.unit == PERCENT) != (other.amount.unit == PERCENT):
            continue
        if one.years and other.years and one.years != other.years:
            earlier, later = sorted((one, other), key=lambda cell: max(cell.years))
            if _is_the_period(earlier, later, usable, said):
                yield from _changes("change", earlier, later)
            if one.years <= said.years and other.years <= said.years:
                yield _sum(earlier, later)
        elif all(_is_named(cell, one, other, said) for cell in (one, other)):
            yield from (*_changes("difference", one, other), *_changes("difference", other, one))
            yield _sum(one, other)
    largest = max((cell.amount.value for cell in usable if cell.amount), default=0)
    for part, whole in permutations(usable, 2):
        assert part.amount and whole.amount
        is_like = part.years == whole.years and PERCENT not in (part.amount.unit, whole.amount.unit)
        is_meant = whole.amount.value == largest or _is_named(whole, part, whole, said)
        if is_like and whole.amount.value and is_meant:
            share = Amount(100 * part.amount.value / whole.amount.value, PERCENT)
            yield Derived("share", share, part, whole)


def has_risen(earlier: Place, later: Place) -> bool:
    """Accounts write costs below zero, and a cost that goes from (598) to (5,940) has risen."""
    assert earlier.amount and later.amount
    if earlier.is_negative != later.is_negative:
        return earlier.is_negative
    return later.amount.value > earlier.amount.value


def _is_the_period(earlier: Place, later: Place, cells: list[Place], said: Label) -> bool:
    """Two years name both ends. One names the end, and the start is the one before it."""
    if earlier.column.words != later.column.words and earlier.column.years:
        is_alike = earlier.column.words & later.column.words or not earlier.column.words
        if not is_alike:
            return False
    if said.years >= earlier.years | later.years:
        return True
    between = range(max(earlier.years) + 1, max(later.years))
    is_next = not any(max(cell.years) in between for cell in cells if cell.years)
    return is_next and (not said.years or said.years <= later.years)


def _is_named(cell: Place, one: Place, other: Place, said: Label) -> bool:
    """Whether the claim has words for this one of two cells that are not also the other's."""
    own, theirs = (
        place.column if one.line == other.line else place.row
        for place in (cell, other if cell is one else one)
    )
    return own.cover(said) >= NAMED and bool(own.hits(said) - theirs.all_words)


def _signed(cell: Place) -> float:
    assert cell.amount
    return -cell.amount.value if cell.is_negative else cell.amount.value


def _changes(kind: Literal["change", "difference"], start: Place, end: Place) -> Iterator[Derived]:
    assert start.amount and end.amount
    by = abs(_signed(end) - _signed(start))
    # Between two percentages it is in points, which people write in several ways.
    unit = None if end.amount.unit == PERCENT else end.amount.unit
    yield Derived(kind, Amount(by, unit, scale=end.amount.scale), start, end)
    if start.amount.value:
        yield Derived(kind, Amount(100 * by / start.amount.value, PERCENT), start, end)


def _sum(one: Place, other: Place) -> Derived:
    assert one.amount
    total = replace(one.amount, value=abs(_signed(one) + _signed(other)), digits="")
    return Derived("sum", total, one, other)
