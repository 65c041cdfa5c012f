"""Reads one strip of a picture: its words, where each stands, and how sure that is."""

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from PIL import Image

from breezed.recognition.finding import Strip
from breezed.recognition.networks import Array, Network

HEIGHT = 48  # The network's, in pixels.
STEP = 8  # It names one character, or none, for each so many pixels.
LONGEST = 3200
REACH = 3  # In steps: half the width of the widest character.
MOST_UNREAD = 0.2
WORD_GAP = 1.1  # In heights. Letters this far apart are two words, with a space or without.
Steps = npt.NDArray[np.intp]


class Word(NamedTuple):
    text: str
    start: float  # Along the strip from its middle, in the picture's pixels.
    end: float
    certainty: float  # Of its least certain digit, or mark between digits. 1 if it has none.


class Reading(NamedTuple):
    words: list[Word]
    certainty: float  # The mean over its characters.


class LineReader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._characters = ["", *network.about["character"].removesuffix("\n").split("\n"), " "]
        self._digits = [self._characters.index(digit) for digit in "0123456789"]

    def read(self, picture: Image.Image, strip: Strip) -> Reading:
        """What the strip says."""
        cut = _cut_out(picture, strip)
        chances = self._network.run(cut)
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        if not len(steps) or _unread_share(cut, steps) > MOST_UNREAD:
            return Reading([], 0)
        # A character may take several steps, and is as sure as the best of them.
        sure = np.maximum.reduceat(chances.max(axis=1) * (best != 0), steps)
        sure = np.minimum(sure, 1 - self._missed_digits(chances, best, steps))
        pixels = strip.length / cut.width * STEP
        words: list[list[tuple[str, float, float]]] = [[]]
        for step, certainty in zip(steps.tolist(), sure, strict=True):
            character, at = self._characters[best[step]], (step + 0.5) * pixels - strip.length / 2
            is_apart = bool(words[-1]) and at - words[-1][-1][1] > WORD_GAP * strip.height
            if words[-1] and (character.isspace() or is_apart):
                words.append([])
            if not character.isspace():
                words[-1].append((character, at, float(certainty)))
        letters = [certainty for word in words for _, _, certainty in word]
        half = strip.height / 5  # Of a letter's width.
        return Reading(
            [_word(word, half) for word in words if word], sum(letters) / max(1, len(letters))
        )

    def _missed_digits(self, chances: Array, best: Steps, steps: Steps) -> Array:
        """For each character, how likely it is that a digit beside it was passed over."""
        digits = chances[:, self._digits]
        for step in np.flatnonzero(np.isin(best, self._digits)):  # Its own edges are no other.
            digits[max(0, step - 1) : step + 2, self._digits.index(best[step])] = 0
        other = np.pad(digits.max(axis=1) * (best == 0), REACH)
        return np.array([other[step : step + 2 * REACH + 1].max() for step in steps])


def _unread_share(cut: Image.Image, steps: Steps) -> float:
    """How much of a strip's ink lies far from any character that was read in it.

    The network passes over a script that it does not know, and is sure of the digits in between.
    """
    shades = np.asarray(cut.convert("L"), np.int16)
    contrast = np.abs(shades - np.median(shades))
    is_ink = contrast > contrast.max() / 2
    inked = np.flatnonzero(is_ink.reshape(HEIGHT, -1, STEP).any(axis=2).sum(axis=0) > HEIGHT / 4)
    distances = np.abs(inked[:, None] - steps[None, :]).min(axis=1)
    return float((distances > REACH).sum() / max(1, len(inked)))


def _word(letters: list[tuple[str, float, float]], half: float) -> Word:
    text = "".join(character for character, _, _ in letters)
    digits = [at for at, character in enumerate(text) if character.isdecimal()]
    figure = letters[digits[0] : digits[-1] + 1] if digits else []
    certainty = min((certainty for _, _, certainty in figure), default=1)
    return Word(text, letters[0][1] - half, letters[-1][1] + half, certainty)


def _cut_out(picture: Image.Image, strip: Strip) -> Image.Image:
    """The strip, level and at the network's height."""
    x, y, length, height, angle = strip
    cos, sin = math.cos(angle), math.sin(angle)
    left, top = x - (length * cos - height * sin) / 2, y - (length * sin + height * cos) / 2
    size = max(1, round(length)), max(1, round(height))
    turning = (cos, -sin, left, sin, cos, top)
    level = picture.transform(
        size, Image.Transform.AFFINE, turning, Image.Resampling.BILINEAR, fillcolor="white"
    )
    width = min(LONGEST, max(2, round(length / height * HEIGHT / STEP)) * STEP)
    return level.resize((width, HEIGHT), Image.Resampling.BICUBIC)
