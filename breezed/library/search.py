"""Finds the chunks that may answer a question: first the file that it names, then the passage."""

import math
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from breezed.documents.figures import is_year
from breezed.evidence.pool import Candidate
from breezed.library import index, stored, terms
from breezed.library.chunks import Chunk
from breezed.library.naming import Named, Scope
from breezed.text.words import stem, words

BEST_CHUNKS = 24  # By their words.
NEAREST_CHUNKS = 20  # By their meaning.
CHUNKS_A_NAMED_FILE = 12
# FTS5 scores every chunk that holds any term, at about a microsecond each. So the commonest terms,
# which say least, are left out once the rarer ones are in this many.
MOST_MATCHES = 15_000
NAMING = 0.6  # What being the named file adds to the score of the best chunk in it.
SHARPNESS = 0.5  # The power of a file's score that its units are weighted by.
OTHER_EDITION = 0.6  # Their weight, where the question names another file by its subject and year.
FAR, USUAL = 0.5, 0.56  # A low and a usual cosine of texts that have nothing in common.
BEHIND = 0.15  # A chunk whose cosine is this far behind the best counts for nothing.


class Hit(NamedTuple):
    """A file, with only its best chunks."""

    candidate: Candidate
    stamp: str  # Of the version that was read.
    chunks: dict[int, Chunk]
    share: float = 0  # How much of the question its best chunk has, from 0 to 1.
    nearness: float = 0  # The cosine of its nearest chunk. 0 if none is near.
    best: Sequence[str] = ()  # The text of those one or two chunks.
    # That cosine, plus its lead over the library's other chunks. In a large library, something is
    # near to any question.
    standing_out: float = 0
    is_the_edition: bool = False  # The question names it by its subject and its year.


class Worded(NamedTuple):
    """What a question's words find."""

    scores: dict[int, float]  # By chunk.
    counts: dict[str, int]  # Of the chunks that have each term.


class Near(NamedTuple):
    """The cosines of the chunks that are nearest in meaning."""

    anywhere: dict[int, float]
    within: dict[int, dict[int, float]]  # Each named file, by its id.


def by_words(
    db: sqlite3.Connection, question: str, scope: Scope, named: dict[int, Named]
) -> Worded:
    """The best chunks of all, and those of each named file."""
    asked = terms.of_question(question)
    counts = {term: _count(db, term) for term in asked}
    condition = scope.condition(f"rowid >> {index.CHUNK_BITS}")
    scores = _relative(_best(db, _rarest(counts), BEST_CHUNKS, condition, scope.values))
    for file_id, (sureness, spent) in named.items():
        # Its name is on every page of it, and says nothing of which one is meant.
        rest = [t for t in asked if counts[t] and (t not in spent or is_year(t))]
        within = index.chunk_ids(file_id)
        own = _best(db, rest, CHUNKS_A_NAMED_FILE, "AND rowid BETWEEN ? AND ?", within)
        _add_named(scores, _relative(own or {within[0]: 1}), sureness)
    return Worded(_relative(scores), counts)


def edition_in(named: dict[int, Named]) -> set[str]:
    """The terms by which a question names a file's subject and its year, if it does."""
    dated = (own.by for own in named.values() if len(own.by) > 1 and any(map(is_year, own.by)))
    return next(dated, set())


def hits(
    db: sqlite3.Connection, question: str, named: dict[int, Named], worded: Worded, near: Near
) -> list[Hit]:
    """The files that either search found, the best first."""
    meant = _by_lead(near.anywhere)
    for file_id, cosines in near.within.items():
        _add_named(meant, _by_lead(cosines), named[file_id].sureness)
    meant = _relative(meant)
    # Reports of other years have the very same sentences, with other figures.
    edition = edition_in(named)

    def weight_of(key: int) -> float:
        is_another = edition and key >> index.CHUNK_BITS not in named
        score = max(worded.scores.get(key, 0), meant.get(key, 0))
        return float(score**SHARPNESS) * (OTHER_EDITION if is_another else 1)

    keys = {*_first(worded.scores, BEST_CHUNKS), *_first(meant, NEAREST_CHUNKS)}
    by_file: dict[int, list[int]] = {}
    for key in sorted(keys, key=lambda key: (-weight_of(key), -worded.scores.get(key, 0), key)):
        by_file.setdefault(key >> index.CHUNK_BITS, []).append(key)
    usual = [*sorted(near.anywhere.values(), reverse=True), *[USUAL] * NEAREST_CHUNKS][
        NEAREST_CHUNKS // 2
    ]
    rarities, found = _rarities(question, worded.counts), []
    for file_id, own in by_file.items():
        if not (part := stored.part_of(db, file_id, own)):
            continue  # The indexer has just replaced it.
        cosines = near.anywhere | near.within.get(file_id, {})
        by_word = max(part.chunks, key=lambda key: worded.scores.get(key, 0))
        by_meaning = max(part.chunks, key=lambda key: cosines.get(key, 0))
        best = [part.chunks[key] for key in dict.fromkeys([by_word, by_meaning])]
        heading = best[0].heading.text if best[0].heading else ""
        spent = named[file_id].by if file_id in named else edition
        asked = terms.without(question, spent) if spent else ""
        found.append(
            Hit(
                Candidate(part.document, weight=weight_of(own[0]), asked=asked),
                part.stamp,
                part.chunks,
                _share(rarities, f"{part.name} {heading} {best[0].text}"),
                cosines.get(by_meaning, 0),
                [f"{part.document.title}: {chunk.text}" for chunk in best],
                2 * max(near.anywhere.get(key, 0) for key in part.chunks) - usual,
                file_id in named and named[file_id].by == edition != set(),
            )
        )
    return found


def _add_named(scores: dict[int, float], own: dict[int, float], sureness: float) -> None:
    for key, relative in own.items():
        scores[key] = max(scores.get(key, 0), relative * sureness) + NAMING * sureness * relative


def _relative(scores: dict[int, float]) -> dict[int, float]:
    top = max(scores.values(), default=1)
    return {key: score / top for key, score in scores.items()}


def _by_lead(cosines: dict[int, float]) -> dict[int, float]:
    """From 1 for the nearest, down to 0."""
    top = max(cosines.values(), default=0)
    floor = max(FAR, top - BEHIND)
    return {key: (own - floor) / (top - floor) for key, own in cosines.items() if own > floor}


def _first(scores: dict[int, float], most: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:most]


def _best(
    db: sqlite3.Connection, wanted: list[str], most: int, condition: str, values: Sequence[object]
) -> dict[int, float]:
    """BM25 scores, by chunk."""
    query = (
        "SELECT rowid, -bm25(chunk_words) AS score FROM chunk_words"
        f" WHERE chunk_words MATCH ? {condition} ORDER BY score DESC LIMIT ?"
    )
    any_of = " OR ".join(f'"{term}"' for term in wanted)  # A term holds no quotation mark.
    return dict(db.execute(query, (any_of, *values, most))) if wanted else {}


def _count(db: sqlite3.Connection, term: str) -> int:
    matches = f"SELECT 1 FROM chunk_words WHERE chunk_words MATCH ? LIMIT {MOST_MATCHES}"
    return int(db.execute(f"SELECT count(*) FROM ({matches})", (f'"{term}"',)).fetchone()[0])


def _rarest(counts: dict[str, int]) -> list[str]:
    kept, matches = list[str](), 0
    for term in sorted(filter(counts.__getitem__, counts), key=counts.__getitem__):
        if (matches := matches + counts[term]) > MOST_MATCHES and kept:
            break
        kept.append(term)
    return kept


def _rarities(question: str, counts: dict[str, int]) -> dict[str, float]:
    """A word that is nowhere in the library counts as much as the rarest."""
    ceiling = max([10, *counts.values()]) * 2
    return {t: math.log(ceiling / max(1, counts.get(t, 0))) for t in terms.of_question(question)}


def _share(rarities: dict[str, float], text: str) -> float:
    held = set(map(stem, words(text)))
    share = sum(rarity for term, rarity in rarities.items() if {term, stem(term)} & held)
    return share / (sum(rarities.values()) or 1)
