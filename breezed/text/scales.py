"""Thousands and millions as accounts write them, where nothing tells the language."""

import re

from breezed.patterns import regex

# By their powers of ten.
_WORDS = {
    3: r"thousands?|tausend|tsd|milliers|miles(?= de)|migliaia|duizend|"
    r"тыс\w*|T(?:EUR|CHF|€)|['’]?000['’]?s?|千(?=[元円人株)）]|$)",
    4: r"[万萬](?=[元円人株吨)）]|$)",
    6: r"mill?i[oó]n[eis]{0,2}|millionen|millones|milhões|miljoen|mio|mln|mn|млн|百万|百萬",
    8: r"亿|億",
    9: r"billions?|milliard(?:s|en?)?|miliardi|mrd|bn|млрд",
}
_ANY = "|".join(rf"(?P<e{power}>{words})" for power, words in _WORDS.items())
_END = r"(?![a-zа-я\d])"
_WORD_START = r"(?<![a-zа-я\d,.])(?<!\d )(?<!per )(?<!pro )(?<!par )"  # Not "cases per million".
IN_A_HEADING = regex(rf"{_WORD_START}(?:{_ANY}){_END}|(?<=[$€£])(?P<short>m){_END}", re.I)
AFTER_A_FIGURE = regex(rf"[ -]?(?![\d'’])(?:{_ANY}){_END}", re.I)


def factor(found: re.Match[str]) -> int:
    """What a match of either pattern multiplies by."""
    return 10**6 if found.lastgroup == "short" else int(10 ** int(str(found.lastgroup)[1:]))


def scale_of(text: str) -> int | None:
    """The scale that a title, a heading or a figure's suffix names."""
    found = IN_A_HEADING.search(text)
    return factor(found) if found else None
