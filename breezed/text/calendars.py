"""The months, days and weekdays in a sentence, so that a date is the same in every language."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from breezed.patterns import regex
from breezed.text.language import ENGLISH
from breezed.text.locales import any_of, conventions
from breezed.text.words import UNSPACED

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
MONTH = (  # In English.
    r"(?:Jan|Febr?)(?:uary)?|Mar(?:ch)?|Apr(?:il)?|(?<!^)May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?"
)
_ENGLISH = regex(rf"\b(?:{MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b")
_YEAR_FIRST = regex(r"(?<![\d.-])\d{4}([-/])(?P<month>\d\d?)\1(?P<day>\d\d?)(?!\d)")
_YEAR_LAST = regex(r"(?<![\d./-])(?P<day>\d\d?)([./-]) ?(?P<month>\d\d?)\2 ?\d{4}(?!\d)")
_COUNTED = regex(r"(?<!\d)(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?")
# "6 October", "6. Oktober", "6th of October", "6 de octubre"; and "October 6".
_DAY_BEFORE = regex(r"(?<![\d.,])(\d\d?)(?:\.|[a-z]{1,2})? (?:[a-z]{2} )?$")
_DAY_AFTER = regex(r"\.? (\d\d?)(?![.,]?\d| ?%)")


class DatePart(NamedTuple):
    """A month from 1, a day of the month, or a weekday from 0."""

    kind: Literal["month", "day", "weekday"]
    number: int
    span: tuple[int, int]


def date_parts(sentence: str, folded: str, language: str) -> list[DatePart]:
    """Those of a sentence, which is as long as its `folded` form."""
    found = list(_in_digits(folded, language))
    for part in _in_words(sentence, folded, language):
        found.append(part)
        start, end = part.span
        day = _DAY_BEFORE.search(folded, max(0, start - 9), start) or _DAY_AFTER.match(folded, end)
        if part.kind == "month" and day and 1 <= int(day[1]) <= 31:
            found.append(DatePart("day", int(day[1]), day.span(1)))
    return found


def _in_words(sentence: str, folded: str, language: str) -> Iterator[DatePart]:
    for found in _ENGLISH.finditer(sentence) if language == ENGLISH else ():
        if (name := found[0][:3]) in _MONTHS:
            yield DatePart("month", _MONTHS.index(name) + 1, found.span())
        else:
            yield DatePart("weekday", _WEEKDAYS.index(name), found.span())
    own = conventions(language)
    for found in _names(language).finditer(folded) if own.months or own.weekdays else ():
        if found[1] in own.months:
            yield DatePart("month", own.months[found[1]], found.span())
        else:
            yield DatePart("weekday", own.weekdays[found[1]], found.span())


@cache
def _names(language: str) -> re.Pattern[str]:
    own = conventions(language)
    return re.compile(rf"(?:(?<!\w)|(?=[{UNSPACED}])){any_of([*own.months, *own.weekdays])}")


def _in_digits(folded: str, language: str) -> Iterator[DatePart]:
    for form in (_YEAR_FIRST, _YEAR_LAST, _COUNTED):
        for found in form.finditer(folded):
            month, day = "month", "day"
            if form is _YEAR_LAST:
                first, second = int(found["day"]), int(found["month"])
                is_american = language == ENGLISH and found[2] == "/" and first <= 12
                month, day = (day, month) if is_american or second > 12 else (month, day)
            if 1 <= int(found[month]) <= 12 and int(found[day] or 1) <= 31:
                yield DatePart("month", int(found[month]), found.span(month))
                if found[day]:
                    yield DatePart("day", int(found[day]), found.span(day))
