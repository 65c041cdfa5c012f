"""Knows a table's own rows of sums by their arithmetic, in whatever language they are labelled.

That a row equals the sum of those above it may be chance, as with 1, 2, 3. So it counts as a row
of sums only with a second sign:

- it is empty where the other rows are filled, or it adds up in several columns;
- it is the table's first or last row, and the sum of three or more;
- it and others like it divide the whole table among them.
"""

from collections.abc import Sequence
from decimal import Decimal
from statistics import median
from typing import NamedTuple

LEAST_ADDED = 3  # Rows, for a sum that has no other sign than its place.
STALE_ROWS = 5
STALE_SHARE = Decimal("0.25")  # How far a sum may be off where rows changed after it was typed.


class Row(NamedTuple):
    """A row that has figures."""

    at: int
    values: list[Decimal | None]  # One for each column of figures.
    slack: list[Decimal]  # How much each may have been rounded by.
    stands_out: bool  # It is empty where other rows have a name, a date or a number.
    follows_a_break: bool  # A row without figures, such as a part's name, comes before it.


class Found(NamedTuple):
    sums: set[int]  # And averages and the like, beside a sum.
    doubtful: int | None  # A last row that is nearly the sum of the others.


def own_sums(rows: list[Row]) -> Found:
    """The rows that only sum up others. A sum may stand below its rows, or above them."""
    sums = _either_way(rows)
    # The sum of all may stand at one end, while each part's stands at the other.
    for end, rest in ((rows[-1], rows[:-1]), (rows[0], rows[1:])) if rows and not sums else ():
        parts = _either_way(rest)
        if parts and _summary_kind(end, [row for row in rest if row.at not in parts]) == "sum":
            sums = parts | {end.at}
    plain = [row for row in rows if row.at not in sums]
    is_doubtful = len(plain) > STALE_ROWS and plain[-1] is rows[-1] and _is_stale(plain)
    return Found(sums, rows[-1].at if is_doubtful else None)


def _either_way(rows: list[Row]) -> set[int]:
    # Read upward, a break lies after its row.
    breaks = [False, *(row.follows_a_break for row in rows[:0:-1])]
    upward = [
        row._replace(follows_a_break=own) for row, own in zip(rows[::-1], breaks, strict=False)
    ]
    return max(_downward(rows), _downward(upward), key=len)


def _downward(rows: list[Row]) -> set[int]:
    """Sums that stand below their rows. Averages and counts at the table's end go with them."""
    for tail in range(min(4, len(rows) - LEAST_ADDED), 0, -1):
        body = rows[:-tail]
        sums = _scan(body, is_eager=False, ends_the_table=False) if body else set()
        plain = [row for row in body if row.at not in sums]
        kinds = [_summary_kind(row, plain) for row in rows[-tail:]]
        is_signed = "sum" in kinds or all(row.stands_out for row in rows[-tail:])
        if all(kinds) and kinds != ["sum"] and is_signed and len(set(kinds)) == tail:
            return sums | {row.at for row in rows[-tail:]}
    wary, eager = _scan(rows, is_eager=False), _scan(rows, is_eager=True)
    divides_all = len(eager) > 1 and rows[-1].at in eager and 2 * len(eager) < len(rows)
    # Where a few prices recur, rows add up all the time. Then the sums are prices too.
    entries = {tuple(row.values) for row in rows if row.at not in eager}
    new = {tuple(row.values) for row in rows if row.at in eager} - entries
    is_telling = len(new) > 1 and 2 * len(new) > len(eager)
    return eager if divides_all and is_telling and len(eager) > len(wary) else wary


class _Running:
    """The sums of some rows."""

    def __init__(self, width: int) -> None:
        self.count, self.sums, self.slack = 0, [Decimal()] * width, [Decimal()] * width

    def add(self, row: Row) -> None:
        self.count += 1
        for at, value in enumerate(row.values):
            if value is not None:
                self.sums[at] += value
                self.slack[at] += row.slack[at] ** 2

    def compare(self, row: Row) -> tuple[int, int]:
        """In how many columns the row is their sum, and in how many it is not."""
        fits = [
            value == total or (value - total) ** 2 <= min(2 * (slack + own**2), (value / 200) ** 2)
            for value, total, slack, own in zip(
                row.values, self.sums, self.slack, row.slack, strict=True
            )
            if value
        ]
        return sum(fits), len(fits) - sum(fits)


def _scan(rows: list[Row], *, is_eager: bool, ends_the_table: bool = True) -> set[int]:
    """With `is_eager`, any row that adds up is taken for a sum."""
    sums, width = set[int](), len(rows[0].values) if rows else 0
    # Since the last sum, since the last break, since the last sum of sums, and since the top.
    runs = [_Running(width) for _ in range(4)]
    for row in rows:
        if row.follows_a_break:
            runs[1] = _Running(width)
        is_last = ends_the_table and row is rows[-1]
        level = next(
            (at for at, run in enumerate(runs) if _is_sum(row, run, is_last, is_eager)), None
        )
        if level is None:
            for run in runs:
                run.add(row)
        else:
            sums.add(row.at)
            runs[0] = _Running(width)
            runs[2] = _Running(width) if level > 1 else runs[2]
    return sums


def _is_sum(row: Row, run: _Running, is_last: bool, is_eager: bool) -> bool:
    if run.count < (1 if row.stands_out else 2):
        return False
    fitting, differing = run.compare(row)
    if not fitting:
        return False
    if run.count >= LEAST_ADDED and (is_last or row.stands_out):
        return True  # Its other columns may be averages.
    is_signed = row.stands_out or is_eager or (fitting > 1 and run.count >= LEAST_ADDED)
    return is_signed and fitting > differing


def _summary_kind(row: Row, plain: Sequence[Row]) -> str:
    """What the row is of the others, in all of its columns. Empty if it is a row like them."""
    kinds = {"sum", "mean", "median", "lowest", "highest", "count"}
    for at, value in enumerate(row.values):
        if value is not None and (own := [v for r in plain if (v := r.values[at]) is not None]):
            total = sum(own, Decimal())
            worked = {"sum": total, "mean": total / len(own), "median": median(own)}
            worked |= {"lowest": min(own), "highest": max(own), "count": Decimal(len(own))}
            slack = max(row.slack[at], abs(value) / 10**12)
            kinds &= {kind for kind, result in worked.items() if abs(result - value) <= slack}
    return "sum" if "sum" in kinds else min(kinds, default="") if len(kinds) < 4 else ""


def _is_stale(rows: list[Row]) -> bool:
    """Whether the last row looks like a sum that has missed a cell or two."""
    for at, value in enumerate(rows[-1].values):
        own = [v for row in rows[:-1] if (v := row.values[at]) is not None]
        if value and own and abs(value) > 2 * median(map(abs, own)):
            is_near = abs(sum(own, Decimal()) - value) <= STALE_SHARE * abs(value)
            if is_near or (rows[-1].stands_out and abs(value) > 2 * max(map(abs, own))):
                return True
    return False
