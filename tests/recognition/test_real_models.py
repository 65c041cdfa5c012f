"""Scans and photos, through a daemon and the real recogniser."""

import os
import signal
import sqlite3
import subprocess

import pytest
from PIL import Image, ImageDraw

from breezed.recognition import host
from tests.documents.pictures import LETTER, saved_as, sheet
from tests.library.test_library import current, found, put, shelve, until
from tests.rig import attached
from tests.world import Answer, data, looks_up, writes

pytestmark = pytest.mark.model
OWED = "You owe 735.25 crowns"


@pytest.fixture(autouse=True)
def _recogniser(home, hub, monkeypatch):
    assert home.command("models", "pull", "recogniser", timeout=900).returncode == 0
    monkeypatch.setenv("XDG_CACHE_HOME", home.environ["XDG_CACHE_HOME"])


def statuses(frames):
    return [frame["state"].get("message") or "" for frame in frames.only("state")]


async def about(api, name, content, message="What do I owe?"):
    return await api.ask(message, attachments=[attached(name, content)], webSearch=False)


async def test_a_letter_is_cited_and_checked_however_it_lay_on_the_scanner(api, world):
    world.models["chat"] = writes(f"{OWED} [1].")
    for kind, angle in [("PDF", 2), ("JPEG", 90), ("PNG", 187), ("TIFF", -100), ("WEBP", 20)]:
        turned = sheet().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=240)

        frames = await about(api, "letter", saved_as(kind, turned))

        (source,), (citation,) = frames.found["sources"], frames.found["citations"]
        assert " ".join(source["passages"]).split() == " ".join(LETTER).split(), kind
        assert (source["recognised"], citation["verdict"], citation["locator"]) == (
            True,
            "supported",
            "page 1",
        )


@pytest.mark.parametrize("is_ruled", [False, True])
async def test_a_scanned_table_has_its_cells(api, is_ruled):
    picture = sheet([["Town", "Cars", "Vans"], ["Varnholt", "47", "95"], ["Elsby", "", "90"]])
    for n in range(4 if is_ruled else 0):
        ImageDraw.Draw(picture).line([65, 80 + 56 * n, 905, 80 + 56 * n], 20, 2)
        ImageDraw.Draw(picture).line([65 + 280 * n, 80, 65 + 280 * n, 248], 20, 2)
    frames = await about(api, "a.pdf", saved_as("PDF", picture.rotate(1.5, fillcolor=240)))
    assert frames.found["sources"][0]["passages"][0].endswith(
        "| Varnholt | 47 | 95 |\n| Elsby |  | 90 |"
    )


async def test_pages_past_the_limit_are_told_and_read_when_they_are_named(home, monkeypatch):
    monkeypatch.setattr(host, "SCANNED_PAGES", 2)
    pages = [sheet([f"Berth {n} costs {n}05 crowns."], (700, 300)) for n in (1, 2, 3)]
    async with home.daemon() as api:
        first = await about(api, "fax.tiff", saved_as("TIFF", *pages))
    async with home.daemon() as api:
        again = await api.ask("What does berth 2 cost?", sessionId=first.session, webSearch=False)
        named = await api.ask("What is on page 3?", sessionId=first.session, webSearch=False)

    assert any("page 2 of 2" in status for status in statuses(first))
    assert "page 3" in first.notices and "library" in first.notices
    assert "205" in str(again.found) and not any("Recognising" in s for s in statuses(again))
    assert "305" in str(named.found) and "library" not in named.notices


async def test_a_model_that_cannot_see_is_given_a_photos_text(home, world):
    listed = {"id": "chat", "architecture": {"input_modalities": ["text"]}}
    world.routes["/v1/models"] = data({"data": [listed]})
    del home.tables["providers.stub"]["context_window"]
    async with home.daemon() as api:
        letter = await about(api, "a.jpg", saved_as("JPEG", sheet()))
        blank = await about(api, "b.jpg", saved_as("JPEG", sheet([])))
    assert OWED in world.prompts("chat")[0] and "only the text" in letter.notices
    assert "no text was found" in blank[-1]["message"]


async def test_a_linked_scan_is_read_and_one_that_a_search_finds_is_not(api, world):
    url = world.site("Bill", answer=Answer(saved_as("PDF", sheet()), kind="application/pdf"))
    world.models["decide"] = looks_up("harbour bill")
    searched = await api.ask("What is the latest harbour bill?")
    linked = await api.ask(f"Summarise {url}")
    assert OWED not in str(searched.found) and OWED in str(linked.found)
    assert OWED in (await api.send("read", url=url))["text"]


def recognised_pages(home):
    db = sqlite3.connect(home.data / "index.db")
    try:
        return db.execute(
            "SELECT rowid, digest FROM recognised WHERE typeof(result) = 'blob'"
        ).fetchall()
    finally:
        db.close()


async def test_the_library_finds_a_scan_after_a_kill_and_recognises_each_page_once(api, home):
    folder = await shelve(api, home, {"note.txt": "Buy rope."})
    pages = [sheet([f"Berth {n} is taken."]) for n in range(4)]
    put(
        folder,
        {"letter.pdf": saved_as("PDF", *pages, sheet()), "sky.jpg": saved_as("JPEG", sheet([]))},
    )

    async def begun():
        return recognised_pages(home)

    before = await until(begun, bool)
    indexer = subprocess.check_output(["pgrep", "-P", str(os.getpid()), "-f", "library.indexer"])
    os.kill(int(indexer), signal.SIGKILL)
    await until(lambda: found(api, "owe crowns"), bool)
    status, done = await current(api), recognised_pages(home)
    (folder / "letter.pdf").rename(folder / "moved.pdf")
    (hit, *_) = await until(
        lambda: found(api, "owe crowns"), lambda got: got and "moved" in got[0]["path"]
    )

    assert (status["files"], status["failed"], hit["locator"]) == (2, [], "page 5")
    assert done[: len(before)] == before and recognised_pages(home) == done
    (folder / "moved.pdf").unlink()
    await until(begun, lambda rows: len(rows) == 1)
