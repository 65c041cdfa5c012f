"""How recent an answer must be, and what a page's date is then worth."""

from datetime import date
from typing import Literal

Recency = Literal["day", "week", "month", "year"]

HALF_LIFE_DAYS = 180
# Beside 1 for a page with no date, which may be of any age.
NEWEST_WEIGHT, OLDEST_WEIGHT = 1.5, 0.6


def age_of(published: str) -> int | None:
    """The days since an ISO date. None if it is no date."""
    try:
        return max(0, (date.today() - date.fromisoformat(published)).days)
    except ValueError:
        return None


def freshness(published: str) -> float:
    """What a score is multiplied by, for a question about what is recent."""
    if (age := age_of(published)) is None:
        return 1
    return float(OLDEST_WEIGHT + (NEWEST_WEIGHT - OLDEST_WEIGHT) * 0.5 ** (age / HALF_LIFE_DAYS))
