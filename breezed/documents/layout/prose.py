"""Headings and paragraphs, from the pieces that are in no table."""

import re
from collections.abc import Iterator

from breezed.documents.document import Block, Heading, Paragraph
from breezed.documents.figures import is_figure
from breezed.documents.layout.pieces import SOFT_HYPHEN, Line, Piece, is_level, joined

# These are in heights of the line's own type.
PARAGRAPH_GAP = 0.6
HEADING_SIZE = 1.2  # Beside the page's usual height.

HEADING_CHARS = 120
FULL_LINE_CHARS = 40  # A line this long that ends no sentence was broken only to fit the page.
_ITEM = re.compile(r"(?:[•▪◦‣●*–☐☒-]|\(?\d{1,2}[.)])\s")


def lines_in_order(pieces: list[Piece]) -> list[Line]:
    """The lines of pieces that are in the order of reading."""
    lines: list[Line] = []
    for piece in pieces:
        last = lines[-1] if lines else None
        if last and piece.x > last.pieces[-1].x and is_level(last, piece):
            if len(piece.text) > max(len(other.text) for other in last.pieces[-3:]):
                last.top, last.bottom = piece.top, piece.bottom
            last.pieces.append(piece)
        else:
            lines.append(Line([piece], piece.top, piece.bottom))
    return lines


def blocks_of(lines: list[Line], usual_height: float, page: int) -> Iterator[Block]:
    """A paragraph keeps the line breaks that were meant."""
    written: list[str] = []
    texts = [line.text for line in lines]
    for at, (line, text) in enumerate(zip(lines, texts, strict=True)):
        is_wrapped = bool(written) and _goes_on(lines[at - 1], texts[at - 1], line, text)
        is_large = line.height > HEADING_SIZE * usual_height
        is_heading = (
            is_large and len(text) < HEADING_CHARS and not (is_wrapped and text[0].islower())
        )
        gap = line.top - lines[at - 1].bottom if at else 0
        if written and (is_heading or (gap > PARAGRAPH_GAP * line.height and not is_wrapped)):
            yield _paragraph(written, page)
            written = []
        if is_heading:
            yield Heading(text.replace(SOFT_HYPHEN, "-"), 2, page=page)
        elif is_wrapped:
            written[-1] = joined([written[-1], text])
        else:
            written.append(text)
    if written:
        yield _paragraph(written, page)


def _paragraph(lines: list[str], page: int) -> Paragraph:
    return Paragraph("\n".join(lines).replace(SOFT_HYPHEN, "-"), page=page)


def _goes_on(line: Line, text: str, following: Line, its_text: str) -> bool:
    if text[-1] == SOFT_HYPHEN or (text[-1] == "-" and text[-2:-1].isalpha()):
        return True
    if text[-1] in ".!?:。" or _ITEM.match(its_text):
        return False
    if its_text[0].islower() and len(text) > FULL_LINE_CHARS / 2:
        return True
    is_far = following.top - line.bottom > 2 * line.height
    ends_in_figures = all(map(is_figure, text.rsplit(None, 2)[-2:]))
    is_full = len(text) > FULL_LINE_CHARS or (
        len(text) > FULL_LINE_CHARS / 2 and text[-1] > "\u3000"
    )
    _, left, right = following.pieces[0].words[0]
    room = following.pieces[-1].right - line.pieces[-1].right
    had_room = room > right - left + 3 * line.height and following.top > line.top
    return is_full and not (is_far or ends_in_figures or had_room)
