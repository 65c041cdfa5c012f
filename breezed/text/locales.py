"""How each language writes figures, units and dates.

The facts in locales.json are those of Unicode's CLDR, and `scripts/locales.py` writes that file.
The library that has all of CLDR would add 30 MB to the install.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from breezed.text.language import ENGLISH, UNKNOWN
from breezed.text.words import UNSPACED

FILE = Path(__file__).with_suffix(".json")


class Conventions(msgspec.Struct, frozen=True):
    """A language's own. Its words are folded."""

    decimal_mark: str  # Empty where both are in use.
    scales: dict[str, float] = {}
    units: dict[str, str] = {}  # Each with its English name.
    months: dict[str, int] = {}  # From 1.
    weekdays: dict[str, int] = {}  # From 0, which is Monday.
    joiners: tuple[str, ...] = ()  # Its "and" and its "or".


@cache
def conventions(language: str) -> Conventions:
    """English has none beyond those that are understood in every text."""
    if language in (ENGLISH, UNKNOWN):
        return Conventions("." if language == ENGLISH else "")
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, Conventions])[language]


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of these words. One in a script with spaces must end there."""
    ordered = sorted(spellings, key=len, reverse=True)
    listed = "|".join(map(re.escape, ordered)) or "(?!)"
    return rf"({listed})(?:(?<=[{UNSPACED}%])|(?![\w\u0900-\u0963]))"
