"""The lists in a question, as in "of Boeing, Corning and Nike from 2020 to 2022".

They are found by their shape: names or years with only a comma or one short word between them.
"""

import re
from itertools import islice, product
from typing import NamedTuple

from breezed.patterns import regex
from breezed.text.calendars import MONTH
from breezed.text.words import content_stems
from breezed.turn.intent import cues

MOST_SIDES = 6
MOST_CHARS = 2000
MOST_YEARS = 50
PARTS_CHARS = 150

_YEAR = r"(?:[FC]Y ?)?(?:19|20)\d\d(?!\d)"
_YEARS = regex(rf"(?<![\w$€£.]){_YEAR}(?:(?:{cues.JOINS}|\s?[-–]\s?| {cues.UP_TO} ){_YEAR})*")
_PART = rf"(?:[QH][1-4]|{MONTH})"
_PARTS = regex(rf"\b{_PART}(?:{cues.JOINS}{_PART})* $")
_RANGE = regex(rf"(\d{{4}})(?:\s?[-–]\s?| {cues.UP_TO} )\D{{0,3}}(\d{{4}})")
_WORD = r"(?![FC]Y ?\d)\d?[A-ZÀ-ÖØ-ÞΑ-ΩА-Я](?:[\w&-]|\.(?=\w))*"
_NAME = rf"{_WORD}(?: (?:& )?{_WORD}){{0,4}}(?:['’]s)?"
# A number is part of a name only if each name has one, as in "Elm Street 4 and Oak Road 9".
_NUMBERED = rf"{_NAME} \d{{1,3}}[a-z]?(?![\w%]|[.,]\d)"
_NAMES = regex(
    rf"(?<![\w'’])(?:{_NUMBERED}(?:{cues.JOINS}(?:the )?{_NUMBERED})+"
    rf"|{_NAME}(?:{cues.JOINS}(?:the )?{_NAME})*)"
)
_JOINT = regex(rf"{cues.JOINS}(?:the )?")


class Listed(NamedTuple):
    """Things that stand side by side in a question."""

    items: list[str]
    start: int
    end: int


def years_in(question: str) -> Listed | None:
    """Its longest list of years, with a range spelled out, and each with any
    quarters or months that stand before them. It may have only one.
    """
    lists = (
        Listed(_each_year(own[0]), *own.span()) for own in _YEARS.finditer(question[:MOST_CHARS])
    )
    years = max(lists, key=lambda own: len(own.items), default=None)
    if years and (parts := _PARTS.search(question, max(0, years.start - PARTS_CHARS), years.start)):
        items = [
            f"{part} {year}" for year in years.items for part in _JOINT.split(parts[0].strip())
        ]
        return Listed(items, parts.start(), years.end)
    return years


def things_in(question: str, years: Listed | None) -> Listed | None:
    """Its longest list of names, apart from those of its times. It may have only one."""
    text = question[:MOST_CHARS]
    if years:
        text = text[: years.start] + "_" * (years.end - years.start) + text[years.end :]
    # The first word has a capital in any case, so it is a name only at the head of a list.
    first = re.match(r"\w+", text)
    is_a_name = (
        first
        and content_stems(first[0])
        and (_JOINT.match(text, first.end()) or text.startswith(("'s", "’s"), first.end()))
    )
    found = _NAMES.finditer(text, 0 if is_a_name or not first else first.end())
    lists = (Listed(items_of(own[0]), *own.span()) for own in found)
    return max(
        reversed([own for own in lists if own.items]), key=lambda own: len(own.items), default=None
    )


def items_of(text: str) -> list[str]:
    """The things of one list."""
    items = (re.sub("['’]s$", "", own.strip()) for own in _JOINT.split(text))
    return [own for own in dict.fromkeys(items) if content_stems(own)]


def sides_of(question: str) -> tuple[str, ...]:
    """The question once for each of the things that it compares. None if it is about one."""
    years = years_in(question)
    lists = [own for own in (things_in(question, years), years) if own and own.items[1:]]
    if not lists:
        return two_things_in(question[:MOST_CHARS])
    lists.sort(key=lambda own: -own.start)

    def with_only(chosen: tuple[str, ...]) -> str:
        side = question
        for own, item in zip(lists, chosen, strict=True):
            side = side[: own.start] + item + side[own.end :]
        return side

    choices = product(*(own.items for own in lists))
    return tuple(map(with_only, islice(choices, MOST_SIDES + 1)))


def two_things_in(question: str) -> tuple[str, ...]:
    """ "Lisbon for rent" and "Porto for rent", for "How do Lisbon and Porto compare for rent?"."""
    found = cues.TWO_THINGS.search(question)
    return (found[1] + found[3], found[2] + found[3]) if found else ()


def _each_year(text: str) -> list[str]:
    years = {int(own) for own in re.findall(r"\d{4}", text)}
    for low, high in _RANGE.findall(text):
        years.update(range(int(low), min(int(high), int(low) + MOST_YEARS)))
    return list(map(str, sorted(years)))
