import json
import signal
import socket

import httpx
import pytest

from tests.rig import Api, in_state, is_alive, soon
from tests.world import HANG, one_by_one, uses, writes


@pytest.fixture
async def remote(home):
    """A client of the daemon that `home.process()` starts."""
    async with httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{home.port}", trust_env=False, timeout=60
    ) as http:
        yield Api(http, None)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_no_kernel_outlives_a_stop_or_a_crash(home, world, remote, how):
    code = "import os, subprocess; print(os.getpid(), subprocess.Popen(['sleep', '99']).pid)"
    world.models["decide"] = one_by_one(uses("run_python", {"code": code}), writes("done"))
    with home.process() as daemon:
        async with remote.turn("/run it") as reading:
            frames = await reading.until(in_state("tool-Question", "input-streaming"))
            answer, asked = (
                {"kind": "single", "selectedIds": ["allow"]},
                frames[-1]["part"]["toolCallId"],
            )
            await remote.send(
                "chat/question", sessionId=frames.session, toolCallId=asked, answer=answer
            )
            pids = (await reading.until("done")).parts("IPython")[0]["output"]["stdout"].split()
        assert len(pids) == 2 and all(map(is_alive, pids))

        daemon.send_signal(how)

        await soon(lambda: not any(map(is_alive, pids)))


async def test_a_stop_does_not_wait_for_clients_that_never_read_or_never_finish(
    home, world, remote
):
    world.models["chat"] = writes(*["word " * 2000] * 150, HANG)
    with (
        home.process() as daemon,
        socket.socket() as deaf,
        socket.create_connection(("127.0.0.1", home.port)) as slow,
    ):
        slow.sendall(b"POST /api/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        session = (await remote.send("chat/new"))["session"]["sessionId"]
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(("127.0.0.1", home.port))
        deaf.sendall(
            f"GET /api/chat/events?sessionId={session} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        )
        async with remote.turn("Hi", sessionId=session, webSearch=False) as reading:
            await reading.until("delta")
            daemon.terminate()
            assert daemon.wait(30) == 0

    with home.process():
        assert (await remote.messages(session))[-1]["stopReason"] == "interrupted"


async def test_sighup_reloads_the_file_and_a_broken_one_changes_nothing(home, world, remote):
    async def reloaded(event):
        daemon.send_signal(signal.SIGHUP)
        await soon(lambda: event in (home.data / "breezed.log").read_text())
        return (await remote.ask("Hi", webSearch=False)).message["model"]

    with home.process() as daemon:
        home.tables["models"]["default"] = "stub/brief"
        path = home.config_file()
        assert await reloaded("config.reloaded") == "stub/brief"
        path.write_text("[nonsense")
        assert await reloaded("config.not_reloaded") == "stub/brief"


async def test_under_journald_each_line_has_its_priority(home):
    with (home.path / "journal").open("wb") as journal:
        stream = (home.path / "journal").stat()
        home.environ["JOURNAL_STREAM"] = f"{stream.st_dev}:{stream.st_ino}"
        with home.popen("serve", stderr=journal) as daemon:
            await soon(lambda: b"daemon.ready" in (home.path / "journal").read_bytes())
            daemon.terminate()

    lines = (home.path / "journal").read_text().splitlines()
    assert [(line[:3], json.loads(line[3:])["event"]) for line in lines] == [
        ("<6>", "daemon.ready"),
        ("<6>", "daemon.stopped"),
    ]
