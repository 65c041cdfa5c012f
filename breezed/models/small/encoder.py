"""Runs a prepared model on pairs of texts."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from breezed.models.small.files import GRAPH, VECTORS

MOST_TOKENS = 384  # Of a pair. Attention costs the square of it.


class Encoder:
    """A classifier of pairs: a question and a passage, or a premise and a claim."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._config = json.loads((folder / "config.json").read_text())
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._vectors = np.load(folder / VECTORS, mmap_mode="r")
        options = onnxruntime.SessionOptions()
        # A pair to a core is quicker than all cores on each pair: no thread waits for another.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options)
        self._threads = ThreadPoolExecutor(threads)

    @property
    def labels(self) -> list[str]:
        """What each of a pair's scores stands for."""
        return [label.lower() for _, label in sorted(self._config["id2label"].items())]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """The raw scores of each pair."""
        # A "[SEP]" in a page is text, and no separator.
        encoded = [self._tokenizer.encode(pair, encode_special_tokens=True) for pair in pairs]
        # The longest first, so that the cores finish together.
        order = sorted(range(len(pairs)), key=lambda at: -len(encoded[at].ids))
        scores = dict(
            zip(order, self._threads.map(self._run, (encoded[at] for at in order)), strict=True)
        )
        return [scores[at] for at in range(len(pairs))]

    def _run(self, encoded: Any) -> list[float]:
        length = len(encoded.ids)
        inputs = {"vectors": np.asarray(self._vectors[encoded.ids], np.float32)}
        if self._config["model_type"] == "bert":
            inputs |= {"positions": np.arange(length), "types": np.array(encoded.type_ids)}
        else:
            inputs |= self._distances(length)
        return list(self._session.run(None, inputs)[0][0].tolist())

    def _distances(self, length: int) -> dict[str, NDArray[Any]]:
        """Near tokens have a bucket for each distance. Far ones share, on a logarithmic scale."""
        span, farthest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near, steps = span // 2, np.arange(1 - length, length)
        growth = np.log(np.maximum(abs(steps), near) / near) / np.log((farthest - 1) / near)
        far = (np.ceil(growth * (near - 1)) + near) * np.sign(steps)
        buckets = np.where(abs(steps) <= near, steps, far).astype(np.int64) + span
        places = np.arange(length)
        by_pair = (buckets - buckets[0])[places[:, None] - places[None, :] + length - 1]
        heads = self._config["num_attention_heads"]
        return {
            "buckets": np.arange(buckets[0], buckets[-1] + 1),
            "distances": np.tile(by_pair, (heads, 1, 1)),
            "distances_back": np.tile(by_pair.T, (heads, 1, 1)),
        }
