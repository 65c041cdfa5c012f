"""Decides which lines of a table are one row, where a cell's text was wrapped."""

import math
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from breezed.documents.figures import is_figure, is_year
from breezed.documents.layout.pieces import SOFT_HYPHEN, Line, Piece, Rule, joined

NEARER = 0.85  # Lines of one cell stand this much closer than rows do, where they differ at all.
MUCH_NEARER = 0.765
OVERLAPPING, FARTHEST = 0.7, 1.9  # From one line of a row to the next, in heights.
RULED_SHARE = 0.3  # With a rule under so many of its lines, a table's rules mark its rows.


class Band(NamedTuple):
    """One line of a table, with its pieces in their columns."""

    line: Line
    cells: list[list[Piece]]

    @property
    def texts(self) -> list[str]:
        return [" ".join(piece.text for piece in own) for own in self.cells]


def is_ruled_between(upper: Line, lower: Line, rules: list[Rule]) -> bool:
    """Whether a rule parts the two lines."""
    x = lower.pieces[0].x
    return any(upper.y < rule.at < lower.y and rule.start < x < rule.end for rule in rules)


def joined_rows(bands: list[Band], rules: list[Rule]) -> list[list[str]]:
    """The rows that these lines make."""
    if not bands:
        return []
    body = _Body(bands, rules)
    rows = [[0]]
    for at in range(1, len(bands)):
        if body.goes_on(rows[-1], at):
            rows[-1].append(at)
        else:
            rows.append([at])
    return [
        [joined(column) for column in zip(*(body.texts[at] for at in row), strict=True)]
        for row in rows
    ]


class _Body:
    def __init__(self, bands: list[Band], rules: list[Rule]) -> None:
        self._bands, self.texts = bands, [band.texts for band in bands]
        self._figures = [
            {at for at, text in enumerate(row) if text and (is_figure(text) or is_year(text))}
            for row in self.texts
        ]
        self._filled = [{at for at, text in enumerate(row) if text} for row in self.texts]
        pairs = list(pairwise(band.line for band in bands))
        self._ruled = [False, *(is_ruled_between(*pair, rules) for pair in pairs)]
        self._rules_mark_rows = sum(self._ruled) > max(1, RULED_SHARE * len(bands))
        self._steps = [0, *(lower.y - upper.y for upper, lower in pairs), math.inf]
        starts = [at for at in range(1, len(bands)) if self._is_full(at)]
        self._row_step = median(self._steps[at] for at in starts) if starts else 0
        self._edges = [
            max((own[-1].right for own in column if own), default=0)
            for column in zip(*(band.cells for band in bands), strict=True)
        ]

    def _is_full(self, at: int) -> bool:
        return 0 in self._filled[at] and len(self._filled[at]) > 1

    def goes_on(self, row: list[int], at: int) -> bool:
        """Whether line `at` belongs to the row that these lines have begun."""
        figures = set[int]().union(*(self._figures[line] for line in row))
        filled = set[int]().union(*(self._filled[line] for line in row))
        is_far = self._steps[at] > FARTHEST * self._bands[at].line.height
        if self._ruled[at] or figures & self._figures[at] or is_far:
            return False
        by_spacing = self._by_spacing(row, at, figures, filled)
        return self._by_text(row[-1], at, figures, filled) if by_spacing is None else by_spacing

    def _by_spacing(
        self, row: list[int], at: int, figures: set[int], filled: set[int]
    ) -> bool | None:
        """A line belongs with the neighbour that it is clearly nearer to. None if there is none."""
        step, following, shared = self._steps[at], self._steps[at + 1], filled & self._filled[at]
        is_overlapping = step < OVERLAPPING * self._bands[at].line.height
        if is_overlapping or (not shared and step < NEARER * self._row_step):
            return True  # One cell is centred on another's several lines.
        if not self._figures[at]:
            if figures and 0 not in shared and following < NEARER * step:
                return False  # The next row's figures stand at the foot of this cell.
            if shared and 0 not in self._filled[at] and step < NEARER * following < math.inf:
                return True
        if not figures and 0 not in filled and step < NEARER * self._steps[row[0]]:
            return True
        return None

    def _by_text(self, last: int, at: int, figures: set[int], filled: set[int]) -> bool:
        """Whether line `at` reads as the rest of line `last`."""
        upper, lower, shared = self.texts[last], self.texts[at], filled & self._filled[at]
        if not shared or (figures - {0} and self._figures[at] - {0}):
            return False
        if any(upper[column].endswith((SOFT_HYPHEN, ",")) for column in shared):
            return True
        step, first = self._steps[at], min(shared)
        if upper[first].endswith(":") and (filled == {0} or lower[first].endswith(":")):
            return False
        continues = lower[first][0].islower() or (lower[first][0] == "(" and not self._is_full(at))
        if len(filled) > 1 and self._is_full(at):  # Several cells wrap, or a new row begins.
            is_wrapped = continues and not figures and self._was_wrapped(last, at, 0)
            is_set_off = self._rules_mark_rows or step < NEARER * self._row_step
            is_a_rest = is_set_off and (continues or len(shared) < len(filled))
            has_measures = any(upper[c][:1].isdigit() and lower[c][0].isdigit() for c in shared)
            return not (self._figures[at] or has_measures) and (is_a_rest or is_wrapped)
        if continues and not self._starts_rows(first):
            return True
        if self._filled[at] == {0} and len(filled) > 1:  # The end of a label, or a new part's name.
            is_nearer = step < NEARER * min(self._steps[at + 1], self._row_step)
            return is_nearer and not lower[0].endswith(":")
        if filled == {0}:
            # A part's name may be as long as a wrapped label, but ends in no short word.
            is_open = len(upper[0].rpartition(" ")[2]) <= 4 and self._was_wrapped(last, at, 0)
            return is_open or step < MUCH_NEARER * self._row_step
        is_wrapped = all(self._was_wrapped(last, at, column) for column in shared)
        return not self._figures[at] and (self._rules_mark_rows or is_wrapped)

    def _starts_rows(self, column: int) -> bool:
        """Whether this column's cells begin in lower case anyway."""
        texts = [
            row[column] for at, row in enumerate(self.texts) if row[column] and self._is_full(at)
        ]
        return len(texts) > 2 and sum(text[0].islower() for text in texts) > 0.7 * len(texts)

    def _was_wrapped(self, upper: int, lower: int, column: int) -> bool:
        """Whether the lower line's first word had no room on the upper."""
        above, below = self._bands[upper].cells[column], self._bands[lower].cells[column]
        if not (above and below) or len(above[-1].words) < 2:
            return False
        _, left, right = below[0].words[0]
        return above[-1].right + right - left > self._edges[column] and len(above[-1].text) > 15
