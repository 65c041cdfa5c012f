"""Compares what a watch reads now with what it has seen. Only small models take part.

Only the units that a source did not have at the last look are read, so a look at unchanged sources
runs no model at all. Of those units, two kinds can be news:

- One that has taken the place of a sentence which bore on the question, and says something else.
- One that bears on the question itself, in a source that is not older than the last answer. For a
  single fact, the reader must find an answer in it that has not been given, or it must deny the
  last one. For any other question it must not restate what is known.
"""

from collections.abc import Iterator, Sequence

import trio

from breezed.documents.document import Document
from breezed.evidence.pool import Candidate
from breezed.evidence.rank import share_found
from breezed.finding.poll import Poll
from breezed.finding.stretches import Stretch, best_stretches
from breezed.store.watches import Seen
from breezed.text.language import ENGLISH, language_within
from breezed.text.words import content_stems
from breezed.turn.intent import Intent
from breezed.turn.sources.finding import ROOM, Readers, is_in_english
from breezed.turn.sources.selecting import pool_of
from breezed.turn.watch import remembering
from breezed.turn.watch.edits import changes_the_answer
from breezed.turn.watch.restating import denies, is_news, overlap
from breezed.turn.watch.revisions import Revisions, Sentence
from breezed.turn.watch.short_answers import new_answer
from breezed_protocol import Message

TO_THE_POINT = 0  # The ranker's score for a sentence that bears on the question.
NEARLY_ALL = 0.8  # Of the question's words, in a sentence that denies the answer to it.
COMPARED_UNITS = 200  # From the start of each unchanged source, which a copy may retell.


class Comparison:
    """One look. `find_news` fills `news`, and `remembered` gives what the next one starts from."""

    def __init__(self, intent: Intent, revisions: Revisions, readers: Readers) -> None:
        self._intent, self._revisions, self._readers = intent, revisions, readers
        self.pool, self._seen, self._keys = revisions.pool, revisions.seen, revisions.keys
        self._is_a_fact = bool(intent.fact or intent.need.seeks)
        self._reported = [own.text for own in self._seen.statements if own.is_reported]
        self.news: list[Sentence] = []
        self._bearing: list[Sentence] = []
        self._answer = ""

    @classmethod
    async def of(
        cls, intent: Intent, offered: Sequence[Candidate], seen: Seen, readers: Readers
    ) -> "Comparison":
        pool = await pool_of(offered, intent.need, ROOM)
        revisions = await trio.to_thread.run_sync(
            Revisions, intent, pool, seen, abandon_on_cancel=True
        )
        return cls(intent, revisions, readers)

    @property
    def standing(self) -> list[Document]:
        """The sources that the last answer rested on, and that still say so."""
        still = {own.source for own in self._seen.statements if own.is_reported}
        still -= {own.source for own in self._revisions.dropped if own.is_reported}
        still -= {self._keys[own.source] for own in self.news}
        sources = zip(self._keys, self.pool.candidates, strict=True)
        return [own.document for key, own in sources if key in still]

    async def find_news(self, *, is_first: bool = False) -> None:
        """A first look only finds what bears on the question."""
        revisions, need, checker = self._revisions, self._intent.need, self._readers.checker
        if not revisions.fresh:
            return
        ranker = self._readers.ranker
        ranker = ranker if self._intent.language == ENGLISH else ranker.multilingual
        stretches = await best_stretches(ranker, need, self.pool, among=revisions.fresh)
        to_the_point = [own.middle for own in stretches or () if own.relevance > TO_THE_POINT]
        ranked = None if stretches is None else to_the_point
        self._bearing = await trio.to_thread.run_sync(revisions.bearing_on_the_question, ranked)
        if is_first:
            return
        successors = await trio.to_thread.run_sync(lambda: dict(revisions.successors()))
        poll = await self._polled(stretches or [])
        if poll and (reading := await new_answer(poll, revisions, need, checker)):
            self._answer = reading.answer
            self.news.append(Sentence(reading.stretch.document, reading.sentence))
        for sentence, is_a_revision in self._suspects(list(successors)):
            if (old := successors.get(sentence)) and old.is_reported:
                is_new = await self._is_a_new_version(old.text, sentence)
            elif poll and not is_a_revision:
                is_new = await self._denies_the_answer(sentence, poll)
            else:
                known = await trio.to_thread.run_sync(self._known_to, sentence)
                by_words = is_a_revision or not self._is_a_fact
                is_new = await is_news(sentence.text, known, need, checker, by_words=by_words)
            self.news += [sentence] if is_new else []
        self._bearing += successors

    def remembered(self, report: Message | None = None) -> Seen:
        """What has been seen, and reported if there is a report."""
        if report is None:
            return remembering.after_a_look(self._revisions, self._bearing)
        found = (self._bearing, self.news, self._answer)
        return remembering.after_a_report(self._revisions, *found, report)

    async def _polled(self, stretches: list[Stretch]) -> Poll | None:
        """None where the reader cannot judge."""
        fact, readers = self._intent.fact, self._readers
        if not (fact and readers.ranker.is_ready and readers.reader.is_ready):
            return None
        poll = Poll(fact, self.pool, stretches)
        is_read = is_in_english(self.pool, stretches) and await poll.read(readers.reader)
        return poll if is_read else None

    async def _is_a_new_version(self, old: str, sentence: Sentence) -> bool:
        """For one that has taken the place of a sentence which the last answer rested on."""
        need, language = self._intent.need, language_within(old, self._intent.language)
        edit = (old, sentence.text, self._seen.said, need, language)
        if (is_changed := await trio.to_thread.run_sync(changes_the_answer, *edit)) is not None:
            return is_changed
        known, checker = self._known_to(sentence), self._readers.checker
        return await is_news(sentence.text, known, need, checker, by_words=True, replaces=old)

    async def _denies_the_answer(self, sentence: Sentence, poll: Poll) -> bool:
        """As "The toll is abolished" does, which has no answer for the reader to pick."""
        standing, need = next(iter(self._seen.answers[-1:]), ""), self._intent.need
        if not standing or share_found(poll.fact.question, sentence.text) < NEARLY_ALL:
            return False
        return await denies(sentence.text, poll.fact.stated(standing), need, self._readers.checker)

    def _suspects(self, successors: Sequence[Sentence]) -> Iterator[tuple[Sentence, bool]]:
        """The sentences that may be news, each with whether it revises what its source said."""
        is_a_fact = self._is_a_fact
        # What else a page says around a single fact may well change.
        revised = {
            own.source
            for own in self._revisions.dropped
            if own.is_reported or not (is_a_fact and self._reported)
        }
        taken = {own.source for own in self.news}
        # Of each source, a single fact is sought in the sentence that is most like the last answer.
        stems = set(content_stems(" ".join(self._reported))) if is_a_fact else set[str]()
        alike = sorted(self._bearing, key=lambda own: -len(stems & {*content_stems(own.text)}))
        for sentence in dict.fromkeys([*successors, *alike]):
            is_a_revision = self._keys[sentence.source] in revised
            is_wanted = sentence.source not in taken or (is_a_revision and sentence in successors)
            if is_wanted and not self._revisions.is_old(sentence.source):
                yield sentence, is_a_revision
            taken |= {sentence.source} if is_a_fact else set()

    def _known_to(self, sentence: Sentence) -> list[list[str]]:
        """What it is compared with, by source."""
        key, statements = self._keys[sentence.source], self._seen.statements
        if self._revisions.has_dropped_the_answer(key):
            # Other pages may still have what this one is going back to.
            return [[own.text for own in statements if own.source == key and not own.is_withdrawn]]
        groups: dict[str, list[str]] = {"": [self._seen.said]}
        for own in statements:
            # A copy that is late with the old story is no news either.
            if not own.is_withdrawn or key not in self._seen.sources:
                groups.setdefault(own.source, []).append(own.text)
        for index, other in enumerate(() if self._is_a_fact else self._keys):
            units = [at for at in self.pool.span(index) if at not in self._revisions.fresh]
            if other != key and units:
                texts = (self.pool.units[at].text for at in units[:COMPARED_UNITS])
                nearest = max(texts, key=lambda text: overlap(sentence.text, text))
                groups.setdefault(other, []).append(nearest)
        return [group for group in groups.values() if any(group)]
