"""Compares what a watch reads now with what it has seen. Only small models take part.

Only the units that a source did not have at the last look are read, so a look at unchanged sources
runs no model at all. Of those units, two kinds can be news:

- One that has taken the place of a sentence which bore on the question, and says something else.
- One that bears on the question itself, in a source that is not older than the last answer. For a
  single fact, the reader must find an answer in it that has not been given. For any other question
  it must not restate what is known.
"""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking.claims import without_markers
from breezed.checking.entailment import SURE
from breezed.documents.document import Document
from breezed.evidence import rank
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.units import Kind
from breezed.finding.poll import Poll, following
from breezed.finding.readings import Reading, key_of
from breezed.finding.stretches import Stretch, best_stretches
from breezed.store.watches import Seen, Statement
from breezed.text.language import ENGLISH, language_within
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed.turn.intent import Intent
from breezed.turn.sources.finding import ROOM, Readers, is_in_english
from breezed.turn.sources.selecting import pool_of
from breezed.turn.watch.restating import is_news, overlap
from breezed.web.links import page_key
from breezed_protocol import Message

# `python -m benchmarks.watches` shows what other values of these two would give.
LIKELY = 0.4  # The chance that a new answer is right.
TO_THE_POINT = 0  # The ranker's score for a sentence that bears on the question.
MOST_WORDS = 0.67  # Of the question's, which make a sentence bear on it without the ranker.
BY_WORDING = 12  # The best units that are looked at for that.
SUCCESSOR_WORDS = 0.5  # That a sentence shares with the one whose place it has taken.
COMPARED_UNITS = 200  # Of a revised source, for that.
KEPT_SOURCES, KEPT_BYTES, KEPT_STATEMENTS, KEPT_ANSWERS = 100, 1_000_000, 80, 20


class Sentence(NamedTuple):
    """One of a source, which is known by its index in the pool."""

    source: int
    text: str


def key_of_source(document: Document) -> str:
    return page_key(document.url) if document.url else document.path


class Comparison:
    """One look. `find_news` fills `news`, and `remembered` gives what the next one starts from."""

    def __init__(self, intent: Intent, pool: Pool, seen: Seen, readers: Readers) -> None:
        self._intent, self._need, self._seen, self._readers = intent, intent.need, seen, readers
        self.pool, self.news = pool, list[Sentence]()
        self._keys = [key_of_source(own.document) for own in pool.candidates]
        self._sums = array("I", (zlib.crc32(unit.text.encode()) for unit in pool.units))
        before = [set(array("I", seen.sources.get(key, b""))) for key in self._keys]
        self._fresh = {at for at, own in enumerate(self._sums) if own not in before[pool.owner[at]]}
        texts = (" ".join(" ".join(u.text for u in own).split()) for own in pool.by_document)
        changed = {self._keys[pool.owner[at]] for at in self._fresh}
        now = {key: text for key, text in zip(self._keys, texts, strict=True) if key in changed}
        self._dropped = [
            own
            for own in seen.statements
            if not own.is_withdrawn and own.text not in now.get(own.source, own.text)
        ]
        self._bearing: list[Sentence] = []
        self._answer = ""

    @classmethod
    async def of(
        cls, intent: Intent, offered: Sequence[Candidate], seen: Seen, readers: Readers
    ) -> "Comparison":
        pool = await pool_of(offered, intent.need, ROOM)
        return await trio.to_thread.run_sync(
            cls, intent, pool, seen, readers, abandon_on_cancel=True
        )

    @property
    def standing(self) -> list[Document]:
        """The sources that the last answer rested on, and that still say so."""
        still = {own.source for own in self._seen.statements if own.is_reported}
        still -= {own.source for own in self._dropped if own.is_reported}
        still -= {self._keys[own.source] for own in self.news}
        sources = zip(self._keys, self.pool.candidates, strict=True)
        return [own.document for key, own in sources if key in still]

    async def find_news(self) -> None:
        if not self._fresh:
            return
        ranker = self._readers.ranker
        ranker = ranker if self._intent.language == ENGLISH else ranker.multilingual
        stretches = await best_stretches(ranker, self._need, self.pool, among=self._fresh) or []
        self._bearing = await trio.to_thread.run_sync(self._bearing_on_it, stretches)
        successors = await trio.to_thread.run_sync(lambda: list(self._successors()))
        poll = await self._polled(stretches)
        if poll and (reading := await self._new_answer(poll)):
            self._answer = reading.answer
            self.news.append(Sentence(reading.stretch.document, reading.sentence))
        for sentence, is_a_revision in self._suspects(successors, has_a_reader=poll is not None):
            by_words = is_a_revision or not (self._intent.fact or self._need.seeks)
            known = await trio.to_thread.run_sync(self._known_to, sentence)
            checker = self._readers.checker
            if await is_news(sentence.text, known, self._need, checker, by_words=by_words):
                self.news.append(sentence)
        self._bearing += successors

    def remembered(self, report: Message | None = None) -> Seen:
        """What has been seen, and reported if there is a report."""
        seen, pool = self._seen, self.pool
        sources = {key: sums for key, sums in seen.sources.items() if key not in self._keys}
        for index, key in enumerate(self._keys):
            sources[key] = self._sums[pool.first[index] : pool.first[index + 1]].tobytes()
        while len(sources) > len(self._keys) and (
            len(sources) > KEPT_SOURCES or sum(map(len, sources.values())) > KEPT_BYTES
        ):
            del sources[next(iter(sources))]
        rested_on = [*self.news, *self._quoted_by(report)] if report else []
        statements = {
            (own.source, own.text): replace(
                own,
                is_withdrawn=own.is_withdrawn or own in self._dropped,
                is_reported=own.is_reported and not report,
            )
            for own in seen.statements
        }
        for own in (*self._bearing, *rested_on):
            key = self._keys[own.source]
            # A rewording takes over from the sentence that was reported.
            is_heir = not report and any(
                old.is_reported and old.source == key for old in self._dropped
            )
            old = statements.pop((key, own.text), None)
            is_reported = own in rested_on or is_heir or bool(old and old.is_reported)
            statements[key, own.text] = Statement(own.text, key, is_reported)
        kept = sorted(statements.values(), key=lambda own: own.is_reported)[-KEPT_STATEMENTS:]
        seen = replace(seen, sources=sources, statements=tuple(kept))
        if report is None:
            return seen
        finding = report.sources.finding if report.sources else None
        answer = self._answer or (finding and finding.status == "answered" and finding.answer)
        dates = (pool.candidates[own.source].document.date for own in rested_on)
        return replace(
            seen,
            # An empty one says that the last short answer no longer stands.
            answers=(*seen.answers, answer or "")[-KEPT_ANSWERS:],
            # A page that is dated in the future would make every other seem old.
            as_of=min(max([seen.as_of, *dates]), date.today().isoformat()),
            said=without_markers(report.text),
            said_at=report.created_at,
        )

    def _sentences(self, at: int) -> list[Sentence]:
        unit = self.pool.units[at]
        text = " ".join(unit.text.split())
        language = language_within(text, self._intent.language)
        parts = split_sentences(text, language) if unit.kind is Kind.PROSE else [text]
        return [Sentence(self.pool.owner[at], own.strip()) for own in parts if own.strip()]

    def _bearing_on_it(self, stretches: Sequence[Stretch]) -> list[Sentence]:
        """The fresh sentences that do, the best first."""
        scores, question = rank.score(self._need, self.pool), self._need.text
        by_wording = sorted(self._fresh, key=lambda at: (-scores[at], at))[:BY_WORDING]
        ranked = [own.middle for own in stretches if own.relevance > TO_THE_POINT]
        found = []
        for at in dict.fromkeys([*ranked, *by_wording]):
            if self.pool.units[at].kind not in (Kind.HEADING, Kind.TABLE_HEAD):
                shares = {own: rank.share_found(question, own.text) for own in self._sentences(at)}
                least = max(shares.values(), default=0) if at in ranked else MOST_WORDS
                found += [own for own, share in shares.items() if share >= min(least, MOST_WORDS)]
        return found

    def _successors(self) -> Iterator[Sentence]:
        """For each sentence that a source has dropped, the fresh one that is most like it."""
        for old in self._dropped:
            units = (at for at in self.pool.span(self._keys.index(old.source)) if at in self._fresh)
            near = sorted(units, key=lambda at: -overlap(old.text, self.pool.units[at].text))
            fresh = (own for at in near[:COMPARED_UNITS] for own in self._sentences(at))
            stems = set(content_stems(old.text))
            shares = {own: len(stems.intersection(content_stems(own.text))) for own in fresh}
            best = max(shares, key=shares.__getitem__, default=None)
            if best and shares[best] >= SUCCESSOR_WORDS * len(stems):
                yield best

    def _suspects(
        self, successors: Sequence[Sentence], *, has_a_reader: bool
    ) -> Iterator[tuple[Sentence, bool]]:
        """The sentences that may be news, each with whether it revises what its source said."""
        # What else a page says around a single fact may well change.
        is_a_fact = bool(self._intent.fact or self._need.seeks)
        reported = [own.text for own in self._seen.statements if own.is_reported]
        revised = {
            own.source for own in self._dropped if own.is_reported or not (is_a_fact and reported)
        }
        taken = {own.source for own in self.news} if is_a_fact else set[int]()
        # Of each source, a single fact is sought in the sentence that is most like the last answer.
        stems = set(content_stems(" ".join(reported))) if is_a_fact else set[str]()
        alike = sorted(self._bearing, key=lambda own: -len(stems & {*content_stems(own.text)}))
        for sentence in dict.fromkeys([*successors, *alike]):
            is_a_revision = self._keys[sentence.source] in revised
            if not is_a_revision and (has_a_reader or self._is_old(sentence.source)):
                continue
            if sentence.source not in taken or (is_a_revision and sentence in successors):
                yield sentence, is_a_revision
            taken |= {sentence.source} if is_a_fact else set()

    def _is_old(self, source: int) -> bool:
        """Whether it has only come up in the results now. A page that is edited keeps its date."""
        written = self.pool.candidates[source].document.date
        return "" < written < self._seen.as_of and self._keys[source] not in self._seen.sources

    def _known_to(self, sentence: Sentence) -> list[list[str]]:
        """What it is compared with, by source."""
        key, statements = self._keys[sentence.source], self._seen.statements
        if any(own.is_reported and own.source == key for own in self._dropped):
            # Other pages may still have what this one is going back to.
            return [[own.text for own in statements if own.source == key and not own.is_withdrawn]]
        groups: dict[str, list[str]] = {"": [self._seen.said]}
        for own in statements:
            # A copy that is late with the old story is no news either.
            if not own.is_withdrawn or key not in self._seen.sources:
                groups.setdefault(own.source, []).append(own.text)
        for index, other in enumerate(self._keys):
            units = [at for at in self.pool.span(index) if at not in self._fresh]
            if other != key and units and not self._intent.fact:
                texts = (self.pool.units[at].text for at in units[:COMPARED_UNITS])
                groups.setdefault(other, []).append(
                    max(texts, key=lambda text: overlap(sentence.text, text))
                )
        return [group for group in groups.values() if any(group)]

    async def _polled(self, stretches: list[Stretch]) -> Poll | None:
        """None where the reader cannot judge."""
        fact, readers = self._intent.fact, self._readers
        if not (fact and readers.ranker.is_ready and readers.reader.is_ready):
            return None
        poll = Poll(fact, self.pool, stretches)
        is_read = is_in_english(self.pool, stretches) and await poll.read(readers.reader)
        return poll if is_read else None

    async def _new_answer(self, poll: Poll) -> Reading | None:
        fact, seen, checker = poll.fact, self._seen, self._readers.checker
        fresh = [own for own in poll.fitting() if own.unit in self._fresh]
        best = await poll.best(checker, [o for o in fresh if not self._is_old(o.stretch.document)])
        if not (best and best[0].is_likelier_than(LIKELY)):
            return None
        reading = best[0].reading
        # An earlier answer may hold again, but a page that is no newer is only a late copy.
        is_newer = reading.stretch.date > seen.as_of > ""
        given = list(filter(None, seen.answers[-1:] if is_newer else seen.answers))
        if any(reading.agrees_with(key_of(answer, fact)) for answer in given):
            return None
        if not any(seen.answers[-1:]) and reading.key <= set(content_stems(seen.said)):
            return None  # The model had said it, though the reader was not sure then.
        said = [fact.stated(answer) for answer in given[-1:]]
        if reading.figures and given:
            known = [[fact.stated(answer)] for answer in given]
            anew = fact.stated(reading.answer)
            return (
                reading if await is_news(anew, known, self._need, checker, by_words=True) else None
            )
        pairs = [
            pair
            for own in said
            for new in [fact.stated(reading.answer)]
            for pair in ((own, new), (new, own))
        ]
        return None if pairs and await following(checker, pairs) > SURE else reading

    def _quoted_by(self, report: Message) -> Iterator[Sentence]:
        found = report.sources
        quoted = [own for own in found.citations if own.verdict == "supported"] if found else []
        quotes = [(own.n, own.quote or "") for own in quoted]
        quotes += [(found.quote.n, found.quote.text)] if found and found.quote else []
        keys = {s.n: page_key(s.url) if s.url else s.path for s in (found.sources if found else ())}
        for n, quote in quotes:
            text = " ".join(quote.split())
            for index in (at for at, key in enumerate(self._keys) if key == keys.get(n)):
                units = (
                    at for at in self.pool.span(index) if overlap(text, self.pool.units[at].text)
                )
                yield from (own for at in units for own in self._sentences(at) if own.text in text)
