"""Release 0.1.0 wrote the two databases beside this file, and 0.2.0 the folder of format 2."""

import gzip
import resource
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from breezed.errors import Unavailable
from breezed.store import schema, upgrading
from tests.rig import text_of

KILLED_WHILE_MIGRATING = """
import os, pathlib, sys
from breezed.store import schema
schema.MIGRATIONS[1].append(lambda db: os.kill(os.getpid(), 9))
schema.connect(pathlib.Path(sys.argv[1]))
"""


def install(home, name="format-1"):
    home.data.mkdir()
    packed = Path(__file__).with_name(f"{name}.db.gz").read_bytes()
    (home.data / "breezed.db").write_bytes(gzip.decompress(packed))


async def by_name(api):
    return {row.get("name"): row["id"] for row in (await api.get("chat/sessions"))["sessions"]}


@pytest.mark.parametrize("name", ["format-1", "format-1-broken-index"])
async def test_a_released_database_opens_whole_even_after_a_kill_in_mid_migration(home, name):
    install(home, name)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MIGRATING, home.data])
    assert killed.returncode == -9

    async with home.daemon() as api:
        chats = await by_name(api)
        asked, _ = await api.messages(chats["Branches"])
        half = (await api.messages(chats["Crashed"]))[-1]
        found = (await api.get("chat/sessions", q="lighthouse"))["sessions"]
        report = await api.ask("Go", sessionId=chats["Plan"], planAction="execute")
        deleted = await api.http.delete("/api/chat/session", params={"sessionId": chats["Files"]})

    assert text_of(asked) == "Name a bird." and len(asked["branches"]) == 2
    assert (text_of(half), half["stopReason"]) == ("Half of an ans", "interrupted")
    assert [row["name"] for row in found] == ["Files"]
    assert report.only("plan")[0]["state"]["todos"][0]["text"] == "Varnholt toll"
    assert deleted.is_success
    assert not any(b"lighthouse" in path.read_bytes() for path in home.data.iterdir())


STOPPED_WHILE_MIGRATING = """
import os, sys
from breezed.cli import main
from breezed.store import schema
endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
schema.MIGRATIONS[-1] += [lambda db: os.kill(os.getpid(), 15), endless]
sys.argv[1:] = ["serve", "--config", sys.argv[1]]
main()
"""


def test_sigterm_ends_an_upgrade_which_is_logged_and_leaves_the_old_file_alone(home):
    install(home)
    command = [sys.executable, "-c", STOPPED_WHILE_MIGRATING, home.config_file()]
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert stopped.returncode == 0 and "store.upgrading" in stopped.stderr
    assert [path.name for path in home.data.glob("breezed.db*")] == ["breezed.db"]
    with closing(sqlite3.connect(home.data / "breezed.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


def test_an_upgrade_that_runs_out_of_room_says_so_and_leaves_no_part_of_its_copy(home):
    install(home)
    with closing(sqlite3.connect(home.data / "breezed.db")) as db:
        db.execute("CREATE TABLE weight AS SELECT randomblob(1000000)")
    half = (home.data / "breezed.db").stat().st_size // 2
    with home.popen(
        "sessions",
        "list",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (half,) * 2),
    ) as full:
        said = full.stderr.read()

    assert b"Upgrading" in said and b"disk space" in said
    assert [path.name for path in home.data.iterdir()] == ["breezed.db"]
    assert "Branches" in home.command("sessions", "list").stdout


def test_an_upgrade_does_not_begin_without_room_for_its_copy(home, monkeypatch):
    install(home)
    monkeypatch.setattr(upgrading, "SPARE_BYTES", 10**18)
    with pytest.raises(Unavailable, match=r"needs .* MB of free disk space"):
        schema.connect(home.data)


def test_nothing_is_migrated_under_a_daemon_that_still_runs(home):
    install(home)
    with closing(sqlite3.connect(home.data / "breezed.db")) as older:
        older.execute("SELECT * FROM sessions").fetchall()
        with pytest.raises(Unavailable, match="older breezed is still using it"):
            schema.connect(home.data)
        assert older.execute("PRAGMA user_version").fetchone() == (1,)


async def test_a_released_attachment_is_still_a_source_and_says_that_it_has_no_original(home):
    install(home)
    async with home.daemon() as api:
        session = (await by_name(api))["Files"]
        frames = await api.ask("What do lorries pay?", sessionId=session, webSearch=False)

    survey, tolls = sorted(frames.found["sources"], key=lambda source: source["title"])
    assert survey["locators"] == ["page 1", "page 2"] and "file" not in survey
    assert "| Dunmar |  | 90 |" in tolls["passages"][0] and "originals" in frames.notices


async def test_a_data_folder_of_format_2_opens_whole_and_its_flags_can_be_decided_on(home):
    with tarfile.open(Path(__file__).with_name("format-2.tar.gz")) as packed:
        packed.extractall(home.data, filter="data")

    async with home.daemon() as api:
        chats = await by_name(api)
        flagged = (await api.messages(chats["Ferry"]))[-1]
        ref = {"sessionId": chats["Ferry"], "messageId": flagged["id"]}
        await api.send("chat/edit", **ref, index=0, text=text_of(flagged).replace("260", "212"))
        desk = await api.get("chat/desk", **ref)
        asked, _ = await api.messages(chats["Survey"])
        original = await api.http.get(asked["attachments"][0]["file"])
        settings = await api.get("chat/settings")

    assert [own["kind"] for own in desk["sentences"]] == ["corrected"]
    assert desk["corrected"] == "The Varnholt ferry carries 212 passengers on each crossing [1]."
    assert original.text == "The Zorvath lighthouse is 47 m tall."
    assert settings["switches"]["depth"] == "deep"
    assert "Varnholt" in (home.data / "memory.md").read_text()
    with closing(sqlite3.connect(home.data / "breezed.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS),)
