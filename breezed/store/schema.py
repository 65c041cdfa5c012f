"""Opens the database. A file that is damaged, foreign or too new is refused, and left as it is."""

import contextlib
import os
import sqlite3
from pathlib import Path

from breezed.errors import Unavailable

APPLICATION_ID = 0x42525A44  # "BRZD"
BUSY_SECONDS = 10  # An `ask` on its own may be writing too.

# The schema version is the number of these that have run. Only ever append.
MIGRATIONS: list[list[str]] = [
    [
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, cwd TEXT NOT NULL, created TEXT NOT NULL, modified TEXT NOT NULL, name TEXT,
            leaf_id TEXT, message_count INTEGER NOT NULL, first_message TEXT NOT NULL, state BLOB NOT NULL)""",
        "CREATE INDEX sessions_by_time ON sessions (modified)",
        """CREATE TABLE messages (
            seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, id TEXT NOT NULL, entry BLOB NOT NULL,
            UNIQUE (session_id, id))""",
        """CREATE TABLE attachments (
            session_id TEXT NOT NULL, message_id TEXT NOT NULL, files BLOB NOT NULL,
            PRIMARY KEY (session_id, message_id))""",
        "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2')",
        "CREATE TABLE starts (count INTEGER NOT NULL)",
        "INSERT INTO starts VALUES (0)",
    ],
]


def database_path(data_dir: Path) -> Path:
    return data_dir / "breezed.db"


def make_data_dir(data_dir: Path) -> None:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        data_dir.chmod(0o700)
    except OSError as error:
        raise Unavailable(
            f"Cannot use {data_dir}: {error.strerror}. Set `server.data_dir` to a folder of yours."
        ) from None


def connect(data_dir: Path) -> sqlite3.Connection:
    make_data_dir(data_dir)
    path = database_path(data_dir)
    with contextlib.ExitStack() as on_failure:
        try:
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            on_failure.callback(db.close)
            outdated = _version(db, path) < len(MIGRATIONS)
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")
            if outdated:
                _migrate(db, path)
            db.execute("PRAGMA journal_mode = WAL")
        except (sqlite3.Error, OSError) as error:
            raise explain(error, path) from None
        on_failure.pop_all()
    return db


def explain(error: sqlite3.Error | OSError, path: Path) -> Unavailable:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Unavailable(f"The database {path} is damaged ({error}). Restore a copy, or move it away to start anew.")
    return Unavailable(f"Cannot use the database {path} ({error}). Check the free disk space and the file's rights.")


def _version(db: sqlite3.Connection, path: Path) -> int:
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, objects = db.execute(query).fetchone()
    if objects and application != APPLICATION_ID:
        raise Unavailable(f"{path} is not breezed's database. Move it away, or change `server.data_dir`.")
    if version > len(MIGRATIONS):
        raise Unavailable(f"{path} was written by a newer breezed (format {version}). Upgrade; it was left as it is.")
    return int(version)


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    backup = path.with_suffix(".db.backup")
    if _version(db, path):
        backup.touch(0o600)
        with contextlib.closing(sqlite3.connect(backup)) as copy:
            db.backup(copy)
    db.execute("BEGIN IMMEDIATE")
    with db:  # One transaction: a failure leaves the old version whole, and the backup beside it.
        for migration in MIGRATIONS[_version(db, path) :]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise Unavailable(f"Upgrading {path} failed its check, and was undone. A copy is at {backup}.")
    backup.unlink(missing_ok=True)
