"""How each language writes figures, units and dates. Unicode's CLDR says it, through Babel."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from breezed.text.language import ENGLISH, UNKNOWN
from breezed.text.measures import MEASURES, Measure
from breezed.text.words import UNSPACED, fold_in_place, words

if TYPE_CHECKING:
    from babel import Locale

_EITHER_MARK = {UNKNOWN, "es"}  # Spain writes 1,5 and Mexico 1.5.
_UNITS = {
    "%": "concentr-percent",
    **{unit: f"length-{unit}" for unit in ("meter", "kilometer", "centimeter", "mile")},
    **{unit: f"mass-{unit}" for unit in ("gram", "kilogram", "milligram", "tonne")},
    **{unit: f"duration-{unit}" for unit in ("minute", "hour", "day", "week", "month", "year")},
    "liter": "volume-liter",
    "km2": "area-square-kilometer",
    "m2": "area-square-meter",
}
_COUNTS = (1, 2, 5, 21, 100)  # Between them, these take every form of a plural.
_SHORTEST_ABBREVIATION = 3  # The "M" of Spanish or the "B" of Turkish could mean anything.


class Conventions(NamedTuple):
    """A language's own. Its words are folded."""

    decimal_mark: str  # Empty where both are in use.
    scales: dict[str, float]
    units: dict[str, Measure]
    months: dict[str, int]  # From 1.
    weekdays: dict[str, int]  # From 0, which is Monday.
    joiners: tuple[str, ...] = ()  # Its "and" and its "or".


@cache
def conventions(language: str) -> Conventions:
    """English has none beyond those that are understood in every text."""
    if language in (ENGLISH, UNKNOWN):
        return Conventions("." if language == ENGLISH else "", {}, {}, {}, {})
    from babel import Locale
    from babel.lists import format_list

    locale = Locale(language)
    return Conventions(
        "" if language in _EITHER_MARK else locale.number_symbols["latn"]["decimal"],
        _scales(locale),
        _units(locale),
        _names(locale.months[form]["wide"].items() for form in ("format", "stand-alone")),
        _names(locale.days[form]["wide"].items() for form in ("format", "stand-alone")),
        tuple(
            word
            for style in ("standard", "or")
            for word in words(format_list(["", ""], style, locale))
        ),
    )


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of these words. One in a script with spaces must end there."""
    ordered = sorted(spellings, key=len, reverse=True)
    listed = "|".join(map(re.escape, ordered)) or "(?!)"
    return rf"({listed})(?:(?<=[{UNSPACED}%])|(?![\w\u0900-\u0963]))"


def _scales(locale: "Locale") -> dict[str, float]:
    scales = {}
    for width in ("short", "long"):
        for plural in locale.compact_decimal_formats[width].values():
            for size, form in plural.items():
                zeros, word = form.pattern.count("0"), form.pattern.strip("0 \xa0'.")
                is_telling = width == "long" or len(word) >= _SHORTEST_ABBREVIATION
                if zeros and word and is_telling:
                    scales[fold_in_place(word)] = int(size) / 10 ** (zeros - 1)
    return scales


def _units(locale: "Locale") -> dict[str, Measure]:
    from babel.units import format_unit

    written = (
        (format_unit(count, name, "long", locale=locale), str(count), MEASURES[unit])
        for unit, name in _UNITS.items()
        for count in _COUNTS
    )
    return {
        fold_in_place(text.removeprefix(count).strip()): measure
        for text, count, measure in written
        if text.startswith(count)
    }


def _names(forms: Iterable[Iterable[tuple[int, str]]]) -> dict[str, int]:
    named = ((number, name) for form in forms for number, name in form)
    return {fold_in_place(name): number for number, name in named if not name[0].isdigit()}
