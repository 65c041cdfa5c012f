"""The library is never stale in silence, and one process owns its index."""

import fcntl
import io
import os
import shutil
import sqlite3

import openpyxl
import pytest
import trio

from breezed.library import backlog, search, watching
from breezed.library.walk import File
from tests.library.test_library import RENT, current, found, put, shelve, text_becomes, until
from tests.mcp.test_server import connected
from tests.rig import soon


def is_held(home):
    with open(home.data / "index.db.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_ask_without_a_daemon_sees_an_edit_and_a_new_file(home, world):
    put(home.path, {"papers/lease.md": RENT})
    home.command("library", "add", "~/papers")
    put(
        home.path,
        {"papers/lease.md": RENT.replace("940", "990"), "papers/b.md": "Zorvath flat rent rose."},
    )

    home.command("ask", "--no-web", "What is the rent for my Zorvath flat?")

    (prompt,) = world.prompts("chat")
    assert "990" in prompt and "940" not in prompt and "rent rose" in prompt


async def test_a_change_that_no_watch_hears_of_is_read_before_it_is_cited(api, home):
    folder = await shelve(api, home, {"lease.md": RENT})
    os.link(folder / "lease.md", home.path / "elsewhere.md")  # As a shared disk is written to.
    (home.path / "elsewhere.md").write_text(RENT.replace("940", "990"))

    assert "990" in (await found(api, "rent"))[0]["text"]


async def test_a_file_that_cannot_be_opened_now_is_cited_with_a_notice(api, home):
    (await shelve(api, home, {"lease.md": RENT})).rename(home.path / "away")
    assert "how it was last read" in (await api.ask("What is the Zorvath rent?")).notices


async def test_mcp_holds_no_lock_while_idle_and_hands_over_to_the_real_daemon(home):
    put(home.path, {"p/lease.md": RENT, "q/secret.md": "The Zorvath safe opens with 4711."})
    for name in "pq":
        await trio.to_thread.run_sync(home.command, "library", "add", f"~/{name}")
    async with connected(home, "--library") as client:

        async def served():
            return str((await client.call_tool("search_library", {"query": "Zorvath"})).content)

        assert not is_held(home) and "4711" in await served()
        await soon(lambda: not is_held(home))
        with home.process():
            await trio.to_thread.run_sync(home.command, "library", "remove", "~/q")
            assert "4711" not in await served() and "940" in await served()
            await trio.to_thread.run_sync(home.command, "library", "status", "--wait")
        assert "4711" not in await served()  # Its own daemon again.
    assert not any(b"4711" in path.read_bytes() for path in home.data.glob("index.db*"))


async def test_a_deleted_folder_within_another_is_purged(api, home):
    folder = await shelve(api, home, {"soup.txt": "Boil the barley.", "inner/lease.md": RENT})
    await api.send("library", path=str(folder / "inner"))
    await current(api)
    (folder / "inner/lease.md").unlink()
    (folder / "inner").rmdir()

    status = await until(
        lambda: api.get("library"), lambda own: own["files"] == 1 and own["failed"]
    )
    assert "not there any more" in status["failed"][0]["error"] and not await found(api, "rent")


async def test_a_new_note_does_not_wait_for_a_large_file_whose_last_version_stays(api, home):
    folder = await shelve(api, home, {"big.xlsx": _workbook([["Zorvath", 940]])})
    large = _workbook([[os.urandom(16).hex() for _ in range(4)] for _ in range(16_000)])
    put(folder, {"big.xlsx": large})
    reading = await until(_reading_apart, bool)
    os.kill(reading, 19)  # It stands still, however quick the machine is.
    put(folder, {"note.md": "The garage costs 80 crowns."})

    await text_becomes(api, "garage", lambda text: "80" in text)
    reply = await api.send("library/search", query="Zorvath")
    assert "940" in reply["passages"][0]["text"] and "has changed" in str(reply["notices"])
    os.kill(reading, 9)
    assert "crashed" in (await current(api))["failed"][0]["error"]


def _workbook(rows):
    book, written = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(written)
    return written.getvalue()


async def _reading_apart():
    indexer = ["pgrep", "-P", str(os.getpid()), "-f", "library.indexer"]
    parent = (await trio.run_process(indexer, capture_stdout=True)).stdout.strip().decode()
    own = ["pgrep", "-P", parent, "-f", "library.reading"]
    return int((await trio.run_process(own, capture_stdout=True, check=False)).stdout or 0)


def test_a_log_that_keeps_growing_is_read_ever_more_seldom_and_then_to_its_end():
    waiting, reads = backlog.Backlog(), {}
    for now in range(400):
        if now < 300:
            waiting.add(File("/log", f"{4_000_000 + now} 0 0", 0), now)
        if file := waiting.take(now, float("inf")):
            reads[now] = file.size - 4_000_000
    *growing, last = reads
    assert growing == [0, 10, 31, 72, 153] and last < 315 and reads[last] == 299


def test_the_smallest_file_goes_first_and_a_note_never_rests():
    waiting = backlog.Backlog()
    for now in range(3):
        waiting.add(File("/book", f"900000 {now} 0", 0), now)
        waiting.add(File("/note", f"900 {now} 0", 0), now)
        assert waiting.take(now, float("inf")).path == "/note"


@pytest.mark.parametrize("error", [ValueError("a bug"), sqlite3.OperationalError("disk I/O error")])
async def test_only_damage_deletes_the_index(api, home, monkeypatch, error):
    await shelve(api, home, {"lease.md": RENT})

    def fail(*arguments):
        raise error

    with monkeypatch.context() as patched, open(home.data / "index.db", "rb") as before:
        patched.setattr(search, "by_words", fail)
        assert (await api.http.post("/api/library/search", json={"query": "rent"})).is_error
        assert os.fstat(before.fileno()).st_nlink == 1
    assert await found(api, "rent")


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now


@pytest.fixture
def seconds(monkeypatch):
    monkeypatch.setattr(watching, "time", clock := Clock())
    return clock


def test_only_folders_that_are_read_are_watched_and_a_new_one_is_too(tmp_path, seconds):
    put(tmp_path, {"a/node_modules/x/b.md": "", "a/.git/c.md": ""})
    watcher = watching.Watcher([str(tmp_path / "a")], [])
    watcher.changed()

    def noticed(name):
        put(tmp_path, {name: "Text."})
        for _ in range(300):
            seconds.now += 0.1
            if str(tmp_path / name) in watcher.changed():
                return True
        return False

    assert not noticed("a/node_modules/x/b.md")
    noticed("a/new/deep/first.md")
    assert noticed("a/new/deep/second.md")
    shutil.rmtree(tmp_path / "a/new")
    noticed("a/new/deep/third.md")  # The same names again, before any change is heard of.
    assert noticed("a/new/deep/fourth.md")


@pytest.mark.parametrize("cause", ["limit", "nfs4"])
def test_a_folder_that_cannot_be_watched_is_scanned_and_told_of(
    tmp_path, monkeypatch, seconds, cause
):
    def refusing(*paths, **options):
        raise OSError("OS file watch limit reached")
        yield

    if cause == "limit":
        monkeypatch.setattr("watchfiles.watch", refusing)
    else:
        (tmp_path / "mounts").write_text(f"1 0 0:5 / {tmp_path} rw - nfs4 host:/share rw\n")
        monkeypatch.setattr(watching, "MOUNTS", tmp_path / "mounts")
    watcher = watching.Watcher([str(tmp_path)], [])
    watcher.changed()

    assert cause in watcher.late[str(tmp_path)] and not watcher.changed()
    seconds.now += watching.LATE_SCAN_SECONDS + 1
    assert watcher.changed() == [str(tmp_path)]
