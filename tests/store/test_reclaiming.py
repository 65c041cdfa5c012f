import tarfile
from pathlib import Path

import pytest
import trio

from breezed.store import originals, queries, reclaiming, transfer
from breezed.store.records import Attached, Entry, SessionRecord, Transcript
from breezed_protocol import Message
from breezed_protocol.parts import AttachmentInfo
from tests.rig import soon

MARK = b"PRIVATE-SCAN"
FILE = MARK * 600_000


async def store_chat(api, name, data=FILE):
    file = Attached("scan.bin", "text/plain", original=originals.digest_of(data), data=data)
    entry = Entry(Message("m", "user", [], "", attachments=[AttachmentInfo("scan.bin", "")]))
    record = SessionRecord(name, "/", "", "", leaf_id="m")
    await api.core.shared.store.write(
        queries.save_transcript, Transcript(record, [entry], {"m": [file]})
    )
    return file.original


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.data.glob("breezed.db*"))


@pytest.mark.parametrize("is_upgraded", [False, True])
async def test_deleting_a_chat_gives_its_room_back_in_steps_and_keeps_later_files(
    home, is_upgraded
):
    if is_upgraded:
        with tarfile.open(Path(__file__).with_name("format-2.tar.gz")) as packed:
            packed.extractall(home.data, filter="data")
    async with home.daemon() as api:
        store, seen = api.core.shared.store, set()
        gone, kept = await store_chat(api, "gone"), await store_chat(api, "kept", b"k" * 500_000)

        def erased(db):
            row = db.execute("SELECT data FROM originals WHERE digest = ?", (gone,)).fetchone()
            return row and row[0].count(0)

        async def another_chat():
            while True:
                seen.add(await store.read(erased))

        async with trio.open_nursery() as nursery:
            nursery.start_soon(another_chat)
            await api.http.delete("/api/chat/session", params={"sessionId": "gone"})
            nursery.cancel_scope.cancel()

        assert len(on_disk(home)) < len(FILE) / 4 and MARK not in on_disk(home)
        assert any(0 < (count or 0) < len(FILE) for count in seen)
        assert (await store.read(originals.get, kept))[1] == b"k" * 500_000


async def test_a_file_that_comes_again_while_it_is_being_erased_is_whole(api):
    store, digest = api.core.shared.store, await store_chat(api, "gone")
    await store.write(queries.delete, "gone")
    await store.write(originals.erase, digest, 0, 1000)
    await store_chat(api, "new")
    await reclaiming.reclaim(store)

    assert (await store.read(originals.get, digest))[1] == FILE


async def test_the_next_start_finishes_a_delete_that_was_cut_short(home):
    async with home.daemon() as api:
        await store_chat(api, "gone")
        await api.core.shared.store.write(queries.delete, "gone")
    assert MARK in on_disk(home)

    async with home.daemon():
        await soon(lambda: len(on_disk(home)) < len(FILE) / 4)
        assert MARK not in on_disk(home)


async def test_an_export_reads_a_file_in_pieces_and_has_all_of_it(api, tmp_path):
    await store_chat(api, "chat")
    transcript = await api.core.shared.store.read(queries.require, "chat")
    pieces = transfer.jsonl_pieces(transcript, lambda _, at, size: FILE[at : at + size])
    reply = await api.http.get("/api/chat/export", params={"sessionId": "chat", "format": "jsonl"})
    (path := tmp_path / "chat.jsonl").write_bytes(reply.content)

    assert max(map(len, pieces)) < len(FILE)
    assert transfer.read_file(path, "/")[0].attached["m"][0].data == FILE
