"""Finds a cell's value in the sources' own tables, where a row and a column cross.

The reader was trained on prose, and takes any row near the point for an answer. Here a row must
be called what the cell asks for, in the same words or in words that say the same.
"""

import contextlib
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from breezed.checking.entailment import Entailment, NoReply
from breezed.checking.figures.labels import Label
from breezed.documents.cells import Cell, columns_of, scale_line, with_its_scale
from breezed.documents.document import Heading, Paragraph, Table
from breezed.evidence.contain import contain_line
from breezed.evidence.pool import Pool
from breezed.evidence.units import Kind
from breezed.library import terms
from breezed.patterns import regex
from breezed.text.scales import IN_A_HEADING
from breezed.text.words import stem, words
from breezed.turn.sources.finding import Readers
from breezed.turn.tables.owners import owner_of
from breezed.turn.tables.place import Place, periods_in, timeless, years_in

COMPARED_NAMES, MOST_NAMES = 14, 600  # Of the latter, the former are put to the checker.
THE_SAME = 3.0  # Its log odds, both ways, for two names of one thing.
NEARLY = 0.9  # A value this near to the largest is no part of it, but another way to count it.
MOST_CELLS = 200_000  # Of one table. A larger one is data, for /run.
CAPTION_CHARS, VALUE_CHARS = 150, 300
SEVERAL = "the source has several values under that name"
CALLED = "the source calls it “{}”"
_IDLE = frozenset("total the a an of and s".split())
_FOOTNOTE = regex(r"[⁰¹²³⁴-⁹⁽⁾^*†]")


class Crossing(NamedTuple):
    """A source's cell that is for the right thing and year."""

    name: str  # Of the fact that it gives.
    cell: Cell
    value: str  # With its table's scale.
    unit: int  # Of its row, in the pool.

    @property
    def size(self) -> float:
        return abs(float(self.cell.value or 0)) * self.cell.scale


class Chosen(NamedTuple):
    crossing: Crossing | None  # None where to choose would be to guess.
    doubt: str | None  # Why it may be the wrong one.


def crossings_in(pool: Pool, place: Place) -> list[Crossing]:
    """All that the pool's tables say of the place's thing and year."""
    found = []
    for document, candidate in enumerate(pool.candidates):
        blocks, units = candidate.document.blocks, pool.units
        rows = (at for at in pool.span(document) if units[at].kind is Kind.ROW)
        by_row = {(units[at].block, units[at].number): at for at in rows}
        is_of_the_year = bool(
            place.years & years_in(terms.indexable_name(candidate.document.title))
        )
        for index in {block for block, _ in by_row}:
            table, above = blocks[index], blocks[max(0, index - 1)]
            assert isinstance(table, Table)
            caption = above.text[-CAPTION_CHARS:] if isinstance(above, Heading | Paragraph) else ""
            for name, cell, value in _cells(table, caption, place, is_of_the_year):
                if (index, cell.row_number) in by_row:
                    found.append(Crossing(name, cell, value, by_row[index, cell.row_number]))
    owners = {at: owner_of(pool, at, place) for at in {own.unit for own in found}}
    return [own for own in found if owners[own.unit].is_the_thing]


def called_so(crossings: Collection[Crossing], place: Place) -> list[Crossing]:
    """Those whose name is the place's fact, in its very words."""
    wanted = _stems(place.subject)
    names = {name for name in {own.name for own in crossings} if _stems(name) == wanted}
    return [own for own in crossings if own.name in names and wanted]


async def chosen_of(crossings: list[Crossing], place: Place, readers: Readers) -> Chosen | None:
    """The one that the place asks for. None if none has a fitting name."""
    if exact := called_so(crossings, place):
        return whole_among(exact)
    if not (alike := await _meaning_so(crossings, place, readers)):
        return None
    crossing, doubt = whole_among(alike)
    return Chosen(crossing, doubt or (CALLED.format(crossing.name) if crossing else None))


def whole_among(crossings: list[Crossing]) -> Chosen:
    """A report gives one name to the whole and to each part. The whole is stated most often, and
    is the largest.
    """
    by_value: dict[object, list[Crossing]] = {}
    for own in crossings:
        key = own.cell.text if own.cell.value is None else abs(own.cell.value)
        by_value.setdefault(key, []).append(own)
    largest = max(by_value.values(), key=lambda own: max(one.size for one in own))
    best = max(by_value.values(), key=lambda own: (len(own), own is largest))
    sizes = [own[0].size for own in by_value.values() if own is largest or len(own) == len(best)]
    if sizes[1:] and not min(sizes) > NEARLY * max(sizes):
        return Chosen(None, SEVERAL)
    crossing = max(best, key=lambda own: (own.cell.scale, bool(own.cell.unit), -own.unit))
    return Chosen(crossing, SEVERAL if sizes[1:] else None)


def doubt_about(units: Collection[int], crossings: list[Crossing], place: Place) -> str | None:
    """Against a value that a language model took from one of these units, if they are rows."""
    taken = [own for own in crossings if own.unit in units]
    if exact := called_so(crossings, place):
        whole, doubt = whole_among(exact)
        is_the_whole = whole and any(own.size == whole.size or own is whole for own in taken)
        if taken and not is_the_whole:
            return SEVERAL if called_so(taken, place) else CALLED.format(taken[0].name)
        return doubt if taken else None
    narrower = [own.name for own in taken if _stems(own.name) > _stems(place.subject)]
    return CALLED.format(narrower[0]) if taken and len(narrower) == len(taken) else None


async def _meaning_so(crossings: list[Crossing], place: Place, readers: Readers) -> list[Crossing]:
    names = list(dict.fromkeys(own.name for own in crossings))[:MOST_NAMES]
    cosines = await readers.embedder.nearness(place.subject, names) if names else None
    shared = [len(_stems(name) & _stems(place.subject)) for name in names]
    nearness = dict(zip(names, cosines or shared, strict=True))
    nearest = sorted(filter(nearness.get, names), key=nearness.__getitem__)[-COMPARED_NAMES:]
    said = [f"The figure for {own.lower()} is 447." for own in (place.subject, *nearest)]
    with contextlib.suppress(NoReply):
        pairs = [pair for own in said[1:] for pair in ((own, said[0]), (said[0], own))]
        odds = [own.entails for own in await Entailment(readers.checker).odds(pairs)]
        same = {name for n, name in enumerate(nearest) if min(odds[2 * n : 2 * n + 2]) >= THE_SAME}
        return [own for own in crossings if own.name in same]
    return []


def _cells(
    table: Table, caption: str, place: Place, is_of_the_year: bool
) -> Iterator[tuple[str, Cell, str]]:
    """A table may have its facts down the side, or along the top."""
    if sum(map(len, table.rows)) > MOST_CELLS:
        return
    head = scale_line(table, caption)
    first, *columns = columns_of(replace(table, title=head))
    thing = _stems(place.thing)
    is_a_list = len(columns) == 1 and not years_in(columns[0].name)  # Of names and their values.

    def has_its_period(label: str) -> bool:
        """A month may be the end of a whole year, which a quarter never is."""
        own = periods_in(label)
        return place.periods <= own and all(it[0] == "m" for it in own - place.periods)

    def selects(label: str) -> bool:
        """Whether a label picks the place's thing, its year or both, and nothing else."""
        years, rest = years_in(label), _stems(timeless(label))
        is_in_time = (years == place.years or (not years and is_of_the_year)) and has_its_period(
            label
        )
        return is_in_time and (rest == thing != frozenset() or (bool(years) and not rest))

    is_row_selected = [selects(cell.text) for cell in first.cells]
    for column in columns:
        is_of_the_time = years_in(column.name) == place.years and has_its_period(column.name)
        is_selected = selects(column.name) or (
            is_a_list and not place.periods and (is_of_the_year or not place.years)
        )
        for side, cell, is_selected_row in zip(
            first.cells, column.cells, is_row_selected, strict=True
        ):
            if not any(map(str.isalnum, cell.text)):
                continue
            value = contain_line(with_its_scale(cell, head), VALUE_CHARS)
            if is_selected:
                yield side.text, cell, value
            if is_selected_row:
                yield column.name, cell, value
            elif is_of_the_time and _stems(side.text) == thing != frozenset():
                yield timeless(column.name), cell, value


def _stems(name: str) -> frozenset[str]:
    """All of its words count, since "other income" and "income before tax" are not "income"."""
    own = words(IN_A_HEADING.sub(" ", Label(_FOOTNOTE.sub("", name)).bare))
    return frozenset(map(stem, [word for word in own if word not in _IDLE] or own))
