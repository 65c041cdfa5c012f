"""The stretches of a large document that have a question's words.

Looking for a few words in a document is far quicker than cutting it into units and ranking those,
so a chat's earlier files are narrowed down this way first.
"""

import math
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from msgspec.structs import replace

from breezed.documents.document import Block, Document, Heading, Items, Table
from breezed.evidence.pointers import QUOTE_CHARS
from breezed.evidence.units import pieces
from breezed.text.words import STOP_WORDS, fold, stem, words

STRETCH_CHARS = 1500
ROWS = 20  # Of a table or a list, in one stretch.
MOST_TERMS = 24


def excerpt(document: Document, question: str, quotes: Sequence[str], most_chars: int) -> Document:
    """The document itself if it is small. Else its best stretches, those with `quotes` first."""
    stretches = list(_stretches(document.blocks))
    size = sum(len(text) for _, text in stretches)
    if size <= most_chars:
        return document
    texts = [text.lower() for _, text in stretches]
    scores = [0.0] * len(texts)
    for forms in _terms(question) + [(quote.strip()[:QUOTE_CHARS].lower(),) for quote in quotes]:
        holding = {at for form in forms for at, text in enumerate(texts) if form in text}
        for at in holding:
            scores[at] += math.log(1 + len(texts) / len(holding))
    best = sorted(range(len(texts)), key=lambda at: -scores[at])  # Among equals, the earliest.
    chosen = set[int]()
    for at in best:
        if (most_chars := most_chars - len(texts[at])) < 0 and chosen:
            break
        chosen.add(at)
    blocks: list[Block] = []
    heading: Heading | None = None  # The last one of the stretches that were passed over.
    for at, (own, _) in enumerate(stretches):
        if at in chosen:
            blocks += [heading, *own] if heading else own
            heading = None
        else:
            heading = next((block for block in own[::-1] if isinstance(block, Heading)), heading)
    return replace(document, blocks=blocks, size=max(size, document.size))


def _terms(question: str) -> list[tuple[str, ...]]:
    """For each telling word, the letters that its forms start with, with and without accents."""
    typed = {fold(word): word for word in question.lower().replace("?", " ").split()}
    terms = []
    for word in dict.fromkeys(words(question)):
        if word not in STOP_WORDS:
            start = commonprefix([word, stem(word)]) or word
            terms.append(tuple({start, typed.get(word, word)[: len(start)]}))
    return terms[:MOST_TERMS]


def _stretches(blocks: Sequence[Block]) -> Iterator[tuple[list[Block], str]]:
    """Runs of small blocks and parts of large ones, each with its text."""
    run, texts, size = list[Block](), list[str](), 0
    for block in blocks:
        for part, text in _parts(block):
            run.append(part)
            texts.append(text)
            if (size := size + len(text)) >= STRETCH_CHARS:
                yield run, "\n".join(texts)
                run, texts, size = [], [], 0
    if run:
        yield run, "\n".join(texts)


def _parts(block: Block) -> Iterator[tuple[Block, str]]:
    """Each part keeps the numbers of its rows or lines."""
    line = block.line
    if isinstance(block, Table):
        for at in range(0, len(block.rows), ROWS):
            part = block.part(at, at + ROWS)
            yield part, "\n".join(map(" | ".join, [block.header, *part.rows]))
    elif isinstance(block, Items):
        for at in range(0, len(block.items), ROWS):
            text = "\n".join(items := block.items[at : at + ROWS])
            yield replace(block, items=items, line=line), text
            line = line and line + text.count("\n") + 1
    elif len(block.text) <= STRETCH_CHARS:
        yield block, block.text
    else:
        for text in pieces(block.text, STRETCH_CHARS):
            yield replace(block, text=text, line=line), text
            line = line and line + text.count("\n")
