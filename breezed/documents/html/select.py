"""Chooses the blocks that are a page's main text.

1. Boxes that call themselves furniture (navigation, footers, sharing) go, unless they hold most of
   the prose.
2. Each block left is worth its plain text, less its links. The box with the greatest worth is the
   main one.
3. Inside it, lists of links go.

A page with hardly any prose beside its links is a listing, and there the links are the text.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from breezed.documents.html.blocks import BODY, CHROME, COMMENTS, CONTENT, FURNITURE, Block, Box

PROSE_CHARS = 60  # A block this long is likely a sentence.
ANY_TEXT = (
    0.1  # What other text counts for beside prose, so that a page without prose has a majority too.
)
MISNAMED = 0.7  # Furniture with more of the page's prose than this is the layout around the text,
MISNAMED_ALIKE = 0.7  # and so are boxes of one name that hold this much together.
DISCUSSION = 0.65  # Comments with more of the prose than this are what the page is for,
ARTICLE_CHARS = 1500  # unless this much prose stands beside them.
LINK_COST = 1.0
SHORT_WORTH = 0.3
BLOCK_COST = 6
FURNITURE_COST = 0.05
CONTENT_BONUS = 1.15
# A box that calls itself the article's body is believed, if it has this much of the best worth.
BODY_SHARE = 0.25
NEARLY_AS_GOOD = 0.9  # A smaller box with this much of the best one's worth is the tighter fit.
LINK_LIST = 0.75
# The main box's share of all the text that is not furniture, below which the page is a listing.
LISTING = 0.7
LISTING_CHARS = (
    1200  # A main box with more text than this is no listing, however much stands around it.
)


def main_blocks(blocks: list[Block], boxes: list[Box]) -> list[Block]:
    kept = _without_furniture(blocks, boxes)
    sizes = _sums(block.size * keep for block, keep in zip(blocks, kept, strict=True))
    main = _main_box(
        boxes,
        [
            _worth(b) if keep else -FURNITURE_COST * b.size
            for b, keep in zip(blocks, kept, strict=True)
        ],
    )
    chosen = _without_link_lists(blocks, boxes, kept, main)
    if sum(blocks[at].size for at in chosen) < min(LISTING_CHARS, LISTING * sizes[-1]):
        main = _main_box(
            boxes,
            [
                (block.size - BLOCK_COST * 2) * keep
                for block, keep in zip(blocks, kept, strict=True)
            ],
        )
        chosen = [at for at in range(main.start, main.end) if kept[at]]
    headline = next(
        (at for at in range(main.start - 1, -1, -1) if blocks[at].tag == "h1" and kept[at]), None
    )
    if headline is not None and not any(blocks[at].tag == "h1" for at in chosen):
        chosen.insert(0, headline)
    return _without_repeats([blocks[at] for at in chosen])


def _without_furniture(blocks: list[Block], boxes: list[Box]) -> list[bool]:
    kept = [True] * len(blocks)
    prose = _sums([_prose(block) + block.size * ANY_TEXT for block in blocks])
    furniture = [box for box in boxes if box.role in (CHROME, FURNITURE)]
    alike = Counter[str]()
    for box in furniture:
        alike[box.name] += int(prose[box.end] - prose[box.start])
    for box in furniture:
        if (
            prose[box.end] - prose[box.start] <= MISNAMED * prose[-1]
            and alike[box.name] <= MISNAMED_ALIKE * prose[-1]
        ):
            _drop(kept, box)
    outside = list(kept)
    for box in boxes:
        if box.role == COMMENTS:
            _drop(outside, box)
    everything, without = (
        sum(prose[at + 1] - prose[at] for at, keep in enumerate(mask) if keep)
        for mask in (kept, outside)
    )
    return outside if without >= (1 - DISCUSSION) * everything or without > ARTICLE_CHARS else kept


def _main_box(boxes: list[Box], worths: list[float]) -> Box:
    worth = _sums(worths)
    values = [
        (worth[box.end] - worth[box.start]) * (CONTENT_BONUS if box.role >= CONTENT else 1)
        for box in boxes
    ]
    best = max(values)
    if best < PROSE_CHARS * 4:
        return boxes[-1]
    bodies = [
        (box, value)
        for box, value in zip(boxes, values, strict=True)
        if box.role == BODY and value > best / 20
    ]
    # Children come before their parents, so one body is a run of boxes that the last one holds.
    if bodies and bodies[-1][0].start <= bodies[0][0].start and bodies[-1][1] >= BODY_SHARE * best:
        best = bodies[-1][1]
        return next(box for box, value in bodies if value >= best * NEARLY_AS_GOOD)
    candidates = (
        box for box, value in zip(boxes, values, strict=True) if value >= best * NEARLY_AS_GOOD
    )
    return min(candidates, key=lambda box: box.end - box.start)


def _without_link_lists(
    blocks: list[Block], boxes: list[Box], kept: list[bool], main: Box
) -> list[int]:
    sizes = _sums(block.size * keep for block, keep in zip(blocks, kept, strict=True))
    links = _sums(
        block.linked * keep * (block.tag != "tr") for block, keep in zip(blocks, kept, strict=True)
    )
    kept, half = list(kept), (sizes[main.end] - sizes[main.start]) / 2
    for box in boxes:
        size = sizes[box.end] - sizes[box.start]
        if (
            box.end - box.start > 1
            and size < half
            and links[box.end] - links[box.start] > LINK_LIST * size
        ):
            _drop(kept, box)
    return [at for at in range(main.start, main.end) if kept[at]]


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """Pages repeat themselves for other screen sizes, and repeat their buttons under every post."""
    seen: set[str] = set()
    unique = []
    for block in blocks:
        if block.text not in seen or block.tag == "pre" or block.grid or _is_figure(block):
            unique.append(block)
        seen.add(block.text)
    return unique


def _is_figure(block: Block) -> bool:
    """Two things may well have the same price."""
    return block.size < 16 and any(map(str.isdigit, block.text))


def _drop(kept: list[bool], box: Box) -> None:
    kept[box.start : box.end] = [False] * (box.end - box.start)


def _prose(block: Block) -> float:
    plain = block.size - block.linked
    return (
        plain
        if plain >= PROSE_CHARS or (plain >= PROSE_CHARS / 3 and block.text[-1] >= "\u3000")
        else 0
    )


def _worth(block: Block) -> float:
    if block.tag in ("pre", "tr"):
        return block.size - block.linked
    if _prose(block):
        return block.size - block.linked / 2
    return (block.size - block.linked) * SHORT_WORTH - block.linked * LINK_COST - BLOCK_COST


def _sums(values: Iterable[float]) -> list[float]:
    return [0, *accumulate(values)]
