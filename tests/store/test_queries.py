import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest

from breezed.store import queries, schema
from breezed.store.records import Entry, SessionRecord
from breezed_protocol import Message
from breezed_protocol.parts import TextPart
from tests.world import writes


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("cafe", True),
        ("LIGHTH there", True),
        ("house", True),
        ("灯塔", True),
        ("塔灯", False),
        ('" OR * NEAR(', False),
        ("'; --", False),
    ],
)
async def test_a_search_takes_words_in_any_script_and_never_syntax(api, typed, found):
    await api.ask("Is the lighthouse café near 北方灯塔?", webSearch=False)

    assert bool((await api.get("chat/sessions", q=typed))["sessions"]) == found


async def test_a_name_is_found_in_any_case(api):
    await api.command((await api.ask("Hi", webSearch=False)).session, "name", "Маяк Élan")

    assert (await api.get("chat/sessions", q="маяк ÉLAN"))["sessions"]


async def test_a_deleted_session_leaves_no_byte_on_the_disk(api, home):
    attached = [{"name": "a.txt", "data": "cXV1eGZpbGU="}]
    kept = (await api.ask("Keep this", webSearch=False)).session
    session = (
        await api.ask("My quuxword is secret", webSearch=False, attachments=attached)
    ).session

    (await api.http.delete("/api/chat/session", params={"sessionId": session})).raise_for_status()

    assert not any(b"quux" in path.read_bytes() for path in home.data.iterdir())
    assert [row["id"] for row in (await api.get("chat/sessions", q="keep"))["sessions"]] == [kept]


def test_a_long_chat_outlives_a_thousand_deletes_of_others(tmp_path):
    def chat(name, text):
        entry = Entry(Message("m", "user", [TextPart(text)], ""))
        queries.save(db, SessionRecord(name, "/", "", ""), [entry])

    with closing(schema.connect(tmp_path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        chat("kept", " ".join(f"word{n}" for n in range(1500)))
        for _ in range(1100):
            chat("passing", "Hello")
            queries.delete(db, "passing")

        assert [found.id for found in queries.list_sessions(db, None, "word7", 9, 0)] == ["kept"]


def drop_the_index(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE words")


def overwrite_the_index(path):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'words'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 100)


@pytest.mark.parametrize("spoil", [drop_the_index, overwrite_the_index])
async def test_a_damaged_index_is_rebuilt_and_blocks_no_chat(home, spoil):
    async with home.daemon() as api:
        session = (await api.ask("My quuxword is secret", webSearch=False)).session
    spoil(home.data / "breezed.db")

    async with home.daemon() as api:
        assert (await api.ask("Hi", webSearch=False)).text
        assert len((await api.get("chat/sessions", q="quuxword"))["sessions"]) == 1
        await api.http.delete("/api/chat/session", params={"sessionId": session})
        assert not any(b"quux" in path.read_bytes() for path in home.data.iterdir())


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("graph", "graph"),
        ("schiff", "schiff"),
        ("tromso", "Tromsø,"),
        ("lodz", "Łódź"),
        ("hauptstrasse", "Hauptstraße."),
    ],
)
async def test_a_search_gives_the_message_and_the_words_as_they_were_written(api, typed, written):
    session = (await api.ask("Hi", webSearch=False)).session
    text = "A photograph of a Luftschiff over Tromsø, or Łódź and its Hauptstraße."
    await api.ask(text, sessionId=session, webSearch=False)

    (row,) = (await api.get("chat/sessions", q=typed))["sessions"]

    assert row["match"]["messageId"] == (await api.messages(session))[2]["id"]
    assert row["match"]["words"] == written


async def test_an_export_has_its_own_name_and_no_control_character(api, world):
    world.models["chat"] = writes("Red \x1b[31m \x9b \u202e end")
    session = (await api.ask("Hi", webSearch=False)).session
    await api.command(session, "name", "北方灯塔")

    for kind in ("md", "html", "jsonl"):
        reply = await api.http.get(
            "/api/chat/export", params={"sessionId": session, "format": kind}
        )
        assert quote(f"北方灯塔.{kind}") in reply.headers["content-disposition"]
        assert " end" in reply.text and not set("\x1b\x9b\u202e") & set(reply.text)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("C++", ["plus"]),
        ("c#", ["sharp"]),
        ("$5", ["price"]),
        ("5%", ["share"]),
        ("17", ["plus"]),
        ("20°C", ["warm"]),
    ],
)
def test_a_sign_is_part_of_what_is_searched_for(tmp_path, typed, found):
    chats = {
        "plus": "Is C++17 hard?",
        "sharp": "I write C#.",
        "price": "It costs $5 in music\n\n# Heading",
        "share": "Only 5% can.",
        "warm": "Keep it at 20 °C.",
    }
    with closing(schema.connect(tmp_path)) as db:
        for name, text in chats.items():
            entry = Entry(Message("m", "user", [TextPart(text)], ""))
            queries.save(db, SessionRecord(name, "/", "", ""), [entry])

        assert [own.id for own in queries.list_sessions(db, None, typed, 9, 0)] == found
