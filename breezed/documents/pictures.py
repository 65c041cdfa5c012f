"""Photos and scans. Reading one only tells that it is one: its text is the recogniser's work."""

import io
import math
import warnings
from typing import cast

import pi_heif
from PIL import ExifTags, Image, ImageOps, ImageStat, UnidentifiedImageError

from breezed.documents.document import Document, Raw, Unreadable
from breezed.limits import PDF_PAGES, PICTURE_PIXELS

# Models scale a picture down to about this themselves, and some refuse one that is much larger.
MODEL_SIDE = 1568
MODEL_BYTES = 3_500_000
MODEL_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")
FORMATS = (*MODEL_FORMATS, "TIFF", "HEIF")
LIGHT_INK = 230  # Of 255. What is drawn this light on nothing would vanish on white.
CUT_SHORT = "the picture is damaged, or was not saved to its end"
TOO_LARGE = f"it is over {PICTURE_PIXELS // 10**6} megapixels; save a smaller copy"

pi_heif.register_heif_opener()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # The limit here is lower.


def read(raw: Raw) -> Document:
    with _opened(raw.data) as picture:
        pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if pages > PDF_PAGES:
        raise Unreadable(f"it has {pages} pages, and the limit is {PDF_PAGES}")
    return Document([], pages=pages if pages > 1 else 0, scans=tuple(range(1, pages + 1)))


def upright(data: bytes, page: int, most_pixels: float) -> Image.Image:
    """One page as a viewer shows it, in RGB, and scaled down to so many pixels if it has more."""
    picture = _opened(data, page)
    scale = min(1, math.sqrt(most_pixels / (picture.width * picture.height)))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    picture.draft(None, size)  # A JPEG is decoded at a fraction of its size, which is far quicker.
    try:
        picture.load()
    except (OSError, SyntaxError):
        raise Unreadable(CUT_SHORT) from None
    across, down = picture.info.get("dpi") or (1, 1)
    if across and down and 1.4 < across / down < 2.5:  # A fax has half as many lines as dots.
        size = size[0], round(size[1] * across / down)
    picture = _in_plain_colours(picture)
    if picture.size != size:
        picture = picture.resize(size, Image.Resampling.BILINEAR)
    picture = ImageOps.exif_transpose(picture)
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        ink = ImageStat.Stat(picture.convert("L"), picture.getchannel("A"))
        is_light = ink.count[0] and ink.mean[0] > LIGHT_INK
        paper = Image.new("RGBA", picture.size, "black" if is_light else "white")
        picture = Image.alpha_composite(paper, picture)
    return picture.convert("RGB")


def for_a_model(data: bytes) -> bytes:
    """The picture as models take it. Empty where it is that already."""
    with _opened(data) as picture:
        try:
            is_turned = picture.getexif().get(ExifTags.Base.Orientation, 1) != 1
        except (OSError, SyntaxError):  # A PNG is read to its end for this.
            raise Unreadable(CUT_SHORT) from None
        is_small = max(picture.size) <= MODEL_SIDE and len(data) <= MODEL_BYTES
        if is_small and picture.format in MODEL_FORMATS and not is_turned:
            return b""
        pixels = picture.width * picture.height * (MODEL_SIDE / max(picture.size)) ** 2
    upright(data, 1, pixels).save(smaller := io.BytesIO(), "JPEG", quality=88)
    return smaller.getvalue()


def _opened(data: bytes, page: int = 1) -> Image.Image:
    """Only its header is read, so a picture past the limit is refused before it takes memory."""
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable(TOO_LARGE) from None
    except (UnidentifiedImageError, OSError):
        raise Unreadable("the picture is damaged") from None
    if page > 1:
        picture.seek(page - 1)
    if picture.width * picture.height > PICTURE_PIXELS:
        raise Unreadable(TOO_LARGE)
    return picture


def _in_plain_colours(picture: Image.Image) -> Image.Image:
    """In a mode that can be scaled smoothly."""
    if picture.mode.startswith(("I", "F")):  # More shades of grey than a byte holds.
        picture = picture.convert("I") if picture.mode != "F" else picture
        white = max(255, cast(tuple[float, float], picture.getextrema())[1])
        return picture.point(lambda level: level * (255 / white)).convert("L")
    if picture.mode == "P":
        return picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    return picture.convert("L") if picture.mode == "1" else picture
