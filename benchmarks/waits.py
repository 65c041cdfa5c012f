"""How long a question waits for its short answer, and for the built-in model's first word.

python -m benchmarks.waits QUESTIONS.jsonl.gz DOCUMENTS.jsonl.gz [--beside CHECKOUT]

The files are those of `benchmarks.findings`. With `--beside`, the daemon of another checkout is
asked each question too, and the two take turns at being first. The models must have been pulled.
"""

import argparse
import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import httpx

from benchmarks.findings import document_of
from benchmarks.machine import WITH_THE_MODELS
from benchmarks.sets import Row, rows_of
from tests.rig import Home
from tests.world import World

MODEL = "builtin/HuggingFaceTB/SmolLM2-1.7B-Instruct"
EVERY = 6


class Waits(NamedTuple):
    sources: float  # From the last page to the sources, which bring the Finding.
    first_word: float  # From the question.
    verdict: float  # From the last word to the end.
    by_the_model: bool


def publish(world: World, pages: list[Row], row: Row) -> None:
    world.results.clear()
    for own in pages:
        world.site(own["title"], *own["text"].split("\n"), date=document_of(own, row).date)


def waits(home: Home, question: str) -> Waits:
    url, began = f"http://127.0.0.1:{home.port}/api/chat", time.perf_counter()
    body = {"message": question, "model": MODEL, "modelChosen": True}
    with httpx.stream("POST", url, json=body, trust_env=False, timeout=300) as reply:
        frames = [(time.perf_counter() - began, json.loads(x)) for x in reply.iter_lines() if x]

    def times(kind: str) -> list[float]:
        return [at for at, frame in frames if frame.get("part", frame)["type"] == kind] or [0]

    (ended, done), words = frames[-1], times("delta")
    sources = times("tool-Sources")[0] - times("tool-WebFetch")[-1]
    return Waits(sources, words[0], ended - words[-1], "usage" in done["message"])


def started(stack: ExitStack, world: World, checkout: Path) -> Home:
    home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())), world)
    home.tables["evidence"], home.tables["models"] = {}, {"detect": False, "default": MODEL}
    home.environ = WITH_THE_MODELS | {
        "PYTHONPATH": f"{checkout}:{checkout}/protocol",
        "PYTHONSAFEPATH": "1",
    }
    stack.enter_context(home.process())
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions")
    parser.add_argument("documents")
    parser.add_argument("--beside", type=Path)
    options = parser.parse_args()
    by_id = {own["id"]: own for own in rows_of(options.documents)}
    rows = [row for row in rows_of(options.questions) if row["lang"] == "en"][::EVERY]
    checkouts = [Path.cwd(), *filter(None, [options.beside])]
    with World().running() as world, ExitStack() as stack:
        homes = [started(stack, world, checkout) for checkout in checkouts]
        timed: dict[Home, list[Waits]] = {home: [] for home in homes}
        for n, row in enumerate(rows):
            publish(world, [by_id[key] for key in row["docs"]], row)
            for home in homes[:: -1 if n % 2 else 1]:
                timed[home].append(waits(home, row["question"]))
    # The first question loads the models, and a word of breezed's own is no word of the model's.
    kept = [own for own in zip(*timed.values(), strict=True) if all(w.by_the_model for w in own)][
        1:
    ]
    for checkout, own in zip(checkouts, zip(*kept, strict=True), strict=True):
        print(f"{checkout}, {len(own)} questions: the median, and nine in ten within")
        for name, seconds in zip(Waits._fields[:3], zip(*own, strict=True), strict=False):
            print(f"  {name}: {median(seconds):.2f} s, {quantiles(seconds, n=10)[-1]:.2f} s")


if __name__ == "__main__":
    main()
