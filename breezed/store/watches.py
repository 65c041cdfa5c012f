"""Watches, and what each has seen. These structs are a file format: add only optional fields."""

from sqlite3 import Connection

import msgspec

from breezed.errors import NotFound, TooMany
from breezed.limits import WATCHES
from breezed.store import queries
from breezed.store.records import Entry, SessionRecord
from breezed_protocol import Message
from breezed_protocol.scope import Scope


class Watch(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A question, the choices that it was made with, and how its last look went."""

    id: str
    session_id: str
    question: str
    seconds: int  # Between two looks.
    cwd: str
    model: str
    scopes: tuple[Scope, ...] = ()
    on_the_web: bool = False
    in_library: bool = False
    next_run: float  # As `time.time` counts.
    last_run: float | None = None
    failures: int = 0  # In a row.
    error: str | None = None
    notices: tuple[str, ...] = ()
    unread: bool = False
    changes: tuple[str, ...] = ()  # The ids of its last few reports of one.


class Statement(msgspec.Struct, frozen=True, omit_defaults=True):
    """A sentence that bore on the question."""

    text: str
    source: str
    is_reported: bool = False  # The last answer rested on it.
    is_withdrawn: bool = False  # Its source has since dropped it.


class Seen(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a later look is compared with."""

    sources: dict[str, bytes] = {}  # Of each, a checksum for every unit. The newest comes last.
    statements: tuple[Statement, ...] = ()
    answers: tuple[str, ...] = ()  # The short ones that were reported. The last one stands.
    as_of: str = ""  # The date of the newest source that the last answer rested on.
    said: str = ""  # That answer, without its markers,
    said_at: str = ""  # and when it was given.


def add(db: Connection, watch: Watch, new_session: SessionRecord | None) -> None:
    """With its chat, unless that exists."""
    if db.execute("SELECT count(*) FROM watches").fetchone()[0] >= WATCHES:
        raise TooMany(f"There are {WATCHES} watches, which is the limit. Remove one first.")
    if new_session:
        queries.save(db, new_session)
    row = (watch.id, watch.session_id, msgspec.json.encode(watch))
    db.execute("INSERT INTO watches VALUES (?, ?, ?, NULL)", row)


def listed(db: Connection) -> list[Watch]:
    """The oldest first."""
    rows = db.execute("SELECT watch FROM watches ORDER BY rowid")
    return [msgspec.json.decode(stored, type=Watch) for (stored,) in rows]


def require(db: Connection, watch_id: str) -> Watch:
    row = db.execute("SELECT watch FROM watches WHERE id = ?", (watch_id,)).fetchone()
    if row is None:
        raise NotFound(f"There is no watch {watch_id[:100]}. `breezed watch list` shows their ids.")
    return msgspec.json.decode(row[0], type=Watch)


def seen_by(db: Connection, watch_id: str) -> Seen | None:
    """None before its first look."""
    row = db.execute("SELECT seen FROM watches WHERE id = ?", (watch_id,)).fetchone()
    return msgspec.msgpack.decode(row[0], type=Seen) if row and row[0] else None


def update(db: Connection, watch_id: str, seen: Seen | None = None, **changes: object) -> Watch:
    watch = msgspec.structs.replace(require(db, watch_id), **changes)
    db.execute(
        "UPDATE watches SET watch = ?, seen = coalesce(?, seen) WHERE id = ?",
        (msgspec.json.encode(watch), seen and msgspec.msgpack.encode(seen), watch_id),
    )
    return watch


def remove(db: Connection, watch_id: str) -> None:
    """Its chat stays."""
    db.execute("DELETE FROM watches WHERE id = ?", (require(db, watch_id).id,))


def changes(db: Connection, most: int) -> list[tuple[Watch, Message]]:
    """The reports of all watches, the newest first."""
    query = "SELECT entry FROM messages WHERE session_id = ? AND id = ?"
    found = [
        (watch, msgspec.json.decode(stored, type=Entry).message)
        for watch in listed(db)
        for message_id in watch.changes
        for (stored,) in db.execute(query, (watch.session_id, message_id))
    ]
    return sorted(found, key=lambda own: own[1].created_at, reverse=True)[:most]
