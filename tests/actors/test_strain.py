"""A full disk, a change of mind, and clients that leave."""

import threading

import trio

from breezed.actors.session import SAVE_AGAIN_SECONDS
from tests.rig import soon, text_of
from tests.world import HANG, one_by_one, writes


async def test_an_answer_that_the_disk_refuses_is_shown_and_saved_once_there_is_room(
    home, world, clock
):
    def limit(db, pages):
        db.execute(f"PRAGMA max_page_count = {pages}")

    long, gate = "word " * 50_000, threading.Event()
    world.models["chat"] = writes("Start ", gate, long)
    async with home.daemon() as api:
        store = api.core.shared.store
        async with api.turn("Hi", webSearch=False) as reading:
            session = (await reading.until("delta")).session
            await store.read(limit, 1)  # SQLite takes it to mean: no more than now.
            gate.set()
            assert "full" in (await reading.until("done", "error"))[-1]["message"]
        shown = (await api.messages(session))[-1]
        assert text_of(shown) == f"Start {long}" and shown["notices"]

        await store.read(limit, 10**6)
        clock.jump(SAVE_AGAIN_SECONDS)
        await soon(lambda: store.failure is None)
    async with home.daemon() as api:
        stored = (await api.messages(session))[-1]
    assert text_of(stored) == f"Start {long}" and "notices" not in stored


async def test_a_waiting_message_that_is_withdrawn_never_reaches_the_model(api, world):
    world.models["chat"] = one_by_one(writes("One", HANG), writes("Two"))
    async with api.turn("first", webSearch=False) as running:
        session = (await running.until("delta")).session
        async with api.turn("my secret", sessionId=session, webSearch=False):
            (waiting,) = (await running.until("queue"))[-1]["ids"]
            taken = await api.send("chat/withdraw", sessionId=session, messageId=waiting)
        await api.send("chat/abort", sessionId=session)
    await api.ask("last", sessionId=session, webSearch=False)

    assert text_of(taken) == "my secret"
    assert not any("secret" in prompt for prompt in world.prompts("chat"))
    again = {"sessionId": session, "messageId": waiting}
    assert (await api.http.post("/api/chat/withdraw", json=again)).is_client_error


async def test_clients_that_leave_at_once_free_their_slots_at_once(api):
    session = (await api.ask("Hi", webSearch=False)).session
    request = f"GET /api/chat/events?sessionId={session} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
    async with api.events(session):
        assert api.core.shared.broadcaster.subscribers == 1
        for wait in range(60):
            async with await trio.open_tcp_stream("127.0.0.1", api.http.base_url.port) as stream:
                await stream.send_all(request.encode())
                await trio.sleep(wait / 30_000)

    await soon(lambda: api.core.shared.broadcaster.subscribers == 0)


async def test_every_listener_hears_that_settings_or_history_changed(api):
    async with api._stream("GET", "/api/changes") as reading:
        await api.send("chat/providers", providerId="tavily", apiKey="tvly-1")
        await reading.until(lambda frame: frame["what"] != "history")
        await api.ask("Hi", webSearch=False)
        await reading.until(lambda frame: frame["what"] == "history")
    assert "tvly" not in str(reading.frames)
