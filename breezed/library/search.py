"""Finds the chunks that may answer a question: first the file that it names, then the passage."""

import math
import os
import sqlite3
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from breezed.documents.document import Block, Document
from breezed.evidence.pool import Candidate
from breezed.library import index, terms
from breezed.library.chunks import Chunk
from breezed.text.words import stem, words

FILE_ROUTE = "/api/library/file?path="
BEST_CHUNKS = 24
NAMED_FILES = 3
CHUNKS_A_NAMED_FILE = 12
# FTS5 scores every chunk that holds any term, at about a microsecond each. So the commonest terms,
# which say least, are left out once the rarer ones are in this many.
MOST_MATCHES = 15_000
FILES_A_TERM = 2000  # A word in more names than this tells no file from another.
IN_OPENING = 0.4  # What a word on the first page counts for, beside one in the name.
EARLIER_YEAR = 0.6  # A report of the last year named has the earlier years' figures too.
NEAR_THE_BEST = 0.8  # Of the best file's score, for another to count as named.
NAMING = 0.6  # What being the named file adds to the score of the best chunk in it.
SHARPNESS = 0.5  # The power of a file's score that its units are weighted by.
OTHER_EDITION = 0.6  # Their weight, where the question names another file by its subject and year.


class Found(NamedTuple):
    """The best files, each with only its best chunks."""

    candidates: list[Candidate]
    shares: list[float]  # For each, how much of the question its best chunk has, from 0 to 1.
    best: list[str]  # That chunk's text.


def search(db: sqlite3.Connection, question: str, folder: str | None) -> Found:
    """With `folder`, among the files in it."""
    asked = terms.of_question(terms.spelled_out(question))
    scope = _Scope(db, folder)
    counts = {term: _count(db, term) for term in asked}
    scores = scope.best(_rarest(counts), BEST_CHUNKS)
    top = max(scores.values(), default=1)
    scores = {key: score / top for key, score in scores.items()}
    named = _named_files(db, question, scope)
    for file_id, (sureness, spent) in named.items():
        # Its name is on every page of it, and says nothing of which one is meant.
        rest = [term for term in asked if term not in spent or terms.is_year(term)]
        own = scope.best([term for term in rest if counts[term]], CHUNKS_A_NAMED_FILE, file_id)
        own = own or {index.chunk_ids(file_id)[0]: 1}
        for key, score in own.items():
            relative = score / max(own.values())
            scores[key] = (
                max(scores.get(key, 0), relative * sureness) + NAMING * sureness * relative
            )
    top = max(scores.values(), default=1)
    weights = {key: (score / top) ** SHARPNESS for key, score in scores.items()}
    # Reports of other years have the very same sentences, with other figures.
    dated = {key for key, (_, by) in named.items() if len(by) > 1 and any(map(terms.is_year, by))}
    for key in weights if dated else ():
        weights[key] *= 1 if key >> index.CHUNK_BITS in named else OTHER_EDITION
    return _as_documents(db, weights, question, counts)


class _Scope:
    def __init__(self, db: sqlite3.Connection, folder: str | None) -> None:
        self._db, self.range = db, index.under(folder) if folder else ()
        self.files = "SELECT id FROM files WHERE path > ? AND path < ?" if folder else ""

    def best(self, wanted: list[str], most: int, file_id: int | None = None) -> dict[int, float]:
        """BM25 scores, by chunk."""
        if not wanted:
            return {}
        within: tuple[object, ...] = self.range
        condition = f"AND rowid >> {index.CHUNK_BITS} IN ({self.files})" * bool(self.files)
        if file_id is not None:
            condition, within = "AND rowid BETWEEN ? AND ?", index.chunk_ids(file_id)
        query = (
            "SELECT rowid, -bm25(chunk_words) AS score FROM chunk_words"
            f" WHERE chunk_words MATCH ? {condition} ORDER BY score DESC LIMIT ?"
        )
        any_of = " OR ".join(f'"{term}"' for term in wanted)  # A term holds no quotation mark.
        return dict(self._db.execute(query, (any_of, *within, most)))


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


def _named_files(
    db: sqlite3.Connection, question: str, scope: _Scope
) -> dict[int, tuple[float, set[str]]]:
    """The files that the question seems to name: how surely, and by which of its terms."""
    (total,) = db.execute("SELECT max(id) FROM files").fetchone()
    asked = {term: (term,) for term in terms.of_question(question)} | terms.run_together(question)
    last_year = max(filter(terms.is_year, asked), default="")
    scores, in_name = Counter[int](), dict[int, set[str]]()
    condition = f"AND +rowid IN ({scope.files})" * bool(scope.files)
    query = (
        f"SELECT rowid FROM file_words WHERE file_words MATCH ? {condition} LIMIT {FILES_A_TERM}"
    )
    for term, parts in asked.items():
        by_name, at_all = (
            {file_id for (file_id,) in db.execute(query, (f'{column}"{term}"', *scope.range))}
            for column in ("name: ", "")
        )
        weight = EARLIER_YEAR if terms.is_year(term) and term != last_year else 1
        for file_id in at_all if len(at_all) < FILES_A_TERM else by_name:
            is_in_name = file_id in by_name
            rarity = math.log(1 + total / len(by_name if is_in_name else at_all))
            scores[file_id] += weight * rarity * (1 if is_in_name else IN_OPENING)  # type: ignore[assignment]
            in_name.setdefault(file_id, set()).update(parts if is_in_name else ())
    best = scores.most_common(NAMED_FILES + 1)
    # Where many files are as near, none of them was named.
    lead = 1 - best[NAMED_FILES][1] / best[0][1] if best[NAMED_FILES:] else 1
    return {
        file_id: ((score / best[0][1]) ** 4 * min(1, 0.5 + 2 * lead), in_name[file_id])
        for file_id, score in best[:NAMED_FILES]
        if score >= NEAR_THE_BEST * best[0][1]
    }


def _as_documents(
    db: sqlite3.Connection, scores: dict[int, float], question: str, counts: dict[str, int]
) -> Found:
    by_file: dict[int, list[int]] = {}
    for key in sorted(scores, key=scores.__getitem__, reverse=True)[:BEST_CHUNKS]:
        by_file.setdefault(key >> index.CHUNK_BITS, []).append(key)
    # A word that is nowhere in the library counts as much as the rarest.
    ceiling = max([10, *counts.values()]) * 2
    rarities = {
        t: math.log(ceiling / max(1, counts.get(t, 0))) for t in terms.of_question(question)
    }
    found = Found([], [], [])
    for file_id, keys in by_file.items():
        query = "SELECT path, about, name FROM files WHERE id = ?"
        path, about, name = db.execute(query, (file_id,)).fetchone()
        rows = (
            db.execute("SELECT chunk FROM chunks WHERE id = ?", (key,)).fetchone() for key in keys
        )
        chunks = {key: index.decode_chunk(row[0]) for key, row in zip(keys, rows, strict=True)}
        own = {
            "origin": "library",
            "path": os.fsdecode(path),
            "route": FILE_ROUTE + quote(path, safe=""),
        }
        document = msgspec.msgpack.decode(about, type=Document)
        document = msgspec.structs.replace(document, blocks=_joined(chunks), **own)
        best = chunks[keys[0]]
        held = set(
            map(stem, words(f"{name} {best.heading.text if best.heading else ''} {best.text}"))
        )
        share = sum(rarity for term, rarity in rarities.items() if {term, stem(term)} & held)
        found.candidates.append(Candidate(document, weight=scores[keys[0]]))
        found.shares.append(share / (sum(rarities.values()) or 1))
        found.best.append(f"{document.title}: {best.text}")
    return found


def _joined(chunks: dict[int, Chunk]) -> list[Block]:
    """In reading order, each under its heading."""
    blocks: list[Block] = []
    heading = None
    for _, chunk in sorted(chunks.items()):
        first = chunk.blocks[0]
        if chunk.heading and chunk.heading != heading and chunk.heading not in chunk.blocks:
            place = {"page": first.page, "slide": first.slide, "sheet": first.sheet, "line": 0}
            blocks.append(msgspec.structs.replace(chunk.heading, **place))
        heading = chunk.heading
        blocks += chunk.blocks
    return blocks
