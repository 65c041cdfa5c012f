"""How often something is done, as people write it."""

import re

from breezed.errors import Invalid
from breezed.limits import WATCH_LONGEST_SECONDS, WATCH_SHORTEST_SECONDS
from breezed.patterns import regex

MINUTE, HOUR, DAY = 60, 3600, 86_400
_SECONDS = {
    "s sec second": 1,
    "m min minute": MINUTE,
    "h hr hour hourly": HOUR,
    "d day daily": DAY,
    "w wk week weekly": 7 * DAY,
    "mo month monthly": 30 * DAY,
    "y year yearly": 365 * DAY,
}
_UNITS = {word: seconds for words, seconds in _SECONDS.items() for word in words.split()}
_INTERVAL = regex(r"(?:every\s*)?(\d{1,9}(?:[.,]\d{1,3})?)?\s*([a-z]+?)s?")
_SPAN = rf"(?:\d[\d.,]*\s?[a-z]+|(?:{'|'.join(word for word in _UNITS if len(word) > 2)})\b)"
_OPENS = regex(rf"(?:--every[ =](\S+)|every ({_SPAN}))[\s,:]*", re.I)
_CLOSES = regex(
    rf"(?:(?<=[?.,])\s+every ({_SPAN})|\severy (\d+[hdw])|\s--every[ =](\S+))\.?$", re.I
)
_EXAMPLE = "Write it as 6h, 1d or 1w."


def seconds_of(typed: str) -> int:
    """Raises, with an example, unless it is an interval that a watch may have."""
    found = _INTERVAL.fullmatch(typed[:100].strip().lower())
    if not (found and found[2] in _UNITS):
        raise Invalid(f"“{typed[:100]}” is not an interval. {_EXAMPLE}")
    seconds = round(float((found[1] or "1").replace(",", ".")) * _UNITS[found[2]])
    if not WATCH_SHORTEST_SECONDS <= seconds <= WATCH_LONGEST_SECONDS:
        raise Invalid(
            f"A watch's interval is from an hour to a year, and “{typed[:100]}” is not. {_EXAMPLE}"
        )
    return seconds


def written(seconds: int) -> str:
    """In the largest unit that fits it whole, such as "36h"."""
    units = (("w", 7 * DAY), ("d", DAY), ("h", HOUR))
    whole = (f"{seconds // size}{unit}" for unit, size in units if seconds % size == 0)
    return next(whole, f"{round(seconds / MINUTE)}m")


def split_off(text: str) -> tuple[str | None, str]:
    """The "every 6h" that a question starts with or is followed by, and the question."""
    if found := _OPENS.match(text) or _CLOSES.search(text):
        rest = text[: found.start()] + text[found.end() :]
        return next(filter(None, found.groups())), rest.strip(" ,")
    return None, text
