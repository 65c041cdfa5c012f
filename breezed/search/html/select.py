"""Chooses the blocks that are a page's main text.

1. Boxes that call themselves furniture (navigation, footers, sharing) go, unless they hold most of the prose.
2. Each block left is worth its plain text, less its links. The box with the greatest worth is the main one.
3. Inside it, lists of links go.
"""

from itertools import accumulate

from breezed.search.html.blocks import COMMENTS, CONTENT, FURNITURE, Block, Box

PROSE_CHARS = 60  # A block this long is likely a sentence.
MISNAMED = 0.5  # Furniture with more of the page's prose than this is the layout around the text.
DISCUSSION = 0.65  # Comments with more of the prose than this are what the page is for.
LINK_COST = 1.0
SHORT_WORTH = 0.3
BLOCK_COST = 6
FURNITURE_COST = 0.1
CONTENT_BONUS = 1.15
NEARLY_AS_GOOD = 0.9  # A smaller box with this much of the best one's worth is the tighter fit.
LINK_LIST = 0.6
THIN = 0.1


def main_blocks(blocks: list[Block], boxes: list[Box]) -> list[Block]:
    prose = _sums([_prose(block) for block in blocks])
    kept = [True] * len(blocks)
    for box in boxes:
        if box.role == FURNITURE and prose[box.end] - prose[box.start] <= MISNAMED * prose[-1]:
            kept[box.start : box.end] = [False] * (box.end - box.start)
    _drop_comments(blocks, boxes, kept)

    worth = _sums(
        [_worth(block) if keep else -FURNITURE_COST * block.size for block, keep in zip(blocks, kept, strict=True)]
    )

    def value(box: Box) -> float:
        return (worth[box.end] - worth[box.start]) * (CONTENT_BONUS if box.role == CONTENT else 1)

    best = max(map(value, boxes))
    candidates = [box for box in boxes if value(box) >= best * NEARLY_AS_GOOD] if best > PROSE_CHARS * 4 else boxes[-1:]
    main = min(candidates, key=lambda box: box.end - box.start)

    inside = list(range(main.start, main.end))
    fallback = [blocks[at] for at in inside if kept[at]] or blocks
    sizes = _sums([block.size * keep for block, keep in zip(blocks, kept, strict=True)])
    links = _sums([block.linked * keep for block, keep in zip(blocks, kept, strict=True)])
    for box in boxes:
        size = sizes[box.end] - sizes[box.start]
        is_part = box.end - box.start > 1 and size < (sizes[main.end] - sizes[main.start]) / 2 and box.tag != "table"
        if is_part and box.tag != "tbody" and links[box.end] - links[box.start] > LINK_LIST * size:
            kept[box.start : box.end] = [False] * (box.end - box.start)
    headline = next((at for at in range(main.start - 1, -1, -1) if blocks[at].tag == "h1" and kept[at]), None)
    if headline is not None and not any(blocks[at].tag == "h1" for at in inside):
        inside.insert(0, headline)
    return _without_repeats([blocks[at] for at in inside if kept[at]]) or fallback


def _drop_comments(blocks: list[Block], boxes: list[Box], kept: list[bool]) -> None:
    outside = list(kept)
    for box in boxes:
        if box.role == COMMENTS:
            outside[box.start : box.end] = [False] * (box.end - box.start)
    everything, without = (
        sum(_prose(b) for b, keep in zip(blocks, mask, strict=True) if keep) for mask in (kept, outside)
    )
    if without >= (1 - DISCUSSION) * everything or without > 2500:
        kept[:] = outside


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """Pages repeat themselves for other screen sizes, and repeat their buttons under every post."""
    seen: set[str] = set()
    unique = []
    for block in blocks:
        if block.text not in seen or block.tag in ("pre", "tr"):
            unique.append(block)
        seen.add(block.text)
    return unique


def _prose(block: Block) -> float:
    plain = block.size - block.linked
    return plain if plain >= PROSE_CHARS or (plain >= PROSE_CHARS / 3 and block.text[-1] >= "\u3000") else 0


def _worth(block: Block) -> float:
    if block.tag in ("pre", "tr"):
        return block.size - block.linked
    if _prose(block):
        return block.size - block.linked / 2
    return (block.size - block.linked) * SHORT_WORTH - block.linked * LINK_COST - BLOCK_COST


def _sums(values: list[float]) -> list[float]:
    return [0, *accumulate(values)]
