"""Which of a table's first rows are its header, and what they call each column."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, zip_longest

from breezed.documents.document import Table
from breezed.documents.figures import is_figure

MOST_ROWS = 5


def headed(
    header_rows: Sequence[Sequence[str]],
    rows: list[list[str]],
    join: Callable[[Iterable[str]], str] = " ".join,
) -> Table:
    """A table whose header rows have become one: "2025" above "Cars" gives "2025 Cars"."""
    columns = zip_longest(*header_rows, fillvalue="")
    levels = [list(dict.fromkeys(filter(None, column))) for column in columns]
    has_levels = any(len(own) > 1 for own in levels)
    return Table(list(map(join, levels)), rows, levels=levels if has_levels else [])


def header_depth(rows: Sequence[Sequence[str]]) -> int:
    """For rows in which a merged cell's text is repeated. A first row of figures is no header."""
    first = rows[0]
    if len(rows) < 2 or (first[0] and len(first) > 1 and all(map(is_figure, first[1:]))):
        return 0
    depth = 1
    while depth < min(MOST_ROWS, len(rows) - 1) and _is_refined(rows[depth - 1], rows[depth]):
        is_named = rows[depth][0] not in ("", rows[depth - 1][0])
        if is_named and depth > 1 and not any(map(is_figure, rows[depth + 1])):
            break  # The first row of a table of words.
        depth += 1
    return depth


def _is_refined(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether the lower row goes on with the header, as "Cars" and "Lorries" do under "2025"."""
    is_merged_down = bool(upper[0]) and upper[0] == lower[0]
    if any(map(is_figure, lower[1:])) and not (is_merged_down or not lower[0]):
        return False
    is_parted = any(
        above and above == beside and below != next_to
        for (above, beside), (below, next_to) in zip(pairwise(upper), pairwise(lower), strict=True)
    )
    is_units = not lower[0] and not any(map(is_figure, lower))
    return is_parted or is_units or (is_merged_down and not any(map(is_figure, lower[1:])))


def padded(rows: Iterable[list[str]], width: int) -> list[list[str]]:
    """The rows, with empty cells at the end of those that are narrower."""
    return [row + [""] * (width - len(row)) for row in rows]


def table_of(rows: list[list[str]], header_rows: int = 0) -> list[Table]:
    """A table of a text or a slide, if it has any text."""
    rows = [row for row in rows if any(row)]
    if not rows:
        return []
    rows = padded(rows, max(map(len, rows)))
    depth = min(header_rows, len(rows) - 1) or header_depth(rows)
    return [headed(rows[:depth], rows[depth:])]
