"""Asks the embedder what a message is for, in whatever language it is."""

from collections.abc import Sequence

import trio

from breezed.models.small.host import Scorer
from breezed.turn.intent.examples import PURPOSES
from breezed.turn.intent.privacy import Verdict
from breezed.turn.intent.shape import Parts

SECONDS = 8  # Enough to load the model, and to embed the examples once. Then wording decides.
CHARS = 200
SURE = 0.5  # A message's own group scores about 1, and every other one about 0.
# How much an order must look like one to rework a text: where wording saw no such order, and where
# it could not read the order. The doubt goes to privacy.
OVERRULES, CONFIRMS = 0.7, 0.25


async def purpose_of(embedder: Scorer, message: str) -> str | None:
    """The group of examples that a message belongs to, or "unsure". None without the embedder."""
    rows = await _matched(embedder, [message])
    if not rows:
        return None
    purpose = max(rows[0], key=rows[0].__getitem__)
    return purpose if rows[0][purpose] >= SURE else "unsure"


async def is_own_text(
    embedder: Scorer, readings: Sequence[Parts], by_wording: Verdict
) -> bool | None:
    """Whether any of these orders is one to work on the text that comes with it.

    None where the embedder is not there, or has nothing to add.
    """
    rows = await _matched(embedder, [parts.order for parts in readings])
    if not rows:
        return None
    best = max(row["own-text"] + max(0, row["summary"]) for row in rows)
    if by_wording == "doubt":
        return best >= CONFIRMS
    return True if max(row["own-text"] for row in rows) >= OVERRULES else None


async def _matched(embedder: Scorer, texts: list[str]) -> list[dict[str, float]] | None:
    if not embedder.is_ready:
        return None
    with trio.move_on_after(SECONDS):
        return await embedder.match([text[:CHARS] for text in texts], PURPOSES)
    return None
