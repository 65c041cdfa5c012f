"""Where one figure of a claim stands in a source.

A figure's home is a cell, or a figure of a sentence, that has its value. A rival is another place
of the same row, column or sentence, which the claim names as well as it names the home, or better.
"""

from dataclasses import dataclass, field

from msgspec.structs import replace

from breezed.checking.figures.derived import Derived
from breezed.checking.figures.grids import PERCENT, Place
from breezed.checking.figures.labels import QUARTERS, Label
from breezed.checking.figures.lists import labels_of
from breezed.checking.reading import Sentence
from breezed.checking.statement import Figure
from breezed.text.amounts import Amount

_SCALES = (1, 1e3, 1e6, 1e9)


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
    is_compared: bool = False  # With another figure of the claim, whose year the claim's is.
    has_other_scale: bool = False  # Or another unit.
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
        hits = self.home.row.hits(said) | self.home.column.hits(said)
        return len(hits | (said.words - self.unexplained))

    @property
    def cover(self) -> float:
        """How well the claim names its row, or its column where the row is only a year."""
        return max(label.cover(self.figure.label) for label in (self.home.row, self.home.column))

    @property
    def unexplained(self) -> frozenset[str]:
        """The claim's words that its place lacks."""
        places = [self.home, *((self.derived.first, self.derived.second) if self.derived else ())]
        labels = (label for place in places for label in (place.row, place.column))
        return self.figure.label.words.difference(
            *({*own.all_words, own.initials} for own in labels)
        )

    @property
    def is_for_another_time(self) -> bool:
        """Whether the claim names a year or a quarter that its place does not have."""
        years, own = self.figure.label.years, self.home.years
        is_other_year = years and own and not (self.is_compared or self.derived or years & own)
        return bool(is_other_year or QUARTERS & self.unexplained)

    @property
    def is_a_guess(self) -> bool:
        """Whether it is a difference or a sum in a row or a column that the claim does not name."""
        if not self.derived or self.derived.kind in ("change", "share"):
            return False
        is_across = self.derived.first.line == self.derived.second.line
        return not (self.home.row if is_across else self.home.column).hits(self.figure.label)

    def row_of(self, place: Place) -> Sentence:
        """The source's row that holds another place of its table."""
        return self.sentence.reading.sentences[self.sentence.at + place.line - self.sentence.line]


def in_a_cell(figure: Figure, row: Sentence, place: Place, there: Amount) -> Seat | None:
    """The figure's seat in this place, if it is `there` in any scale."""
    said, seat = figure.amount, Seat(figure, row, place)
    units = {said.unit, there.unit}
    if said.digits == there.digits and len(units - {None, PERCENT}) == 2:  # 250 mcg for 250 mg.
        seat.has_other_scale = not said.matches(there)
        return seat
    if not is_like(said, there):
        return None
    if said.matches(there):
        return seat
    shown = there.value / there.scale
    if not any(said.matches(replace(there, value=shown * own, scale=own)) for own in _SCALES):
        return None
    if there.scale == 1:
        seat.lacks_scale = True
        return seat if said.scale > 1 else None
    if said.scale > 1:
        seat.has_other_scale = True
    elif said.matches(replace(there, value=shown, scale=1)):
        # A row's scale may stand above its table, and a table's may not hold for a count.
        seat.has_other_scale = bool(said.unit) and not figure.is_cell and not figure.names_scale
    else:
        return None
    return seat


def is_like(said: Amount, there: Amount) -> bool:
    """A cell's unit is often left unsaid. A percentage is none of an amount that has a scale."""
    if said.unit and there.unit:
        return said.unit.kind == there.unit.kind
    return not (PERCENT in (said.unit, there.unit) and max(said.scale, there.scale) > 1)


def places_in_prose(sentence: Sentence) -> list[Place]:
    """A sentence as a row, whose columns are what its lists and years tell apart."""
    said, labels = sentence.facts, labels_of(sentence.facts)
    apart = frozenset[str]().union(*(label.words for label in labels.values()))
    row = Label(said.text, frozenset(said.stems) - apart)
    return [
        Place(amount, said.written(amount), row, labels.get(amount, Label()), at=at)
        for at, amount in enumerate(said.amounts)
    ]
