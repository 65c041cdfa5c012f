import pytest
import trio

from breezed.actors import broadcaster, outlet
from breezed.actors.outlet import Outlet


async def test_a_client_that_falls_behind_is_dropped_and_one_that_keeps_up_is_not():
    slow, quick = Outlet(), Outlet()
    for _ in range(10):
        for client in (slow, quick):
            client.put(bytes(outlet.BACKLOG_BYTES // 4))
        await anext(quick)

    assert quick.is_open and not slow.is_open
    with pytest.raises(StopAsyncIteration):
        await anext(slow)


async def test_a_quiet_event_stream_gets_heartbeats(api, clock):
    session = (await api.send("chat/new"))["session"]["sessionId"]
    async with api.http.stream(
        "GET", "/api/chat/events", params={"sessionId": session}
    ) as response:
        chunks = response.aiter_raw()
        assert b"connected" in await anext(chunks)
        clock.jump(broadcaster.HEARTBEAT_SECONDS)
        assert await anext(chunks) == b": heartbeat\n\n"


async def test_one_event_stream_too_many_is_refused_until_another_closes(api, monkeypatch):
    monkeypatch.setattr(broadcaster, "SSE_CLIENTS", 1)
    session = (await api.send("chat/new"))["session"]["sessionId"]
    async with api.events(session):
        assert (
            await api.http.get("/api/chat/events", params={"sessionId": session})
        ).status_code == 429
    with trio.fail_after(20):
        while (await api.get("debug/actors"))["subscribers"]:
            await trio.sleep(0.01)
