"""Fills a budget with the units that best answer a question.

In this order, while there is room:

1. A document that the user gave goes in whole, if it fits.
2. The sentences in which the reader found an answer, what the question points at, and what
   the last answer cited.
3. The best fragments. Each topic takes its turn, so that both sides of a comparison get a share.
4. The sections around those fragments, and then more of the good ones.
5. The rest of the user's own documents, from their beginnings.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from breezed.evidence import pointers
from breezed.evidence.need import Place
from breezed.evidence.passages import source_of
from breezed.evidence.pool import Pool, Standing
from breezed.evidence.units import LONGEST, SHORTEST, Kind
from breezed.text.facts import facts
from breezed.text.words import words
from breezed_protocol.parts import Source

DUPLICATE_OVERLAP = 0.8
RELEVANCE_FLOOR = 0.12  # Of the best score. Text below it only distracts a small model.
GOOD_FLOOR = 0.4  # Of the best score, for what is added only because there is room to spare.
FRAGMENT_CHARS = 6000  # Past this, context around the fragments is worth more than further ones.
SECTION_CHARS = 4000
MISSES = 60  # Units in a row that do not fit, after which the budget counts as full.


class Budget(NamedTuple):
    """In characters."""

    chars: int
    whole: int  # What the user's own documents may take, if that lets them go in whole.


def select(
    pool: Pool,
    places: Sequence[Place],
    rankings: Sequence[list[float]],
    budget: Budget,
    first: Sequence[tuple[int, str]] = (),
) -> dict[int, Source]:
    """The numbered sources, by the index of their document. There is a ranking for each topic."""
    choice = _Choice(pool)
    given, earlier = pool.having(Standing.GIVEN), pool.having(Standing.EARLIER)
    others = len(pool.candidates) > len(given)
    # A share stays free for whatever else was found.
    choice.left = budget.whole - (min(budget.chars, budget.whole) // 4 if others else 0)
    if sum(map(pool.size, given)) > choice.left:  # Then no one of them may crowd out the rest.
        choice.left //= len(given)
    room = choice.left
    for document in sorted(given, key=pool.size):
        if pool.size(document) <= choice.left:
            choice.take(pool.span(document))
    choice.left = min(budget.chars, budget.whole - (room - choice.left))

    choice.take(pointers.with_these_words(first, pool))
    choice.take(pointers.pointed_at(places, pool))
    choice.take(pointers.cited_before(pool), most=choice.left // 2)
    # What the user pointed at comes in at least by its opening.
    unranked = (d for d in given if not any(rankings[0][at] for at in pool.span(d)))
    choice.take(pool.first[document] for document in unranked)

    fragments = choice.take_in_turns(rankings, RELEVANCE_FLOOR, FRAGMENT_CHARS)
    if budget.chars > FRAGMENT_CHARS:
        good = {at for scores in rankings for at in _best_first(scores, GOOD_FLOOR)}
        for at in filter(good.__contains__, fragments):
            choice.take(_section(pool, at))
        choice.take_in_turns(rankings, GOOD_FLOOR, choice.left)

    found = pool.having(Standing.FOUND)
    fillers = given or ([] if found and fragments else earlier)
    if not choice.chosen or sum(map(pool.size, [*fillers, *found])) <= budget.chars:
        fillers = [*fillers, *(d for d in found if d in choice.chosen or not pool.candidates[d].n)]
    beginnings = [at for document in fillers for at in pool.span(document)[: budget.chars // 10]]
    choice.take(sorted(beginnings, key=lambda at: at - pool.first[pool.owner[at]]))
    return numbered(pool, choice.chosen)


def numbered(pool: Pool, chosen: dict[int, set[int]]) -> dict[int, Source]:
    """The chosen units of each document as a source. One that had a number keeps it."""
    taken = {pool.candidates[document].n for document in chosen}
    free = (n for n in count(1) if n not in taken)
    numbers = {document: pool.candidates[document].n or next(free) for document in chosen}
    in_order = sorted(chosen, key=numbers.__getitem__)
    return {d: source_of(pool, d, chosen[d], numbers[d]) for d in in_order}


def _best_first(scores: list[float], floor: float) -> list[int]:
    least = max(scores, default=0) * floor
    above = (at for at, score in enumerate(scores) if score > least)
    return sorted(above, key=scores.__getitem__, reverse=True)


def _section(pool: Pool, middle: int) -> Iterator[int]:
    """Outwards from a unit, as far as the headings on both sides of it."""
    span, left = pool.span(pool.owner[middle]), SECTION_CHARS
    after, before = middle + 1, middle - 1
    while left > 0:
        goes_on = after in span and pool.units[after].kind is not Kind.HEADING
        goes_back = before in span and pool.units[before + 1].kind is not Kind.HEADING
        if not (goes_on or goes_back):
            return
        for at in compress((after, before), (goes_on, goes_back)):
            left -= pool.units[at].cost
            yield at
        after, before = after + goes_on, before - goes_back


class _Choice:
    def __init__(self, pool: Pool) -> None:
        self.chosen: dict[int, set[int]] = {}  # By document, the best one first.
        self.left = 0
        self._pool = pool
        self._said: list[_Gist] = []

    def take(self, indexes: Iterable[int], most: int | None = None) -> None:
        floor, misses = 0 if most is None else self.left - most, 0
        for at in indexes:
            misses = 0 if self._has(at) or self._take(at, self.left - floor) else misses + 1
            if misses > MISSES:
                return

    def take_in_turns(self, rankings: Sequence[list[float]], floor: float, most: int) -> list[int]:
        """The topic that has had least so far takes its next best unit. Returns what was taken."""
        queues = {n: iter(_best_first(scores, floor)) for n, scores in enumerate(rankings)}
        spent, taken, misses = [0] * len(rankings), [], 0
        while queues:
            room = min(self.left, most - sum(spent))
            if room < SHORTEST // 4 or misses > MISSES * (1 + room // LONGEST):
                break
            topic, before = min(queues, key=spent.__getitem__), self.left
            if (at := next(queues[topic], None)) is None:
                del queues[topic]
            elif not self._has(at):
                misses = 0 if self._take(at, room, unless_said=True) else misses + 1
                if not misses:
                    taken.append(at)
            spent[topic] += before - self.left
        return taken

    def _has(self, at: int) -> bool:
        return at in self.chosen.get(self._pool.owner[at], ())

    def _take(self, at: int, room: int, *, unless_said: bool = False) -> bool:
        units, document = self._pool.units, self._pool.owner[at]
        needed = self._pool.first[document] + units[at].needs
        wanted = [at, needed] if units[at].needs >= 0 and not self._has(needed) else [at]
        if (cost := sum(units[index].cost for index in wanted)) > room:
            return False
        # In the user's own documents, such as a diff, what nearly repeats is the point.
        is_own = self._pool.candidates[document].standing is not Standing.FOUND
        if unless_said and not is_own:
            said = _Gist(units[at].text, units[at].kind)
            if not said.words or any(map(said.repeats, self._said)):
                return False
            self._said.append(said)
        self.left -= cost
        self.chosen.setdefault(document, set()).update(wanted)
        return True


class _Gist:
    def __init__(self, text: str, kind: Kind) -> None:
        self.text, self.words, self._kind = text.strip(), set(words(text)), kind

    def repeats(self, earlier: "_Gist") -> bool:
        """Two that differ in a figure, a name or a negation are both worth having."""
        new = self.words - earlier.words
        if len(new) > len(self.words) * (1 - DUPLICATE_OVERLAP):
            return False
        if self.text == earlier.text or self._kind is not Kind.PROSE or " | " in self.text:
            return self.text == earlier.text
        if any(word[0].isdigit() for word in new):
            return False
        own, theirs = facts(self.text), facts(earlier.text)
        named = (own.names | {own.opener}) - {""}
        has_same_facts = named <= set(theirs.stems) and own.calendar <= theirs.calendar
        return has_same_facts and len(own.denied) == len(theirs.denied)
