"""Orders the user's tools by how well they fit a message."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from breezed.evidence.meaning import Embedder
from breezed.text.words import content_stems
from breezed.tools.base import Tool

EMBEDDED_TOOLS = 200  # Of more, those that share most words with the message.
EMBEDDED_CHARS = 200  # A description's start says what the tool does.
PER_WORD = 0.04  # What a shared word adds to a tool's nearness.


class Fit(NamedTuple):
    tool: Tool
    shared_words: int  # One in its name counts twice.
    nearness: float | None  # None without the embedder.


async def by_fit(tools: Sequence[Tool], message: str, embedder: Embedder) -> list[Fit]:
    """The best first: by meaning, or by words alone while there is no embedder."""
    asked = set(content_stems(message))

    def shared(tool: Tool) -> int:
        named = set(content_stems(_name_of(tool)))
        described = set(content_stems(tool.spec.description))
        return len(asked & named) + len(asked & (named | described))

    fits = sorted((Fit(own, shared(own), None) for own in tools), key=lambda own: -own.shared_words)
    texts = [
        f"{_name_of(own.tool)}: {own.tool.spec.description[:EMBEDDED_CHARS]}"
        for own in fits[:EMBEDDED_TOOLS]
    ]
    if not (texts and (nearness := await embedder.nearness(message, texts))):
        return fits
    near = (own._replace(nearness=value) for own, value in zip(fits, nearness, strict=False))
    return sorted(near, key=lambda own: -(own.nearness or 0) - PER_WORD * own.shared_words)


def _name_of(tool: Tool) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", tool.spec.name).split())
