import sqlite3
from contextlib import closing

import pytest

from breezed.errors import Unavailable
from breezed.store import queries, schema
from breezed.store.records import SessionRecord


@pytest.fixture
def path(tmp_path):
    """A database with one session."""
    with closing(schema.connect(tmp_path)) as db:
        queries.save(db, SessionRecord("kept", "/", "", ""))
    return schema.database_path(tmp_path)


def change(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_bytes(b"not a database " * 99), "damaged"),
        (lambda path: change(path, "PRAGMA user_version = 99"), "newer breezed"),
        (lambda path: change(path, "PRAGMA application_id = 7"), "not breezed's"),
    ],
)
def test_a_damaged_newer_or_foreign_database_is_refused_untouched(path, spoil, said):
    spoil(path)
    before = path.read_bytes()

    with pytest.raises(Unavailable, match=said):
        schema.connect(path.parent)
    assert path.read_bytes() == before


def test_an_upgrade_that_fails_changes_nothing_and_none_leaves_a_copy(path, monkeypatch):
    released = list(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, ["DELETE FROM sessions", "nonsense"]])
    with pytest.raises(Unavailable):
        schema.connect(path.parent)
    assert change(path, "SELECT id FROM sessions") == [("kept",)]
    assert list(path.parent.iterdir()) == [path]

    monkeypatch.setattr(schema, "MIGRATIONS", [*released, ["ALTER TABLE sessions ADD starred"]])
    schema.connect(path.parent).close()
    assert change(path, "SELECT id, starred FROM sessions") == [("kept", None)]
    assert list(path.parent.iterdir()) == [path] and path.stat().st_mode & 0o077 == 0


def test_a_database_that_is_a_link_stays_one(path, tmp_path, monkeypatch):
    (tmp_path / "linked").mkdir()
    (link := tmp_path / "linked/breezed.db").symlink_to(path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ["ALTER TABLE sessions ADD x"]])
    schema.connect(link.parent).close()
    assert link.is_symlink() and change(path, "SELECT id, x FROM sessions") == [("kept", None)]


async def test_a_full_disk_refuses_the_message_and_loses_nothing(api):
    store, session = api.core.shared.store, (await api.ask("First", webSearch=False)).session
    await store.read(
        lambda db: db.execute("PRAGMA max_page_count = 1")
    )  # No page more than it has.

    refused = await api.http.post(
        "/api/chat", json={"message": "word " * 5000, "sessionId": session}
    )

    assert refused.status_code == 503 and "disk" in refused.json()["message"]
    health = await api.get("health")
    assert not health["ok"] and "disk" in health["store"]["reason"]
    await store.read(lambda db: db.execute("PRAGMA max_page_count = 100000"))
    await api.ask("Second", sessionId=session, webSearch=False)
    assert len(await api.messages(session)) == 4 and (await api.get("health"))["ok"]
