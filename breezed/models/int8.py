"""Multiplies by a layer's weights as whole bytes, which is what a processor is quickest at."""

import math
from typing import BinaryIO

import numpy as np

from breezed.models.graphs import RUNTIME, Array, Graph

# Without VNNI, a processor adds two 8-bit products in 16 bits, which 7-bit weights cannot overflow.
WEIGHT_STEPS = 63
# A few channels of a model are far larger than the others, and would leave those no bits.
# So each run of this many is mixed by a Hadamard matrix, and the weights are mixed alike. The
# product stays the same, and the peaks are spread out.
MIXED = 64
_SIGNS = [[(-1) ** (row & column).bit_count() for column in range(MIXED)] for row in range(MIXED)]
_MIXING = np.array(_SIGNS, np.float32) / np.float32(math.sqrt(MIXED))


class Int8Graph(Graph):
    """Each output of a layer has a scale of its own."""

    rows: tuple[int, ...] = (-1,)  # The shape of a layer's input, but for its width.

    def __init__(self, weights: BinaryIO) -> None:
        super().__init__(weights)
        # Queries, keys and values have one input, which is mixed and scaled once.
        self._mixtures: dict[str, str] = {}
        self._scalings: dict[str, tuple[str, str]] = {}

    def reshaped(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.integers(*shape))

    def product(self, value: str, weight: Array, bias: Array) -> str:
        """For an input whose tokens are of like size. `weight` is [outputs, width]."""
        inputs = (self._mixed(value, weight.shape[1]), *self._stored(weight))
        return self.node("DynamicQuantizeMatMul", *inputs, "", self.constant(bias), domain=RUNTIME)

    def product_by_token(self, value: str, weight: Array) -> str:
        """Where a few tokens are far larger than the rest, each is scaled by its own peak."""
        if value not in self._scalings:
            mixed = self._mixed(value, weight.shape[1])
            peak = self.node("ReduceMax", self.node("Abs", mixed), axes=[-1])
            self._scalings[value] = self.node("Div", mixed, peak), peak
        scaled, peak = self._scalings[value]
        product = self.node("DynamicQuantizeMatMul", scaled, *self._stored(weight), domain=RUNTIME)
        return self.node("Mul", product, peak)

    def _stored(self, weight: Array) -> tuple[str, str]:
        mixed = (weight.astype(np.float32).reshape(-1, MIXED) @ _MIXING).reshape(weight.shape)
        scales = np.maximum(np.abs(mixed).max(axis=1), 1e-12) / WEIGHT_STEPS
        mixed /= scales[:, None]
        steps = np.rint(mixed, out=mixed).astype(np.int8).T
        return self.constant(steps), self.constant(scales.astype(np.float32))

    def _mixed(self, value: str, width: int) -> str:
        if value not in self._mixtures:
            mixed = self.node("MatMul", self.reshaped(value, -1, MIXED), self.constant(_MIXING))
            self._mixtures[value] = self.reshaped(mixed, *self.rows, width)
        return self._mixtures[value]
