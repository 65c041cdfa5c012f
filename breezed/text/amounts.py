"""The figures in a sentence: digits, English and Chinese number words, and their units."""

import re

import msgspec

from breezed.patterns import regex
from breezed.text.measures import MEASURE_AFTER, MEASURES, Measure, converted

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
)
_VALUES = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {word: value for value, word in enumerate(_ORDINALS, 1)}
    | {"dozen": 12}
)
_SCALES = {
    "hundred": 1e2,
    "thousand": 1e3,
    "k": 1e3,
    "million": 1e6,
    "mn": 1e6,
    "billion": 1e9,
    "bn": 1e9,
}
_SCALES |= {"millionen": 1e6, "mio": 1e6, "milliarden": 1e9, "millions": 1e6, "millones": 1e6}
_SCALES |= {"trillion": 1e12, "万": 1e4, "亿": 1e8}
_HAN = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {
    "两": 2,
    "十": 10,
    "百": 100,
    "千": 1000,
}
NUMBER = regex(
    # 1,200.5, else 1.200.000 or 1.200,5, else 12.5 or 12,5.
    rf"(?:(\d{{1,3}}(?:,\d{{3}}){{1,6}}(?:\.\d{{1,9}})?(?!\d)"
    rf"|\d{{1,3}}(?:(?:\.\d{{3}}){{2,6}}|\.\d{{3}},\d{{1,9}})(?!\.?\d)"
    rf"|\d{{1,15}}(?:[.,]\d{{1,9}})?)"
    rf"|\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_VALUES)})\b"
    # One Chinese numeral alone is as often part of a word.
    rf"|((?=[{''.join(_HAN)}]?[十百千])[{''.join(_HAN)}]{{2,12}})"
    rf")(?:[ -]?({'|'.join(_SCALES)})(?![a-z]))?"
)
_IDIOMS = frozenset({"one", "first", "second"})  # "One of the", "at first": seldom a count.
_QUALIFIER = regex(
    r"(?:(?P<about>about|around|roughly|approximately|nearly|almost|some|~|约|etwa|rund|environ)"
    r"|(?P<above>\bover|above|(?<!no )more than|greater than|at least|exceed\w*)"
    r"|(?P<below>under|below|(?<!no )(?:less|fewer) than|at most|up to))\W{0,3}$"
)
ROUGH = 0.06  # How far "about" stretches,
BOUND = 0.25  # and "more than" or "less than", in their own direction.
ROUNDING = 0.02  # At most, where a figure was rounded or converted.
# Elsewhere a minus is too often a dash, or said in words: "fell 3%".
_BELOW_ZERO = regex(
    r"(?:(?<![\w°])[-−]|minus )[\d.]{1,9} ?(?:°|degree)|[\d.]{1,9} ?(?:°[cf]?|degrees?) below zero"
)


class Amount(msgspec.Struct, frozen=True):
    """A figure, with what it measures and how exactly it is meant."""

    value: float
    unit: Measure | None = None
    qualifier: str | None = None  # about, above or below.
    step: float = 0  # The size of its last written digit: 100,000 for "2.5 million".
    idiom: bool = False
    is_year: bool = False
    or_else: float | None = None  # 1.200 is twelve hundred in much of Europe.
    span: tuple[int, int] = (0, 0)

    def matches(self, source: "Amount") -> bool:
        """Whether a claim with this figure is faithful to a source with that one."""
        value: float | None = source.value
        is_converted = bool(self.unit and source.unit and self.unit != source.unit)
        if self.unit and source.unit and is_converted:
            value = converted(source.value, source.unit, self.unit)
        if value is None or {self.qualifier, source.qualifier} == {"above", "below"}:
            return False
        if not is_converted and (self.or_else == value or source.or_else == self.value):
            return True
        off, size = value - self.value, abs(value)
        if self.qualifier in ("above", "below") and not source.qualifier:
            return 0 <= (off if self.qualifier == "above" else -off) <= BOUND * size
        if self.qualifier:
            return abs(off) <= ROUGH * size
        is_rounded = abs(off) < self.step / 2 or is_converted
        return abs(off) <= size * (ROUNDING if is_rounded else 1e-9)

    def rivals(self, other: "Amount") -> bool:
        """Whether the two could be different figures for one thing."""
        kinds = [amount.unit.kind if amount.unit else None for amount in (self, other)]
        return self.is_year == other.is_year and kinds[0] == kinds[1] and not other.idiom


def amounts(folded: str) -> list[Amount]:
    """Every figure in a folded text."""
    freezing = {
        match.start()
        for cold in _BELOW_ZERO.finditer(folded)
        if (match := NUMBER.search(folded, cold.start()))
    }
    return [
        _amount(match, -1 if match.start() in freezing else 1) for match in NUMBER.finditer(folded)
    ]


def _amount(match: re.Match[str], sign: int) -> Amount:
    digits, tens, word, han, scale = match.groups()
    text, start = match.string, match.start()
    step, or_else, factor = 0.0, None, _SCALES.get(scale, 1)
    if digits:
        if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits):
            plain = digits.replace(",", "")
        else:
            is_grouped = digits.count(".") + digits.count(",") > 1
            plain = (digits.replace(".", "") if is_grouped else digits).replace(",", ".")
        value, step = float(plain), 10.0 ** -len(plain.partition(".")[2]) * factor
        or_else = value * 1000 if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) else None
    else:
        value = _han_value(han) if han else _VALUES[word] + _VALUES.get(tens, 0)
    after, end, unit = MEASURE_AFTER.match(text, match.end()), match.end(), None
    if start and text[start - 1] in "$€£¥":
        unit, start = MEASURES[text[start - 1]], start - 1
        if after and after[0] == "m":  # "$4m".
            factor, step, end = 1e6, step * 1e6, after.end()
    elif after:
        unit, end = MEASURES[after[1]], after.end()
    is_year = bool(digits) and len(digits) == 4 and 1000 <= value <= 2100 and not (unit or scale)
    qualifier = None if is_year else _QUALIFIER.search(text, max(0, start - 18), start)
    return Amount(
        sign * value * factor,
        unit,
        qualifier.lastgroup if qualifier else None,
        step,
        idiom=word in _IDIOMS and not (tens or scale or unit),
        is_year=is_year,
        or_else=or_else and round(or_else),
        span=(qualifier.start() if qualifier else start, end),
    )


def _han_value(numerals: str) -> int:
    total = digit = 0
    for value in map(_HAN.__getitem__, numerals):
        total, digit = (total, value) if value < 10 else (total + (digit or 1) * value, 0)
    return total + digit
