"""The words of every message, for searching the history.

This is a plain table that is scanned, and not FTS5. Before SQLite 3.42, FTS5 keeps a deleted
message's words until the whole index is merged, and merging it after each delete corrupts it in
the end. A scan also finds parts of words, in any script.

The table is derived from the messages, so damage to it is mended and never blocks a chat.
"""

import contextlib
import heapq
import math
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from breezed.patterns import regex
from breezed.store.records import Entry
from breezed.text.words import fold, is_unspaced

T = TypeVar("T")

# Punctuation of any script: "foo-bar" finds "foo bar". Vowel signs, which are not \w, stay.
# So do the signs that tell "C++" and "C#" from "C", and "$5" from "5%".
_SET_APART = "%&@=$€£¥₹°"  # Written with a space or without: "50 %" is "50%".
_SIGNS = f"+#{_SET_APART}"
_SEPARATORS = regex(
    rf"[^\w\u0900-\u0963\u0966-\u0eff{_SIGNS}]+|(?<=[{_SIGNS}])(?=\w)|(?<=\w)(?=[{_SET_APART}])"
)

_STROKED = str.maketrans("øłđħı", "oldhi")  # Unicode does not take these apart.


class Damaged(sqlite3.DatabaseError):
    """The index cannot be used. The messages may well be whole."""


def comparable(text: str) -> str:
    """Text as it is indexed and searched for: lower case, with no accents or punctuation."""
    return _SEPARATORS.sub(" ", fold(text).translate(_STROKED)).strip()


def put(db: sqlite3.Connection, seq: int, session_id: str, text: str) -> None:
    with _telling_damage():
        row = (seq, session_id, comparable(text).encode())
        db.execute("INSERT OR REPLACE INTO words VALUES (?, ?, ?)", row)


def remove(db: sqlite3.Connection, session_id: str, message_id: str | None = None) -> None:
    with _telling_damage():
        own = "SELECT seq FROM messages WHERE session_id = ?1 AND (?2 IS NULL OR id = ?2)"
        db.execute(f"DELETE FROM words WHERE seq IN ({own})", (session_id, message_id))


def first_with(db: sqlite3.Connection, session_id: str, typed: str) -> int | None:
    """The seq of the session's first message that holds this word, or this part of one."""
    query = (
        "SELECT min(seq) FROM messages CROSS JOIN words USING (seq)"
        " WHERE messages.session_id = ? AND instr(text, ?)"
    )
    with _telling_damage():
        wanted = comparable(typed).encode()
        return db.execute(query, (session_id, wanted)).fetchone()[0] if wanted else None


def sessions_with(db: sqlite3.Connection, typed: str) -> set[str]:
    """The sessions in which some message holds this word, or this part of one."""
    if not (wanted := comparable(typed).encode()):
        return set()
    with _telling_damage():
        rows = db.execute("SELECT DISTINCT session_id FROM words WHERE instr(text, ?)", (wanted,))
        return {session_id for (session_id,) in rows}


def best_messages(db: sqlite3.Connection, terms: list[str], most: int) -> list[tuple[int, str]]:
    """The (seq, session) of the messages with most of these terms. A rare one counts for more."""
    scores: dict[tuple[int, str], float] = {}
    with _telling_damage():
        (total,) = db.execute("SELECT count(*) FROM words").fetchone()
        for term in filter(None, map(comparable, terms)):
            start = f"{'' if is_unspaced(term) else ' '}{term}".encode()
            query = "SELECT seq, session_id FROM words WHERE instr(CAST(' ' || text AS BLOB), ?)"
            holding = db.execute(query, (start,)).fetchall()
            for key in holding:
                scores[key] = scores.get(key, 0) + math.log(1 + total / len(holding))
    return heapq.nlargest(most, scores, key=lambda key: (scores[key], key))


def openings(db: sqlite3.Connection, size: int, most: int) -> dict[tuple[int, str], str]:
    """The first bytes of the newest messages, by their seq and their session."""
    query = "SELECT seq, session_id, substr(text, 1, ?) FROM words ORDER BY seq DESC LIMIT ?"
    with _telling_damage():
        rows = db.execute(query, (size, most))
        return {(seq, key): (text or b"").decode(errors="ignore") for seq, key, text in rows}


def create(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE words (seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, text BLOB NOT NULL)"
    )
    decode = msgspec.json.Decoder(Entry).decode
    for seq, session_id, entry in db.execute("SELECT seq, session_id, entry FROM messages"):
        # A damaged record is reported when its own chat is opened.
        with contextlib.suppress(ValueError, TypeError):
            put(db, seq, session_id, decode(entry).searched_text)


def forget_table(db: sqlite3.Connection, name: str) -> None:
    """Take a table out of the schema without reading it. DROP TABLE fails on a damaged one."""
    db.execute("PRAGMA writable_schema = ON")
    db.execute("DELETE FROM sqlite_master WHERE name = ?", (name,))
    db.execute("PRAGMA writable_schema = RESET")


def mending(db: sqlite3.Connection, work: Callable[[], T], tell: Callable[[str], object]) -> T:
    """Do `work`, which is whole transactions. On a damaged index, rebuild it and do it again."""
    try:
        return work()
    except Damaged as damage:
        tell(f"The history's search index is damaged ({damage}), and is being rebuilt.")
    with db:
        db.execute("BEGIN IMMEDIATE")
        forget_table(db, "words")
        create(db)
    db.execute("VACUUM")  # The old table's pages belong to nothing now, and still hold words.
    return work()


@contextlib.contextmanager
def _telling_damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        # SQLITE_ERROR is a missing table or column. A full disk or a lock is no damage.
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
            raise Damaged(str(error)) from None
        raise
