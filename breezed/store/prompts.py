"""Exactly what each model was sent, for `breezed logs --prompts`.

Every prompt repeats the conversation before it, so each text is stored once in a session, and a
prompt is a list of their digests.
"""

import hashlib
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

import msgspec
from msgspec.structs import replace

from breezed.limits import KEPT_PROMPTS

DIGEST_BYTES = 9  # Enough that no two texts of one session share a digest.


class Sent(msgspec.Struct, omit_defaults=True):
    """One call of a model."""

    purpose: str
    model: str
    roles: list[str]
    texts: list[str]  # One for each role. On the disk, their digests.
    options: dict[str, Any] = {}  # Tools, a schema, images and limits.


def save(db: Connection, session_id: str, run_id: str, calls: Sequence[Sent]) -> None:
    """Store a run's calls."""
    query = "SELECT digest FROM prompt_texts WHERE session_id = ?"
    known = {digest for (digest,) in db.execute(query, (session_id,))}
    for sent in calls:
        digests = list(map(_digest, sent.texts))
        new = {key: text for key, text in zip(digests, sent.texts, strict=True) if key not in known}
        known.update(new)
        rows = ((session_id, *pair) for pair in new.items())
        db.executemany("INSERT INTO prompt_texts VALUES (?, ?, ?)", rows)
        row = (session_id, run_id, msgspec.json.encode(replace(sent, texts=digests)))
        db.execute("INSERT INTO prompts VALUES (NULL, ?, ?, ?)", row)
    _drop_the_oldest(db, session_id, known, max(KEPT_PROMPTS, len(calls)))


def load(db: Connection, run_id: str) -> list[Sent]:
    """A run's calls, in order."""
    calls = []
    query = "SELECT session_id, sent FROM prompts WHERE run_id = ? ORDER BY seq"
    for session_id, encoded in db.execute(query, (run_id,)).fetchall():
        sent = msgspec.json.decode(encoded, type=Sent)
        query = "SELECT text FROM prompt_texts WHERE session_id = ? AND digest = ?"
        texts = [db.execute(query, (session_id, digest)).fetchone()[0] for digest in sent.texts]
        calls.append(replace(sent, texts=texts))
    return calls


def last_run(db: Connection) -> str | None:
    """The run whose prompts were stored last."""
    rows = db.execute("SELECT run_id FROM prompts ORDER BY seq DESC LIMIT 1").fetchall()
    return rows[0][0] if rows else None


def _drop_the_oldest(db: Connection, session_id: str, digests: set[str], keep: int) -> None:
    """Only once there are twice too many, since finding the unused texts reads every prompt."""
    own = "FROM prompts WHERE session_id = ?1"
    if db.execute(f"SELECT count(*) {own}", (session_id,)).fetchone()[0] < 2 * keep:
        return
    oldest_kept = f"SELECT seq {own} ORDER BY seq DESC LIMIT 1 OFFSET ?2"
    (run_id,) = db.execute(
        f"SELECT run_id FROM prompts WHERE seq = ({oldest_kept})", (session_id, keep - 1)
    ).fetchone()
    # Whole runs go, so that none is shown with some of its calls missing.
    db.execute(
        f"DELETE {own} AND seq < (SELECT min(seq) {own} AND run_id = ?2)", (session_id, run_id)
    )
    for (encoded,) in db.execute(f"SELECT sent {own}", (session_id,)):
        digests = digests.difference(msgspec.json.decode(encoded, type=Sent).texts)
    unused = ((session_id, digest) for digest in digests)
    db.executemany("DELETE FROM prompt_texts WHERE session_id = ? AND digest = ?", unused)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=DIGEST_BYTES).hexdigest()
