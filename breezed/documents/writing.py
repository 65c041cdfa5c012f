"""Blocks as Markdown: the form in which both models and people are shown them."""

import re
from collections.abc import Iterable, Sequence

from breezed.documents.document import Block, Code, Heading, Items, Paragraph, Table
from breezed.patterns import regex

_CELL_BORDER = regex(r"(?<!\\)\|")


def as_markdown(blocks: Iterable[Block]) -> str:
    """One block after another, each on lines of its own."""
    return "\n".join(map(_written, blocks))


def row_line(cells: Sequence[str]) -> str:
    """A table's row. A bar within a cell is escaped, so that it moves no column."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def cells_of(line: str) -> list[str]:
    """The cells of a Markdown row, with or without padding and outer bars."""
    cells = _CELL_BORDER.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def is_rule(line: str) -> bool:
    """Whether this is the line under a Markdown table's header."""
    return "|" in line and "-" in line and not line.strip(" \t|:-")


def table_head(table: Table) -> str:
    """All that stands above a table's rows."""
    header = [row_line(table.header), "|---" * len(table.header) + "|"] if table.header else []
    return "\n".join(filter(None, [table.title, *header]))


def fenced(code: str, language: str) -> str:
    """In a fence longer than any that the code holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _written(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {text}"
        case Paragraph(text):
            return text
        case Items(items):
            return "\n".join(items)
        case Table():
            return "\n".join(filter(None, [table_head(block), *map(row_line, block.rows)]))
        case Code(text, language):
            return text if language is None else fenced(text, language)
