"""What the places of a claim's figures say about it, with a model or without."""

from collections.abc import Sequence

from msgspec.structs import replace

from breezed.checking.entailment import PLAIN_LEANING, SURE, SURE_LEANING, Entailment
from breezed.checking.figures.derived import has_risen
from breezed.checking.figures.grids import PERCENT, Place
from breezed.checking.figures.labels import NAMED
from breezed.checking.figures.seat import Seat
from breezed.checking.judgement import Judgement
from breezed.checking.statement import Statement
from breezed.patterns import regex
from breezed_protocol.parts import Difference

_EITHER = regex(r"\([^\W\d]{3,}(?: \w+)?\)")  # As in "Net income (loss)".
MOST_RIVALS = 7  # That the model compares with a home.
MOST_PROBED = 3  # Of a claim's figures, for their rows and their signs.


def contradicted(found: Judgement, seat: Seat, there: Place, written: str = "") -> Judgement:
    """The verdict that the source has another figure in the place that the claim names."""
    row = seat.row_of(there) if seat.is_cell else seat.sentence
    if not written and seat.is_cell and there is not seat.home:  # Say whose figure that is.
        name = there.column.text if there.line == seat.home.line else there.row.text
        written = f"{name}: {there.written}".removeprefix(": ")
    return replace(
        found,
        reason="contradicted",
        differs=Difference(seat.figure.written, written or there.written),
        quoted=[row],
        cells=[(row, there.at)] if seat.is_cell else [],
        is_unsure=False,
    )


def in_their_cells(found: Judgement, seats: Sequence[Seat]) -> Judgement:
    """The verdict with the rows of these seats as its quote, and their cells marked."""
    cells = [
        (seat.row_of(place), place.at)
        for seat in seats
        if seat.is_cell
        for place in ((seat.derived.first, seat.derived.second) if seat.derived else [seat.home])
    ]
    rows = [row for row, _ in cells] + [seat.sentence for seat in seats]
    return replace(found, quoted=list(dict.fromkeys(rows)), cells=cells)


def plainly_wrong(found: Judgement, seats: Sequence[Seat]) -> Judgement | None:
    """The verdict, if a year, a scale or a written sign differs. Those need no language."""
    for seat in seats:
        if seat.wrong_year:
            return contradicted(found, seat, seat.wrong_year)
        if seat.has_other_scale or (
            seat.is_cell and not seat.derived and _shows_another_sign(seat)
        ):
            return contradicted(found, seat, seat.home)
        change, figure = seat.derived, seat.figure
        if change and change.kind == "change" and (figure.is_signed or "+" in figure.written):
            is_of_costs = change.first.is_negative and change.second.is_negative
            if figure.is_signed == has_risen(change.first, change.second) and not is_of_costs:
                return _the_other_way(found, seat, change.first, change.second)
    return None


def _shows_another_sign(seat: Seat) -> bool:
    home, figure = seat.home, seat.figure
    if figure.is_signed == home.is_negative or not (
        is_mixed(seat) or figure.amount.unit == PERCENT
    ):
        return False
    # Words may stand for a minus, but not in a row that has the source's own name.
    has_its_name = home.row.words <= figure.label.words and not home.row.extra & figure.label.words
    return figure.is_signed or (figure.is_cell and has_its_name)


def _the_other_way(found: Judgement, seat: Seat, earlier: Place, later: Place) -> Judgement:
    differs = Difference(seat.figure.written, f"from {earlier.written} to {later.written}")
    marked = [(seat.row_of(cell), cell.at) for cell in (earlier, later)]
    rows = list(dict.fromkeys(row for row, _ in marked))
    return replace(found, reason="contradicted", differs=differs, quoted=rows, cells=marked)


def is_mixed(seat: Seat) -> bool:
    """Whether a sign in this row tells a loss from a gain. Among costs it is only a custom."""
    assert seat.sentence.grid
    row = seat.sentence.grid.places(seat.home.line)
    dated = [place for place in row if place.amount and (place.years or not seat.home.years)]
    return (
        len({place.is_negative for place in dated}) > 1
        or _EITHER.search(seat.home.row.text) is not None
    )


def period(seats: Sequence[Seat]) -> tuple[Seat, Place, Place] | None:
    """The two cells, the earlier first, between which a claim may say that there was a change."""
    for seat in seats:
        if seat.derived and seat.derived.kind == "change":
            return seat, seat.derived.first, seat.derived.second
    dated = [seat for seat in seats if seat.is_cell and seat.home.years and not seat.derived]
    if len(dated) == 2 and dated[0].home.years != dated[1].home.years:
        earlier, later = sorted((seat.home for seat in dated), key=lambda cell: max(cell.years))
        is_one_table = dated[0].sentence.grid is dated[1].sentence.grid
        if (
            is_one_table
            and earlier.row.words == later.row.words
            and earlier.column.words == later.column.words
        ):
            return dated[0], earlier, later
    return None


async def wrong_in_meaning(
    found: Judgement, said: Statement, seats: Sequence[Seat], model: Entailment
) -> Judgement | None:
    """The verdict, if the model finds another row or column meant, or another sign or direction."""
    for seat in sorted(seats, key=lambda seat: not seat.is_beaten)[:MOST_PROBED]:
        if rival := await _meant_instead(seat, said, model):
            if seat.is_beaten or not seat.is_cell:
                return contradicted(found, seat, rival)
            # The model is surer that the home is not meant than of which place is.
            home = seat.home
            name = home.column.text if rival.line == home.line else home.row.text
            return replace(
                contradicted(found, seat, home, f"{name}: {home.written}"), by="entailment"
            )
    for seat in [seat for seat in seats if seat.is_cell and not seat.derived][:MOST_PROBED]:
        if await _has_the_wrong_sign(seat, model):
            return replace(contradicted(found, seat, seat.home), by="entailment")
    if (change := period(seats)) and not said.is_row:
        seat, earlier, later = change
        fall = await model.fall(seat.figure.clause if seat.derived else said.alone.text)
        is_unclear = earlier.is_negative and later.is_negative and is_mixed(seat)
        if abs(fall) > PLAIN_LEANING and (fall > 0) == has_risen(earlier, later) and not is_unclear:
            return replace(_the_other_way(found, seat, earlier, later), by="entailment")
    return None


async def _meant_instead(seat: Seat, said: Statement, model: Entailment) -> Place | None:
    """Each place is given the claim's own figure, so that only its name can make a difference."""
    rivals = seat.rivals[:MOST_RIVALS]
    if not rivals or (seat.is_beaten and not seat.is_cell):
        return rivals[0] if rivals else None
    claim = f"{seat.figure.clause}: {seat.figure.written}" if said.is_row else said.alone.text
    if seat.is_cell:
        pairs = [(stated(seat, place), claim) for place in (seat.home, *rivals)]
    else:  # A sentence cannot be said of another place, so the claim is given the other figure.
        others = (claim.replace(seat.figure.written, place.written) for place in rivals)
        pairs = [(seat.sentence.statement, text) for text in (claim, *others)]
    own, *theirs = (odds.entails - odds.contradicts for odds in await model.odds(pairs))
    if seat.is_beaten and own < theirs[0] + SURE:
        return rivals[0]
    best = max(theirs)
    return rivals[theirs.index(best)] if best > max(own, 0) + 2 * SURE else None


async def _has_the_wrong_sign(seat: Seat, model: Entailment) -> bool:
    figure, home = seat.figure, seat.home
    if figure.is_signed or not (home.is_negative or is_mixed(seat)):
        return False
    loss = await model.loss(figure.clause)
    if home.is_negative:
        return loss < -PLAIN_LEANING
    # A cost leans towards a loss too, and "Loss on disposal: 12" is a loss with no sign.
    name = f"{home.row.bare}: {figure.written}"
    return loss > SURE_LEANING and await model.loss(name) < PLAIN_LEANING


def stated(seat: Seat, place: Place) -> str:
    """A sentence that gives the claim's figure for this place."""
    name, when, figure = place.row.text or "It", place.column.text, seat.figure.written
    if not (derived := seat.derived):
        if seat.is_cell and seat.home.is_negative and is_mixed(seat) and not seat.figure.is_signed:
            figure = f"a loss of {figure}"
        return f"{name} ({when}) was {figure}." if when else f"{name} was {figure}."
    first, second = derived.first, derived.second
    is_across = first.line == second.line
    one, other = (cell.column.text if is_across else cell.row.text for cell in (first, second))
    subject = name if is_across else when
    if derived.kind == "change":
        verb = "rose" if has_risen(first, second) else "fell"
        ends = f"from {first.written} in {one} to {second.written} in {other}"
        return f"{subject} {verb} by {figure}, {ends}."
    if derived.kind == "share":
        return f"{name} ({when}) was {figure} of {other}."
    if derived.kind == "sum":
        return f"{subject}: {one} and {other} together were {figure}."
    higher, lower = (other, one) if has_risen(first, second) else (one, other)
    return f"{subject}: {higher} was {figure} more than {lower}."


def is_plain(seat: Seat) -> bool:
    """Whether wording alone shows that the claim speaks of this place, and has its sign right."""
    if not seat.is_cell:
        return True
    home, figure = seat.home, seat.figure
    names_the_opposite = is_mixed(seat) and (
        home.row.cover(figure.label) < 1 or home.row.extra & figure.label.words
    )
    is_sign_clear = figure.is_signed == home.is_negative and (
        figure.is_cell or not names_the_opposite
    )
    return seat.cover >= NAMED and not seat.rivals and is_sign_clear
