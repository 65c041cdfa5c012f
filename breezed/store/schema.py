"""Opens the database. A file that is damaged, foreign or too new is refused, and left as it is."""

import contextlib
import fcntl
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from breezed.config.file import make_data_dir
from breezed.errors import Unavailable
from breezed.store import index, upgrading

APPLICATION_ID = 0x42525A44  # "BRZD"
BUSY_SECONDS = 10  # An `ask` on its own may be writing too.


def _drop_fts5_index(db: sqlite3.Connection) -> None:
    """Format 1 could break this index so that it cannot be opened, even to be dropped."""
    index.forget_table(db, "search")
    for part in ("data", "idx", "content", "docsize", "config"):
        db.execute(f"DROP TABLE IF EXISTS search_{part}")


# The format is the number of these that have run. Only ever append.
MIGRATIONS: list[list[str | Callable[[sqlite3.Connection], None]]] = [
    [
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, cwd TEXT NOT NULL, created TEXT NOT NULL, modified TEXT NOT NULL,
            name TEXT, leaf_id TEXT, message_count INTEGER NOT NULL,
            first_message TEXT NOT NULL, state BLOB NOT NULL)""",
        "CREATE INDEX sessions_by_time ON sessions (modified)",
        """CREATE TABLE messages (
            seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, id TEXT NOT NULL,
            entry BLOB NOT NULL, UNIQUE (session_id, id))""",
        """CREATE TABLE attachments (
            session_id TEXT NOT NULL, message_id TEXT NOT NULL, files BLOB NOT NULL,
            PRIMARY KEY (session_id, message_id))""",
        "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2')",
        "CREATE TABLE starts (count INTEGER NOT NULL)",
        "INSERT INTO starts VALUES (0)",
    ],
    [
        _drop_fts5_index,
        index.create,
        "CREATE TABLE originals (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE original_uses (
            session_id TEXT NOT NULL, digest TEXT NOT NULL, name TEXT NOT NULL,
            PRIMARY KEY (session_id, digest))""",
        "CREATE INDEX original_uses_by_digest ON original_uses (digest)",
        """CREATE TABLE prompts (
            seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, run_id TEXT NOT NULL,
            sent BLOB NOT NULL)""",
        "CREATE INDEX prompts_by_session ON prompts (session_id)",
        """CREATE TABLE prompt_texts (
            session_id TEXT NOT NULL, digest TEXT NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (session_id, digest))""",
        """CREATE TABLE pages (
            seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, url TEXT NOT NULL,
            size INTEGER NOT NULL, document BLOB NOT NULL, UNIQUE (session_id, url))""",
        "CREATE INDEX pages_by_age ON pages (seq, size)",
    ],
    # Messages may hold checked texts and decisions. No table changes, but an older release would
    # drop those fields from each message that it rewrote, and so must refuse the file.
    [],
    [
        """CREATE TABLE watches (
            id TEXT PRIMARY KEY, session_id TEXT NOT NULL, watch BLOB NOT NULL, seen BLOB)"""
    ],
    # The index keeps signs such as those of "C++". The upgrade's copy is also one that can shrink.
    ["DROP TABLE words", index.create],
]


def database_path(data_dir: Path) -> Path:
    """The one file of all sessions."""
    return data_dir / "breezed.db"


def on_stderr(text: str) -> None:
    """How a command tells of an upgrade."""
    print(text, file=sys.stderr)


def connect(data_dir: Path, tell: upgrading.Tell = on_stderr) -> sqlite3.Connection:
    """The database at the current format, made or upgraded if need be. `tell` hears of that."""
    make_data_dir(data_dir)
    path = database_path(data_dir)
    try:
        with _alone_in(data_dir), contextlib.ExitStack() as on_failure:
            db = on_failure.enter_context(contextlib.closing(_open(path)))
            version = _version(db, path)
            upgrading.remove_leftovers(path)
            if not version:
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # Only an empty file can take it.
                _migrate(db)
            elif version < len(MIGRATIONS):
                upgrading.upgrade(db, path, _migrate, tell)
                db.close()
                db = on_failure.enter_context(contextlib.closing(_open(path)))
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA journal_mode = WAL")
            on_failure.pop_all()
    except (sqlite3.Error, OSError) as error:
        raise explain(error, path) from None
    return db


def _open(path: Path) -> sqlite3.Connection:
    if not path.exists():  # Closing any descriptor of the file would drop this process's locks.
        path.touch(0o600)
    return sqlite3.connect(
        path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


@contextlib.contextmanager
def _alone_in(data_dir: Path) -> Iterator[None]:
    """No other command may open the file that an upgrade is about to replace."""
    folder, deadline = os.open(data_dir, os.O_RDONLY), time.monotonic() + BUSY_SECONDS
    try:
        while True:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise Unavailable(
                        f"Another breezed is upgrading the database in {data_dir}. Try again when"
                        " it is done."
                    ) from None
                time.sleep(0.02)
            except OSError:  # NFS locks no folder.
                break
        yield
    finally:
        os.close(folder)


def explain(error: sqlite3.Error | OSError, path: Path) -> Unavailable:
    """A failure of the database, with its remedy."""
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Unavailable(
            f"The database {path} is damaged ({error}). Restore a copy, or move it away to"
            " start anew."
        )
    return Unavailable(
        f"Cannot use the database {path} ({error}). Check the free disk space and the file's"
        " rights."
    )


def _version(db: sqlite3.Connection, path: Path) -> int:
    query = (
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id,"
        " pragma_user_version"
    )
    application, version, objects = db.execute(query).fetchone()
    if objects and application != APPLICATION_ID:
        raise Unavailable(
            f"{path} is not breezed's database. Move it away, or change `server.data_dir`."
        )
    if version > len(MIGRATIONS):
        raise Unavailable(
            f"{path} was written by a newer breezed (format {version}). Upgrade; it was left"
            " as it is."
        )
    return int(version)


def _migrate(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        for step in chain.from_iterable(MIGRATIONS[version:]):
            if isinstance(step, str):
                db.execute(step)
            else:
                step(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
