"""Where a search of the history found its words, as the user wrote or read them."""

import contextlib
import re
from sqlite3 import Connection

import msgspec

from breezed.store import index, queries
from breezed.store.records import Entry
from breezed_protocol.chat import Match

BEFORE_CHARS, AFTER_CHARS = 30, 80  # The words themselves must fit into a narrow sidebar.
# A long message is searched a piece at a time, since folding changes its length.
PIECE_CHARS, LONGEST_WORD = 400, 100


def matches(db: Connection, session_ids: list[str], typed: str) -> dict[str, Match]:
    """By session. One that was found by its name alone has none."""
    found = {}
    for session_id in session_ids:
        for word in queries.search_words(typed):
            if seq := index.first_with(db, session_id, word):
                (stored,) = db.execute(
                    "SELECT entry FROM messages WHERE seq = ?", (seq,)
                ).fetchone()
                with contextlib.suppress(ValueError, TypeError):  # A damaged one is still listed.
                    entry = msgspec.json.decode(stored, type=Entry)
                    found[session_id] = Match(entry.message.id, *_around(entry.searched_text, word))
                break
    return found


def _around(text: str, typed: str) -> tuple[str, str, str]:
    start, end = _span(text, typed)
    before, after = text[max(0, start - BEFORE_CHARS) : start], text[end : end + AFTER_CHARS]
    cut = "…" if start > BEFORE_CHARS else ""
    return cut + re.sub(r"\s+", " ", before), text[start:end], re.sub(r"\s+", " ", after)


def _span(text: str, typed: str) -> tuple[int, int]:
    if as_typed := re.search(re.escape(typed), text, re.I):
        return as_typed.span()
    wanted = index.comparable(typed)
    for at in range(0, len(text), PIECE_CHARS):
        piece = text[at : at + PIECE_CHARS + LONGEST_WORD]
        if wanted in index.comparable(piece):
            for word in re.finditer(r"\S+", piece):
                if wanted.split()[0] in index.comparable(word[0]):
                    return at + word.start(), at + word.end()
    return 0, 0
