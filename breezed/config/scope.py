"""Reads the sites and the dates of a scope, in the forms in which people type them."""

import contextlib
import ipaddress
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

from breezed.errors import Invalid
from breezed.limits import SCOPE_SITES
from breezed.patterns import regex
from breezed_protocol.scope import Scope

_HOST = regex(r"(?:[a-z0-9_-]{1,63}\.)*(?:[a-z]{2,63}|xn--[a-z0-9-]+)")
_LAST_DAYS = regex(r"(\d{1,4}) ?(d|days?|w|weeks?|months?|y|years?)(?: ago)?")
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
# 03/05/2026 is not among these: it is in March for some, and in May for others.
_DAY_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y")
_DAY_FORMS_IN_WORDS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_PERIOD_FORMS = ("%Y", "%Y-%m", "%B %Y", "%b %Y")
_QUOTES = "\"'“”„‘’«»<>()"


def tidy(scope: Scope) -> Scope:
    """The scope as it is stored and compared. Raises, with an example, at what cannot be read."""
    after, before = _plain(scope.after or ""), _plain(scope.before or "")
    tidied = Scope(
        sites_in(scope.only),
        sites_in(scope.never),
        _edge(after, is_the_end=False) if after else None,
        _edge(before, is_the_end=True) if before else None,
    )
    if tidied.after and tidied.before and day_of(tidied.after) > day_of(tidied.before):
        raise Invalid(f"No day is after {after} and before {before}. Swap the two dates.")
    return tidied


def given(scope: Scope | None) -> Scope | None:
    """A request's scope, tidy. None if it limits nothing."""
    return tidied if scope and (tidied := tidy(scope)) != Scope() else None


def sites_in(typed: Iterable[str]) -> tuple[str, ...]:
    """Each once. An entry may itself be a list, with commas or spaces."""
    words = [word for entry in typed for word in re.split(r"[\s,;、]+", _plain(entry)) if word]
    if len(words) > SCOPE_SITES:
        raise Invalid(f"A list takes at most {SCOPE_SITES:,} sites. Remove some.")
    return tuple(dict.fromkeys(map(site_of, words)))


def site_of(typed: str) -> str:
    """The host that was meant, without "www.". An ending such as ".gov" keeps its dot."""
    text = _plain(typed).removeprefix("site:")
    if _is_an_address(text):
        return text
    if "@" not in text.split("://")[-1].partition("/")[0]:
        with contextlib.suppress(ValueError):
            host = host_of(text if "://" in text else f"//{text}")
            if _is_an_address(host) or host == "localhost":
                return host
            name = host.removeprefix("www.") if host.count(".") > 1 else host
            if _HOST.fullmatch(name) and "." in name:
                return name
            if _HOST.fullmatch(name) and text.startswith(("*.", ".")):
                return f".{name}"
    raise Invalid(
        f"“{typed[:100]}” is not a site. Write it as example.org, or as .gov for all that end so."
    )


def host_of(url: str) -> str:
    """In small ASCII letters. Raises ValueError for an address that cannot have one."""
    host = (urlsplit(url).hostname or "").lstrip("*.").rstrip(".")
    if host.isascii():
        return host
    import idna  # As httpx encodes a name. The standard library turns ß into ss.

    return idna.encode(host, uts46=True).decode()


def day_of(edge: str) -> str:
    """An end of a tidy scope's range, as a date that sorts as text."""
    if edge.endswith("d"):
        return (date.today() - timedelta(int(edge[:-1]))).isoformat()
    return edge


def _edge(typed: str, *, is_the_end: bool) -> str:
    if last := _LAST_DAYS.fullmatch(typed):
        return f"{min(int(last[1]) * _DAYS[last[2][0]], 36_500)}d"
    text = " ".join(re.sub(r"(?<=\d)t\d\d:.*|(?<=\d)(?:st|nd|rd|th)\b|,", "", typed).split())
    for form in (*_DAY_FORMS, *_DAY_FORMS_IN_WORDS, *_PERIOD_FORMS):
        with contextlib.suppress(ValueError, OverflowError):
            day = datetime.strptime(text, form).date()
            # "Before 2026" leaves all of that year out.
            return (day - timedelta(1) if is_the_end and form in _PERIOD_FORMS else day).isoformat()
    raise Invalid(
        f"“{typed[:100]}” is not a date that is clear. Write it as 2026-03-31, or as 30d for"
        " thirty days ago."
    )


def _plain(typed: str) -> str:
    """Without the invisible characters, the wide letters and the quotes that a paste brings."""
    visible = (own for own in typed if unicodedata.category(own) != "Cf")
    text = unicodedata.normalize("NFKC", "".join(visible)).lower()
    return re.sub("[‐-―−]", "-", text).strip().strip(_QUOTES)


def _is_an_address(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False
