"""The user's folders, through a daemon and its real indexer."""

import contextlib
import json
import os
import signal
import sqlite3
import sys

import pytest
import trio

from tests.documents.pdfs import pdf
from tests.rig import attached
from tests.world import looks_up, writes

RENT = "The rent for the Zorvath flat is 940 crowns a month, due on the third."


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


async def until(ask, accepts):
    with trio.fail_after(30):
        while not accepts(reply := await ask()):
            await trio.sleep(0.05)
    return reply


async def current(api):
    return await until(lambda: api.get("library"), lambda status: not status["pending"])


async def shelve(api, home, files):
    put(folder := home.path / "papers", files)
    await api.send("library", path=str(folder))
    await current(api)
    return folder


async def found(api, query, **fields):
    return (await api.send("library/search", query=query, **fields))["passages"]


async def text_becomes(api, query, accepts):
    await until(lambda: found(api, query), lambda got: accepts(" ".join(p["text"] for p in got)))


async def test_an_answer_cites_the_page_and_its_file_opens(api, home, world):
    lease = pdf("The parties agree as follows, for ever and a day.", RENT)
    await shelve(api, home, {"flat/lease.pdf": lease, "soup.txt": "Boil the barley for an hour."})
    world.models["chat"] = writes("The rent is 940 crowns a month [1].")

    turn = await api.ask("What is the rent for my Zorvath flat?", webSearch=False)

    (source,), (citation,) = turn.found["sources"], turn.found["citations"]
    assert (source["origin"], source["title"]) == ("library", "papers/flat/lease.pdf")
    assert "page 2" in source["locators"] and citation["verdict"] == "supported"
    assert (await api.http.get(source["file"])).content == lease
    other = await api.http.get("/api/library/file", params={"path": str(home.config_file())})
    assert other.status_code == 404


async def test_the_switch_and_a_question_about_something_else_leave_it_out(api, home):
    await shelve(api, home, {"lease.md": RENT})
    assert not (await api.ask("What is the Zorvath rent?", library=False)).parts("Sources")
    assert not (await api.ask("How many days are in a month on Mars?")).parts("Sources")
    assert (await api.get("chat/privacy"))["library"]
    await api.send("chat/settings", "PATCH", switches={"library": False})
    assert not (await api.ask("What is the Zorvath rent?")).parts("Sources")
    assert "library" not in await api.get("chat/privacy")


@pytest.mark.parametrize(
    "message",
    [
        "Hi, when is my rent due",
        "Check my lease: when is the rent due?",
        "Rewrite this: the rent for the flat is due",
        "What is the difference between the flat's rent and the month due?",
    ],
)
async def test_no_guess_about_a_message_takes_the_library_away(api, home, world, message):
    await shelve(api, home, {"lease.md": f"# Lease\n\n{RENT}"})
    world.site("Ferry", "The ferry leaves at nine.")
    session = (await api.ask("/search ferry")).session

    turn = await api.ask(message, sessionId=session)

    assert "library" in [source["origin"] for source in turn.found["sources"]]


async def test_a_request_for_a_whole_document_is_looked_up_by_what_it_calls_that(api, home):
    await shelve(api, home, {"contract.txt": RENT})

    assert (await api.ask("Summarise my contract")).found["sources"][0]["origin"] == "library"


async def test_an_indexer_that_cannot_start_is_told_of(api, home, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(home.path / "removed-by-an-upgrade"))
    put(home.path / "papers", {"lease.md": RENT})
    await api.send("library", path=str(home.path / "papers"))

    await until(lambda: api.get("library"), lambda status: status["failed"])

    assert "no process could be started" in (await api.ask("When is my rent due?")).notices


async def test_it_is_a_source_beside_a_file_that_is_read_in_sections(api, home, world):
    await shelve(api, home, {"lease.md": RENT, "thanks.md": "Thanks! Summarise this document."})
    offer = attached("offer.txt", "The landlord may enter on any weekday.\n\n" * 2000)

    turn = await api.ask("Compare this with the Zorvath flat rent", attachments=[offer])

    assert [source["origin"] for source in turn.found["sources"]] == ["attachment", "library"]
    assert RENT in world.prompts("chat")[-1] and len(world.prompts("chat")) > 2
    assert (
        len((await api.ask("Summarise this document", attachments=[offer])).found["sources"]) == 1
    )
    assert not (await api.ask("Thanks!")).parts("Sources")


async def test_a_model_with_tools_never_sees_it_even_through_an_earlier_answer(api, home, world):
    await shelve(api, home, {"lease.md": RENT})
    world.models |= {"chat": writes("It is 940 crowns [1]."), "decide": looks_up("rents")}
    first = await api.ask("What is the rent for my Zorvath flat?")
    again = await api.ask("And when is it due?", sessionId=first.session)
    await api.ask("/plan Is that a fair rent?", sessionId=first.session)

    assert RENT in again.found["sources"][0]["passages"]
    assert len(world.prompts("decide")) >= 2
    assert not any("940" in prompt for prompt in world.prompts("decide"))


async def test_the_named_file_is_found_among_its_siblings_with_the_tables_header(api, home):
    def report(company, year):
        rows = "".join(f"| Item {n} | {n} |\n" for n in range(400))
        spent = f"| Capital expenditure | {len(company)}{year} |"
        return f"# Annual report\n\n## Cash flows\n\n| Line | Millions |\n|---|---|\n{rows}{spent}"

    names = [(company, year) for company in ("3M", "Amcor", "BestBuy") for year in (2017, 2018)]
    await shelve(api, home, {f"{c.upper()}_{y}_10K.md": report(c, y) for c, y in names})

    for question, figure in [("3M's FY2018", "22018"), ("Best Buy's FY17", "72017")]:
        best = (await found(api, f"What was {question} capital expenditure?", maxChars=300))[0]
        assert figure in best["text"] and "| Line | Millions |" in best["text"]
        assert best["locator"].startswith("Cash flows")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("佐瓦斯公寓的房租是每月九百四十克朗。", "房租是多少"),
        ("Die Miete für das Café beträgt 940 Kronen.", "cafe"),
        ("किराया हर महीने ९४० है।", "किराया"),
        ('Use "quotes" AND stars* near(col: x).', '"quotes AND NEAR( col:*'),
    ],
)
async def test_any_script_and_any_punctuation_is_searched_as_text(api, home, text, query):
    await shelve(api, home, {"a.txt": text, "soup.txt": "Boil the barley for an hour."})
    assert [passage["text"] for passage in await found(api, query)] == [text]


async def test_edits_moves_and_deletions_are_noticed(api, home):
    folder = await shelve(api, home, {"a/lease.md": RENT})
    put(folder, {"a/lease.md": RENT.replace("940", "990")})
    await text_becomes(api, "rent", lambda text: "990" in text and "940" not in text)
    (folder / "a").rename(folder / "b")
    moved = [str(folder / "b/lease.md")]
    await until(lambda: found(api, "rent"), lambda got: [p["path"] for p in got] == moved)
    put(folder, {".gitignore": "b/"})
    await text_becomes(api, "rent", lambda text: not text)


async def test_hidden_and_linked_files_are_left_out_and_broken_ones_are_named(api, home):
    put(home.path, {"outside.txt": "Zorvath OUTSIDE", "papers/.env": "Zorvath HIDDEN"})
    (home.path / "papers/link.txt").symlink_to(home.path / "outside.txt")
    os.mkfifo(home.path / "papers/pipe.txt")
    await shelve(api, home, {"lease.md": RENT, "a.docx": "No.", "cat.mp4": b"\0\0\0 ftypisom"})

    status = await api.get("library")

    assert [passage["text"] for passage in await found(api, "Zorvath")] == [RENT]
    assert status["files"] == 1 and ["DOCX" in f["error"] for f in status["failed"]] == [True]


async def test_an_unplugged_disk_keeps_its_files_and_a_removed_folder_leaves_no_word(api, home):
    folder = await shelve(api, home, {"lease.md": RENT})
    folder.rename(home.path / "away")
    status = await until(lambda: api.get("library"), lambda status: status["failed"])
    assert "not there now" in status["failed"][0]["error"] and await found(api, "rent")

    await api.send("library", path=str(home.workspace))
    await api.send("library", "DELETE", path=str(folder))
    await current(api)
    assert not any(b"orvath" in path.read_bytes() for path in home.data.glob("index.db*"))


async def test_a_project_searches_only_its_own_files(api, home):
    folder = await shelve(api, home, {"a/lease.md": RENT, "ab/lease.md": RENT.replace("940", "5")})
    assert [p["text"] for p in await found(api, "rent", cwd=str(folder / "a"))] == [RENT]


async def test_a_restart_and_a_kill_read_no_file_again(home):
    def rows():
        with contextlib.closing(sqlite3.connect(home.data / "index.db")) as db:
            return db.execute("SELECT count(*) FROM files WHERE name = 'seen'").fetchone()[0]

    async with home.daemon() as api:
        folder = await shelve(api, home, {"lease.md": RENT})
    with contextlib.closing(sqlite3.connect(home.data / "index.db")) as db, db:
        db.execute("UPDATE files SET name = 'seen'")  # Reading it again would write another.
    async with home.daemon() as api:
        await current(api)
        mine = await trio.run_process(
            ["pgrep", "-P", str(os.getpid()), "-f", "library.indexer"], capture_stdout=True
        )
        os.kill(int(mine.stdout), signal.SIGKILL)
        put(folder, {"garage.md": "The garage costs 80 crowns."})
        await text_becomes(api, "garage", lambda text: "80" in text)
    assert rows() == 1


def test_the_commands_work_without_a_daemon_and_rebuild_a_damaged_index(home):
    put(home.path, {"papers/lease.md": RENT})
    assert "1 file is read" in home.command("library", "add", "~/papers").stdout
    (home.data / "index.db").write_bytes(b"damaged" * 1000)
    assert json.loads(home.command("library", "search", "--json", "rent").stdout)["text"] == RENT
    assert "no folder" in home.command("library", "add", "~/nowhere").stderr
    assert "empty" in home.command("library", "remove", "~/papers").stdout


async def test_a_named_folder_is_read_wherever_it_lies_but_never_breezeds_own(api, home):
    put(home.data, {"note.txt": "The Zorvath key is SECRET."})
    folder = await shelve(api, home, {"soup.txt": "Boil the barley.", ".notes/lease.md": RENT})
    for path in (folder / ".notes", home.data):
        await api.send("library", path=str(path))

    status = await current(api)

    assert [passage["text"] for passage in await found(api, "Zorvath")] == [RENT]
    assert status["files"] == 2 and "never read" in status["failed"][0]["error"]


async def test_an_index_that_is_deleted_while_in_use_is_built_again(api, home):
    await shelve(api, home, {"lease.md": RENT})
    (home.data / "index.db").unlink()
    await text_becomes(api, "rent", lambda text: "940" in text)
