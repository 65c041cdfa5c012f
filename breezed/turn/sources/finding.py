"""Finds out whether a turn's sources answer its question, before any language model is asked."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import trio

from breezed.evidence.passages import source_of
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.rank import ByWording, Ranker
from breezed.evidence.rerank import ByModel
from breezed.finding.outcome import Outcome, outcome_of
from breezed.finding.poll import Poll
from breezed.finding.stretches import Stretch, best_stretches
from breezed.models.small.host import Scorer
from breezed.text.language import is_english
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.sources import selecting
from breezed.turn.sources.budget import Room
from breezed_protocol.parts import Finding, Quote, Source

ROOM = Room(2000, 2000, 2000)  # What the documents are cut into units for.
SECONDS = 15  # Enough to load three models as well, on a machine that is busy.
SAMPLED_UNITS, DOUBTFUL_READINGS = 8, 4
FEW_WORDS = 9
TOO_SLOW = "The small models took too long, so breezed cannot say whether the sources answer this."


class Readers(NamedTuple):
    """The small models that a Finding takes. It can do without the last two."""

    ranker: Scorer
    reader: Scorer
    checker: Scorer
    embedder: Scorer

    @property
    def ranking(self) -> Ranker:
        return ByModel(self.ranker, self.embedder)

    async def arrival(self, out: Output, *, with_the_reader: bool) -> None:
        """With no language model to answer meanwhile, the small ones are worth waiting for."""
        self.ranker.prepare()
        if coming := [own for own in self[: 3 if with_the_reader else 1] if own.is_coming]:
            await out.status("Downloading the small models, once")
            for scorer in coming:
                await scorer.arrival()
            self.ranker.prepare()  # Tells why, if one has not come.


class Found(NamedTuple):
    """What was read for a question, and how it stands."""

    poll: Poll
    outcome: Outcome

    @property
    def first(self) -> list[tuple[int, str]]:
        """The units that a model should see before any other, each with its document's index."""
        poll, sure = self.poll, self.outcome.reading
        readings = [own.reading for own in poll.in_order(poll.fitting())]
        if sure:
            units = [sure.unit, sure.stretch.middle, *(own.unit for own in readings)]
            stretches = [*(own.stretch for own in (sure, *readings)), *poll.stretches]
            units += [unit for own in stretches for unit, _ in own.sentences]
        else:  # The answer may well be elsewhere, so most of the room is left to the ranker.
            units = [own.unit for own in readings[:DOUBTFUL_READINGS]]
        return [(poll.pool.owner[at], poll.pool.units[at].text) for at in dict.fromkeys(units)]

    def ranker_for_the_rest(self, ranker: Ranker) -> Ranker:
        """With a sure answer, what the ranking model liked best is in `first` already."""
        return ByWording() if self.outcome.reading else ranker

    def shown(self, sources: Sequence[Source]) -> tuple[Finding, Quote | None]:
        """The Finding, and the sentence of the short answer if there is one."""
        reading, pool = self.outcome.reading or self.outcome.nearest, self.poll.pool
        alike = self.poll.saying_the_same(reading) if reading else ()
        answer = reading.answer if reading else ""
        quotes = (quoted(pool, own.unit, own.sentence, sources, answer) for own in alike)
        quote = next(filter(None, quotes), None)
        return self.outcome.finding(quote.n if quote else None), quote


async def find(
    intent: Intent, offered: Sequence[Candidate], readers: Readers, out: Output
) -> Found | None:
    """None where there is no single fact to find, or where these models cannot judge."""
    fact, need = intent.fact, intent.need
    is_prose = all(own.document.origin not in ("kernel", "tool") for own in offered)
    if not (fact and is_prose) or intent.whole or need.places:
        return None
    with trio.move_on_after(SECONDS):
        pool = await selecting.pool_of(offered, need, ROOM)
        if await selecting.computed_for(pool, need, ROOM):  # No sentence states a total.
            return None
        asked = intent.need_standing_alone
        stretches = await best_stretches(readers.ranker, asked, pool, readers.embedder)
        if stretches is None or not is_in_english(pool, stretches):
            return None
        poll = Poll(fact, pool, stretches)
        if not await poll.read(readers.reader):
            return None
        best = await poll.best(readers.checker, poll.readings)
        if best and best[0].reading.margin > 0 and len(best[0].reading.answer.split()) > FEW_WORDS:
            return None  # The question took an explanation after all.
        return Found(poll, outcome_of(poll, best))
    out.notice(TOO_SLOW)
    return None


def is_in_english(pool: Pool, stretches: Sequence[Stretch]) -> bool:
    """Whether the best stretches are, or with none, the starts of the documents."""
    starts = (unit.text for units in pool.by_document for unit in units[:SAMPLED_UNITS])
    return is_english(" ".join([own.text for own in stretches[:3]] or starts))


def quoted(
    pool: Pool, unit: int, text: str, sources: Sequence[Source], answer: str = ""
) -> Quote | None:
    """These words of a unit, which hold the `answer`. None if its document is no source."""
    in_lines = _in_its_lines(pool, unit, text)
    text = in_lines if answer in in_lines else text
    own = source_of(pool, pool.owner[unit], [unit], 0)
    same = (s for s in sources if (s.title, s.url, s.path) == (own.title, own.url, own.path))
    locator = next(iter(own.locators or ()), "")
    return next((Quote(source.n, text, locator or None) for source in same), None)


def _in_its_lines(pool: Pool, unit: int, text: str) -> str:
    """The words with the line breaks that they have in their document, as in an address."""
    near = [
        pool.units[at] for at in (unit - 1, unit, unit + 1) if at in pool.span(pool.owner[unit])
    ]
    blocks = groupby(near, lambda own: own.block)
    written = "\n".join(" ".join(own.text for own in units) for _, units in blocks)
    found = re.search(r"\s+".join(map(re.escape, text.split())), written)
    lines = found[0].splitlines() if found else [text]
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
