"""Many turns against the real daemon while everything around it misbehaves. Linux only.

The first half of the turns is interrupted by SIGKILLs. The second half runs in one process, whose
memory, tasks and open files must level off. At the end every acknowledged message must be stored
exactly once. The seed fixes what each turn and kill does, but not how they interleave.
"""

import argparse
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import trio

from tests.rig import Home, Reading, text_of
from tests.world import DROP, HANG, World, looks_up, page, refusal, writes

CLIENTS = 8
IN_USE = 6  # Sessions at a time. The rest go idle, as a user's do.
TURN_SECONDS = 120
RETIRE_SECONDS = 90  # An idle session's actor retires after 60.
LONG_RUN = 2000  # Turns. A shorter run ends while caches are filling, and before any actor retires.
BEHAVIOURS = {"read": 70, "steer": 5, "vanish": 10, "abort": 10, "stall": 5}
FACT = "The Zorvath lighthouse is 47 m tall."


class Sample(NamedTuple):
    mib: float
    tasks: int
    files: int


def misbehave(world: World, chance: random.Random) -> None:
    def any_of(*weighted):
        def respond(seen):
            del world.seen[:]
            (chosen,) = chance.choices(
                [answer for _, answer in weighted], [weight for weight, _ in weighted]
            )
            return chosen(seen) if callable(chosen) else chosen

        return respond

    def results(seen):
        world.results = [
            ("Zorvath", f"{world.url}/page?n={chance.randrange(500)}", FACT) for _ in range(2)
        ]
        return found(seen)

    found, words = world.routes["/ddg"], [f"{word} " for word in f"{FACT} [1]".split()]
    world.models["chat"] = any_of(
        (76, writes(*words)),
        (8, writes(*words, 0.1, *words)),
        (1, writes(*words, 1.0, *words)),
        (4, refusal(500)),
        (3, refusal(429)),
        (2, refusal(401)),
        (3, writes("Cut ", DROP)),
        (3, writes("Unfinished", finish=None)),
    )
    world.models["decide"] = any_of(
        (65, writes("no")),
        (30, lambda _: looks_up(f"zorvath {chance.randrange(500)}")),
        (5, refusal(500)),
    )
    world.routes["/ddg"] = any_of((85, results), (14, refusal(500)), (1, HANG))
    world.routes["/page"] = any_of(
        (89, page("Zorvath", *[FACT] * 200)), (10, refusal(404)), (1, HANG)
    )


class Soak:
    def __init__(self, home: Home, http: httpx.AsyncClient, options: argparse.Namespace) -> None:
        self.home, self.http, self.options = home, http, options
        self.daemon: subprocess.Popen | None = None
        self.up, self.starts, self.finished = trio.Event(), 0, 0
        self.sessions: list[str] = []
        self.acknowledged: set[str] = set()
        self.answers: dict[str, str] = {}
        self.outcomes: Counter[str] = Counter()
        self.samples: list[Sample] = []
        self.faults: list[str] = []

    async def start(self) -> None:
        with (self.home.path / "stderr").open("ab") as log:
            self.daemon = self.home.popen("serve", stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.starts += 1
        with trio.fail_after(60):
            while self.daemon.poll() is None:
                with suppress(httpx.TransportError):
                    await self.http.get("/api/health")
                    return self.up.set()
                await trio.sleep(0.05)
        raise RuntimeError(
            f"the daemon did not start: {(self.home.path / 'stderr').read_text()[-500:]}"
        )

    async def sample(self) -> tuple[Sample, dict]:
        debug, process = (
            (await self.http.get("/api/debug/actors")).json(),
            Path(f"/proc/{self.daemon.pid}"),
        )
        resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return Sample(
            round(resident / 2**20, 1), debug["tasks"], len(os.listdir(process / "fd"))
        ), debug

    async def kill_now_and_then(self) -> None:
        chance = random.Random(self.options.seed)
        for due in sorted(
            chance.randrange(max(1, self.options.turns // 2)) for _ in range(self.options.kills)
        ):
            while self.finished < due:  # noqa: ASYNC110 (polling adds to the randomness)
                await trio.sleep(0.01)
            await trio.sleep(chance.uniform(0, 0.1))
            self.up = trio.Event()
            self.daemon.kill()
            await trio.to_thread.run_sync(self.daemon.wait)
            await self.start()

    async def watch(self) -> None:
        await self.kill_now_and_then()
        while self.finished < self.options.turns:
            if self.finished >= self.options.turns // 2:
                self.samples.append((await self.sample())[0])
            await trio.sleep(0.5)

    async def client(self, numbers, nursery: trio.Nursery) -> None:
        for number in numbers:
            while not self.up.is_set():  # The next kill may come before this task wakes.
                await self.up.wait()
            up, chance = self.up, random.Random(f"{self.options.seed} {number}")
            first = number * len(self.sessions) // self.options.turns
            session = self.sessions[(first + chance.randrange(IN_USE)) % len(self.sessions)]
            try:
                with trio.fail_after(TURN_SECONDS):
                    outcome = await self.turn(
                        f"How tall is lighthouse {number}?", session, chance, nursery
                    )
            except (httpx.TransportError, StopAsyncIteration) as error:
                outcome = "killed"
                if up is self.up:
                    self.faults.append(f"turn {number} broke off with no kill: {error!r}")
            except trio.TooSlowError:
                outcome = "hung"
                self.faults.append(f"turn {number} did not end")
            self.outcomes[outcome] += 1
            self.finished += 1

    async def turn(
        self, text: str, session: str, chance: random.Random, nursery: trio.Nursery
    ) -> str:
        (behaviour,) = chance.choices(list(BEHAVIOURS), list(BEHAVIOURS.values()))
        body = {
            "message": text,
            "sessionId": session,
            "streamingBehavior": "steer" if behaviour == "steer" else "followUp",
        }
        if behaviour == "stall":
            nursery.start_soon(self.stall, session)
        async with self.http.stream("POST", "/api/chat", json=body) as response:
            if response.status_code != 200:
                if response.status_code != 429:
                    self.faults.append(f"HTTP {response.status_code}: {await response.aread()!r}")
                return "refused"
            reading = Reading(response)
            try:
                await reading.until("start")
                self.acknowledged.add(text)
                if behaviour == "vanish":
                    return "vanished"
                if behaviour == "abort":
                    await trio.sleep(chance.uniform(0, 0.05))
                    await self.http.post("/api/chat/abort", json={"sessionId": session})
                last = (await reading.until("done", "error"))[-1]
            finally:
                await reading._chunks.aclose()
        if last["type"] == "error":
            return "error"
        if answer := text_of(last["message"]):
            self.answers[last["message"]["id"]] = answer
        return last["message"].get("stopReason", "answered")

    async def stall(self, session: str) -> None:
        """Subscribe, and read nothing."""
        with trio.socket.socket() as connection, suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            await connection.connect(("127.0.0.1", self.home.port))
            await connection.send(
                b"GET /api/chat/events?sessionId=%s HTTP/1.1\r\nHost: localhost\r\n\r\n"
                % session.encode()
            )
            await trio.sleep(3)

    async def at_rest(self) -> Sample:
        with trio.move_on_after(RETIRE_SECONDS):
            while True:
                now, debug = await self.sample()
                actors = sum(actor["name"].startswith("session:") for actor in debug["actors"])
                if not (
                    debug["runningTurns"]
                    or debug["subscribers"]
                    or (actors and self.options.turns >= LONG_RUN)
                ):
                    return now
                await trio.sleep(0.5)
        self.faults.append(f"it never came to rest: {json.dumps(debug)[:500]}")
        return now

    async def audit(self) -> dict[str, int]:
        stored = []
        for session in self.sessions:
            stored += (
                await self.http.get("/api/chat/session", params={"sessionId": session})
            ).json()["messages"]
        asked = Counter(text_of(message) for message in stored if message["role"] == "user")
        answers = {message["id"]: text_of(message) for message in stored}
        wrong = {
            "lost": len(self.acknowledged - asked.keys()),
            "doubled": sum(count > 1 for count in asked.values()) + len(stored) - len(answers),
            "answers lost or changed": sum(
                answers.get(key) != text for key, text in self.answers.items()
            ),
            "crashes logged": (self.home.path / "stderr").read_text().count("crashed"),
        }
        self.faults += [f"{count} {what}" for what, count in wrong.items() if count]
        return {"acknowledged": len(self.acknowledged)} | wrong

    def thirds(self) -> list[Sample]:
        """The medians of the stretch without kills. The first third is for warming up."""
        size = len(self.samples) // 3
        parts = [self.samples[n * size : (n + 1) * size] for n in range(3 if size else 0)]
        return [
            Sample(*(round(statistics.median(values), 1) for values in zip(*part, strict=True)))
            for part in parts
        ]

    def judge(self, fresh: Sample, thirds: list[Sample], rest: Sample) -> None:
        long = self.options.turns >= LONG_RUN
        if long and thirds:
            for name, before, after, factor in zip(
                Sample._fields, thirds[1], thirds[2], (1.1, 1.5, 1.5), strict=True
            ):
                if after > before * factor:
                    self.faults.append(f"{name} grew from {before} to {after}")
        # Idle keep-alive connections each hold a few tasks and a file, and an actor that has not
        # retired a few tasks.
        kept = CLIENTS + 4
        if rest.tasks > fresh.tasks + 3 * kept + (0 if long else 2 * len(self.sessions)):
            self.faults.append(f"{rest.tasks} tasks at rest, and {fresh.tasks} at the start")
        if rest.files > fresh.files + kept:
            self.faults.append(f"{rest.files} open files at rest, and {fresh.files} at the start")
        if rest.mib > fresh.mib * 3:
            self.faults.append(f"{rest.mib} MiB at rest, and {fresh.mib} at the start")

    async def run(self) -> dict:
        await self.start()
        fresh, _ = await self.sample()
        await self.http.patch(
            "/api/chat/settings", json={"settings": {"retry": {"baseDelayMs": 10}}}
        )
        for _ in range(self.options.sessions):
            self.sessions.append(
                (await self.http.post("/api/chat/new")).json()["session"]["sessionId"]
            )
        began, numbers = time.monotonic(), iter(range(self.options.turns))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.watch)
            for _ in range(CLIENTS):
                nursery.start_soon(self.client, numbers, nursery)
        seconds, rest, thirds = round(time.monotonic() - began), await self.at_rest(), self.thirds()
        self.judge(fresh, thirds, rest)
        return {
            "turns": self.finished,
            "seconds": seconds,
            "kills": self.starts - 1,
            "outcomes": dict(self.outcomes.most_common()),
            **await self.audit(),
            "at the start": fresh,
            **{f"without kills, third {n}": third for n, third in enumerate(thirds, 1)},
            "at rest": rest,
        }


async def soak(home: Home, options: argparse.Namespace) -> int:
    url = f"http://127.0.0.1:{home.port}"
    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=TURN_SECONDS) as http:
        run = Soak(home, http, options)
        try:
            figures = await run.run()
        finally:
            if run.daemon:
                run.daemon.kill()
                run.daemon.wait()
    for name, value in figures.items():
        print(f"{name:26}{value}")
    print("\n".join(f"FAILED: {fault}" for fault in run.faults[:20]) or "passed")
    return int(bool(run.faults))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("turns", 10_000), ("sessions", 200), ("kills", 50), ("seed", 1)):
        parser.add_argument(
            f"--{name}", type=int, default=default, metavar="N", help=f"default {default}"
        )
    options = parser.parse_args()
    if min(options.turns, options.sessions) < 1:
        parser.error("--turns and --sessions must be at least 1")
    with tempfile.TemporaryDirectory() as folder, World().running() as world:
        misbehave(world, random.Random(options.seed))
        home = Home(Path(folder), world)
        home.tables["search"]["timeout_s"] = home.tables["fetch"]["timeout_s"] = 1
        home.environ = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        return trio.run(soak, home, options)


if __name__ == "__main__":
    sys.exit(main())
