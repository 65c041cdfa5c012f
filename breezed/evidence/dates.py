"""Whether a question asks for what is recent, and what a page's date is then worth."""

import re
from datetime import date
from typing import Literal

from breezed.patterns import regex

Recency = Literal["day", "week", "month", "year"]

HALF_LIFE_DAYS = 180
# Beside 1 for a page with no date, which may be of any age.
NEWEST_WEIGHT, OLDEST_WEIGHT = 1.5, 0.6

# Each is wider than it sounds, since a page is often written a while before it matters.
_CUES: tuple[tuple[Recency, str], ...] = (
    (
        "week",
        r"\b(?:today|tonight|yesterday|this (?:morning|week)|heute|gestern|hoy|ayer)\b|[今昨]天",
    ),
    ("month", r"\b(?:last week|this month|past (?:week|few days)|breaking news)\b|本周|上周"),
    (
        "year",
        r"\b(?:latest|newest|recent(?:ly)?|news|currently|right now|this year|last month"
        r"|neueste\w*|aktuell\w*|r[ée]c(?:ent|iente)\w*|últim[oa]s?|последн\w+)\b|最新|最近|目前",
    ),
)
_YEAR = regex(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")


def recency_of(question: str) -> Recency | None:
    """How far back the answer may lie.

    None if the question says nothing of it, or names the past.
    """
    if any(int(year) < date.today().year for year in _YEAR.findall(question)):
        return None
    return next((span for span, cue in _CUES if re.search(cue, question, re.I)), None)


def freshness(published: str) -> float:
    """What a score is multiplied by, for a question about what is recent."""
    try:
        age = max(0, (date.today() - date.fromisoformat(published)).days)
    except ValueError:
        return 1
    return float(OLDEST_WEIGHT + (NEWEST_WEIGHT - OLDEST_WEIGHT) * 0.5 ** (age / HALF_LIFE_DAYS))
