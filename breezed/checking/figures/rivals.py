"""Whether a claim puts its figure where the source has it, or names another row, column or year."""

from collections.abc import Iterator
from itertools import pairwise

from breezed.checking.figures.grids import PERCENT, Place
from breezed.checking.figures.labels import NAMED, Label
from breezed.checking.figures.seat import Seat, in_a_cell, places_in_prose
from breezed.checking.statement import Figure, Statement

NEIGHBOURS = 15  # Rows on each side of a home, any of which other words may mean.


def contested(seat: Seat, said: Statement) -> Seat:
    """Returns the seat, with what the other places of its row and its column have against it."""
    home, wanted = seat.home, seat.figure.label
    is_dated = seat.figure.has_own_years or seat.figure.is_cell
    others = [figure for figure in said.figures if figure is not seat.figure]
    ranked, in_its_year = list[tuple[float, Place]](), list[Place]()
    for place in _contenders(seat):
        is_beside = place.line == home.line
        theirs, ours = (own.column if is_beside else own.row for own in (place, home))
        is_taken = any(_holds(place, figure, seat) for figure in others)
        timing = theirs.overlap_in_time(wanted) - ours.overlap_in_time(wanted)
        if timing > 0 and is_taken and not is_dated:  # "7 in 2019, against 5 a year before."
            seat.is_compared = True
        elif timing > 0 and ours.years:
            in_its_year.insert(0 if theirs.all_words == ours.all_words else len(in_its_year), place)
        elif timing > 0 and not seat.is_cell:
            ranked.append((0, place))
        elif timing >= 0 and (seat.figure.is_cell or not is_taken):
            # A word that names the home's row says nothing of its column.
            spent = (home.row if is_beside else home.column).words if seat.is_cell else frozenset()
            lead = _lead(theirs, ours, wanted._replace(words=wanted.words - (spent - ours.words)))
            if lead is not None and (lead >= 1 or not _is_told_by_its_unit(seat, place)):
                ranked.append((lead, place))
    seat.wrong_year = in_its_year[0] if in_its_year and not seat.is_compared else None
    ranked.sort(key=lambda pair: -pair[0])
    seat.rivals = [place for _, place in ranked]
    seat.is_beaten = bool(ranked) and ranked[0][0] >= 1
    return seat


def _contenders(seat: Seat) -> Iterator[Place]:
    """The other places of its row and its column that hold another figure of its kind, or none."""
    home, grid, derived = seat.home, seat.sentence.grid, seat.derived
    if not grid:
        others = places_in_prose(seat.sentence)
        return (own for own in others if _is_other(own, home) and _rivals(own, home))
    beside = grid.places(home.line)
    rows = map(grid.places, _lines_to_compare(seat))
    above = [place for row in rows for place in row if place.at == home.at]
    if derived:  # Its two cells were chosen by what the claim says of that direction.
        is_across = derived.first.line == derived.second.line
        beside = [] if is_across else beside
        above = above if is_across or derived.kind == "share" else []
    operands = (derived.first, derived.second) if derived else ()
    return (own for own in (*beside, *above) if own not in operands and _is_other(own, home))


def _rivals(place: Place, home: Place) -> bool:
    """A list may give the unit only with its last figure."""
    one, other = place.amount, home.amount
    if not (one and other):
        return False
    is_listed = place.column.text and home.column.text and not (one.unit and other.unit)
    return one.rivals(other) or bool(is_listed)


def _is_other(place: Place, home: Place) -> bool:
    """Whether a place is empty, or has another value that the home's could be mistaken for."""
    if not (place.amount and home.amount):
        return True
    is_alike = (place.amount.unit == PERCENT) == (home.amount.unit == PERCENT)
    return is_alike and place.amount.value != home.amount.value


def _is_told_by_its_unit(seat: Seat, rival: Place) -> bool:
    """Whether the claim's "$" or "kg" shows that the home's column is meant, and not this one."""
    unit, home = seat.figure.amount.unit, seat.home
    if not (unit and home.amount and rival.amount) or rival.line != home.line:
        return False
    return unit == home.amount.unit != rival.amount.unit


def _holds(place: Place, figure: Figure, near: Seat) -> bool:
    return bool(place.amount and in_a_cell(figure, near.sentence, place, place.amount))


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
    if theirs.words == ours.words:  # One name under two headings.
        theirs, ours = (Label(words=own.extra) for own in (theirs, ours))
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


def mark_swapped(found: list[Seat], said: Statement) -> None:
    """Two figures of one row or column must come in the order in which the claim names them."""
    for first, second in pairwise(found) if not said.is_row else ():
        one, other = first.home, second.home
        is_one_table = first.is_cell and first.sentence.grid is second.sentence.grid
        is_in_line = one.line == other.line or one.at == other.at
        if first.derived or second.derived or not (is_one_table and is_in_line):
            continue
        ours, theirs = (own.column if one.line == other.line else own.row for own in (one, other))
        named_first, named_second = (
            [at for at, stem in enumerate(said.alone.stems) if stem in words]
            for words in (ours.words - theirs.all_words, theirs.words - ours.all_words)
        )
        if named_first and named_second and min(named_first) > max(named_second):
            first.rivals.insert(0, other)
            first.is_beaten = True
