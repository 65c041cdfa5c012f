"""Turns a matrix into the blocks of few bits that ONNX Runtime's MatMulNBits multiplies by."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from breezed.models.graphs import Array

BLOCK = 32  # Weights that share a scale and a zero.
BLOCKS_AT_ONCE = 2048  # These stay in the processor's cache.
# The steps need not span a block exactly. Each of these shares of its range is tried.
REACHES = {4: (1.0, 0.95, 0.9), 8: (1.0,)}


def quantised(weight: Array, bits: int) -> tuple[Array, Array, Array]:
    """The steps as [rows, blocks, bytes], and each block's scale and the step that is its zero."""
    blocks, rows = weight.reshape(-1, BLOCK), len(weight)
    parts = (blocks[at : at + BLOCKS_AT_ONCE] for at in range(0, len(blocks), BLOCKS_AT_ONCE))
    with ThreadPoolExecutor(4) as threads:
        fitted = threads.map(lambda part: _fitted(part, bits), parts)
        steps, scales, zeros = map(np.concatenate, zip(*fitted, strict=True))
    steps, zeros = steps.reshape(rows, -1, BLOCK), zeros.reshape(rows, -1)
    return _packed(steps, bits), scales.reshape(rows, -1), _packed(zeros, bits)


def _fitted(blocks: Array, bits: int) -> tuple[Array, Array, Array]:
    # A block to a column, since numpy is slow along a short row.
    values, top = np.ascontiguousarray(blocks.astype(np.float32).T), 2**bits - 1
    low, high = values.min(axis=0, initial=0), values.max(axis=0, initial=1e-12)

    def fit(reach: Array) -> tuple[Array, Array, Array, Array]:
        """Also gives how much of each block these steps explain, at their best scale."""
        unit = (high - low) / top * reach
        zero = np.rint((top - (high + low) / unit) / 2).clip(0, top)
        steps = np.rint(values / unit)
        np.minimum(np.maximum(steps, -zero, out=steps), top - zero, out=steps)
        along = np.einsum("ij,ij->j", values, steps)
        scale = along / np.maximum(np.einsum("ij,ij->j", steps, steps), 1)
        return steps, scale, zero, scale * along

    reaches = np.array(REACHES[bits], np.float32)
    steps, scale, zero, _ = fit(reaches[np.argmax([fit(reach)[3] for reach in reaches], axis=0)])
    return (steps + zero).astype(np.uint8).T, scale, zero.astype(np.uint8)


def _packed(steps: Array, bits: int) -> Array:
    """Two steps of 4 bits share a byte, the first in its low half."""
    if bits == 8:
        return steps
    packed = steps[..., ::2].copy()
    packed[..., : steps.shape[-1] // 2] |= steps[..., 1::2] << 4
    return packed
