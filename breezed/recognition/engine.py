"""From a picture to a page of placed text, whichever way the picture is turned."""

import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from PIL import Image

from breezed.documents.figures import DOUBT
from breezed.documents.layout.pages import in_reading_order
from breezed.documents.layout.pieces import SOFT_HYPHEN, Line, Page, Piece, Rule, Word, lines_of
from breezed.recognition import files
from breezed.recognition.finding import Strip, strips_in
from breezed.recognition.networks import Network, share_one_heap
from breezed.recognition.reading import LineReader, Reading
from breezed.recognition.results import LEAST_LETTERS, Recognised
from breezed.recognition.rules import rules_in

GLANCE_PIXELS = 250_000  # Enough to see whether there is text, how large, and which way it runs.
MOST_PIXELS = 2_500_000
STRIP_PIXELS = 32  # The picture is searched at the scale where its small lines are this high.
LONG = 2.5  # Only a strip so many times as long as it is high shows its direction.
WHOLE_LINE = 7  # In a picture with no legible text, a shorter strip is more likely a thing.
SAMPLES = 4  # Strips that tell whether the page is upside down.
MOST_THREADS = 4  # More gain little on networks this small, and each takes memory.
# How certain a reading is, from 0 to 1.
LEGIBLE, SURE, SURE_FIGURE = 0.6, 0.93, 0.8
TYPE_POINTS = 11.0  # A page is scaled as if its usual line were this high.
TYPE_SHARE = 0.8  # Of a strip's height. The rest is its margin.
LARGER = 1.35
CELL_GAP = 0.9  # In heights.
_BROKEN_WORD = re.compile(r"[^\W\d]+[a-zß-ÿ]-")


class Engine:
    def __init__(self, threads: int = 0) -> None:
        share_one_heap()
        threads = threads or min(MOST_THREADS, os.cpu_count() or 1)
        self._finder = Network(files.FINDER, threads)
        # A strip to a core is quicker than all cores on each strip: no thread waits for another.
        self._reader, self._threads = (
            LineReader(Network(files.READER, 1)),
            ThreadPoolExecutor(threads),
        )

    def glance(self, picture: Image.Image, pixels: int = GLANCE_PIXELS) -> list[Strip]:
        """The lines that show when the picture has so many pixels."""
        return strips_in(picture, _scale_to(picture, pixels), self._finder)

    def read(self, picture: Image.Image, number: int, seen: list[Strip]) -> Recognised:
        """The picture's text, given what a glance at it has seen."""
        if abs(_direction(seen)) > math.pi / 4:
            picture = picture.transpose(Image.Transpose.ROTATE_90)
            seen = self.glance(picture)
        strips = self._looked_closer(picture, seen)
        if not seen and abs(_direction(strips)) > math.pi / 4:  # Print too small for the glance.
            picture = picture.transpose(Image.Transpose.ROTATE_90)
            strips = self._looked_closer(picture, [])
        skew = _direction(strips)
        strips = [_in_line(strip, skew) for strip in strips]
        longest = sorted(strips, key=lambda strip: -min(strip.length / strip.height, 12))[:SAMPLES]
        readings = self._readings(picture, longest)
        if _certainty(readings) < SURE:
            turned = self._readings(picture, list(map(_upside_down, longest)))
            if _certainty(turned) > _certainty(readings) + 0.05:
                strips, readings, skew = list(map(_upside_down, strips)), turned, skew + math.pi
        readings |= self._readings(picture, [strip for strip in strips if strip not in readings])
        legible = {own: read for own, read in readings.items() if read.certainty >= LEGIBLE}
        if not any(_is_plainly_text(read) for read in legible.values()):
            legible = {}
        least = LONG if legible else WHOLE_LINE
        illegible = sum(own.length > least * own.height for own in readings if own not in legible)
        page = _page(picture, number, legible, skew)
        return Recognised(page, illegible, is_unclear=_certainty(legible) < SURE)

    def _readings(self, picture: Image.Image, strips: list[Strip]) -> dict[Strip, Reading]:
        read = self._threads.map(partial(self._reader.read, picture), strips)
        return dict(zip(strips, read, strict=True))

    def _looked_closer(self, picture: Image.Image, seen: list[Strip]) -> list[Strip]:
        """The strips at a scale that suits their height, which a glance may have overrated."""
        scale, most = _scale_to(picture, GLANCE_PIXELS), _scale_to(picture, MOST_PIXELS, 2)
        for enough in (1.15, 1.5):
            heights = sorted(strip.height for strip in seen)
            wanted = min(most, STRIP_PIXELS / heights[len(heights) // 4]) if heights else most
            if wanted > enough * scale or (not seen and wanted > scale):
                seen, scale = strips_in(picture, wanted, self._finder), wanted
        return seen


def _is_plainly_text(reading: Reading) -> bool:
    """Leaves and brickwork read as a few uncertain letters."""
    return (
        reading.certainty >= SURE_FIGURE
        and sum(len(word.text) for word in reading.words) >= LEAST_LETTERS
    )


def _scale_to(picture: Image.Image, pixels: int, most: float = 1.5) -> float:
    return min(most, math.sqrt(pixels / (picture.width * picture.height)))


def _direction(strips: list[Strip]) -> float:
    """The angle at which most of the text runs, within a quarter turn either way."""
    long = [strip for strip in strips if strip.length > LONG * strip.height]
    steep = sum(strip.length for strip in long if abs(strip.angle) > math.pi / 4)
    if 2 * steep > sum(strip.length for strip in long):
        return math.pi / 2
    level = sorted((s for s in long if abs(s.angle) <= math.pi / 4), key=lambda s: -s.length)
    return median(strip.angle for strip in level[: 1 + len(level) // 2]) if level else 0


def _in_line(strip: Strip, skew: float) -> Strip:
    """A short strip has no direction of its own, and so takes the page's."""
    off = abs(strip.angle - skew)
    if strip.length > LONG * strip.height:
        return strip
    if off > math.pi / 4:  # A lone digit is higher than it is wide.
        return strip._replace(length=strip.height, height=strip.length, angle=skew)
    return strip._replace(angle=skew)


def _upside_down(strip: Strip) -> Strip:
    return strip._replace(angle=strip.angle + math.pi)


def _certainty(readings: dict[Strip, Reading]) -> float:
    """The mean over these strips, by their length."""
    weighted = sum(strip.length * reading.certainty for strip, reading in readings.items())
    return weighted / max(1, sum(strip.length for strip in readings))


def _page(picture: Image.Image, number: int, readings: dict[Strip, Reading], skew: float) -> Page:
    """The text as it would stand on a level page, in points."""
    if not readings:
        return Page.blank(number)
    usual = median(strip.height for strip in readings)
    points = TYPE_POINTS / (TYPE_SHARE * usual)
    shrink = min(1, 2 * points)  # Rules are looked for at two pixels a point.
    size = max(8, round(picture.width * shrink)), max(8, round(picture.height * shrink))
    level = picture.convert("L").resize(size, Image.Resampling.BOX)
    level = level.rotate(math.degrees(skew), Image.Resampling.BILINEAR, expand=True, fillcolor=255)
    across, down = rules_in(level, TYPE_SHARE * usual * shrink, points / shrink)
    width, height = (side * points / shrink for side in level.size)
    cos, sin, strips = math.cos(skew), math.sin(skew), list[Piece]()
    for strip, reading in readings.items():
        dx, dy = (strip.x - picture.width / 2) * points, (strip.y - picture.height / 2) * points
        x, y = width / 2 + dx * cos + dy * sin, height / 2 + dy * cos - dx * sin
        # A strip's height varies with its letters, and only a clear difference is one of type.
        size_of_type = TYPE_POINTS * (strip.height / usual if strip.height > LARGER * usual else 1)
        words = [
            (
                word.text + DOUBT if word.certainty < SURE_FIGURE else word.text,
                x + word.start * points,
                x + word.end * points,
            )
            for word in reading.words
        ]
        strips.append(Piece.of(words, y - size_of_type / 2, y + size_of_type / 2))
    pieces = [piece for line in lines_of(strips) for piece in _cells(line, down)]
    for piece in pieces:
        if len(piece.words) > 3 and _BROKEN_WORD.fullmatch(piece.words[-1][0]):
            piece.text = piece.text[:-1] + SOFT_HYPHEN
    return Page(number, height, in_reading_order(pieces), across, down)


def _cells(line: Line, down: list[Rule]) -> Iterator[Piece]:
    """A line's words, parted at each wide gap and at each rule, however its strips were found."""
    walls = [rule.at for rule in down if rule.start < line.y < rule.end]
    first, words = line.pieces[0], list[Word]()
    for strip in line.pieces:
        for word in strip.words:
            end = words[-1][2] if words else word[1]
            is_apart = not -strip.height < word[1] - end < CELL_GAP * strip.height
            if words and (is_apart or any(end - 1 < x < word[1] + 1 for x in walls)):
                yield first.part(words)
                first, words = strip, []
            words.append(word)
    yield first.part(words)
