"""Finds the strips of a picture that hold a line of text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from PIL import Image

from breezed.recognition.networks import Array, Network

STRIDE = 32  # The network takes sizes that are a multiple of this.
TILE_PIXELS = 550_000  # It needs some 300 bytes for each, so a page goes through in bands.
OVERLAP = 32
IS_TEXT, IS_A_LINE = 0.3, 0.5  # How sure it must be of one pixel, and of a whole strip.
GROWTH = 1.6  # It marks only a line's core, which grows by this much of its area over its outline.
MOST_STRIPS = 1500
Runs = npt.NDArray[np.intp]  # Each is a row, a first column, and the column after the last.


class Strip(NamedTuple):
    """A rectangle, by its middle. `angle` is that of its length, in radians, clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    def scaled(self, factor: float) -> "Strip":
        return Strip(
            self.x * factor, self.y * factor, self.length * factor, self.height * factor, self.angle
        )


def strips_in(picture: Image.Image, scale: float, network: Network) -> list[Strip]:
    """The picture's strips, in its own pixels, as seen when it is scaled by this much."""
    width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in picture.size)
    chances = _chances(picture.resize((width, height), Image.Resampling.BILINEAR), network)
    stretch = np.array([picture.width / width, picture.height / height])
    sums = np.pad(chances, ((0, 0), (1, 0))).cumsum(axis=1)
    found = []
    for runs in _connected(runs_in(chances > IS_TEXT)):
        rows, starts, ends = runs.T
        area = (ends - starts).sum()
        if area > 6 and (sums[rows, ends] - sums[rows, starts]).sum() / area > IS_A_LINE:
            found.append(_around(runs, stretch))
    return found[:MOST_STRIPS]


def _chances(picture: Image.Image, network: Network) -> Array:
    """For each pixel, how likely it is to be in a line of text."""
    bands = math.ceil(picture.width * picture.height / TILE_PIXELS)
    step = math.ceil(picture.height / bands / STRIDE) * STRIDE
    parts = []
    for top in range(0, picture.height, step):
        start, end = max(0, top - OVERLAP), min(picture.height, top + step + OVERLAP)
        band = network.run(picture.crop((0, start, picture.width, end)))[0]
        parts.append(band[top - start : top - start + step])
    return np.concatenate(parts)


def runs_in(marked: npt.NDArray[np.bool_]) -> Runs:
    """Each unbroken run of marked pixels within a row."""
    rows, columns = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    return np.stack([rows[::2], columns[::2], columns[1::2]], axis=1)


def _connected(runs: Runs) -> Iterator[Runs]:
    """The sets of runs that touch one another."""
    listed, leaders = runs.tolist(), list(range(len(runs)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    first = 0  # The first run that may still touch a later one.
    for at, (row, start, end) in enumerate(listed):
        while (listed[first][0], listed[first][2]) < (row - 1, start):
            first += 1
        above = first
        while listed[above][0] == row - 1 and listed[above][1] <= end:
            leaders[leader(above)] = leader(at)
            above += 1
    sets: dict[int, list[int]] = {}
    for at in range(len(listed)):
        sets.setdefault(leader(at), []).append(at)
    return (runs[own] for own in sets.values())


def _around(runs: Runs, stretch: npt.NDArray[np.float64]) -> Strip:
    """The rectangle that holds these runs, turned as they are."""
    rows, starts, ends = runs.T
    sizes, middles = ends - starts, (starts + ends) / 2
    dx = (middles - np.average(middles, weights=sizes)) * stretch[0]
    dy = (rows - np.average(rows, weights=sizes)) * stretch[1]
    spread_x = (sizes * (dx**2 + (sizes * stretch[0]) ** 2 / 12)).sum()
    spread_y, shared = (sizes * dy**2).sum(), (sizes * dx * dy).sum()
    angle = math.atan2(2 * shared, spread_x - spread_y) / 2
    xs = np.concatenate([starts, ends]) * stretch[0]
    ys = (np.concatenate([rows, rows]) + 0.5) * stretch[1]
    cos, sin = math.cos(angle), math.sin(angle)
    along, across = xs * cos + ys * sin, ys * cos - xs * sin
    length, height = float(np.ptp(along)), float(np.ptp(across) + stretch[1])
    u, v = float(along.max() + along.min()) / 2, float(across.max() + across.min()) / 2
    margin = GROWTH * length * height / (length + height)
    return Strip(u * cos - v * sin, u * sin + v * cos, length + margin, height + margin, angle)
