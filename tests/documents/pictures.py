"""Pictures, as a scanner or a camera would give them."""

import io
import struct
import zlib

from PIL import Image, ImageDraw, ImageFont

LETTER = ["Varnholt Harbour Office", "Invoice 2209, dated 14 June 2031", "You owe 735.25 crowns."]


def sheet(lines=LETTER, size=(1000, 700)):
    """A line is its text, or its cells."""
    picture = Image.new("L", size, 240)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(30)
    for row, line in enumerate(lines):
        for column, text in enumerate([line] if isinstance(line, str) else line):
            draw.text((80 + 280 * column, 90 + 56 * row), text, 25, font)
    return picture


def saved_as(kind, *pages, **options):
    if pages[1:]:
        options |= {"save_all": True, "append_images": pages[1:]}
    pages[0].save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def claiming(width, height):
    """A PNG of a few bytes that declares this size."""

    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0" * 99))


PIXEL = saved_as("PNG", Image.new("RGB", (1, 1)))
