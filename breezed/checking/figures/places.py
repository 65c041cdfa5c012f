"""Finds the seat of each figure of a claim: in a cell, in a sentence, or between two cells."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from breezed.checking.figures.derived import Derived, from_two_cells
from breezed.checking.figures.labels import NAMED, Label
from breezed.checking.figures.rivals import contested, mark_swapped
from breezed.checking.figures.seat import Seat, in_a_cell, is_like, places_in_prose
from breezed.checking.reading import Sentence
from breezed.checking.statement import Figure, Statement
from breezed.text.amounts import Amount

MOST_HOMES = 20  # Of one figure, the best named first.
NAMED_ROWS = 6  # Between which a share or a sum is looked for.
TELLING_DIGITS = 3  # A shorter figure may stand in a source by chance.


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
    mark_swapped(found, said)
    return found, [own for own in homeless if own.is_cell or own.amount.digits not in naming]


def named_cell(figure: Figure, sentences: Sequence[Sentence]) -> Seat | None:
    """The one cell that a claim names by its row and its column, whatever figure it gives."""
    said = figure.label
    is_a_change = len(said.years) > 1 and not figure.has_own_years
    cells = [
        Seat(figure, row, place)
        for row in sentences
        if row.grid and row.stems & said.all_words
        for place in row.grid.places(row.line)
        if place.amount and is_like(figure.amount, place.amount)
        if not (said.years and place.years) or place.years & said.years
        if place.row.cover(said) >= NAMED or place.row.years & said.years
    ]

    def fit(seat: Seat) -> tuple[float, int]:
        cover = seat.home.row.cover(said) + seat.home.column.cover(said)
        return seat.relevance + cover, max(seat.home.years, default=0) if is_a_change else 0

    cells.sort(key=fit, reverse=True)
    if not cells or cells[0].cover < NAMED or (cells[1:] and fit(cells[0]) == fit(cells[1])):
        return None
    best = cells[0]
    if is_a_change:
        changes = (own for own in _derived(best.sentence, said, []) if own.kind == "change")
        best.derived = next((own for own in changes if is_like(figure.amount, own.amount)), None)
    return best


def _best_seat(figure: Figure, said: Statement, sentences: Sequence[Sentence]) -> Seat | None:
    homes = [contested(seat, said) for seat in _likely_homes(figure, said, sentences)]
    most = max((seat.relevance for seat in homes), default=0)

    def merit(seat: Seat) -> tuple[bool, bool, bool, float]:
        # A place that is much less to the point excuses nothing: the figure is there by chance.
        is_to_the_point = 2 * seat.relevance >= most or (seat.is_cell and seat.cover >= NAMED)
        is_named_cell = seat.is_cell and (seat.cover >= NAMED or seat.relevance == most)
        is_a_change = bool(seat.derived and seat.derived.kind == "change")
        nearness = seat.relevance + seat.cover + (1 if is_a_change else -bool(seat.derived))
        return is_to_the_point, not seat.is_wrong, is_named_cell, nearness

    return max(homes, key=merit, default=None)


def _likely_homes(figure: Figure, said: Statement, sentences: Sequence[Sentence]) -> list[Seat]:
    homes = list(_homes(figure, sentences))
    named_cells = (seat for seat in homes if seat.is_cell and seat.relevance)
    # A cell with no year may hold a change, whose direction is known only from the two years' own.
    if not any(seat.home.years or figure.is_cell for seat in named_cells):
        homes += _worked_out(figure, sentences)
    exact = [seat for seat in homes if _is_exact(figure.amount, seat.amount)]
    homes = sorted(exact or homes, key=lambda seat: -seat.relevance)[:MOST_HOMES]
    if len(figure.amount.digits.strip("0.,")) >= TELLING_DIGITS:
        return homes
    wanted, prose = figure.label.words, (own for own in sentences if not own.grid)
    is_from_prose = any(2 * len(own.stems & wanted) > len(wanted) for own in prose)
    return [
        seat
        for seat in homes
        if seat.relevance
        or seat.sentence.facts.language != said.facts.language
        or (seat.is_cell and not (seat.derived or is_from_prose))
    ]


def _is_exact(said: Amount, there: Amount | None) -> bool:
    """But for rounding. "About" is called on only where no figure comes that close."""
    return there is not None and replace(said, qualifier=None).matches(there)


def _homes(figure: Figure, sentences: Sequence[Sentence]) -> Iterator[Seat]:
    for sentence in sentences:
        if sentence.grid:
            for place in sentence.grid.places(sentence.line):
                if place.amount and (seat := in_a_cell(figure, sentence, place, place.amount)):
                    yield seat
        elif any(map(figure.amount.matches, sentence.facts.amounts)):
            for place in places_in_prose(sentence):
                if place.amount and figure.amount.matches(place.amount):
                    yield Seat(figure, sentence, place)


def _worked_out(figure: Figure, sentences: Sequence[Sentence]) -> Iterator[Seat]:
    if figure.amount.qualifier in ("above", "below") or figure.amount.is_year:
        return  # Some result would always lie on its side.
    rows = [row for row in sentences if row.grid and row.grid.places(row.line)]
    named = sorted(rows, key=lambda row: -_fit(row, figure.label))[:NAMED_ROWS]
    # The last row of a table is often its sum, of which a share may be taken unnamed.
    last_rows = {row.grid: row for row in rows}
    for row in rows:
        others = [last_rows[row.grid], *named] if row in named else []
        for derived in _derived(row, figure.label, [own for own in others if own.grid is row.grid]):
            place = derived.second if derived.kind == "change" else derived.first
            seat = in_a_cell(figure, row, place, derived.amount) if place.line == row.line else None
            if seat and not seat.has_other_scale:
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
