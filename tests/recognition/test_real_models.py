"""Scans and photos, through a daemon and the real recogniser."""

import os
import signal
import sqlite3
import subprocess

import pytest
from PIL import Image, ImageDraw, ImageFont

from breezed.recognition import host
from tests.documents.pictures import LETTER, saved_as, sheet
from tests.library.test_library import current, found, put, shelve, until
from tests.rig import attached, soon
from tests.world import Answer, data, looks_up, writes

pytestmark = pytest.mark.model
OWED = "You owe 735.25 crowns"


@pytest.fixture(autouse=True)
def _recogniser(home, hub, monkeypatch):
    assert home.command("models", "pull", "recogniser", timeout=900).returncode == 0
    monkeypatch.setenv("XDG_CACHE_HOME", home.environ["XDG_CACHE_HOME"])


def statuses(frames):
    return [frame["state"].get("message") or "" for frame in frames.only("state")]


def children(module):
    command = ["pgrep", "-P", str(os.getpid()), "-f", module]
    return list(map(int, subprocess.run(command, capture_output=True).stdout.split()))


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
            "SELECT rowid, digest, page FROM recognised WHERE typeof(result) = 'blob'"
        ).fetchall()
    finally:
        db.close()


@pytest.mark.parametrize("kind", ["pdf", "tiff"])
async def test_the_library_finds_a_scan_after_a_kill_and_recognises_each_page_once(api, home, kind):
    folder = await shelve(api, home, {"note.txt": "Buy rope."})
    pages = [sheet([f"Berth {n} is taken."]) for n in range(4)]
    put(
        folder,
        {f"letter.{kind}": saved_as(kind, *pages, sheet()), "sky.jpg": saved_as("JPEG", sheet([]))},
    )

    async def begun():
        return recognised_pages(home)

    before = await until(begun, bool)
    os.kill(children("library.indexer")[0], signal.SIGKILL)
    await until(lambda: found(api, "owe crowns"), bool)
    status, done = await current(api), recognised_pages(home)
    (folder / f"letter.{kind}").rename(folder / f"moved.{kind}")
    (hit, *_) = await until(
        lambda: found(api, "owe crowns"), lambda got: got and "moved" in got[0]["path"]
    )

    assert (status["files"], status["failed"], hit["locator"]) == (2, [], "page 5")
    assert done[: len(before)] == before and recognised_pages(home) == done
    (folder / f"moved.{kind}").unlink()
    await until(begun, lambda rows: len(rows) == 1)


async def test_small_print_on_a_large_screen_is_found(api, home):
    screen = Image.new("L", (2560, 1440), 250)
    ImageDraw.Draw(screen).text((900, 700), OWED, 20, ImageFont.load_default(14))
    await shelve(api, home, {"screen.png": saved_as("PNG", screen)})
    assert "735.25" in (await found(api, "owe crowns"))[0]["text"]


async def test_stop_keeps_what_was_recognised_and_the_next_message_does_not_go_on(api):
    scan = attached("a.pdf", saved_as("PDF", *[sheet()] * 20))
    async with api.turn("What do I owe?", attachments=[scan], webSearch=False) as reading:
        frames = await reading.until(lambda frame: "page 3 of" in str(frame))
        await api.send("chat/abort", sessionId=frames.session)
        await reading.until("done", "error")

    later = await api.ask("What do I owe?", sessionId=frames.session, webSearch=False)

    assert OWED in str(later.found) and not any("Recognising" in s for s in statuses(later))


async def test_a_page_that_the_recogniser_died_on_is_tried_again(api):
    scan = attached("a.pdf", saved_as("PDF", sheet()))
    async with api.turn("What do I owe?", attachments=[scan], webSearch=False) as reading:
        await soon(lambda: children("recognition.helper"))
        os.kill(children("recognition.helper")[0], signal.SIGKILL)
        failed = await reading.until("done", "error")

    again = await api.ask("What do I owe?", sessionId=failed.session, webSearch=False)

    assert "try again" in failed[-1]["message"] and OWED in str(again.found)


async def test_an_openai_client_keeps_a_pictures_text_in_later_messages(api, world):
    url = "data:image/tiff;base64," + attached("", saved_as("TIFF", sheet()))["data"]
    messages = [
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]},
        {"role": "assistant", "content": "A bill."},
        {"role": "user", "content": "What do I owe?"},
    ]
    body = {"model": "breezed", "messages": messages, "web_search": False}
    assert (await api.http.post("/v1/chat/completions", json=body)).status_code == 200
    sent = str(world.calls_to("chat")[0].json)
    assert OWED in sent and "data:image/jpeg" in sent and "picture too" in sent
