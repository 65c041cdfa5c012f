"""What is kept of a checked text's sources: each quote, amid the words around it."""

from collections.abc import Iterable
from itertools import zip_longest

from msgspec.structs import replace

from breezed_protocol.parts import Source

AROUND_CHARS = 400
ROW_CHARS = 2000  # Of a table's head, which is kept above its rows.


def with_excerpts(source: Source, quotes: Iterable[str]) -> Source:
    """The source with only the stretches of its passages that hold these quotes."""
    placed = list(zip_longest(source.passages, source.locators or (), fillvalue=""))
    spans: dict[int, list[tuple[int, int]]] = {}
    elsewhere = []  # A sentence that ran over several lines is quoted on one.
    for piece in dict.fromkeys(piece for quote in quotes for piece in quote.split(" … ")):
        at = next((at for at, (text, _) in enumerate(placed) if piece in text), None)
        if at is None:
            elsewhere.append((piece, ""))
        else:
            spans.setdefault(at, []).append(_around(placed[at][0], piece))
    kept = [
        (_stretch(placed[at][0], start, end), placed[at][1])
        for at in sorted(spans)
        for start, end in _merged(spans[at])
    ]
    kept += elsewhere
    return replace(source, passages=[own for own, _ in kept], locators=[own for _, own in kept])


def _around(text: str, piece: str) -> tuple[int, int]:
    """Whole lines if they are short, and else whole words."""
    start = text.index(piece)
    end = start + len(piece)
    first, last = max(0, start - AROUND_CHARS), min(len(text), end + AROUND_CHARS)
    if first:
        first = next((at + 1 for gap in "\n " if (at := text.find(gap, first, start)) >= 0), first)
    if last < len(text):
        last = next((at for gap in "\n " if (at := text.rfind(gap, end, last)) >= 0), last)
    return first, last


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _stretch(text: str, start: int, end: int) -> str:
    opening = "… " if start and text[start - 1] != "\n" else ""
    head_end = text.find("\n", max(0, text.find("\n|---")) + 1)
    if text.startswith("|", start) and "\n|---" in text[:ROW_CHARS] and head_end < start:
        opening = text[: head_end + 1]
    return opening + text[start:end] + (" …" if text[end : end + 1].strip("\n") else "")
