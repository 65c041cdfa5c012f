"""The embedder beside `sentence-transformers` on torch: the same weights, texts and two threads.

python -m benchmarks.embedding DOCUMENTS.jsonl.gz [--torch-python PATH] [--dtype bfloat16]

The texts are the library's own chunks. Each side runs in a process of its own, one after the
other, and takes them 32 at a time. Run `breezed models pull embedder` first. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.encoders import MOST_TOKENS, THREADS
from benchmarks.machine import peak_mib
from benchmarks.sets import rows_of

TEXTS, AT_ONCE, EVERY = 960, 32, 11


def texts_of(path: Path) -> list[str]:
    from breezed.documents.document import Paragraph
    from breezed.library.chunks import chunks_of

    documents = [row["text"].split("\n") for row in rows_of(path)]
    chunks = [own.text for lines in documents for own in chunks_of([*map(Paragraph, lines)])]
    return chunks[::EVERY][:TEXTS]


def on_torch(name: str, revision: str, dtype: str) -> Callable[[list[str]], np.ndarray]:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(THREADS)
    kind = getattr(torch, dtype)
    model = SentenceTransformer(name, revision=revision, device="cpu", model_kwargs={"dtype": kind})
    model.max_seq_length = MOST_TOKENS
    return lambda texts: model.encode(texts, batch_size=AT_ONCE)


def one_side() -> None:
    orders = json.load(sys.stdin)
    texts, step = orders["texts"], AT_ONCE
    if "name" in orders:
        # It sorts all that it is given by length, which saves it most of its padding.
        embed, step = on_torch(orders["name"], orders["revision"], orders["dtype"]), len(texts)
    else:
        from breezed.models.small.encoder import Encoder

        embed = Encoder(Path(orders["folder"]), THREADS).vectors
    embed(texts[:AT_ONCE])
    began = time.perf_counter()
    vectors = np.concatenate([embed(texts[at : at + step]) for at in range(0, len(texts), step)])
    ms = (time.perf_counter() - began) * 1000 / len(texts)
    print(json.dumps({"ms": ms, "mib": peak_mib(os.getpid()), "vectors": vectors.tolist()}))


def main() -> None:
    from breezed.models.small.files import JOBS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="JSON Lines, each with a `text`")
    parser.add_argument("--torch-python", default=sys.executable)
    parser.add_argument("--dtype", default="float32", help="that torch computes in")
    options = parser.parse_args()
    model, texts = JOBS["embedder"].default, texts_of(options.documents)

    def run(python: str, **orders: object) -> dict:
        command, given = [python, "-m", "benchmarks.embedding", "-"], orders | {"texts": texts}
        quiet = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
        return json.loads(
            subprocess.check_output(command, input=json.dumps(given).encode(), env=quiet)
        )

    theirs = run(
        options.torch_python, name=model.name, revision=model.revision, dtype=options.dtype
    )
    ours = run(sys.executable, folder=str(model.folder))
    cosines = (np.array(ours["vectors"]) * np.array(theirs["vectors"])).sum(axis=1)
    print(
        f"{ours['ms']:.1f} ms a chunk against {theirs['ms']:.1f}"
        f" ({theirs['ms'] / ours['ms']:.1f} times); {ours['mib']:.0f} MiB against"
        f" {theirs['mib']:.0f}; cosine {cosines.mean():.4f}, at least {cosines.min():.4f}"
    )


if __name__ == "__main__":
    one_side() if sys.argv[1:] == ["-"] else main()
