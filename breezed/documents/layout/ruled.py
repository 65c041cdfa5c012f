"""Tables whose cells are drawn: lines that cross make a grid, and a missing one merges cells."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from breezed.documents.figures import is_figure, repeated_below
from breezed.documents.layout import assembling
from breezed.documents.layout.draft import Draft
from breezed.documents.layout.pieces import (
    CURRENCIES,
    Page,
    Piece,
    Rule,
    is_level,
    joined,
    lines_of,
    with_signs_joined,
)
from breezed.documents.layout.wrapping import Band, joined_rows

# In points.
SAME_PLACE = 3.0  # A double line is one line.
TOUCHING = 3.0
MOST_RULES = 600  # A page with more is a map or a drawing.
LEAST_FILLED = 0.25  # Of its cells. A chart's grid is emptier.
Place = tuple[int, int]  # A row and a column.


def merged(rules: list[Rule]) -> list[Rule]:
    """The rules, with those that continue one another as one."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at <= SAME_PLACE / 2:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    found: list[Rule] = []
    for level in levels:
        spans = sorted(rule[1:] for rule in level)
        start, end = spans[0]
        for following, its_end in spans:
            if following > end + TOUCHING:
                found.append(Rule(level[0].at, start, end))
                start = following
            end = max(end, its_end)
        found.append(Rule(level[0].at, start, end))
    return [rule for rule in found if rule.end - rule.start > 2 * TOUCHING]


def tables(page: Page) -> Iterator[Draft]:
    """The page's ruled tables. A piece is in one of them at most."""
    if not page.down or max(len(page.across), len(page.down)) > MOST_RULES:
        return
    grids = [_Grid(across, down) for across, down in _crossing(page.across, page.down)]
    free = page.pieces
    for grid in sorted(grids, key=lambda grid: grid.area):  # A frame may hold a table.
        if (inside := [piece for piece in free if grid.holds(piece)]) and (
            draft := grid.draft(inside, page)
        ):
            taken = set(draft.pieces)
            free = [piece for piece in free if piece not in taken]
            yield draft


def _crossing(across: list[Rule], down: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that touch one another."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in down:
        met = {
            other
            for other in across
            if rule.start - TOUCHING <= other.at <= rule.end + TOUCHING
            and other.start - TOUCHING <= rule.at <= other.end + TOUCHING
        }
        if not met:
            continue
        own, apart = [rule], []
        for group in groups:
            if met.isdisjoint(group[0]):
                apart.append(group)
            else:
                met, own = met | group[0], own + group[1]
        groups = [*apart, (met, own)]
    return [(list(met), own) for met, own in groups]


def _borders(rules: list[Rule], others: list[Rule]) -> list[float]:
    """Where the rules stand, and where the others end, since a table's sides may be open."""
    ends = min(rule.start for rule in others), max(rule.end for rule in others)
    places: list[float] = []
    for at in sorted([*(rule.at for rule in rules), *ends]):
        if not places or at - places[-1] > SAME_PLACE * 1.5:
            places.append(at)
    return places


def _drawn(rules: list[Rule], borders: list[float], others: list[float]) -> set[Place]:
    """Each (border, cell along it) where a rule runs."""
    middles = [(low + high) / 2 for low, high in pairwise(others)]
    return {
        (bisect(borders, rule.at) - 1, along)
        for rule in rules
        for along in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


class _Grid:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self._across, self._down = across, down
        self._xs, self._ys = _borders(down, across), _borders(across, down)
        self.area = (self._xs[-1] - self._xs[0]) * (self._ys[-1] - self._ys[0])

    def holds(self, piece: Piece) -> bool:
        return self._xs[0] < piece.x < self._xs[-1] and self._ys[0] < piece.y < self._ys[-1]

    def draft(self, pieces: list[Piece], page: Page) -> Draft | None:
        """None where the lines are a frame or a chart, or too few to tell the columns."""
        if len(self._xs) < 3 or len(self._ys) < 3:
            return None
        placed: dict[Place, list[Piece]] = defaultdict(list)
        for piece in pieces:
            placed[bisect(self._ys, piece.y) - 1, bisect(self._xs, piece.x) - 1].append(piece)
        areas = [
            (part, [piece for place in part for piece in placed.get(place, ())])
            for area in self._areas()
            for part in self._unmerged(area, placed)
        ]
        filled = [(area, own) for area, own in areas if own]
        rows = sorted({area[0][0] for area, _ in filled})
        columns = sorted({area[0][1] for area, _ in filled})
        if min(len(rows), len(columns)) < 2 or len(filled) < max(
            4, LEAST_FILLED * len(rows) * len(columns)
        ):
            return None
        if self._leaves_out_labels(pieces, page):
            return None
        if self._hides_columns(filled):
            draft = assembling.draft_of(assembling.table_lines(lines_of(pieces)), page.across)
            return draft and draft._replace(pieces=pieces)
        cells = {
            (row, column): own
            for area, own in filled
            for row, column in area
            if row == area[0][0] or repeated_below(own[0].text, column)
        }
        texts = [
            row
            for at in rows
            for row in _rows([cells.get((at, c), []) for c in columns], at == rows[0])
        ]
        return Draft(texts, pieces, [(self._xs[c], self._xs[c + 1]) for c in columns])

    def _areas(self) -> Iterator[list[Place]]:
        """The cells, each as the places of the grid that it covers."""
        tops, lefts = (
            _drawn(self._across, self._ys, self._xs),
            _drawn(self._down, self._xs, self._ys),
        )
        height, width, seen = len(self._ys) - 1, len(self._xs) - 1, set[Place]()
        for top in range(height):
            for left in range(width):
                if (top, left) in seen:
                    continue
                right, bottom = left + 1, top + 1
                while right < width and (right, top) not in lefts and (top, right) not in seen:
                    right += 1
                while bottom < height and not any(
                    (bottom, c) in tops or (c > left and (c, bottom) in lefts)
                    for c in range(left, right)
                ):
                    bottom += 1
                area = [(r, c) for r in range(top, bottom) for c in range(left, right)]
                seen.update(area)
                yield area

    def _unmerged(self, area: list[Place], placed: dict[Place, list[Piece]]) -> list[list[Place]]:
        """Where rules are only left out, the text shows that the cells are several."""
        if len(area) == 1:
            return [area]
        own = [(place, piece) for place in area for piece in placed.get(place, ())]
        xs, ys = self._xs, self._ys
        by_column = len({c for (_, c), _ in own}) > 1 and all(
            xs[c] - TOUCHING <= piece.left and piece.right <= xs[c + 1] + TOUCHING
            for (_, c), piece in own
        )
        rows = {r for (r, _), _ in own}
        starts = [placed[place][0].text for place in area if place in placed]
        by_row = (
            len(rows) > 1
            and all(
                ys[r] - TOUCHING <= p.top and p.bottom <= ys[r + 1] + TOUCHING for (r, _), p in own
            )
            and (len(rows) > 2 or any(map(is_figure, starts)) or by_column)
            and not any(text[0].islower() for text in starts[1:])
        )
        parts: dict[Place, list[Place]] = defaultdict(list)
        for r, c in area:
            parts[r if by_row else 0, c if by_column else 0].append((r, c))
        return list(parts.values())

    def _leaves_out_labels(self, pieces: list[Piece], page: Page) -> bool:
        """Whether only a table's figures are ruled, and the names of its rows stand beside them."""
        lines = lines_of(pieces)
        outside = [piece for piece in page.pieces if piece.right < self._xs[0] + TOUCHING]
        named = sum(
            any(is_level(line, piece) for piece in outside)
            for line in lines
            if is_figure(line.pieces[0].text) or line.pieces[0].text in CURRENCIES
        )
        return 2 * named > len(lines)

    @staticmethod
    def _hides_columns(cells: list[tuple[list[Place], list[Piece]]]) -> bool:
        """Whether figures stand side by side within its cells, with no rule between them."""
        crowded = sum(
            sum(is_figure(piece.text) for piece in line.pieces[1:]) > 0
            and len(list(with_signs_joined(line.pieces))) > 1
            for _, own in cells
            if len(own) > 1
            for line in lines_of(own)
        )
        return crowded > 2 and crowded > len(lines_of(p for _, own in cells for p in own)) / 2


def _rows(cells: list[list[Piece]], is_first: bool) -> list[list[str]]:
    """What lies between two rules: one row, unless each of its lines has figures of its own."""
    lines = [lines_of(own) for own in cells]
    texts = [
        [" ".join(piece.text for piece in with_signs_joined(line.pieces)) for line in own]
        for own in lines
    ]
    stacked = [sum(map(is_figure, own)) for own in texts[1:] if own]
    most = max(stacked, default=0)
    is_several = (
        most > 1 and len(texts[0]) >= most and 2 * sum(n > 1 for n in stacked) > len(stacked)
    )
    if not is_several or (is_first and most == 2):
        return [[joined(own) for own in texts]]
    column_of = {piece: at for at, own in reversed(list(enumerate(cells))) for piece in own}
    bands = []
    for line in lines_of(column_of):
        bands.append(band := Band(line, [[] for _ in cells]))
        for piece in line.pieces:
            band.cells[column_of[piece]].append(piece)
    return joined_rows(bands, [])
