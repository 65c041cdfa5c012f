"""Finds the files that a question speaks of, by their names, titles and first pages."""

import math
import os
import re
import sqlite3
from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

from breezed.documents.figures import is_year
from breezed.library import index, terms
from breezed.text.words import content_stems, fold, words

NAMED_FILES = 3
FILES_A_TERM = 2000  # A word in more names than this tells no file from another.
IN_OPENING = 0.4  # What a word on the first page counts for, beside one in the name.
EARLIER_YEAR = 0.6  # A report of the last year named has the earlier years' figures too.
NEAR_THE_BEST = 0.8  # Of the best file's score, for another to count as named.
LOOKS_BACK_YEARS = 2
LIKELY_FILES = 200
HEADING_WORDS = 2  # Beside those that are asked for, as in "Residential lease agreement".


class Scope(NamedTuple):
    """The files that are searched: all, those in a folder, or one."""

    path: str | None = None

    def condition(self, file_id: str) -> str:
        """To follow a WHERE clause. `file_id` is the expression for a row's file."""
        files = "SELECT id FROM files WHERE path = ? OR (path > ? AND path < ?)"
        return f"AND {file_id} IN ({files})" if self.path else ""

    @property
    def values(self) -> tuple[bytes, ...]:
        return (os.fsencode(self.path), *index.under(self.path)) if self.path else ()


class Named(NamedTuple):
    """A file that a question seems to be about."""

    sureness: float
    by: set[str]  # The question's terms that are in its name.


def named_files(db: sqlite3.Connection, question: str, scope: Scope) -> dict[int, Named]:
    """By their ids, the likeliest first."""
    (total,) = db.execute("SELECT max(id) FROM files").fetchone()
    asked = {term: (term,) for term in terms.of_question(question)} | terms.run_together(question)
    last_year = max(filter(is_year, asked), default="")
    scores, in_name = Counter[int](), dict[int, set[str]]()
    for term, parts in asked.items():
        by_name, at_all = (
            _files_with(db, f'{column}"{term}"', scope, FILES_A_TERM) for column in ("name: ", "")
        )
        weight = EARLIER_YEAR if is_year(term) and term != last_year else 1
        for file_id in at_all if len(at_all) < FILES_A_TERM else by_name:
            is_in_name = file_id in by_name
            rarity = math.log(1 + total / len(by_name if is_in_name else at_all))
            scores[file_id] += weight * rarity * (1 if is_in_name else IN_OPENING)  # type: ignore[assignment]
            in_name.setdefault(file_id, set()).update(parts if is_in_name else ())
    if later := _later_edition(db, last_year, scores, in_name):
        return {later: Named(1, in_name[later] | set(filter(is_year, asked)))}
    best = scores.most_common(NAMED_FILES + 1)
    # Where many files are as near, none of them was named.
    lead = 1 - best[NAMED_FILES][1] / best[0][1] if best[NAMED_FILES:] else 1
    return {
        file_id: Named((score / best[0][1]) ** 4 * min(1, 0.5 + 2 * lead), in_name[file_id])
        for file_id, score in best[:NAMED_FILES]
        if score >= NEAR_THE_BEST * best[0][1]
    }


def _later_edition(
    db: sqlite3.Connection, year: str, scores: Counter[int], in_name: dict[int, set[str]]
) -> int | None:
    """Where no file is named by a subject and this year, the next report on it may look back."""
    subjects = {key: by for key, by in in_name.items() if not all(map(is_year, by))}
    if not (year and subjects):
        return None
    subject = subjects[max(subjects, key=scores.__getitem__)]
    if any(map(is_year, subject)):
        return None
    editions = [key for key, by in subjects.items() if by == subject][:LIKELY_FILES]
    later = {
        (ahead, key)
        for key in editions
        for own in filter(is_year, words(terms.indexable_name(os.path.basename(_path_of(db, key)))))
        if 0 < (ahead := int(own) - int(year)) <= LOOKS_BACK_YEARS
    }
    is_one = later and sum(ahead == min(later)[0] for ahead, _ in later) == 1
    return min(later)[1] if is_one else None


def spelled_files(db: sqlite3.Connection, message: str, scope: Scope) -> list[int]:
    """The files whose names a message spells out, with their suffixes.

    Of several with one name, those of whose folders it says most.
    """
    said, folded = set(words(message)), fold(message)
    by_name: dict[str, dict[int, int]] = {}
    for typed in terms.file_names_in(message):
        stem = terms.indexable_name(os.path.splitext(typed)[0])
        for file_id, path in _paths_with(db, words(stem), scope).items():
            folder, name = os.path.split(fold(path))
            # Folders that are typed before the name must be the file's own.
            before = re.search(rf"([^\s\"'“‘`(]*)/{re.escape(name)}", folded)
            is_there = not before or folder.endswith(before[1].lstrip("~."))
            if is_there and terms.stands_alone(name, folded):
                by_name.setdefault(name, {})[file_id] = len(said.intersection(words(folder)))
    # "old lease.pdf" ends as "lease.pdf" does.
    names = [own for own in by_name if folded.count(own) > sum(own in o for o in by_name) - 1]
    return [
        file_id
        for name in names
        for file_id, folders in by_name[name].items()
        if folders == max(by_name[name].values())
    ]


def called_files(db: sqlite3.Connection, subject: str, scope: Scope) -> list[int]:
    """What "the lease" means: a path with all of those words, whose name has the fewest more."""
    asked, extra = set(content_stems(subject)), dict[int, int]()
    for file_id, path in _paths_with(db, terms.of_question(subject), scope).items():
        name = os.path.splitext(os.path.basename(path))[0]
        if asked & (own := set(content_stems(terms.indexable_name(name)))):
            extra[file_id] = len(own - asked)
    fewest = [file_id for file_id, count in extra.items() if count == min(extra.values())]
    return fewest or _headed(db, subject, scope)


def folders_named(db: sqlite3.Connection, name: str) -> list[str]:
    """Those that hold a file, at any depth."""
    paths = {os.path.dirname(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM files")}
    folders = {str(folder) for path in paths for folder in (path, *PurePath(path).parents)}
    return sorted(own for own in folders if fold(own).endswith(fold(f"/{name.strip('/')}")))


def _headed(db: sqlite3.Connection, subject: str, scope: Scope) -> list[int]:
    """The one file whose text opens with these words, as a scan of a lease does."""
    all_of = " AND ".join(f'opening: "{term}"' for term in terms.of_question(subject))
    query, asked = "SELECT opening FROM files WHERE id = ?", set(content_stems(subject))
    headed = [
        file_id
        for file_id in (_files_with(db, all_of, scope, LIKELY_FILES) if all_of else ())
        for (opening,) in db.execute(query, (file_id,))
        if asked <= set(content_stems(opening)[: len(asked) + HEADING_WORDS])
    ]
    return [] if headed[1:] else headed


def _paths_with(db: sqlite3.Connection, wanted: list[str], scope: Scope) -> dict[int, str]:
    all_of = " AND ".join(f'name: "{term}"' for term in wanted)
    found = _files_with(db, all_of, scope, LIKELY_FILES) if wanted else ()
    return {file_id: _path_of(db, file_id) for file_id in sorted(found)}


def _path_of(db: sqlite3.Connection, file_id: int) -> str:
    return os.fsdecode(db.execute("SELECT path FROM files WHERE id = ?", (file_id,)).fetchone()[0])


def _files_with(db: sqlite3.Connection, match: str, scope: Scope, most: int) -> set[int]:
    query = f"SELECT rowid FROM file_words WHERE file_words MATCH ? {scope.condition('+rowid')}"
    return {key for (key,) in db.execute(f"{query} LIMIT {most}", (match, *scope.values))}
