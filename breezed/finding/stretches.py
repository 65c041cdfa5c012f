"""The few short stretches of a pool's documents that are likeliest to answer a question."""

from collections.abc import Container, Iterator, Sequence

import msgspec
import trio
from msgspec.structs import replace

from breezed.documents.cells import columns_of, scale_line, with_its_scale
from breezed.documents.document import Document, Heading, Paragraph, Table
from breezed.evidence import rank
from breezed.evidence.contain import contain_line
from breezed.evidence.meaning import Embedder, by_meaning
from breezed.evidence.need import Need
from breezed.evidence.pool import Pool
from breezed.evidence.rerank import Scorer, in_context, in_fused_order, relevance_of
from breezed.evidence.units import LONGEST, Kind, Unit
from breezed.patterns import regex
from breezed.text.dates import age_of
from breezed.text.sentences import split_sentences

# With these, two cores take about a second over a question. More of either gains nothing.
RANKED, STRETCHES = 24, 7
FAR_BEHIND = 12  # By the ranker. The reader would find an answer even in such a stretch.
STRETCH_CHARS, TITLE_CHARS, CELL_CHARS = 420, 90, 150
_SITE_NAME = regex(r" (?:\| [^|]*|\.\.\.|…)$")


class Stretch(msgspec.Struct, frozen=True):
    """A sentence with its neighbours, or the cells of a table's row."""

    document: int  # Its index in the pool.
    title: str
    date: str
    sentences: tuple[tuple[int, str], ...]  # Each with the index of its unit.
    middle: int  # The unit that it was chosen for.
    relevance: float  # The ranker's score, which runs from about -10 to 10.
    place: int  # Among the stretches, from 0 for the best.
    position: int  # Of that unit, in its document.
    is_on_the_web: bool = True
    is_a_row: bool = False

    @property
    def text(self) -> str:
        return " ".join(sentence for _, sentence in self.sentences)

    @property
    def passage(self) -> str:
        """As a model reads it. The title often says what its sentences leave out."""
        return f"{self.title}. {self.text}"

    @property
    def age(self) -> int | None:
        """Of its document in days, if that has a date."""
        return age_of(self.date)


async def best_stretches(
    ranker: Scorer,
    need: Need,
    pool: Pool,
    embedder: Embedder | None = None,
    among: Container[int] | None = None,
) -> list[Stretch] | None:
    """The best first, and none overlapping another. None while the ranker cannot be used.

    With `among`, each is chosen for one of those units.
    """
    scores = await trio.to_thread.run_sync(rank.score, need, pool, abandon_on_cancel=True)
    meant = await by_meaning(embedder, need.text, pool, scores)
    scores = meant.scores if meant else scores
    scored = (at for at, score in enumerate(scores) if score and _is_readable(pool.units[at]))
    scored = (at for at in scored if among is None or at in among)
    best = sorted(scored, key=scores.__getitem__, reverse=True)[:RANKED]
    texts = [in_context(pool, at) for at in best]
    if (relevance := await relevance_of(ranker, need.text, texts) if texts else []) is None:
        return None
    by_unit, taken = dict(zip(best, relevance, strict=True)), set[int]()
    stretches: list[Stretch] = []
    order = meant.in_order(best, relevance) if meant and best else in_fused_order(relevance)
    for at in (best[place] for place in order):
        is_in_reach = by_unit[at] > max(relevance) - FAR_BEHIND
        if is_in_reach and at not in taken and len(stretches) < STRETCHES:
            units = _with_neighbours(pool, at, taken)
            taken.update(units)
            own = max(by_unit[unit] for unit in units if unit in by_unit)
            stretches.append(_stretch_of(pool, at, units, own, len(stretches)))
    return stretches


def _is_readable(unit: Unit) -> bool:
    return unit.kind is not Kind.TABLE_HEAD and len(unit.text) <= 4 * LONGEST


def _with_neighbours(pool: Pool, middle: int, taken: set[int]) -> list[int]:
    units, size = [middle], pool.units[middle].cost
    goes_with_prose = pool.units[middle].kind in (Kind.PROSE, Kind.HEADING)
    for at in (middle - 1, middle + 1) if goes_with_prose else ():
        is_free = at in pool.span(pool.owner[middle]) and at not in taken
        unit = pool.units[at] if is_free else None
        if unit and unit.kind is Kind.PROSE and size + unit.cost <= STRETCH_CHARS:
            units.append(at)
            size += unit.cost
    return sorted(units)


def _stretch_of(
    pool: Pool, middle: int, units: Sequence[int], relevance: float, place: int
) -> Stretch:
    """These units of one document, which stand around the `middle` one."""
    index = pool.owner[middle]
    document = pool.candidates[index].document
    sentences = [(at, own) for at in units for own in _sentences(document, pool.units[at])]
    return Stretch(
        document=index,
        title=_SITE_NAME.sub("", pool.titles[index])[:TITLE_CHARS],
        date=document.date,
        sentences=tuple(sentences),
        middle=middle,
        relevance=relevance,
        place=place,
        is_on_the_web=document.origin == "web",
        position=middle - pool.first[index],
        is_a_row=pool.units[middle].kind is Kind.ROW,
    )


def _sentences(document: Document, unit: Unit) -> list[str]:
    table = document.blocks[unit.block]
    if isinstance(table, Table) and unit.needs >= 0 and unit.number in table.row_numbers:
        at = table.row_numbers.index(unit.number)
        above = document.blocks[max(0, unit.block - 1)]
        caption = above.text if isinstance(above, Heading | Paragraph) else ""
        return list(_cells(table.part(at, at + 1), caption)) or [unit.text]
    text = " ".join(unit.text.lstrip("# " if unit.kind is Kind.HEADING else "").split())
    return [sentence.strip() for sentence in split_sentences(text, "en")]


def _cells(row: Table, caption: str) -> Iterator[str]:
    """Each cell with its row and its column, as "Net sales, 2022: $14,189 (in millions)."."""
    head = scale_line(row, caption if len(caption) < CELL_CHARS else "")
    first, *columns = columns_of(replace(row, title=head))
    for column in columns:
        if (cell := column.cells[0]).text:
            place = ", ".join(filter(None, (first.cells[0].text, column.name)))
            value = contain_line(with_its_scale(cell, head), LONGEST)
            yield f"{contain_line(place, CELL_CHARS)}: {value}."
