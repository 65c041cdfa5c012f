"""Running headers and footers: what stands at the edge of page after page."""

import re
from collections import Counter
from operator import attrgetter

from breezed.documents.layout.pieces import Line, Page, lines_of

MARGIN = 0.11  # Of the page's height.
MOST_LINES = 3
MOST_PIECES = 3  # A line with more is a table's header.
FRONT_PAGES = 30  # How far a page's printed number may be from its place in the file.
_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")


def without_repeats(pages: list[Page]) -> list[tuple[Page, list[str]]]:
    """Each page without its running lines, and those of them that no earlier page had.

    A running line is kept once, since it may hold a contract's number.
    """
    edges = [[(line, _keys(line, page)) for line in _edge_lines(page)] for page in pages]
    counts = Counter(key for own in edges for key in {key for _, keys in own for key in keys})
    least, seen, found = 2 if len(pages) < 6 else 3, set[str](), []
    for page, own in zip(pages, edges, strict=True):
        running, new = set(), []
        for line, keys in own:
            key = max(keys, key=counts.__getitem__)
            if counts[key] >= least and len(page.pieces) > len(line.pieces):
                running.update(line.pieces)
                if key not in seen and any(map(str.isalpha, line.text)):
                    new.append(line.text)
                seen.add(key)
        pieces = (
            [piece for piece in page.pieces if piece not in running] if running else page.pieces
        )
        found.append((page._replace(pieces=pieces), new))
    return found


def _edge_lines(page: Page) -> list[Line]:
    """The outermost lines, where a gap parts them from the body."""
    found = []
    for is_top in (True, False):
        low, high = (0, 2 * MARGIN) if is_top else (1 - 2 * MARGIN, 1)
        lines = lines_of(p for p in page.pieces if low <= p.top / page.height <= high)
        lines = lines if is_top else lines[::-1]
        outer: list[Line] = []
        for at, line in enumerate(lines[:MOST_LINES]):
            is_in_margin = min(line.y, page.height - line.y) < MARGIN * page.height
            if not is_in_margin or len(line.pieces) > MOST_PIECES:
                break
            if at + 1 == len(lines) or abs(lines[at + 1].y - line.y) > 1.9 * line.height:
                outer = lines[: at + 1]
        found += outer
    # A page's number may follow its text, however far up that ends.
    last = max(page.pieces, key=attrgetter("bottom"), default=None)
    if last and last.text.isdecimal() and not any(last in line.pieces for line in found):
        others = (piece.bottom for piece in page.pieces if piece is not last)
        if max(others, default=0) < last.top:
            found += lines_of([last])
    return found


def _keys(line: Line, page: Page) -> list[str]:
    """The line as it is, and with each number that may be the page's as its distance from that."""
    text = line.text
    return [text] + [
        f"{text[: found.start()]}\0{int(found[0]) - page.number}\0{text[found.end() :]}"
        for found in _NUMBER.finditer(text)
        if abs(int(found[0]) - page.number) <= FRONT_PAGES
    ]
