"""Asks the embedder what a message is for, in whatever language it is."""

from collections.abc import Sequence

import trio

from breezed.models.small.host import Scorer
from breezed.turn.intent.examples import CHECK_OR_NOT, PURPOSES
from breezed.turn.intent.questions import Verdict
from breezed.turn.intent.shape import Parts

SECONDS = 8  # Enough to load the model, and to embed the examples once. Then wording decides.
CHARS = 200
SURE = 0.5  # A message's own group scores about 1, and every other one about 0.
MAY_BE_PRIVATE = 0.4
ASKS_FOR_A_CHECK = 0.75  # That opens a file's links, and "Check the totals" scores up to 0.55.
# How much an order must look like one to rework a text: where wording saw no such order, and where
# it could not read the order. The doubt goes to privacy.
OVERRULES, CONFIRMS = 0.7, 0.25


async def purpose_of(embedder: Scorer, message: str) -> str | None:
    """The group of examples that a message belongs to, or "unsure". None without the embedder."""
    rows = await _matched(embedder, [message])
    if not rows:
        return None
    scores = rows[0]
    if scores["personal"] + scores["own-text"] >= MAY_BE_PRIVATE:
        return "personal"
    purpose = max(scores, key=scores.__getitem__)
    # To take a message for a question is what happens in any case, so that needs less.
    return purpose if scores[purpose] >= SURE or purpose == "question" else "unsure"


async def is_own_text(
    embedder: Scorer, readings: Sequence[Parts], by_wording: Verdict
) -> Verdict | None:
    """Whether any of these orders is one to work on the text that comes with it.

    None where the embedder is not there, or has nothing to add.
    """
    rows = await _matched(embedder, [parts.order for parts in readings])
    if not rows:
        return None
    if by_wording == "doubt":
        # A text that is to be summed up is the user's own. A link is a page to be read.
        is_own = any(
            row["own-text"] + (0 if parts.is_a_link else max(0, row["summary"])) >= CONFIRMS
            for parts, row in zip(readings, rows, strict=True)
        )
        return "yes" if is_own else "no"
    return "yes" if max(row["own-text"] for row in rows) >= OVERRULES else None


async def asks_for_a_check(embedder: Scorer, order: str) -> bool:
    """Whether an order is one to check a text's facts."""
    rows = await _matched(embedder, [order], CHECK_OR_NOT)
    return bool(rows and rows[0]["check"] >= ASKS_FOR_A_CHECK)


async def _matched(
    embedder: Scorer, texts: list[str], examples: dict[str, list[str]] = PURPOSES
) -> list[dict[str, float]] | None:
    if not (texts and embedder.is_ready):
        return None
    with trio.move_on_after(SECONDS):
        return await embedder.match([text[:CHARS] for text in texts], examples)
    return None
