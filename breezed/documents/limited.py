"""The one limit on a document's text, whatever its format."""

from collections.abc import Iterable

from msgspec.structs import replace

from breezed.documents.document import Block, Document, Items, Table
from breezed.limits import DOCUMENT_CHARS

CUT = f"it is too long, so all after its first {DOCUMENT_CHARS:,} characters was left out"


def within_the_limit(blocks: Iterable[Block]) -> Document:
    """A document of these blocks. None is taken past the limit, so they may come lazily."""
    kept: list[Block] = []
    left = DOCUMENT_CHARS
    for block in blocks:
        if isinstance(block, Table):
            left -= sum(map(len, block.header))
            for at, row in enumerate(block.rows):
                if (left := left - sum(map(len, row)) - len(row) // 4) < 0:
                    block = block.part(0, at)
                    break
        elif isinstance(block, Items):
            if (left := left - sum(map(len, block.items))) < 0:
                break
        elif (left := left - len(block.text)) < 0:
            block = replace(block, text=block.text[:left])
        kept.append(block)
        if left < 0:
            break
    return Document(kept, notes=(CUT,), is_cut=True) if left < 0 else Document(kept)


def limited(document: Document) -> Document:
    """The document, cut short if need be."""
    cut = within_the_limit(document.blocks)
    if not cut.is_cut or document.is_cut:
        return document
    return replace(document, blocks=cut.blocks, notes=(*document.notes, CUT), is_cut=True)
