"""Rebuilds headings, paragraphs and tables from lines that a PDF has only placed on a page."""

import re
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from breezed.documents.document import Block, Heading, Paragraph, Table

# These are in heights of the line's own type.
CELL_GAP = 0.8  # Wider than the widest space of justified text.
PARAGRAPH_GAP = 0.6
HEADING_SIZE = 1.2  # Beside the page's usual height.

HEADING_CHARS = 120
FULL_LINE_CHARS = 40  # A line this long that ends no sentence was broken only to fit the page.
LEAST_ROWS = 2
CELL_CHARS = 45  # On average. Longer cells are two columns of prose.
LABEL_LINES = 2  # Lines of one cell, such as "Current assets:", that a table can go on after.
TITLE_LINES = 3
_STANDS_APART = ("$", "€", "£", "%", ")")  # Accounts set these in columns of their own.
_ITEM = re.compile(r"(?:[•▪◦‣*–-]|\(?\d{1,2}[.)])\s")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-−($€£ ]*\d[\d,. ]*[%) ]*")


class Word(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    text: str
    top: float
    bottom: float
    height: float
    words: list[Word]  # Given only for a line that may have gaps.


def blocks_of(lines: list[Line], page: int) -> list[Block]:
    """The blocks of one page, in the order of its lines."""
    if not lines:
        return []
    usual = median(line.height for line in lines)
    cells = [_cells(line) for line in lines]
    blocks: list[Block] = []
    done = 0
    for start, end in _table_spans(cells):
        above = start
        while above > max(done, start - TITLE_LINES) and _is_title(lines[above - 1]):
            above -= 1
        blocks += _prose(lines[done:above], usual, page)
        title = " ".join(line.text for line in lines[above:start])
        blocks.append(_table(cells[start:end], title, page))
        done = end
    return [*blocks, *_prose(lines[done:], usual, page)]


def _prose(lines: list[Line], usual_height: float, page: int) -> Iterator[Block]:
    pieces: list[str] = []
    for at, line in enumerate(lines):
        is_large = line.height > HEADING_SIZE * usual_height
        is_heading = is_large and len(line.text) < HEADING_CHARS
        gap = lines[at - 1].bottom - line.top if at else 0
        is_wrapped = at > 0 and _goes_on(lines[at - 1].text, line.text)
        if pieces and (is_heading or (gap > PARAGRAPH_GAP * line.height and not is_wrapped)):
            yield Paragraph("".join(pieces), page=page)
            pieces = []
        if is_heading:
            yield Heading(line.text, 2, page=page)
        else:
            pieces += [" " if is_wrapped else "\n", line.text] if pieces else [line.text]
    if pieces:
        yield Paragraph("".join(pieces), page=page)


def _goes_on(line: str, following: str) -> bool:
    ends_in_figures = sum(bool(_FIGURE.fullmatch(word)) for word in line.split()[-2:]) == 2
    if line[-1] in ".!?:。" or _ITEM.match(following) or ends_in_figures:
        return False
    return len(line) > FULL_LINE_CHARS


def _is_title(line: Line) -> bool:
    return len(line.text) < HEADING_CHARS and not line.text.endswith(".")


def _cells(line: Line) -> list[Word]:
    cells: list[Word] = []
    for word in line.words:
        is_near = bool(cells) and word.left - cells[-1].right < CELL_GAP * line.height
        if cells and cells[-1].text in _STANDS_APART[:3]:
            cells[-1] = Word(cells[-1].text + word.text, word.left, word.right)
        elif cells and word.text in _STANDS_APART[3:]:
            cells[-1] = cells[-1]._replace(text=cells[-1].text + word.text)
        elif is_near and word.text not in _STANDS_APART:
            cells[-1] = Word(f"{cells[-1].text} {word.text}", cells[-1].left, word.right)
        else:
            cells.append(word)
    is_list_item = len(cells) == 2 and _ITEM.fullmatch(cells[0].text + " ")
    if not cells or is_list_item or len(line.text) > CELL_CHARS * len(cells):
        return [Word(line.text, float("-inf"), float("-inf"))]  # In the first column, if in any.
    return cells


def _table_spans(cells: list[list[Word]]) -> Iterator[tuple[int, int]]:
    """Each run of lines that have several cells, as the range of those lines."""
    runs: list[list[int]] = []
    for at, row in enumerate(cells):
        if len(row) < 2:
            continue
        between = cells[runs[-1][-1] + 1 : at] if runs else []
        has_prose = any(line[0].text.endswith(".") for line in between)
        if runs and len(between) <= LABEL_LINES and not has_prose:
            runs[-1].append(at)
        else:
            runs.append([at])
    return ((run[0], run[-1] + 1) for run in runs if len(run) >= LEAST_ROWS)


def _table(lines: list[list[Word]], title: str, page: int) -> Table:
    """The fullest rows say where the columns are, so that an empty cell keeps its place."""
    width = max(map(len, lines))
    fullest = [line for line in lines if len(line) == width]
    columns = [
        (median(line[at].left for line in fullest), median(line[at].right for line in fullest))
        for at in range(width)
    ]

    def overlap(cell: Word, column: int) -> float:
        """Below zero, it is the distance between them."""
        return min(cell.right, columns[column][1]) - max(cell.left, columns[column][0])

    rows = []
    for line in lines:
        row = [""] * width
        for at, cell in enumerate(line):
            column = at if len(line) == width else max(range(width), key=lambda c: overlap(cell, c))
            row[column] = f"{row[column]} {cell.text}".lstrip()
        rows.append(row)
    # The header may take several lines. Those after the first leave the labels' column empty.
    depth = 0 if any(map(_FIGURE.fullmatch, rows[0][1:])) else 1
    while 0 < depth < len(rows) - 1 and not (rows[0][0] and rows[depth][0]):
        if any(map(_FIGURE.fullmatch, rows[depth][1:])) or not any(rows[depth][1:]):
            break
        depth += 1
    header = [" ".join(filter(None, column)) for column in zip(*rows[:depth], strict=True)]
    return Table(header, rows[depth:], title, page=page)
