"""The figures in a sentence: digits, English and Chinese number words, and their units."""

import re

import msgspec

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_VALUES = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {word: value for value, word in enumerate(_ORDINALS, 1)}
    | {"dozen": 12}
)
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9}
_SCALES |= {"trillion": 1e12, "万": 1e4, "亿": 1e8}
_HAN = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "十": 10, "百": 100, "千": 1000}
NUMBER = re.compile(
    rf"(?:(\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d{{1,15}}(?:[.,]\d{{1,9}})?)"
    rf"|\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_VALUES)})\b"
    # One Chinese numeral alone is as often part of a word.
    rf"|((?=[{''.join(_HAN)}]?[十百千])[{''.join(_HAN)}]{{2,12}})"
    rf")(?:[ -]?({'|'.join(_SCALES)})(?![a-z]))?"
)
_IDIOMS = frozenset({"one", "first", "second"})  # "One of the", "at first": seldom a count.
_ROUGHLY = re.compile(r"(?:about|around|roughly|approximately|nearly|almost|over|under|than|some|least|~|约)\W{0,3}$")
_SPELLINGS = """m metre meter 米, km kilometre kilometer 公里, cm centimetre centimeter, mm millimetre millimeter,
ft foot feet, mi mile mph, inch inches, kg kilo kilogram, g gram, mg milligram, lb, ton tonne, % percent,
$ dollar usd, € euro eur, £ gbp, ¥ yen yuan, °c celsius, °f fahrenheit,
minute min, hour hr, day, week, month, year yr, kb, mb megabyte, gb gigabyte, tb"""
_UNITS = {name: names.split()[0] for names in _SPELLINGS.split(",") for name in names.split()}
_UNIT_AFTER = re.compile(
    rf"[ -]?(?:degrees? )?({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})s?(?![a-z\d])"
)
# Elsewhere a minus is too often a dash, or said in words: "fell 3%".
_BELOW_ZERO = re.compile(r"(?:(?<![\w°])[-−]|minus )[\d.]+ ?(?:°|degree)|[\d.]+ ?(?:°[cf]?|degrees?) below zero")


class Amount(msgspec.Struct, frozen=True):
    value: float
    rough: bool = False
    idiom: bool = False
    unit: str | None = None

    def matches(self, other: "Amount") -> bool:
        if self.unit and other.unit and self.unit != other.unit:
            return False
        return abs(self.value - other.value) <= abs(other.value) * (0.06 if self.rough else 1e-9)


def amounts(folded: str) -> list[Amount]:
    freezing = {
        match.start() for cold in _BELOW_ZERO.finditer(folded) if (match := NUMBER.search(folded, cold.start()))
    }
    return [_amount(match, -1 if match.start() in freezing else 1) for match in NUMBER.finditer(folded)]


def _amount(match: re.Match[str], sign: int) -> Amount:
    digits, tens, word, han, scale = match.groups()
    text, start = match.string, match.start()
    if digits:
        grouped = re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits)
        value = float(digits.replace(",", "" if grouped else "."))
    else:
        value = _han_value(han) if han else _VALUES[word] + _VALUES.get(tens, 0)
    is_year = bool(digits) and len(digits) == 4 and 1000 <= value <= 2100
    rough = not is_year and _ROUGHLY.search(text, max(0, start - 18), start) is not None
    after = _UNIT_AFTER.match(text, match.end())
    unit = text[start - 1] if start and text[start - 1] in "$€£¥" else _UNITS[after[1]] if after else None
    return Amount(sign * value * _SCALES.get(scale, 1), rough, word in _IDIOMS and not tens and not scale, unit)


def _han_value(numerals: str) -> int:
    total = digit = 0
    for value in map(_HAN.__getitem__, numerals):
        total, digit = (total, value) if value < 10 else (total + (digit or 1) * value, 0)
    return total + digit
