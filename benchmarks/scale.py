"""The daemon's own cost at the usual size and at ten times that.

The model answers at once. Linux only.

python -m benchmarks.scale
"""

import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path
from statistics import median

import httpx

from benchmarks.machine import peak_mib
from breezed.store import queries, schema, transfer
from breezed.store.records import Entry, SessionRecord, Transcript, timestamp
from breezed_protocol import Message
from breezed_protocol.parts import TextPart
from tests.documents.pdfs import pdf
from tests.rig import Home
from tests.world import Answer, World, uses, writes

SENTENCE = "The council of town {0} talked about paint, gulls and the fair of year {0}. "


def ms(work: Callable[[], object], repeats: int = 7) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return (time.perf_counter() - began) * 1000

    return median(once() for _ in range(repeats))


def fill(db: sqlite3.Connection, sessions: int, cwd: str) -> None:
    db.execute("BEGIN")
    with db:
        for n in range(sessions):
            record = SessionRecord(f"s{n}", cwd, timestamp(), timestamp())
            said = (
                Message(
                    str(m), ("user", "assistant")[m % 2], [TextPart(SENTENCE.format(n) * 4)], ""
                )
                for m in range(10)
            )
            entries = [Entry(message, str(m - 1) if m else None) for m, message in enumerate(said)]
            transfer.describe(record, entries)
            queries.save_transcript(db, Transcript(record, entries))


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, World().running() as world, ExitStack() as stack:
        home = Home(Path(folder), world)
        with closing(schema.connect(home.data)) as db:
            fill(db, 1000 * size, str(home.workspace))
        http = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{home.port}", trust_env=False, timeout=120)
        )

        def turn(message: str = "Hi", **fields: object) -> bytes:
            reply = http.post(
                "/api/chat", json={"message": message, "webSearch": False, **fields}
            ).content
            assert b'"type":"done"' in reply, reply[-300:]
            return reply

        def listed(**query: str) -> None:
            assert http.get("/api/chat/sessions", params=query).json()["sessions"]

        began = time.perf_counter()
        daemon = stack.enter_context(home.process())
        figures = {"start": (time.perf_counter() - began) * 1000, "list": ms(listed)}
        figures["search, a rare word"] = ms(lambda: listed(q="777"))
        figures["search, a word in every message"] = ms(lambda: listed(q="gulls"))
        figures["a turn"] = ms(lambda: turn(sessionId="s1"))
        figures["delete a session"] = ms(
            lambda: http.delete("/api/chat/session?sessionId=s5").raise_for_status(), 1
        )

        with ExitStack() as clients:
            for _ in range(100 * size):
                client = clients.enter_context(socket.create_connection(("127.0.0.1", home.port)))
                client.sendall(
                    b"GET /api/chat/events?sessionId=s2 HTTP/1.1\r\nHost: localhost\r\n\r\n"
                )
                assert b"200" in client.recv(100)
            figures["a turn that SSE clients watch"] = ms(lambda: turn(sessionId="s2"), 3)

        html = "<html>" + "".join(f"<p>{SENTENCE.format(n) * 3}</p>" for n in range(2150 * size))
        pages = (
            "\n".join(SENTENCE.format(n * 40 + line) for line in range(40))
            for n in range(50 * size)
        )
        for name, answer in (
            ("page", Answer(html, kind="text/html")),
            ("PDF", Answer(pdf(*pages), kind="application/pdf")),
        ):
            url = world.site(name, answer=answer)
            world.models["decide"] = uses("fetch_url", {"url": url})
            world.models["other"] = writes(*["word ", 0.01] * 400)
            arrivals: list[float] = []

            def watch(arrivals: list[float] = arrivals) -> None:
                body = {"message": "Count", "model": "stub/other", "webSearch": False}
                with http.stream("POST", "/api/chat", json=body) as reply:
                    arrivals += (
                        time.perf_counter() for line in reply.iter_lines() if '"delta"' in line
                    )

            (watcher := threading.Thread(target=watch)).start()
            time.sleep(0.3)
            began = time.perf_counter()
            assert b"town 1234" in turn(f"What of town 1234? {url}", webSearch=True)
            figures[f"a turn that reads the {name}"] = (time.perf_counter() - began) * 1000
            watcher.join()
            figures[f"longest gap in another stream meanwhile ({name})"] = (
                max(b - a for a, b in pairwise(arrivals)) * 1000
            )

        calls = len(world.at("/v1/chat"))
        figures["a summary of the PDF"] = ms(lambda: turn(f"Summarise {url}", webSearch=True), 1)
        figures["its model calls (a count)"] = len(world.at("/v1/chat")) - calls
        figures["the daemon's peak memory (MiB)"] = peak_mib(daemon.pid)
        return figures


if __name__ == "__main__":
    usual, large = measure(1), measure(10)
    print(f"{'ms':52}{'usual':>9}{'tenfold':>9}")
    for row in usual:
        print(f"{row:52}{usual[row]:9.1f}{large[row]:9.1f}")
