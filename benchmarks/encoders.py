"""The small models beside `transformers` on torch: the same weights, pairs and threads.

python -m benchmarks.encoders DOCUMENTS.jsonl.gz [--torch-python PATH] [--weights FOLDER]

Each side runs in a process of its own, one after the other, so that its peak memory is its own.
Then their one process is made to load every four in turn, and a daemon shows what they cost a
turn, in English and in German. Run `breezed models pull all` first. Linux only.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import median

from benchmarks.machine import WITH_THE_MODELS, peak_mib
from benchmarks.sets import rows_of

Pairs = list[tuple[str, str]]
THREADS, PAIRS, MOST_TOKENS = 2, 120, 384
CALL = {"checker": 2, "ranker": 36}  # The pairs of one sentence, and of one question.
CALL |= {f"multilingual_{job}": pairs for job, pairs in CALL.items()} | {"reader": 6}
# How each language's sentences are found, and reworded so that the model must judge them.
SENTENCE = {
    "en": r"[A-Z][ -~]{60,200}?[a-z]\.(?=\s)",
    "de": r"[A-Z][^.\n]{60,200}?[a-z]{3}\.(?=\s)",
}
OPENING = {"en": "It is said that", "de": "Es heißt:"}


def sentences_of(path: Path, language: str) -> list[list[str]]:
    from breezed.text.language import language_of

    texts = [row["text"] for row in rows_of(path)]
    split = (
        re.findall(SENTENCE[language], text) for text in texts if language_of(text) == language
    )
    return [sentences for sentences in split if len(sentences) > (20 if language == "en" else 10)]


def pairs_for(job: str, documents: list[list[str]]) -> Pairs:
    """Half of them belong together, and half do not."""
    chance, pairs = random.Random(1), []
    if job == "reader":
        return questions_on(documents)
    for n in range(PAIRS):
        own, at = chance.choice(documents), chance.randrange(12)
        claim = own[at + 1] if n % 2 else chance.choice(chance.choice(documents))
        short = " ".join(claim.split()[:12])
        pairs.append(
            (" ".join(own[at : at + 4]), claim) if job.endswith("checker") else (short, own[at + 1])
        )
    return pairs


def questions_on(documents: list[list[str]]) -> Pairs:
    """A sentence that asks for its own last word, with passages of which every second has it."""
    chance, pairs = random.Random(1), []
    for own in chance.choices(documents, k=PAIRS // CALL["reader"]):
        question = f"{own[2].rpartition(' ')[0]} what?"
        for n in range(CALL["reader"]):
            sentences = own[n // 2 : n // 2 + 3] if n % 2 else chance.choice(documents)[:3]
            pairs.append((question, " ".join(sentences)))
    return pairs


def on_torch(weights: str, revision: str, reads: bool) -> Callable[[Pairs], list[list[float]]]:
    import torch
    from transformers import (
        AutoModelForQuestionAnswering,
        AutoModelForSequenceClassification,
        AutoTokenizer,
    )

    torch.set_num_threads(THREADS)
    tokenizer = AutoTokenizer.from_pretrained(weights, revision=revision)
    kind = AutoModelForQuestionAnswering if reads else AutoModelForSequenceClassification
    model = kind.from_pretrained(weights, revision=revision, dtype=torch.float32)

    @torch.inference_mode()
    def logits(pairs: Pairs) -> list[list[float]]:
        sides = map(list, zip(*pairs, strict=True))
        limits = {"padding": True, "truncation": True, "max_length": MOST_TOKENS}
        result = model(**tokenizer(*sides, **limits, return_tensors="pt"))
        if not reads:
            return result.logits.tolist()
        ends = (result.start_logits, result.end_logits)  # The first token stands for no answer.
        return sum(own[:, 1:].amax(1, keepdim=True) - own[:, :1] for own in ends).tolist()

    return logits


def one_side() -> None:
    """In the child process: orders on standard input, and figures on standard output."""
    orders = json.load(sys.stdin)
    if "weights" in orders:
        logits = on_torch(orders["weights"], orders["revision"], orders["reads"])
    else:
        from breezed.models.small.encoder import Encoder

        encoder = Encoder(Path(orders["folder"]), THREADS)

        def margins(pairs: Pairs) -> list[list[float]]:
            return [[own.margin] for own in encoder.spans(pairs[0][0], [text for _, text in pairs])]

        logits = margins if orders["reads"] else encoder.logits
    pairs, size = [tuple(pair) for pair in orders["pairs"]], orders["size"]
    logits(pairs[:size])
    began = time.perf_counter()
    scores = [row for at in range(0, len(pairs), size) for row in logits(pairs[at : at + size])]
    ms = (time.perf_counter() - began) * 1000 / len(pairs)
    print(json.dumps({"ms": ms, "mib": peak_mib(os.getpid()), "scores": scores}))


def compare(documents: list[list[str]], options: argparse.Namespace) -> None:
    from breezed.models.small.files import JOBS

    def run(python: str, **orders: object) -> dict:
        command, text = [python, "-m", "benchmarks.encoders", "-"], json.dumps(orders)
        return json.loads(subprocess.check_output(command, input=text.encode()))

    def is_positive(scores: list[float]) -> bool:
        return scores[0] == max(scores) if scores[1:] else scores[0] > 0

    def accuracy(side: dict) -> float:
        return sum(is_positive(s) == n % 2 for n, s in enumerate(side["scores"])) / PAIRS

    for job in CALL:
        model = JOBS[job].default
        given = {"pairs": pairs_for(job, documents), "size": CALL[job], "reads": job == "reader"}
        weights = str(options.weights / model.name.split("/")[1]) if options.weights else model.name
        theirs = run(options.torch_python, weights=weights, revision=model.revision, **given)
        ours = run(sys.executable, folder=str(model.folder), **given)
        both = zip(ours["scores"], theirs["scores"], strict=True)
        print(
            f"{job}: {ours['ms']:.1f} ms a pair against {theirs['ms']:.1f}"
            f" ({theirs['ms'] / ours['ms']:.1f} times); {ours['mib']:.0f} MiB against"
            f" {theirs['mib']:.0f}; accuracy {accuracy(ours):.3f} against {accuracy(theirs):.3f};"
            f" {sum(is_positive(a) == is_positive(b) for a, b in both)} of {PAIRS} decided alike"
        )


def together(documents: list[list[str]]) -> None:
    """The peak of a process that is asked for each of all the models after each three others."""
    import trio

    from breezed.config.file import Evidence
    from breezed.models.small.files import JOBS
    from breezed.models.small.host import SmallModels

    pairs = [(" ".join(own[:12]), own[12]) for own in documents[:4]]

    async def run() -> None:
        host = SmallModels()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(host.run)
            for job in (job for four in combinations(JOBS, 4) for job in four):
                scorer = host.scorer(job, Evidence(), print)
                by_job = {"embedder": scorer.nearness, "reader": scorer.spans}
                await (by_job[job]("", pairs[0]) if job in by_job else scorer.score(pairs))
            print(f"any four in turn: {peak_mib(host._child._process.pid):.0f} MiB at most")
            nursery.cancel_scope.cancel()

    trio.run(run)


def in_a_turn(documents: list[list[str]], choice: str, language: str) -> None:
    """Ten cited sentences at 30 tokens a second, each reworded so that the model must judge it."""
    import httpx

    from tests.rig import Home
    from tests.world import World, writes

    with tempfile.TemporaryDirectory() as folder, World().running() as world:
        home, firsts, lasts = Home(Path(folder), world), [], []
        home.environ |= WITH_THE_MODELS
        home.tables["evidence"] = {"ranker": choice, "checker": choice, "max_chars": 3000}
        with home.process():
            for own in documents[:6]:
                said = [f"{OPENING[language]} {sentence[:-1]} [1]." for sentence in own[:10]]
                tokens = re.findall(r".{1,4}", " ".join(said))
                world.models["chat"] = writes(*(x for token in tokens for x in (1 / 30, token)))
                file = {"name": "a.txt", "path": "a.txt"}
                (home.workspace / "a.txt").write_text("\n\n".join(own + documents[-1] * 20))
                question = f"{OPENING[language]} {' '.join(own[:10])[:900]}?"
                body = {"message": question, "webSearch": False, "attachments": [file]}
                url, began = f"http://127.0.0.1:{home.port}/api/chat", time.perf_counter()
                with httpx.stream("POST", url, json=body, trust_env=False, timeout=120) as reply:
                    deltas = [time.perf_counter() for x in reply.iter_lines() if '"delta"' in x]
                firsts.append(deltas[0] - began)
                lasts.append(time.perf_counter() - deltas[-1])
    print(
        f"{language}, {choice}: first word after {median(firsts[1:]):.2f} s"
        f" ({firsts[0]:.2f} s cold), last"
        f" verdict {median(lasts):.2f} s after the last word (at most {max(lasts):.2f} s)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="JSON Lines, each with a `text`")
    parser.add_argument("--torch-python", default=sys.executable)
    parser.add_argument("--weights", type=Path, help="holds a folder for each model; else the hub")
    options = parser.parse_args()
    documents = sentences_of(options.documents, "en")
    compare(documents, options)
    together(documents)
    for choice in ("wording", "auto"):
        in_a_turn(documents, choice, "en")
    in_a_turn(sentences_of(options.documents, "de"), "auto", "de")


if __name__ == "__main__":
    one_side() if sys.argv[1:] == ["-"] else main()
