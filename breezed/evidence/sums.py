"""Knows a table's own rows of sums by their arithmetic, in whatever language they are labelled.

That a row equals the sum of those above it may be chance, as with 1, 2, 3. So it counts as a row
of sums only with a second sign:

- it is empty where the other rows are filled, or it adds up in several columns;
- it is the table's first or last row, and the sum of three or more;
- it and others like it divide the whole table among them.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum, isclose
from operator import add, sub
from statistics import median
from typing import NamedTuple

LEAST_ADDED = 3  # Rows, for a sum that has no other sign than its place.
MOST_CLOSING = 4  # Rows at a table's end, such as its sum, its mean and its count.
MOST_IN_A_PART = 5000
ROUNDED_SHARE = 0.005  # How far rounding may move a sum, at most.
SMALL = 20  # Numbers up to this add up by chance too often.
SAMPLE_ROWS = 500
STALE_ROWS = 5
STALE_SHARE = 0.25  # How far a sum may be off where rows changed after it was typed.
Values = Sequence[float]  # One for each column of figures. An empty cell is 0.


class Row(NamedTuple):
    """A row that has figures."""

    at: int
    values: Values
    stands_out: bool  # It is empty where other rows have a name, a date or a number.
    follows_a_break: bool  # A row without figures, such as a part's name, comes before it.


class Found(NamedTuple):
    sums: set[int]  # And averages and the like, beside a sum.
    doubtful: int | None = None  # A last row that is nearly the sum of the others.
    # Some rows are worked out from others in another way, as a profit is. No total is then of use.
    is_a_calculation: bool = False


def own_sums(rows: list[Row], steps: Values) -> Found:
    """The rows that only sum up others. `steps` are the columns' last written digits, as 0.01."""
    if len(rows) <= LEAST_ADDED:
        return Found(set())
    finder = _Finder(steps)
    sums = finder.either_way(rows)
    # The sum of all may stand at one end, while each part's stands at the other.
    for end, rest in () if sums else ((rows[-1], rows[:-1]), (rows[0], rows[1:])):
        parts = finder.either_way(rest)
        if parts and finder.kind_of(end, [row for row in rest if row.at not in parts]) == "sum":
            sums = parts | {end.at}
    plain = [row for row in rows if row.at not in sums]
    if _has_a_difference(rows, sums) or _counts_twice(plain):
        return Found(sums, is_a_calculation=True)
    is_doubtful = len(plain) > STALE_ROWS and plain[-1] is rows[-1] and _is_stale(plain)
    return Found(sums, rows[-1].at if is_doubtful else None)


def is_a_balance(column: Sequence[float | None], others: Sequence[Values]) -> bool:
    """Whether each of a column's figures is the last one, changed by those in the other columns."""
    places = [at for at, value in enumerate(column[:SAMPLE_ROWS]) if value is not None]
    fitting = 0
    for last, at in pairwise(places):
        change = abs((column[at] or 0) - (column[last] or 0))
        moves = [
            fsum(other[start : start + at - last]) for other in others for start in (last + 1, last)
        ]
        sizes = [*moves, *map(sub, moves, moves[2:])]
        fitting += change > 0 and any(isclose(change, abs(size)) for size in sizes)
    # Among a few small numbers, one is often the difference of two others.
    is_varied = len({column[at] for at in places}) > 0.7 * len(places) > LEAST_ADDED
    changes = {(column[at] or 0) - (column[last] or 0) for last, at in pairwise(places)}
    return is_varied and len(changes) > 1 and fitting >= 0.75 * (len(places) - 1)


class _Finder:
    def __init__(self, steps: Values) -> None:
        self._steps = steps

    def either_way(self, rows: list[Row]) -> set[int]:
        """A sum may stand below its rows, or above them."""
        breaks = [False, *(row.follows_a_break for row in rows[:0:-1])]
        upward = [Row(*row[:-1], own) for row, own in zip(rows[::-1], breaks, strict=True)]
        return max(self._downward(rows), self._downward(upward), key=len)

    def _downward(self, rows: list[Row]) -> set[int]:
        wary = self._scan(rows, None)
        for size in range(min(MOST_CLOSING, len(rows) - LEAST_ADDED), 0, -1):
            closing, plain = rows[-size:], [row for row in rows[:-size] if row.at not in wary]
            kinds = (
                [self.kind_of(row, plain) for row in closing]
                if self.kind_of(closing[0], plain)
                else [""]
            )
            is_signed = "sum" in kinds or all(row.stands_out for row in closing)
            if all(kinds) and kinds != ["sum"] and is_signed and len(set(kinds)) == size:
                return wary | {row.at for row in closing}
        for least in (2, 1):  # A part may have only one row.
            eager = self._scan(rows, least)
            # Where a few prices recur, rows add up all the time. Then the sums are prices too.
            new = {row.values for row in rows if row.at in eager}
            new -= {row.values for row in rows if row.at not in eager}
            is_telling = len(new) > 1 and 3 * len(new) > len(eager)
            if rows[-1].at in eager and is_telling and len(eager) > len(wary):
                return eager
        return wary

    def _scan(self, rows: list[Row], least: int | None) -> set[int]:
        """With `least`, any row that is the sum of so many is taken for one, with no other sign."""
        sums, count = set[int](), 0
        total: Values = (0.0,) * len(self._steps)
        # As they stood at the last sum, the last break, the last sum of sums, and the top.
        starts = [(count, total)] * 4
        for row in rows:
            if row.follows_a_break:
                starts[1] = count, total
            is_last = row is rows[-1]
            for level, (then, before) in enumerate(starts):
                if level and starts[level - 1][0] == then:
                    continue
                if self._is_sum(row, list(map(sub, total, before)), count - then, is_last, least):
                    sums.add(row.at)
                    starts[0] = count, total
                    starts[2] = starts[0] if level > 1 else starts[2]
                    break
            else:
                count, total = count + 1, tuple(map(add, total, row.values))
                if least and count - starts[0][0] > MOST_IN_A_PART:
                    return set()
        return sums

    def _is_sum(self, row: Row, sums: Values, count: int, is_last: bool, least: int | None) -> bool:
        if count < (least or 2):
            return False
        fitting, differing = set[float](), 0
        # The sum of one row is a copy of it, which no rounding moves.
        steps_off = (count / 2 + 0.5) ** 0.5 if count > 1 else 0.01
        for value, total, step in zip(row.values, sums, self._steps, strict=True):
            if not value:
                continue
            off = abs(value - total)
            if off <= abs(value) * ROUNDED_SHARE and off <= step * steps_off:
                fitting.add(value)
            else:
                differing += 1
        if fitting and count >= LEAST_ADDED and (is_last or row.stands_out):
            return True  # Its other columns may be averages.
        in_several = not differing and sum(abs(value) > SMALL for value in fitting) > 1
        is_signed = least or row.stands_out or in_several
        return bool(is_signed) and len(fitting) > differing

    def kind_of(self, row: Row, plain: Sequence[Row]) -> str:
        """What the row is of the others, in all of its columns. Empty if it is a row like them."""
        kinds = {"sum", "mean", "median", "lowest", "highest", "count"}
        for at, value in enumerate(row.values):
            if (
                kinds
                and value
                and (own := [other.values[at] for other in plain if other.values[at]])
            ):
                total = fsum(own)
                worked = {"sum": total, "mean": total / len(own), "median": median(own)}
                worked |= {"lowest": min(own), "highest": max(own), "count": len(own)}
                slack = max(self._steps[at] / 2, abs(value) * 1e-12)
                kinds &= {kind for kind, result in worked.items() if abs(result - value) <= slack}
        if len(kinds) > 3:  # Rows that are all alike, or one of zeros.
            return ""
        return "sum" if "sum" in kinds else min(kinds, default="")


def _has_a_difference(rows: list[Row], sums: set[int]) -> bool:
    """Whether a row just after a sum is an earlier sum less that one, in all of its columns."""
    earlier: list[Row] = []
    for last, row in pairwise(rows):
        if last.at in sums:
            if any(row.values) and any(
                _are_close(list(map(sub, own.values, last.values)), row.values)
                for own in earlier[-3:]
            ):
                return True
            earlier.append(last)
    return False


def _counts_twice(rows: list[Row]) -> bool:
    """Whether an end row is half of all the rest, which must then hold sums that were not found."""
    totals = [fsum(column) for column in zip(*(row.values for row in rows), strict=True)]
    for end in (rows[0], rows[-1]) if len(rows) > 2 * STALE_ROWS else ():
        is_alone = sum(row.values == end.values for row in rows) == 1
        if is_alone and any(end.values) and _are_close([3 * value for value in end.values], totals):
            return True
    return False


def _are_close(one: Values, other: Values) -> bool:
    return all(map(isclose, one, other))


def _is_stale(rows: list[Row]) -> bool:
    """Whether the last row looks like a sum that has missed a cell or two."""
    for at, value in enumerate(rows[-1].values):
        own = [row.values[at] for row in rows[:-1] if row.values[at]]
        if len(own) >= STALE_ROWS and abs(value) > 2 * median(map(abs, own)):
            is_near = abs(fsum(own) - value) <= STALE_SHARE * abs(value)
            if is_near or (rows[-1].stands_out and abs(value) > 2 * max(map(abs, own))):
                return True
    return False
