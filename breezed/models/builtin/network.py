"""Runs a graph from `graph.py`, and remembers the tokens that it has read."""

import contextlib
import math
import mmap
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from breezed.models.builtin.files import GRAPH, VECTORS

STEP_TOKENS = 128  # Read at once. Between two steps, a request can be cancelled.


class Network:
    """`scores` are those of the token that follows `tokens`."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or _threads()
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options)
        self._vectors = np.load(folder / VECTORS, mmap_mode="r")
        self._binding = self._session.io_binding()
        self._caches = []
        for port in self._session.get_inputs():
            if port.name.startswith("before"):
                # It is written in place, and only the part that is written takes memory.
                cache = onnxruntime.OrtValue.ortvalue_from_numpy(_untouched(port.shape))
                self._binding.bind_ortvalue_input(port.name, cache)
                self._binding.bind_ortvalue_output(port.name.replace("before", "after"), cache)
                self._caches.append(cache)
        self.scores = np.zeros(len(self._vectors), np.float32)
        self.tokens: list[int] = []

    def reading(self, prompt: Sequence[int]) -> Iterator[None]:
        """Read it in steps, from where it differs from what was read before."""
        shared = len(os.path.commonprefix([self.tokens, list(prompt[:-1])]))
        del self.tokens[shared:]
        for at in range(shared, len(prompt), STEP_TOKENS):
            self.read(prompt[at : at + STEP_TOKENS])
            yield

    def read(self, tokens: Sequence[int], scored: int = 1) -> NDArray[np.float32]:
        """Go on with these. Returns the scores of what follows each of the last `scored`."""
        length = len(self.tokens) + len(tokens)
        inputs = {
            "vectors": np.asarray(self._vectors[list(tokens)], np.float32)[None],
            "last": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
            "first_scored": np.array([-scored], np.int64),
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        rows = np.empty((scored, len(self.scores)), np.float32)
        self._binding.bind_output(
            "scores", "cpu", 0, np.float32, (1, *rows.shape), rows.ctypes.data
        )
        self._session.run_with_iobinding(self._binding)
        self.tokens += tokens
        self.scores = rows[-1]
        return rows


def _untouched(shape: list[int]) -> NDArray[np.float32]:
    """numpy would ask for huge pages, and the first token would then touch every one of them."""
    memory = mmap.mmap(-1, 4 * math.prod(shape), mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_NOHUGEPAGE"):
        with contextlib.suppress(OSError):  # A kernel without huge pages knows no such advice.
            memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, np.float32).reshape(shape)


def _threads() -> int:
    """0 leaves it to the runtime, which takes one for each core, but too few on two threads."""
    return 2 if os.cpu_count() == 2 else 0
