"""How long a draft takes to check, and how a chat fares beside it.

python -m benchmarks.desk CLAIMS.jsonl.gz [--words 2000] [--every-sentence] [--chat]

Each line has a `claim` in other words than its `source`. A paragraph of 100 words is made of
claims, and ends in one link, to a page of their sources. Run `breezed models pull all` first.
"""

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx

from benchmarks.machine import WITH_THE_MODELS
from benchmarks.sets import rows_of
from tests.rig import Home, attached
from tests.world import World, page, writes

PARAGRAPH_WORDS, LEAST_WORDS = 100, 10
NOTE = "The Zorvath lighthouse is 47 m tall. Its lamp was first lit in 1902."


def draft_of(rows: list[dict], words: int, every_sentence: bool, world: World, served: list) -> str:
    shuffled, paragraphs, total = cycle(random.Random(1).sample(rows, len(rows))), [], 0
    while total < words:
        own = []
        while total < PARAGRAPH_WORDS * (len(paragraphs) + 1):
            own.append(next(shuffled))
            total += len(own[-1]["claim"].split())
        lines = [line for row in own for line in row["source"].split("\n") if line.strip()]
        answer = page(f"Page {len(paragraphs)}", *lines)
        url = world.site("", answer=lambda _, a=answer: served.append(time.perf_counter()) or a)
        link = f" ([source]({url}))"
        sentences = [row["claim"].rstrip(". ") + "." for row in own]
        paragraphs.append((f"{link} " if every_sentence else " ").join(sentences) + link)
    return "\n\n".join(paragraphs)


def chat(http: httpx.Client) -> tuple[float, float]:
    """The seconds to the first token, and to the checked answer. It needs the small models too."""
    asked = {"message": "How tall is the lighthouse?", "webSearch": False}
    began, first = time.perf_counter(), 0.0
    with http.stream(
        "POST", "/chat", json=asked | {"attachments": [attached("a.txt", NOTE)]}
    ) as got:
        for line in got.iter_lines():
            first = first or ('"delta"' in line[:20] and time.perf_counter() - began)
    return first, time.perf_counter() - began


def told(label: str, times: list[tuple[float, float]]) -> None:
    first, whole = zip(*times, strict=True)
    print(
        f"A chat {label}, {len(times)} times: first token {median(first):.2f} s (at most"
        f" {max(first):.2f}), checked {median(whole):.2f} s (at most {max(whole):.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims")
    parser.add_argument("--words", type=int, default=2000)
    parser.add_argument("--every-sentence", action="store_true", help="each has the link")
    parser.add_argument("--chat", action="store_true", help="ask a question every few seconds")
    options, served, beside = parser.parse_args(), [], []
    rows = [row for row in rows_of(options.claims) if len(row["claim"].split()) >= LEAST_WORDS]
    with tempfile.TemporaryDirectory() as top, World().running() as world:
        text = draft_of(rows, options.words, options.every_sentence, world, served)
        world.models["chat"] = writes("The tower at Zorvath rises to 47 m [1].")
        home, is_done = Home(Path(top), world), threading.Event()
        home.tables["evidence"] = {}
        home.environ |= WITH_THE_MODELS
        http = httpx.Client(base_url=f"http://127.0.0.1:{home.port}/api", timeout=3600)

        def keep_asking() -> None:
            while options.chat and not is_done.wait(4):
                beside.append(chat(http))

        with home.process():
            if options.chat:
                told("alone", [chat(http) for _ in range(6)][1:])
            (asking := threading.Thread(target=keep_asking)).start()
            began, first, last = time.perf_counter(), 0.0, ""
            asked = {"message": text, "check": {"reword": False}}
            with http.stream("POST", "/chat", json=asked) as reply:
                for line in reply.iter_lines():
                    first = first or ('"verdict"' in line and time.perf_counter())
                    last = line or last
            seconds = time.perf_counter() - began
            is_done.set()
            asking.join()
    found = json.loads(last)["message"]["parts"][0]["output"]
    verdicts = found["citations"] + found.get("doubts", [])
    print(f"{options.words} words, {len(served)} links, {found['checked']['sentences']} sentences")
    print(
        f"First verdict {first - min(served):.2f} s after the first page; done in {seconds:.1f} s"
    )
    print(dict(Counter(own.get("reason", "supported") for own in verdicts)))
    if beside:
        told("beside it", beside)


if __name__ == "__main__":
    main()
