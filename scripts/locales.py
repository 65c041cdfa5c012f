"""Prints how each language that breezed tells apart writes figures, units and dates, by CLDR.

python scripts/locales.py > breezed/text/locales.json
"""

import sys
from collections.abc import Iterable

import msgspec
from babel import Locale
from babel.lists import format_list
from babel.units import format_unit

from breezed.text.language import OTHER_LANGUAGES
from breezed.text.locales import Conventions
from breezed.text.words import fold_in_place, words

_EITHER_MARK = {"es"}  # Spain writes 1,5 and Mexico 1.5.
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


def _conventions(language: str) -> Conventions:
    locale = Locale(language)
    lists = (format_list(["", ""], style, locale) for style in ("standard", "or"))
    return Conventions(
        "" if language in _EITHER_MARK else locale.number_symbols["latn"]["decimal"],
        _scales(locale),
        _units(locale),
        _names(locale.months[form]["wide"].items() for form in ("format", "stand-alone")),
        _names(locale.days[form]["wide"].items() for form in ("format", "stand-alone")),
        tuple(word for empty in lists for word in words(empty)),
    )


def _scales(locale: Locale) -> dict[str, float]:
    scales = {}
    for width in ("short", "long"):
        for plural in locale.compact_decimal_formats[width].values():
            for size, form in plural.items():
                zeros, word = form.pattern.count("0"), form.pattern.strip("0 \xa0'.")
                is_telling = width == "long" or len(word) >= _SHORTEST_ABBREVIATION
                if zeros and word and is_telling:
                    scales[fold_in_place(word)] = int(size) / 10 ** (zeros - 1)
    return scales


def _units(locale: Locale) -> dict[str, str]:
    written = (
        (format_unit(count, name, "long", locale=locale), str(count), unit)
        for unit, name in _UNITS.items()
        for count in _COUNTS
    )
    return {
        fold_in_place(text.removeprefix(count).strip()): unit
        for text, count, unit in written
        if text.startswith(count)
    }


def _names(forms: Iterable[Iterable[tuple[int, str]]]) -> dict[str, int]:
    named = ((number, name) for form in forms for number, name in form)
    return {fold_in_place(name): number for number, name in named if not name[0].isdigit()}


if __name__ == "__main__":
    lines = (
        f'"{language}":'.encode()
        + msgspec.json.encode(_conventions(language), order="deterministic")
        for language in OTHER_LANGUAGES
    )
    sys.stdout.buffer.write(b"{\n" + b",\n".join(lines) + b"\n}\n")
