"""The numbers that a word processor shows before the items of a list and before headings."""

from collections.abc import Callable, Hashable

LEVELS = 10
_ROMAN = "m 1000 cm 900 d 500 cd 400 c 100 xc 90 l 50 xl 40 x 10 ix 9 v 5 iv 4 i 1".split()


class Counters:
    """The running numbers of a document's lists."""

    def __init__(self) -> None:
        self._counts: dict[Hashable, list[int | None]] = {}

    def restart(self, key: Hashable, level: int, number: int) -> None:
        """The next item at this level gets this number."""
        self._counts.setdefault(key, [None] * LEVELS)[level] = number - 1

    def step(self, key: Hashable, level: int, start: Callable[[int], int]) -> list[int]:
        """Count an item. Returns its number, after those of the levels above it."""
        counts = self._counts.setdefault(key, [None] * LEVELS)
        above = [start(at) if count is None else count for at, count in enumerate(counts[:level])]
        own = start(level) if (last := counts[level]) is None else last + 1
        counts[:] = [*above, own, *[None] * (LEVELS - level - 1)]
        return [*above, own]


def numeral(number: int, style: str) -> str:
    """The number in the style of "1", "01", "a", "A", "i" or "I"."""
    if style in ("a", "A") and 0 < number < 1000:
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    if style in ("i", "I") and 0 < number < 4000:
        written = ""
        for letters, worth in zip(_ROMAN[::2], map(int, _ROMAN[1::2]), strict=True):
            times, number = divmod(number, worth)
            written += letters * times
        return written.upper() if style == "I" else written
    return str(number).zfill(len(style))
