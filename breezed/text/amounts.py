"""The figures in a sentence, with their scales and units, as its language writes them."""

import math
import re
from collections.abc import Sequence
from functools import cache

import msgspec

from breezed.patterns import regex
from breezed.text import scales
from breezed.text.calendars import DatePart
from breezed.text.language import ENGLISH
from breezed.text.locales import any_of, conventions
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
_SCALES = {"hundred": 1e2, "k": 1e3, "lakh": 1e5, "crore": 1e7, "trillion": 1e12, "万": 1e4}
_HAN = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {
    "两": 2,
    "十": 10,
    "百": 100,
    "千": 1000,
}
_NUMBER = regex(
    # 1,200.5 or 1,20,000; 1.200.000 or 1.200,5; 1 200,5 or 1'200.5; 12.5 or 12,5.
    r"(\d{1,3}(?:,\d\d){0,4}(?:,\d{3}){1,6}(?:\.\d{1,9})?(?!\d)"
    r"|\d{1,3}(?:(?:\.\d{3}){2,6}(?:,\d{1,9})?|\.\d{3},\d{1,9})(?!\.?\d)"
    r"|\d{1,3}(?:[ '’]\d{3}){1,6}(?:[.,]\d{1,9})?(?!\d)"
    r"|\d{1,15}(?:[.,]\d{1,9})?)"
    rf"|\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_VALUES)})\b"
    # One Chinese numeral alone is as often part of a word.
    rf"|((?=[{''.join(_HAN)}]?[十百千])[{''.join(_HAN)}]{{2,12}})"
)
_IDIOMS = frozenset({"one", "first", "second"})  # "One of the", "at first": seldom a count.
_QUALIFIER = regex(
    r"(?:(?P<about>about|around|roughly|approximately|nearly|almost|some|~)"
    r"|(?P<above>\bover|above|(?<!no )more than|greater than|at least|exceed\w*)"
    r"|(?P<below>under|below|(?<!no )(?:less|fewer) than|at most|up to))\W{0,3}(?:us)?$"
)
ROUGH = 0.1  # How far "about" or rounding stretches at most,
BOUND = 0.25  # and "more than" or "less than", in their own direction.
CONVERTING = 0.02
# Turkish has its percent sign first. In "5 € 12", the sign is the first figure's.
_BEFORE = regex(r"(?:(?<!\d)(?<!\d )([$€£¥%]) ?|([$€£¥]))[-−(]?$")
_SHORT_SCALE = regex(r" ?([mb])(?![a-z])")  # "$4m". Without the currency, an m is a metre.
_MINUS = regex(r"(?:(?:^|(?<=[\s(:|$€£¥]))(?<!\d )[-−]|minus )[$€£¥]?$")
_BELOW_ZERO = regex(r"(?:°[cf]?| degrees?) below zero")
_DEGREES = regex(r" ?(?:°|degree)")
# "2018/19" or "FY19".
_SHORT_YEAR = regex(r"(?<=(?:19|20)\d\d[/–-])\d\d(?![\d/-])|(?:(?<=\bfy)|(?<=\bfy ))\d\d(?!\d)")
_ARABIC_MARKS = str.maketrans("٫٬", ".,")


class Amount(msgspec.Struct, frozen=True):
    """A figure, with what it measures and how exactly it is meant."""

    value: float  # Only a temperature has its sign here. Elsewhere that is often said in words.
    unit: Measure | None = None
    qualifier: str | None = None  # about, above or below.
    step: float = 0  # The size of its last written digit: 100,000 for "2.5 million".
    idiom: bool = False
    is_year: bool = False
    or_else: float | None = None  # Of 1.200, where nothing tells which mark is the decimal one.
    span: tuple[int, int] = (0, 0)
    digits: str = ""  # As they are written.
    scale: float = 1
    is_day: bool = False  # Of a month.
    has_minus: bool = False

    @property
    def is_quantity(self) -> bool:
        return not (self.idiom or self.is_year or self.is_day)

    @property
    def is_round(self) -> bool:
        return self.scale > 1 or self.value % 10 == 0

    def matches(self, source: "Amount") -> bool:
        """Whether a claim with this figure is faithful to a source with that one."""
        value: float | None = source.value
        is_converted = bool(self.unit and source.unit and self.unit != source.unit)
        if self.unit and source.unit and is_converted:
            value = converted(source.value, source.unit, self.unit)
        if value is None or {self.qualifier, source.qualifier} == {"above", "below"}:
            return False
        # A translation often keeps the source's own decimal mark.
        is_copied = (self.digits, self.scale) == (source.digits, source.scale) and self.digits
        is_read_alike = self.or_else == value or source.or_else == self.value
        if not is_converted and (is_read_alike or (is_copied and self.value * value > 0)):
            return True
        off, size = value - self.value, abs(value)
        if self.qualifier in ("above", "below") and not source.qualifier:
            return 0 <= (off if self.qualifier == "above" else -off) <= BOUND * size
        if self.qualifier:
            return self.is_near(value)
        if is_converted and abs(off) <= CONVERTING * size:
            return True
        return abs(off) <= max(min(self.step * 0.5001, ROUGH * size), 1e-9 * size)

    def is_near(self, value: float) -> bool:
        """Whether "about" would cover the difference. The rounder a figure, the more it covers."""
        last = self.step or 1
        while self.value and math.isclose(round(self.value / last / 10) * last * 10, self.value):
            last *= 10
        return abs(value - self.value) <= min(ROUGH * abs(value), max(last, abs(value) / 100))

    def rivals(self, other: "Amount") -> bool:
        """Whether the two could be different figures for one thing."""
        kinds = [(own.unit and own.unit.kind, own.is_year, own.is_day) for own in (self, other)]
        return kinds[0] == kinds[1] and not other.idiom


def amounts(folded: str, language: str = ENGLISH, dates: Sequence[DatePart] = ()) -> list[Amount]:
    """Every figure in a folded text, but for the months among its `dates`."""
    folded, found, at = folded.translate(_ARABIC_MARKS), list[Amount](), 0
    in_dates = {part.span[0]: part for part in dates}
    while match := _NUMBER.search(folded, at):
        start, at = match.span()
        if part := in_dates.get(start):
            if part.kind == "day":
                found.append(Amount(part.number, span=part.span, is_day=True))
            at = part.span[1]
        elif short := _SHORT_YEAR.match(folded, start):
            first = int(folded[start - 5 : start - 1]) if folded[start - 1] in "/–-" else 2000
            year = first + (int(short[0]) - first) % 100
            found.append(Amount(year, span=short.span(), is_year=True))
            at = short.end()
        elif match[3] in _ORDINALS and folded.startswith("quarter", at + 1):
            continue  # The name of a time.
        elif language == ENGLISH or not match[3]:  # "Ten" and "once" are words elsewhere too.
            found.append(_amount(match, language))
            at = found[-1].span[1]
            if len(found) > 1 and (whole := _joined(*found[-2:])):
                found[-2:] = [whole]
    return found


def _joined(first: Amount, rest: Amount) -> Amount | None:
    """One figure of two that touch, as 3万5000 is 35,000."""
    if first.span[1] != rest.span[0] or first.unit or rest.value >= first.scale:
        return None
    span, value = (first.span[0], rest.span[1]), first.value + rest.value
    return Amount(value, rest.unit, step=rest.step, span=span, scale=rest.scale)


def _amount(match: re.Match[str], language: str) -> Amount:
    digits, tens, word, han = match.groups()
    text, start = match.string, match.start()
    if digits:
        value, step, or_else = _read(digits, conventions(language).decimal_mark)
    else:
        value, step = _han_value(han) if han else _VALUES[word] + _VALUES.get(tens, 0), 0
        or_else = None
    scale, end = _scale_after(text, match.end(), language)
    minus = _MINUS.search(text, max(0, start - 8), start)
    is_cold = _BELOW_ZERO.match(text, end + (text[end : end + 2] == " °")) or (
        minus and _DEGREES.match(text, end)
    )
    unit, after = _unit_after(text, end, language)
    if before := _BEFORE.search(text, max(0, start - 3), start):
        unit, start = MEASURES[before[1] or before[2]], before.start()
        if scale == 1 and (short := _SHORT_SCALE.match(text, end)):
            scale, end = 1e6 if short[1] == "m" else 1e9, short.end()
    else:
        end = after
    is_plain = bool(digits) and digits.isdecimal() and len(digits) == 4 and scale == 1
    is_called_a_year = unit == MEASURES["year"] and (language != ENGLISH or text[end - 1] == "年")
    if is_year := is_plain and 1000 <= value <= 2100 and (not unit or is_called_a_year):
        unit = None
    qualifier = None if is_year else _QUALIFIER.search(text, max(0, start - 18), start)
    return Amount(
        value * scale * (-1 if is_cold else 1),
        unit,
        qualifier.lastgroup if qualifier else None,
        step * scale,
        idiom=word in _IDIOMS and not (tens or scale > 1 or unit),
        is_year=is_year,
        or_else=or_else and or_else * scale,
        span=(qualifier.start() if qualifier else start, end),
        digits=digits or "",
        scale=scale,
        has_minus=bool(minus),
    )


def _read(digits: str, decimal_mark: str) -> tuple[float, float, float | None]:
    """The value of these digits, the size of the last, and their other value if they have one."""
    plain = re.sub("[ '’]", "", digits)
    *whole, last = re.split("[.,]", plain)
    marks = re.findall("[.,]", plain)
    grouped = float("".join([*whole, last]))
    if not marks or marks.count(marks[-1]) > 1:
        return grouped, 1, None
    step = 10.0 ** -len(last)
    decimal = float(f"{''.join(whole)}.{last}")
    if len(marks) > 1 or len(last) != 3 or plain != digits or not 1 <= decimal < 1000:
        return decimal, step, None
    if not decimal_mark:
        return grouped, 1, decimal
    return (decimal, step, None) if marks[0] == decimal_mark else (grouped, 1, None)


@cache
def _words_after(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    own = conventions(language)
    scale = re.compile(rf"[ -]?{any_of([*own.scales, *_SCALES])}")
    return scale, re.compile(rf"[ -]?{any_of(own.units)}")


def _scale_after(text: str, at: int, language: str) -> tuple[float, int]:
    """The scale that follows a figure's digits, and where that ends. A French billion is 10¹²."""
    if found := _words_after(language)[0].match(text, at):
        return (_SCALES | conventions(language).scales)[found[1]], found.end()
    found = scales.AFTER_A_FIGURE.match(text, at)
    return (scales.factor(found), found.end()) if found else (1, at)


def _unit_after(text: str, at: int, language: str) -> tuple[Measure | None, int]:
    if found := _words_after(language)[1].match(text, at):
        return MEASURES[conventions(language).units[found[1]]], found.end()
    found = MEASURE_AFTER.match(text, at)
    return (MEASURES[found[1]], found.end()) if found else (None, at)


def _han_value(numerals: str) -> int:
    total = digit = 0
    for value in map(_HAN.__getitem__, numerals):
        total, digit = (total, value) if value < 10 else (total + (digit or 1) * value, 0)
    return total + digit
