"""Opens the database. A file that is damaged, foreign or too new is refused, and left as it is."""

import contextlib
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

from breezed.config.file import make_data_dir
from breezed.errors import Unavailable
from breezed.store import index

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
]


def database_path(data_dir: Path) -> Path:
    """The one file of all sessions."""
    return data_dir / "breezed.db"


def connect(data_dir: Path) -> sqlite3.Connection:
    """The database at the current format, made or migrated if need be."""
    make_data_dir(data_dir)
    path = database_path(data_dir)
    with contextlib.ExitStack() as on_failure:
        try:
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            db = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(db.close)
            outdated = _version(db, path) < len(MIGRATIONS)
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")
            if outdated:
                _migrate(db, path)
            # Also after a kill just past the commit: it would keep chats that are deleted later.
            _backup_path(path).unlink(missing_ok=True)
            db.execute("PRAGMA journal_mode = WAL")
        except (sqlite3.Error, OSError) as error:
            raise explain(error, path) from None
        on_failure.pop_all()
    return db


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


def _backup_path(path: Path) -> Path:
    return path.with_suffix(".db.backup")


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    backup = _backup_path(path)
    if _version(db, path):
        _require_sole_use(db, path)
        backup.unlink(missing_ok=True)  # A kill may have left half of one.
        backup.touch(0o600)
        with contextlib.closing(sqlite3.connect(backup)) as copy:
            db.backup(copy)
    db.execute("BEGIN IMMEDIATE")
    with db:  # One transaction: a failure leaves the old version whole, and the backup beside it.
        for migration in MIGRATIONS[_version(db, path) :]:
            for step in migration:
                if isinstance(step, str):
                    db.execute(step)
                else:
                    step(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise Unavailable(
                f"Upgrading {path} failed its check, and was undone. A copy is at {backup}."
            )


def _require_sole_use(db: sqlite3.Connection, path: Path) -> None:
    """An older daemon that is still running would fail on every message after the migration."""
    try:
        db.execute("PRAGMA journal_mode = DELETE")  # Refused while another connection is open.
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        raise Unavailable(
            f"{path} needs an upgrade, and an older breezed is still using it. Restart that one"
            " first: `systemctl --user restart breezed`, or stop `breezed serve`."
        ) from None
