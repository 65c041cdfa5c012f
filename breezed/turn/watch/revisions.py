"""What the sources of a look have gained and lost since the last one. No model takes part."""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from breezed.documents.document import Document
from breezed.evidence import rank
from breezed.evidence.pool import Pool
from breezed.evidence.units import Kind
from breezed.store.watches import Seen, Statement
from breezed.text.language import language_within
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed.turn.intent import Intent
from breezed.turn.watch.restating import overlap
from breezed.web.links import page_key

# Of the question's words, which make a sentence bear on it: beside the ranker, and without it.
MOST_WORDS, MANY_WORDS = 0.66, 0.5
BY_WORDING = 12  # The best units that are looked at for that.
SUCCESSOR_WORDS = 0.5  # That a sentence shares with the one whose place it has taken.
SNIPPET = "snippet of "
SUCCESSOR_UNITS = 20  # The nearest ones, in which that is sought.


class Sentence(NamedTuple):
    """One of a source, which is known by its index in the pool."""

    source: int
    text: str


def key_of_source(document: Document) -> str:
    """A page's snippet is a source of its own, whose ragged words are not a revision of it."""
    key = page_key(document.url) if document.url else document.path
    return SNIPPET + key if document.is_snippet else key


class Revisions:
    """`fresh` are the units that their source did not have, and `dropped` what it no longer has."""

    def __init__(self, intent: Intent, pool: Pool, seen: Seen) -> None:
        self._intent, self.pool, self.seen = intent, pool, seen
        self.keys = [key_of_source(own.document) for own in pool.candidates]
        self._sums = array("I", (zlib.crc32(unit.text.encode()) for unit in pool.units))
        before = [set(array("I", seen.sources.get(key, b""))) for key in self.keys]
        self.fresh = {at for at, own in enumerate(self._sums) if own not in before[pool.owner[at]]}
        now = {
            self.keys[index]: " ".join(
                word for u in pool.by_document[index] for word in u.text.split()
            )
            for index in {pool.owner[at] for at in self.fresh}
        }
        self.dropped = [
            own
            for own in seen.statements
            if not own.is_withdrawn and own.source in now and own.text not in now[own.source]
        ]

    def checksums(self) -> dict[str, bytes]:
        """As `Seen.sources` has them."""
        spans = map(self.pool.span, range(len(self.keys)))
        return {
            key: self._sums[span.start : span.stop].tobytes()
            for key, span in zip(self.keys, spans, strict=True)
        }

    def is_old(self, source: int) -> bool:
        """Whether it has only come up in the results now. A page that is edited keeps its date."""
        written = self.pool.candidates[source].document.date
        return "" < written < self.seen.as_of and self.keys[source] not in self.seen.sources

    def has_dropped_the_answer(self, key: str) -> bool:
        return any(own.is_reported and own.source == key for own in self.dropped)

    def sentences(self, at: int) -> list[Sentence]:
        """Those of one unit."""
        unit = self.pool.units[at]
        text = " ".join(unit.text.split())
        language = language_within(text, self._intent.language)
        parts = split_sentences(text, language) if unit.kind is Kind.PROSE else [text]
        return [Sentence(self.pool.owner[at], own.strip()) for own in parts if own.strip()]

    def bearing_on_the_question(self, ranked: Sequence[int] | None) -> list[Sentence]:
        """The fresh sentences that do, the best first. `ranked` are the units that the ranker
        finds to the point, and None without it.
        """
        need, enough = self._intent.need, MANY_WORDS if ranked is None else MOST_WORDS
        scores, found = rank.score(need, self.pool), []
        by_wording = sorted(self.fresh, key=lambda at: (-scores[at], at))[:BY_WORDING]
        for at in dict.fromkeys([*(ranked or ()), *by_wording]):
            if self.pool.units[at].kind not in (Kind.HEADING, Kind.TABLE_HEAD):
                shares = {own: rank.share_found(need.text, own.text) for own in self.sentences(at)}
                best = max(shares.values(), default=0)
                least = min(best, enough) if at in (ranked or ()) else enough
                found += [own for own, share in shares.items() if share >= least]
        return found

    def successors(self) -> Iterator[tuple[Sentence, Statement]]:
        """The fresh sentence that is most like each one that a source has dropped, with that."""
        for old in sorted(self.dropped, key=lambda own: own.is_reported):
            units = (at for at in self.pool.span(self.keys.index(old.source)) if at in self.fresh)
            near = sorted(units, key=lambda at: -overlap(old.text, self.pool.units[at].text))
            fresh = (own for at in near[:SUCCESSOR_UNITS] for own in self.sentences(at))
            stems = set(content_stems(old.text))
            shares = {own: len(stems.intersection(content_stems(own.text))) for own in fresh}
            best = max(shares, key=shares.__getitem__, default=None)
            if best and shares[best] >= SUCCESSOR_WORDS * len(stems):
                yield best, old
