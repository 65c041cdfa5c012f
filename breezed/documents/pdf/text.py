"""A page's words and their places, in the order in which the file has them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pypdfium2.raw as pdfium

from breezed.documents.figures import raised
from breezed.documents.layout.pieces import (
    MARK_CHARS,
    RAISED_BY,
    SMALLER,
    SOFT_HYPHEN,
    Piece,
    Rule,
)
from breezed.documents.pdf import calls, joining
from breezed.documents.pdf.view import Box, View
from breezed.documents.symbols import with_signs

LEFTWARD_LETTERS = 10
LEADER = "...."  # Dots that lead the eye to a figure.
# PDFium leaves one of these where a hyphen ends a line, and no line break.
_BREAKS = "\x02\ufffe"
_WORD = re.compile(rf"[^\s{_BREAKS}]+[{_BREAKS}]?")
_LEADERS = re.compile(r"(?:[.…·_] ?){4,}")
_UNSHOWN = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff\ufb00-\ufb06]")
_LIGATURES = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", "ff fi fl ffi ffl st st".split(), strict=True)))
_LEFTWARD = re.compile("[\u05d0-\u05ea\u0621-\u064a\ufb50-\ufdff\ufe70-\ufefc]")
_SIGN_LAST = re.compile(r"[$€£¥₹](?<=\d .) ?(?:\r|$)")
_SIGN_FIRST = re.compile(r"[$€£¥₹](?<![\d)%] .)(?<!\d.) ?\(?\d")
SAMPLES = 9


class Text:
    """One page's characters."""

    def __init__(self, page: Any) -> None:
        self._page = page.get_textpage()
        self._address = calls.address(self._page.raw)
        self.text: str = self._page.get_text_range()
        if len(self.text) != (count := self._page.count_chars()):  # Places must match.
            codes = (pdfium.FPDFText_GetUnicode(self._page, at) for at in range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        if LEADER in self.text or ". . . ." in self.text or "……" in self.text:
            self.text = _LEADERS.sub(lambda dots: " " * len(dots[0]), self.text)
        self.runs_leftward = len(_LEFTWARD.findall(self.text)) > LEFTWARD_LETTERS
        self._spans = [word.span() for word in _WORD.finditer(self.text)]
        self._samples = [start for start, _ in self._spans[:: 1 + len(self._spans) // SAMPLES]]
        turns = Counter(map(self._turns, self._samples))
        left, bottom, right, top = page.get_bbox()
        self.view = View(left, bottom, right, top, max(turns, key=turns.__getitem__, default=0))

    @property
    def is_invisible(self) -> bool:
        """Whether it is a layer that a scanner laid over its picture."""
        shapes = (pdfium.FPDFText_GetTextObject(self._page, at) for at in self._samples)
        modes = [pdfium.FPDFTextObj_GetTextRenderMode(shape) for shape in shapes]
        return 2 * modes.count(pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)

    def pieces(self, down: list[Rule]) -> list[Piece]:
        """A piece ends at a wide gap, and at one of these rules."""
        if self.runs_leftward:
            return joining.in_any_direction(self._whole_words())
        # Europe writes "12 €", and accounts "$ 12". A sign that ends a line tells which this is.
        signs_follow = len(_SIGN_LAST.findall(self.text)) >= len(_SIGN_FIRST.findall(self.text))
        return joining.pieces_of(self._whole_words(), down, signs_follow=signs_follow)

    def _whole_words(self) -> Iterator[tuple[str, Box]]:
        """Where a file places its letters singly, PDFium sees new lines within a word."""
        text, box = "", (0.0, 0.0, 0.0, 0.0)
        for following, its_box, start in self._words():
            gap, height = its_box[0] - box[2], box[3] - box[1]
            if (
                text
                and -0.3 * height < gap < joining.TOUCHING * height
                and abs(its_box[3] - box[3]) < 0.5
            ):
                is_a_break = self.text[start - 2 : start] == "\r\n" and self.text[start - 3] != " "
                is_a_figure = text[-1].isdigit() and following[0].isdigit() and gap < 0
                if is_a_break or (
                    is_a_figure and pdfium.FPDFText_IsGenerated(self._page, start - 1)
                ):
                    text, box = text + following, (box[0], box[1], its_box[2], box[3])
                    continue
            if text:
                yield text, box
            text, box = following, its_box
        if text:
            yield text, box

    def _boxes(self, indexes: list[int]) -> list[Box]:
        return self.view.boxes(calls.char_boxes(self._address, indexes))

    def _words(self) -> Iterator[tuple[str, Box, int]]:
        """Those that a viewer shows, within the crop box, each with its place in the text."""
        whole, (width, height) = self.text, self.view.size
        firsts = self._boxes([start for start, _ in self._spans])
        lasts = self._boxes([end - 1 for _, end in self._spans])
        needs_tidying = bool(_UNSHOWN.search(whole)) or with_signs(whole) != whole
        sideways: list[tuple[str, Box]] = []
        for (start, end), first, last in zip(self._spans, firsts, lasts, strict=True):
            left, top, right, bottom = first
            if last[2] < 0 or left > width or bottom < 0 or top > height:
                continue
            text = whole[start:end]
            is_even = -0.5 < bottom - last[3] < 0.5 and last[2] >= right
            box = left, top, last[2], bottom
            # A power may hide before a word's last mark, as in "10⁶,".
            if not is_even or (text[-1] in ".,;)" and text[-2:-1].isdigit()):
                if not is_even and self._turns(start) % 2 != self.view.turns % 2:
                    if sideways and abs(sideways[-1][1][0] - left) > 1:
                        yield *_upright(sideways), 0
                        sideways = []
                    sideways += [(self._tidy(text, end), first), ("", last)]
                    continue
                text, box = self._uneven(start, end)
            if sideways:
                yield *_upright(sideways), 0
                sideways = []
            if needs_tidying and not (text.isascii() and text.isprintable()):
                text = self._tidy(text, end)
            if text and box[3] > box[1]:
                yield text, box, start
        if sideways:
            yield *_upright(sideways), 0

    def _turns(self, at: int) -> int:
        return int(round(pdfium.FPDFText_GetCharAngle(self._page, at) / (math.pi / 2)) % 4)

    def _uneven(self, start: int, end: int) -> tuple[str, Box]:
        """A word whose characters may not all stand on the line, looked at one by one."""
        text, boxes = self.text[start:end], self._boxes(list(range(start, end)))
        letters = [box for box, letter in zip(boxes, text, strict=True) if letter.isalnum()]
        _, top, _, bottom = max(letters or boxes, key=lambda box: box[3] - box[1])
        height = bottom - top
        lifted = [
            top < its_bottom < bottom - RAISED_BY * height
            and its_bottom - its_top < SMALLER * height
            for _, its_top, _, its_bottom in boxes
        ]
        written, at = "", 0
        for is_raised, run in groupby(lifted):
            part = text[at : (at := at + len(list(run)))]
            is_a_mark = is_raised and len(part) <= MARK_CHARS and not _LEFTWARD.search(text)
            written += raised(part) if is_a_mark else part
        return written, (min(box[0] for box in boxes), top, max(box[2] for box in boxes), bottom)

    def _tidy(self, word: str, end: int) -> str:
        if word[-1] in _BREAKS:
            word = word[:-1] + self._hyphen(word[:-1], end)
        paired = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _UNSHOWN.sub("", with_signs(paired.translate(_LIGATURES)))

    def _hyphen(self, before: str, end: int) -> str:
        """A hyphen that ends a line is the word's own in "Lucene-BM25" or "state-of-the-art"."""
        after = self.text[end : end + 30].lstrip().partition(" ")[0].rstrip(".,;:)")
        is_plain = (
            before[-1:].isalpha()
            and after[:1].isalpha()
            and before[-1].islower() == after[0].islower()
        )
        is_compound = "-" in before + after or f"{before}-{after}" in self.text
        return SOFT_HYPHEN if is_plain and not is_compound else "-"


def _upright(words: list[tuple[str, Box]]) -> tuple[str, Box]:
    """Words that run up or down the page, as one that stands at their middle."""
    lefts, tops, rights, bottoms = zip(*(box for _, box in words), strict=True)
    middle, size = (min(tops) + max(bottoms)) / 2, max(1, rights[0] - lefts[0]) / 2
    text = " ".join(filter(None, (text for text, _ in words))) or "\ufffd"
    return text, (min(lefts), middle - size, max(rights), middle + size)
