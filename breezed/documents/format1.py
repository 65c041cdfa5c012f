"""An attachment as release 0.1.0 stored it: one string, with its structure in marks."""

from itertools import groupby

from breezed.documents.document import Block, Document, Paragraph, Table

PAGE_BREAK = "\f"
CELL_BREAK = " | "


def document_of(text: str) -> Document:
    """Lines stay as they are, since a `#` may have been a heading or a comment in code."""
    pages = text.split(PAGE_BREAK)
    blocks: list[Block] = []
    for page, content in enumerate(pages, 1 if len(pages) > 1 else 0):
        for width, run in groupby(content.split("\n"), lambda line: line.count(CELL_BREAK)):
            lines = list(run)
            if width and len(lines) > 1:
                header, *rows = (line.split(CELL_BREAK) for line in lines)
                blocks.append(Table(header, rows, page=page))
            elif written := "\n".join(lines).strip("\n"):
                blocks.append(Paragraph(written, page=page))
    return Document(blocks, pages=len(pages) - 1)
