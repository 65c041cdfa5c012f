"""Numbers of pages, rows or lines, as a reader would write them."""

from collections.abc import Iterable

MOST_RANGES = 12  # A longer list tells a reader nothing more.


def as_ranges(noun: str, numbers: Iterable[int]) -> str:
    """Such as "page 4" or "rows 3–9, 12"."""
    ordered = sorted(set(numbers))
    runs: list[list[int]] = []
    for number in ordered:
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    written = [str(low) if low == high else f"{low}–{high}" for low, high in runs]
    if len(written) > MOST_RANGES:
        written[MOST_RANGES - 2 : -1] = ["…"]
    return f"{noun}{'s' if len(ordered) > 1 else ''} {', '.join(written)}"
