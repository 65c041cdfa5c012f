"""Erases the files of deleted chats and gives their room back, a few megabytes at a time.

Each step is a job of its own for the store, so no other chat waits for more than one. What is
left to do can be read from the database, so a later start finishes what a stop cut short.
"""

import contextlib
from sqlite3 import Connection

from breezed.errors import Unavailable
from breezed.limits import MIB
from breezed.store import originals
from breezed.store.actor import Store

STEP_BYTES = 2 * MIB
STEP_PAGES = 512
_UNUSED_READING = (
    "SELECT rowid FROM attachments WHERE session_id NOT IN (SELECT id FROM sessions) LIMIT 1"
)


async def reclaim(store: Store) -> None:
    """Returns once nothing of a deleted chat is left in the database or in its log."""
    async with store.reclaiming:
        while await store.write(_delete_one_reading):
            pass
        for digest in await store.read(originals.unused):
            offset = 0
            while await store.write(originals.erase, digest, offset, STEP_BYTES):
                offset += STEP_BYTES
        while await store.write(_shrink):
            pass
        await store.read(_empty_log)


async def finish_earlier(store: Store) -> None:
    """Go on with what a stop has cut short. If that fails, the store has logged why."""
    with contextlib.suppress(Unavailable):
        if await store.read(_is_unfinished):
            await reclaim(store)


def _is_unfinished(db: Connection) -> bool:
    is_roomy = db.execute("PRAGMA freelist_count").fetchone()[0] > STEP_PAGES
    return bool(is_roomy or originals.unused(db) or db.execute(_UNUSED_READING).fetchone())


def _delete_one_reading(db: Connection) -> bool:
    return db.execute(f"DELETE FROM attachments WHERE rowid = ({_UNUSED_READING})").rowcount > 0


def _shrink(db: Connection) -> bool:
    """Whether there is more to give back."""
    before = db.execute("PRAGMA freelist_count").fetchone()[0]
    for _ in range(min(before, STEP_PAGES)):
        db.execute("PRAGMA incremental_vacuum(1)").close()
    return bool(0 < db.execute("PRAGMA freelist_count").fetchone()[0] < before)


def _empty_log(db: Connection) -> None:
    """The write-ahead log still holds the pages as they were before a delete."""
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
