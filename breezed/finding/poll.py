"""Asks the small models what a pool's documents answer, and weighs what they say."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import trio

from breezed.checking.entailment import SURE, Entailment, NoReply
from breezed.evidence.need import Fact
from breezed.evidence.pool import Pool
from breezed.evidence.rerank import Scorer
from breezed.evidence.span import Reader
from breezed.finding import fixed
from breezed.finding.readings import Reading, in_their_case, readings_of
from breezed.finding.stretches import Stretch
from breezed.finding.weighing import Signs, chance_of, signs_of, vote
from breezed.text.words import content_stems

PAGE_UNITS = 40  # On each side of a stretch, and at the start: what tells whom a page is about.
CLOSE_CALL = 0.12  # A rival whose chance is this near is as good as the best.
PLAINLY, DENIED = 1.0, -1.2  # The sign `entailed`, where the checker has no doubt either way.


class Weighed(NamedTuple):
    """A reading, with all that speaks for and against it."""

    reading: Reading
    signs: Signs
    misfit: fixed.Misfit | None  # Why it does not fit what the question fixes.

    @property
    def chance(self) -> float:
        return chance_of(self.signs)

    def is_likelier_than(self, sure: float) -> bool:
        """No chance is enough where the checker finds that its source does not state it."""
        return self.chance >= sure and self.signs.entailed > DENIED

    def is_as_good_as(self, first: "Weighed") -> bool:
        """Whether it is another answer, which its source states, and about as likely."""
        is_another = not self.reading.agrees_with(first.reading.key)
        is_stated = self.signs.entailed > 0 and vote(self.reading) > 0.5
        # Which of two such sources was ranked first must not decide between them.
        level = chance_of(self.signs._replace(place=first.signs.place))
        chance = max(level, self.chance) if self.signs.entailed >= PLAINLY else self.chance
        return is_another and is_stated and first.chance - chance < CLOSE_CALL


class Poll:
    """What the best stretches of one pool answer."""

    def __init__(self, fact: Fact, pool: Pool, stretches: list[Stretch]) -> None:
        self.fact, self.pool, self.stretches = fact, pool, stretches
        self.readings: list[Reading] = []
        self._misfits: dict[Reading, fixed.Misfit | None] = {}
        self._entailed: dict[Reading, float] = {}
        self._titles = [frozenset(content_stems(title)) for title in pool.titles]

    async def read(self, reader: Reader) -> bool:
        """Have the reader pick words from each stretch. False while it cannot be used."""
        question = in_their_case(self.fact.question, self.stretches)
        passages = [stretch.passage for stretch in self.stretches]
        if (spans := await reader.spans(question, passages) if passages else []) is None:
            return False
        readings = readings_of(self.fact, self.stretches, spans)
        misfits = await trio.to_thread.run_sync(
            list, map(self._misfit, readings), abandon_on_cancel=True
        )
        self.readings, self._misfits = readings, dict(zip(readings, misfits, strict=True))
        return True

    async def best(self, checker: Scorer, among: Sequence[Reading]) -> list[Weighed]:
        """The likeliest of these and its best rival, in order once the checker has been asked."""
        if not (ordered := self.in_order(among)):
            return []
        first, rest = ordered[0].reading, [own.reading for own in ordered[1:] if not own.misfit]
        rivals = [own for own in rest if not own.agrees_with(first.key)]
        likeliest = [first, *(rivals or rest)[:1]]  # One for each of two cores.
        new = [own for own in likeliest if own not in self._entailed]
        pairs = [(own.stretch.passage, self.fact.stated(own.answer)) for own in new]
        with contextlib.suppress(NoReply):
            odds = await Entailment(checker).odds(pairs)
            self._entailed |= zip(new, (own.entails for own in odds), strict=True)
        best = self.in_order(likeliest)
        if best[1:] and best[1].is_as_good_as(best[0]):
            one, other = (self.fact.stated(own.reading.answer) for own in best)
            # "Mt. Everest" is no rival to "Mount Everest".
            is_figure = all(own.reading.figures for own in best)
            if not is_figure and await following(checker, [(one, other), (other, one)]) > SURE:
                return best[:1]
        return best

    def fitting(self) -> list[Reading]:
        """The readings that fit what the question fixes."""
        return [own for own in self.readings if not self._misfits[own]]

    def saying_the_same(self, reading: Reading) -> list[Reading]:
        """The readings of these very words. First the one whose sentence is most to the point."""
        asked = set(content_stems(self.fact.question))
        alike = (own for own in self.fitting() if own.answer == reading.answer)
        return sorted(alike, key=lambda own: -len(asked.intersection(content_stems(own.sentence))))

    def in_order(self, readings: Sequence[Reading]) -> list[Weighed]:
        """The likeliest first, but all that fit before any that does not."""

        def weighed(reading: Reading) -> Weighed:
            misfit = self._misfits[reading]
            voters = self.readings if misfit else self.fitting()
            signs = signs_of(self.fact, reading, voters, self._titles, self._entailed)
            return Weighed(reading, signs, misfit)

        return sorted(map(weighed, readings), key=lambda own: (bool(own.misfit), -own.chance))

    def _misfit(self, reading: Reading) -> fixed.Misfit | None:
        stretch = reading.stretch
        units = self.pool.by_document[stretch.document]
        near = units[max(0, stretch.position - PAGE_UNITS) : stretch.position + PAGE_UNITS]
        document = self.pool.candidates[stretch.document].document
        texts = [document.title, document.path, document.url, stretch.text]
        texts += [unit.text for unit in (*units[:PAGE_UNITS], *near)]
        return fixed.misfit(self.fact, reading, " ".join(texts))


async def following(checker: Scorer, pairs: Sequence[tuple[str, str]]) -> float:
    """The best log odds that a pair's second text follows from its first. 0 without the checker."""
    with contextlib.suppress(NoReply):
        return max(odds.entails for odds in await Entailment(checker).odds(pairs))
    return 0
