"""Runs a prepared model. Which of its methods can be used depends on the model's head."""

import ctypes
import gc
import json
import mmap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from breezed.evidence.span import Span
from breezed.models.small.files import GRAPH, VECTORS
from breezed.models.small.tokens import Encoded, tokenizer_of

Array = NDArray[Any]  # The graph builder's own alias would bring in `onnx`, which takes a second.

MOST_TOKENS = 384  # Of a text or a pair. Attention costs the square of it.
KEPT_VECTORS = 12_000  # Those of a very long attachment, in 20 MB.
NO_MARGIN = -100.0  # Of an empty passage. JSON has no infinity.
ANSWER_TOKENS = 16  # A longer span is no short answer.
QUESTION_CHARS = 300  # So that it is never the question that is cut to fit.


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """One for all models, since the allocator keeps what each thread has once used."""
    return ThreadPoolExecutor(threads)


def give_memory_back() -> None:
    """Loading and unloading free hundreds of megabytes, which glibc keeps unless it is told."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Encoder:
    """One model, with its tokenizer and its table of word vectors."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self._config = json.loads((folder / "config.json").read_text())
        self._words = np.load(folder / VECTORS, mmap_mode="r")
        self._tokenizer = tokenizer_of(folder / "tokenizer.json", MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        # A text to a core is quicker than all cores on each text: no thread waits for another.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options)
        self._inputs = {port.name for port in self._session.get_inputs()}
        self._threads = _pool(threads)
        # These go with the model when it is unloaded.
        self.fitted: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {}
        self._vectors: dict[int, NDArray[Any]] = {}  # By the hash of their text.

    @property
    def labels(self) -> list[str]:
        """What each of a pair's scores stands for."""
        return [label.lower() for _, label in sorted(self._config["id2label"].items())]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """A classifier's raw scores for each pair: a question and a passage, or a premise and a
        claim.
        """
        return [
            output[0].tolist() for output in self._run_all([*map(self._tokenizer.encode, pairs)])
        ]

    def vectors(self, texts: Sequence[str]) -> NDArray[Any]:
        """An embedder's vector for each text, of length 1."""
        return np.concatenate(self._run_all([*map(self._tokenizer.encode, texts)]))

    def nearness(self, text: str, others: Sequence[str]) -> list[float]:
        """An embedder's cosine between a text and each other one."""
        vector, *theirs = self.kept_vectors([text, *others])
        return [float(own @ vector) for own in theirs]

    def kept_vectors(self, texts: Sequence[str]) -> list[NDArray[Any]]:
        """As `vectors`, for texts that may come again."""
        if len(self._vectors) > KEPT_VECTORS:
            self._vectors.clear()
        new = [own for own in dict.fromkeys(texts) if hash(own) not in self._vectors]
        self._vectors.update(zip(map(hash, new), self.vectors(new) if new else (), strict=True))
        return [self._vectors[hash(own)] for own in texts]

    def spans(self, question: str, passages: Sequence[str]) -> list[Span]:
        """A reader's best answer in each passage."""
        question = question[-QUESTION_CHARS:]
        encoded = [self._tokenizer.encode((question, passage)) for passage in passages]
        # One separator ends every pair.
        first = len(self._tokenizer.encode((question, "")).ids) - 1
        return [
            self._best_span(own.ids[first:-1], scores[first:-1], scores[0].sum())
            for own, scores in zip(encoded, self._run_all(encoded), strict=True)
        ]

    def _best_span(self, ids: Sequence[int], scores: NDArray[Any], no_answer: float) -> Span:
        if not len(ids):
            return Span("", NO_MARGIN)
        places = np.arange(len(ids))
        length = places[None, :] - places[:, None]
        sums = scores[:, 0, None] + scores[None, :, 1]
        sums[(length < 0) | (length >= ANSWER_TOKENS)] = -np.inf
        start, end = divmod(int(sums.argmax()), len(ids))
        text = self._tokenizer.decode(ids[start : end + 1])
        before = self._tokenizer.decode(ids[:start]) if start else ""
        return Span(text.strip(), float(sums[start, end] - no_answer), len(before))

    def _run_all(self, encoded: list[Encoded]) -> list[NDArray[Any]]:
        # The longest first, so that the cores finish together.
        order = sorted(range(len(encoded)), key=lambda at: -len(encoded[at].ids))
        outputs = self._threads.map(self._run, (encoded[at] for at in order))
        by_place = dict(zip(order, outputs, strict=True))
        self._words.base.madvise(mmap.MADV_DONTNEED)  # Or the whole table would come to stay.
        return [by_place[at] for at in range(len(encoded))]

    def _run(self, encoded: Encoded) -> NDArray[Any]:
        rows, length = self._words[list(encoded.ids)], len(encoded.ids)
        vectors = rows["steps"] * rows["scale"] if rows.dtype.names else rows
        inputs: dict[str, NDArray[Any]] = {"vectors": np.asarray(vectors, np.float32)}
        if "positions" in self._inputs:
            inputs["positions"] = np.arange(length)
        if "types" in self._inputs:
            inputs["types"] = np.array(encoded.type_ids)
        if "distances" in self._inputs:
            inputs |= self._distances(length)
        return np.asarray(self._session.run(None, inputs)[0])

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
