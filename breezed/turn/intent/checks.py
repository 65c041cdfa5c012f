"""Whether a message is an order to check a text against its sources, and which text."""

from breezed.models.small.host import Scorer
from breezed.text.language import has_english_words
from breezed.turn.intent import cues, meaning, shape
from breezed.turn.intent.questions import without_courtesy


async def text_in(message: str, *, has_a_file: bool, embedder: Scorer) -> str | None:
    """The text with links that the message brings, or "" for its file. None for any other order."""
    message = message.strip()
    if not (has_a_file or "://" in message):
        return None
    readings = [(message, "")] if has_a_file and len(message) <= shape.ORDER_CHARS else []
    for order in dict.fromkeys(parts.order for parts in shape.partings(shape.bounded(message))):
        text = message.removeprefix(order) if message.startswith(order) else ""
        text = (text or message.removesuffix(order)).strip().lstrip(":：").strip()
        has_sources = "://" in text or (has_a_file and "\n" in message)
        if has_sources and text != message and "://" not in order:
            readings.append((order, text))
    for order, text in sorted(readings, key=lambda reading: not reading[1]):
        if cues.FACT_CHECK.match(without_courtesy(order)):
            return text
        if not has_english_words(order) and await meaning.asks_for_a_check(embedder, order):
            return text
    return None
