"""What an embedder is given of a text. Figures mean little to it, and drown the words."""

from collections.abc import Sequence

from breezed.documents.document import Block, Heading, Table
from breezed.documents.writing import as_markdown

# A text is about this much farther from a question in another language than its translation is.
OTHER_LANGUAGE = 0.04
# A row's word or two is this much nearer to any question than a passage is. That is taken off it,
# unless the question names its file, or one report would crowd out every letter.
FEW_WORDS = 0.1
HEADING_CHARS = LABEL_CHARS = 200


def gists_of(heading: Heading | None, blocks: Sequence[Block], *, with_rows: bool) -> list[str]:
    """One for all of these blocks, and one for each row, which is asked for by itself."""
    above = [heading.text[:HEADING_CHARS]] if heading and heading not in blocks else []
    whole = "\n".join([*above, *map(_in_words, blocks)])
    rows = (row for block in blocks if isinstance(block, Table) and with_rows for row in block.rows)
    labels = (label_of(row)[:LABEL_CHARS] for row in rows)
    return [text for text in dict.fromkeys([whole, *labels]) if text.strip()]


def label_of(row: Sequence[str]) -> str:
    """The cells of a row that are words."""
    return " ".join(cell for cell in row if sum(map(str.isalpha, cell)) > 1)


def _in_words(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(filter(None, [block.title, *map(label_of, [block.header, *block.rows])]))
    return as_markdown([block])
