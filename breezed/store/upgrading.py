"""Brings an older database up to date: in a copy, which then takes its place.

No record of the original is changed. So a failure, a stop or a kill costs nothing but the copy, and
making the copy also packs the file.
"""

import contextlib
import os
import shutil
import signal
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from breezed.errors import Unavailable
from breezed.limits import MIB

Tell = Callable[[str], object]

SPARE_BYTES = 20 * MIB  # For the index that is built anew, and so as not to fill the disk.
TELL_SECONDS = 1
LOOK_STEPS = 20  # Of SQLite's machine, between two looks for a stop. One step can copy a file.


class Stopped(Unavailable):
    """A signal has ended the upgrade."""


def remove_leftovers(path: Path) -> None:
    """They would keep chats that are deleted later. Earlier releases made the backup."""
    for leftover in (_copy_path(path), path.with_suffix(".db.backup")):
        leftover.unlink(missing_ok=True)


def _copy_path(path: Path) -> Path:
    real = path.resolve()  # A link stays one.
    return real.with_name(f"{real.name}.upgrading")


def upgrade(
    old: sqlite3.Connection, path: Path, migrate: Callable[[sqlite3.Connection], None], tell: Tell
) -> None:
    """Replace the file that `old` has open. That connection is of no use afterwards."""
    _take_for_itself(old, path)
    copy = _copy_path(path)
    (size,) = old.execute(
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    if (free := shutil.disk_usage(copy.parent).free) < size + SPARE_BYTES:
        raise Unavailable(
            f"Upgrading {path} needs {(size + SPARE_BYTES) / 1e6:,.0f} MB of free disk space for a"
            f" moment, and there are {free / 1e6:,.0f} MB. Make room, and start breezed again."
            " Nothing was changed."
        )
    with _noting_signals() as received:
        progress = _Progress(tell, received)
        tell(f"Upgrading {path} ({max(size / 1e6, 1):,.0f} MB), once")
        try:
            copy.touch(0o600)
            progress.doing = lambda: f"Upgrading: {min(copy.stat().st_size / size, 1):.0%} copied"
            old.set_progress_handler(progress.should_stop, LOOK_STEPS)
            old.execute("PRAGMA auto_vacuum = INCREMENTAL")
            old.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(copy),))
            with contextlib.closing(sqlite3.connect(copy, isolation_level=None)) as new:
                progress.doing = lambda: "Upgrading: indexing and checking the copy"
                new.set_progress_handler(progress.should_stop, LOOK_STEPS)
                _migrate_and_check(new, migrate)
            _replace(path.resolve(), copy)
        except sqlite3.Error:
            if received:
                raise Stopped("The upgrade was stopped. Nothing was changed.") from None
            raise
        finally:
            copy.unlink(missing_ok=True)
    if received:
        raise Stopped("The upgrade is done, and breezed was stopped.")


def _migrate_and_check(
    new: sqlite3.Connection, migrate: Callable[[sqlite3.Connection], None]
) -> None:
    new.execute("PRAGMA journal_mode = MEMORY")  # There is nothing to go back to.
    new.execute("PRAGMA secure_delete = ON")
    migrate(new)
    if (verdict := new.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
        raise Unavailable(f"The upgrade failed its check ({verdict}). Nothing was changed.")


def _replace(path: Path, copy: Path) -> None:
    """So that a power cut leaves one of the two whole."""
    _sync(copy)
    copy.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _take_for_itself(db: sqlite3.Connection, path: Path) -> None:
    """An older daemon would go on writing to the file that is being replaced."""
    try:
        db.execute("PRAGMA journal_mode = DELETE")  # Refused while another connection is open.
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        raise Unavailable(
            f"{path} needs an upgrade, and an older breezed is still using it. Restart that one"
            " first: `systemctl --user restart breezed`, or stop `breezed serve`."
        ) from None


class _Progress:
    def __init__(self, tell: Tell, received: list[int]) -> None:
        self._tell, self._received, self._told_at = tell, received, time.monotonic()
        self.doing: Callable[[], str] = str

    def should_stop(self) -> bool:
        """SQLite calls this as it works. Only then can Python handle a signal."""
        if time.monotonic() > self._told_at + TELL_SECONDS:
            self._told_at = time.monotonic()
            self._tell(self.doing())
        return bool(self._received)


@contextlib.contextmanager
def _noting_signals() -> Iterator[list[int]]:
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    stops = (signal.SIGTERM, signal.SIGINT) if is_main else ()
    before = {own: signal.signal(own, lambda number, _: received.append(number)) for own in stops}
    try:
        yield received
    finally:
        for own, handler in before.items():
            signal.signal(own, handler)
