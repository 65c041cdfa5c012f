"""Finds where each figure of a claim stands in the sources, and whether the claim puts it there.

A figure's home is a cell, or a figure of a sentence, that has its value. A rival is another place
of the same row, column or sentence, which the claim names better than it names the home.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from breezed.checking.derived import Derived, from_two_cells
from breezed.checking.grids import PERCENT, Place
from breezed.checking.labels import NAMED, Label
from breezed.checking.lists import labels_of
from breezed.checking.reading import Sentence
from breezed.checking.statement import Figure, Statement
from breezed.text.amounts import Amount

MOST_HOMES = 20  # Of one figure, the best named first.
NAMED_ROWS = 6  # Between which a share or a sum is looked for.
TELLING_DIGITS = 3  # A shorter figure may stand in a source by chance.
NEIGHBOURS = 15
_SCALES = (1e3, 1e6, 1e9)


@dataclass
class Seat:
    """Where one figure of a claim belongs."""

    figure: Figure
    sentence: Sentence
    home: Place
    derived: Derived | None = None  # How it follows from the home and another cell.
    wrong_year: Place | None = None  # The place that has the claim's year, with another figure.
    rivals: list[Place] = field(default_factory=list)  # Those that the claim's words fit as well.
    is_beaten: bool = False  # They fit the first rival better.
    has_other_scale: bool = False
    lacks_scale: bool = False  # The claim has one, and the table names none.

    @property
    def amount(self) -> Amount | None:
        return self.derived.amount if self.derived else self.home.amount

    @property
    def is_cell(self) -> bool:
        return self.sentence.grid is not None

    @property
    def is_wrong(self) -> bool:
        return bool(self.wrong_year or self.is_beaten or self.has_other_scale)

    @property
    def relevance(self) -> int:
        """How many of the claim's words its place has."""
        said = self.figure.label
        return len(self.home.row.hits(said) | self.home.column.hits(said))

    @property
    def cover(self) -> float:
        """How well the claim names its row, or its column where the row is only a year."""
        return max(label.cover(self.figure.label) for label in (self.home.row, self.home.column))

    @property
    def unexplained(self) -> frozenset[str]:
        """The claim's words that its place lacks."""
        return self.figure.label.words - self.home.row.all_words - self.home.column.all_words

    def row_of(self, place: Place) -> Sentence:
        """The source's row that holds another place of its table."""
        return self.sentence.reading.sentences[self.sentence.at + place.line - self.sentence.line]


def seats(said: Statement, sentences: Sequence[Sentence]) -> tuple[list[Seat], list[Figure]]:
    """The best seat of each figure that has one, and the figures that have none."""
    found, homeless, naming = list[Seat](), list[Figure](), set[str]()
    for figure in sorted(said.figures, key=lambda figure: -len(figure.amount.digits)):
        if figure.amount.digits in naming and not figure.is_cell:
            continue  # It is a part of a name, as in "Scope 1" or "1–90 days".
        if seat := _best_seat(figure, said, sentences):
            found.append(seat)
            if seat.is_cell:
                naming |= seat.home.row.all_words | seat.home.column.all_words
        else:
            homeless.append(figure)
    found.sort(key=lambda seat: said.figures.index(seat.figure))
    _mark_swapped(found, said)
    return found, [own for own in homeless if own.is_cell or own.amount.digits not in naming]


def named_cell(figure: Figure, sentences: Sequence[Sentence]) -> Seat | None:
    """The one cell that a claim names by its row and its column, whatever figure it gives."""
    said = figure.label
    cells = [
        Seat(figure, row, place)
        for row in sentences
        if row.grid and row.stems & said.all_words
        for place in row.grid.places(row.line)
        if place.amount and _is_like(figure.amount, place.amount)
        if not (said.years and place.years) or place.years & said.years
        if place.row.cover(said) >= NAMED or place.row.years & said.years
    ]

    def fit(seat: Seat) -> tuple[float, float]:
        labels = (seat.home.row, seat.home.column)
        return seat.relevance + sum(label.cover(said) for label in labels), max(
            seat.home.years, default=0
        ) * (len(said.years) > 1)

    cells.sort(key=fit, reverse=True)
    if not cells or cells[0].cover < NAMED or (cells[1:] and fit(cells[0]) == fit(cells[1])):
        return None
    best = cells[0]
    if len(said.years) > 1 and not figure.has_own_years:  # It speaks of a change.
        changes = _derived(best.sentence, said, [])
        best.derived = next((own for own in changes if own.kind == "change"), None)
    return best


def _best_seat(figure: Figure, said: Statement, sentences: Sequence[Sentence]) -> Seat | None:
    homes = list(_homes(figure, sentences))
    # A cell with no year may hold a change, whose direction is known only from the two years' own.
    if not any(
        seat.is_cell and (seat.home.years or figure.is_cell) and seat.relevance for seat in homes
    ):
        homes += _worked_out(figure, sentences)
    exact = [seat for seat in homes if _is_exact(figure.amount, seat.amount)]
    homes = sorted(exact or homes, key=lambda seat: -seat.relevance)[:MOST_HOMES]
    wanted = figure.label.words
    is_from_prose = any(not own.grid and 2 * len(own.stems & wanted) > len(wanted) for own in sentences)
    is_telling = len(figure.amount.digits.strip("0.,")) >= TELLING_DIGITS
    homes = [
        _contested(seat, said)
        for seat in homes
        if seat.relevance
        or is_telling
        or seat.sentence.facts.language != said.facts.language
        or (seat.is_cell and not (seat.derived or is_from_prose))
    ]
    most = max((seat.relevance for seat in homes), default=0)

    def merit(seat: Seat) -> tuple[bool, bool, bool, float]:
        # A place that is much less to the point excuses nothing: the figure is there by chance.
        is_to_the_point = 2 * seat.relevance >= most or (seat.is_cell and seat.cover >= NAMED)
        is_named_cell = seat.is_cell and (seat.cover >= NAMED or seat.relevance == most)
        is_a_change = bool(seat.derived and seat.derived.kind == "change")
        nearness = seat.relevance + seat.cover + (1 if is_a_change else -bool(seat.derived))
        return is_to_the_point, not seat.is_wrong, is_named_cell, nearness

    return max(homes, key=merit, default=None)


def _is_exact(said: Amount, there: Amount | None) -> bool:
    """But for rounding. "About" is called on only where no figure comes that close."""
    return there is not None and replace(said, qualifier=None).matches(there)


def _is_like(said: Amount, there: Amount) -> bool:
    """A cell's unit is often left unsaid. A percentage is none of an amount that has a scale."""
    if said.unit and there.unit:
        return said.unit.kind == there.unit.kind
    return not (PERCENT in (said.unit, there.unit) and max(said.scale, there.scale) > 1)


def _homes(figure: Figure, sentences: Sequence[Sentence]) -> Iterator[Seat]:
    for sentence in sentences:
        if sentence.grid:
            for place in sentence.grid.places(sentence.line):
                if place.amount and (seat := _in_a_cell(figure, sentence, place, place.amount)):
                    yield seat
        elif any(map(figure.amount.matches, sentence.facts.amounts)):
            for place in _in_prose(sentence):
                if place.amount and figure.amount.matches(place.amount):
                    yield Seat(figure, sentence, place)


def _in_a_cell(figure: Figure, row: Sentence, place: Place, there: Amount) -> Seat | None:
    said, seat = figure.amount, Seat(figure, row, place)
    if not _is_like(said, there):
        return None
    if said.matches(there):
        return seat
    shown = replace(there, value=there.value / there.scale, scale=1)
    if not any(said.matches(_scaled(shown, scale)) for scale in (1, *_SCALES)):
        return None
    if there.scale == 1:
        seat.lacks_scale = True
        return seat if said.scale > 1 else None
    if said.scale > 1:
        seat.has_other_scale = True
    elif not said.matches(shown):
        return None
    else:  # A row's scale may stand above its table, and a table's may not hold for a count.
        seat.has_other_scale = bool(said.unit) and not figure.is_cell and not figure.names_scale
    return seat


def _scaled(amount: Amount, scale: float) -> Amount:
    return replace(amount, value=amount.value * scale, scale=scale)


def _in_prose(sentence: Sentence) -> list[Place]:
    """A sentence as a row, whose columns are what its lists and years tell apart."""
    said, labels = sentence.facts, labels_of(sentence.facts)
    apart = frozenset[str]().union(*(label.words for label in labels.values()))
    row = Label(said.text, frozenset(said.stems) - apart)
    return [
        Place(amount, said.written(amount), row, labels.get(amount, Label()), at=at)
        for at, amount in enumerate(said.amounts)
    ]


def _worked_out(figure: Figure, sentences: Sequence[Sentence]) -> Iterator[Seat]:
    if figure.amount.qualifier in ("above", "below") or figure.amount.is_year:
        return  # Some result would always lie on its side.
    said = figure.label
    rows = [row for row in sentences if row.grid and row.grid.places(row.line)]
    named = sorted(rows, key=lambda row: -_fit(row, said))[:NAMED_ROWS]
    for row in rows:
        # The last row of a table is often its sum, of which a share may be taken unnamed.
        others = [own for own in rows if own.grid is row.grid][-1:] if row in named else []
        others += [own for own in named if own.grid is row.grid] if row in named else []
        for derived in _derived(row, said, others):
            place = derived.second if derived.kind == "change" else derived.first
            if place.line == row.line and (seat := _in_a_cell(figure, row, place, derived.amount)):
                if not seat.has_other_scale:
                    seat.derived = derived
                    yield seat


def _fit(row: Sentence, said: Label) -> float:
    assert row.grid
    label = row.grid.places(row.line)[0].row
    return len(label.hits(said)) + label.cover(said) + label.overlap_in_time(said)


def _derived(row: Sentence, said: Label, others: Sequence[Sentence]) -> Iterator[Derived]:
    """From two cells of this row, or from one of them and that of another row below or above."""
    assert row.grid
    own = row.grid.places(row.line)
    yield from from_two_cells(own, said)
    lines = dict.fromkeys([row.line, *(other.line for other in others)])
    cells = [place for line in lines for place in row.grid.places(line)]
    for at in (place.at for place in own) if others else ():
        yield from from_two_cells([place for place in cells if place.at == at], said)


def _contested(seat: Seat, said: Statement) -> Seat:
    """With what the other places of its row and its column have against it."""
    wanted, ranked = seat.figure.label, list[tuple[float, Place]]()
    is_dated = seat.figure.has_own_years or seat.figure.is_cell
    others = [figure for figure in said.figures if figure is not seat.figure]
    for place in _contenders(seat):
        is_beside = place.line == seat.home.line
        theirs, ours = (own.column if is_beside else own.row for own in (place, seat.home))
        is_taken = any(_holds(place, figure, seat) for figure in others)
        timing = theirs.overlap_in_time(wanted) - ours.overlap_in_time(wanted)
        if timing > 0 and not (ours.years or seat.is_cell or is_taken):
            ranked.append((0, place))  # "7 in 2019, against 5 a year before."
        elif timing > 0 and ours.years and (is_dated or not is_taken):
            if not seat.wrong_year or theirs.all_words == ours.all_words:
                seat.wrong_year = place
        elif timing >= 0 and (seat.figure.is_cell or not is_taken):
            lead = _lead(theirs, ours, wanted)
            ranked += [(lead, place)] if lead is not None else []
    ranked.sort(key=lambda pair: -pair[0])
    seat.rivals = [place for _, place in ranked]
    seat.is_beaten = bool(ranked) and ranked[0][0] >= 1
    return seat


def _contenders(seat: Seat) -> Iterator[Place]:
    """The other places of its row and its column that hold another figure of its kind, or none."""
    home, grid, derived = seat.home, seat.sentence.grid, seat.derived
    assert home.amount
    if not grid:
        beside = [
            own for own in _in_prose(seat.sentence) if own.amount and home.amount.rivals(own.amount)
        ]
        above = []
    else:
        beside = grid.places(home.line)
        above = [
            own
            for line in _lines_to_compare(seat)
            for own in grid.places(line)
            if own.at == home.at
        ]
    if derived:  # Its two cells were chosen by what the claim says of that direction.
        is_across = derived.first.line == derived.second.line
        beside = [] if is_across else beside
        above = above if is_across or derived.kind == "share" else []
    for place in (*beside, *above):
        is_an_operand = derived is not None and place in (derived.first, derived.second)
        is_other_kind = place.amount and (place.amount.unit == PERCENT) != (
            home.amount.unit == PERCENT
        )
        is_the_same = place.amount is not None and place.amount.value == home.amount.value
        if not (is_an_operand or is_other_kind or is_the_same):
            yield place


def _holds(place: Place, figure: Figure, near: Seat) -> bool:
    return bool(place.amount and _in_a_cell(figure, near.sentence, place, place.amount))


def _lines_to_compare(seat: Seat) -> list[int]:
    """The rows around the home, and in a long table also those that have the claim's words."""
    row = seat.sentence
    assert row.grid
    near = range(max(0, row.line - NEIGHBOURS), min(len(row.grid.rows), row.line + NEIGHBOURS + 1))
    named = [
        own.line for own in row.reading.holding(seat.figure.label.all_words) if own.grid is row.grid
    ]
    return sorted({*near, *named}, key=lambda line: abs(line - row.line))


def _lead(theirs: Label, ours: Label, said: Label) -> float | None:
    """How much better a claim names the rival: 1 or more if plainly so, and None if it does not."""
    only_theirs = theirs.hits(said) - ours.all_words - ours.hits(said)
    only_ours = ours.hits(said) - theirs.all_words - theirs.hits(said)
    gain = theirs.cover(said) - ours.cover(said)
    if theirs.all_words == ours.all_words or not theirs.words:
        return None
    if only_ours:
        return gain / 2 if only_theirs and gain >= 0 else None
    if only_theirs:
        is_plain = theirs.cover(said) >= NAMED and gain >= 0
        return is_plain + max(gain, 0) / 2 + len(only_theirs) / 100
    if theirs.cover(said) == 1 and gain > 0:  # "Total assets" beside "Total current assets".
        return 1 + gain / 2
    # The claim has other words for it, so any of the others may be meant.
    return 0 if ours.cover(said) < NAMED and gain >= 0 else None


def _mark_swapped(found: list[Seat], said: Statement) -> None:
    """Two figures of one row or column must come in the order in which the claim names them."""
    stems = said.alone.stems
    for first, second in zip(found, found[1:], strict=False):
        if said.is_row or first.derived or second.derived or not first.is_cell:
            continue
        if first.sentence.grid is not second.sentence.grid:
            continue
        one, other = first.home, second.home
        labels = (one.column, other.column) if one.line == other.line else (one.row, other.row)
        own = [labels[0].words - labels[1].all_words, labels[1].words - labels[0].all_words]
        places = [[at for at, stem in enumerate(stems) if stem in words] for words in own]
        if (
            all(places)
            and min(places[0]) > max(places[1])
            and (one.line == other.line or one.at == other.at)
        ):
            first.rivals.insert(0, other)
            first.is_beaten = True
