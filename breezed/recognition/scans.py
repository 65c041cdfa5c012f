"""Recognises one page of a PDF or a picture. Both the recogniser's process and the indexer do."""

import math
from typing import Any

import pypdfium2.raw as pdfium
from PIL import Image

from breezed.documents import formats, pictures
from breezed.documents.document import Unreadable
from breezed.documents.layout.pieces import Page
from breezed.documents.pdf.reading import opened
from breezed.limits import PICTURE_PIXELS
from breezed.recognition.engine import GLANCE_PIXELS, Engine
from breezed.recognition.finding import Strip
from breezed.recognition.results import Recognised

PHOTO_PIXELS = 6_000_000  # An A4 page at 250 dots an inch.
LEAST_LENGTH = 1.8  # Of a word, in its own heights.
PAPER_SHADES, PAPER_SHARE = 16, 0.7
CLOSER_PIXELS = 1_000_000
PAGE_PIXELS = 4_000_000


def recognise(
    engine: Engine, data: bytes, number: int, *, is_one_of_many: bool = False
) -> Recognised:
    """What this page says, or why it could not be read.

    A photo that `is_one_of_many` is passed over unless a glance shows text, or paper.
    """
    try:
        with formats.faults_as_unreadable():
            if formats.binary_format(data) is formats.PDF:
                picture = _rendered(data, number)
                return engine.read(picture, number, engine.glance(picture))
            return _of_a_picture(engine, data, number, is_one_of_many)
    except Unreadable as error:
        return Recognised(Page.blank(number), problem=str(error))


def _of_a_picture(engine: Engine, data: bytes, number: int, is_one_of_many: bool) -> Recognised:
    """Most photos have no text, so only a small copy is decoded and looked at first."""
    is_jpeg = formats.picture_type(data) == "image/jpeg"  # Only that is quicker to decode small.
    first = pictures.upright(data, number, CLOSER_PIXELS if is_jpeg else PHOTO_PIXELS)
    seen = _words_in(engine, first, GLANCE_PIXELS)
    if not seen and (not is_one_of_many or _is_mostly_paper(first)):
        seen = _words_in(engine, first, CLOSER_PIXELS)
    if not seen and (is_one_of_many or not _is_mostly_paper(first)):
        return Recognised(Page.blank(number))
    picture = pictures.upright(data, number, PHOTO_PIXELS) if is_jpeg else first
    return engine.read(
        picture, number, [strip.scaled(picture.width / first.width) for strip in seen]
    )


def _words_in(engine: Engine, picture: Image.Image, pixels: int) -> list[Strip]:
    return [own for own in engine.glance(picture, pixels) if own.length > LEAST_LENGTH * own.height]


def _is_mostly_paper(picture: Image.Image) -> bool:
    """Whether most of it has one shade, as a page or a screen has, whose print may be tiny."""
    counts = picture.convert("L").histogram()
    return max(sum(counts[at : at + PAPER_SHADES]) for at in range(256)) > PAPER_SHARE * sum(counts)


def _rendered(data: bytes, number: int) -> Image.Image:
    with opened(data) as pdf:
        page: Any = pdf[number - 1]
        for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
            if math.prod(picture.get_px_size()) > PICTURE_PIXELS:
                raise Unreadable(pictures.TOO_LARGE)
        scale = math.sqrt(PAGE_PIXELS / max(1, math.prod(page.get_size())))
        rendered: Image.Image = page.render(scale).to_pil().convert("RGB")
        return rendered
