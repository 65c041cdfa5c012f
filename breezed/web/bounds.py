"""Holds results, redirects and pages to the user's scopes, since search engines often do not."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from breezed.config.scope import day_of, host_of, site_of, tidy
from breezed.errors import Invalid, UpstreamError
from breezed.patterns import regex
from breezed.text.counts import listed
from breezed_protocol.scope import Scope

NAMED_SITES = 3  # In a message. The rest are counted.
# As search engines take them.
_OPERATOR = regex(
    r"(?:\bOR )?(?<![^\s(\"“?,;])(?P<minus>[-–—−]|(?-i:NOT ))?"
    r"(?P<kind>site(?=: ?[\w*.])|after|before):(?: (?<=site: )(?=\S+\.\w))?(?P<value>[^\s()\"”]+)",
    re.I,
)
END_CHARS = 500  # Within a longer message, an operator is more likely part of what was pasted.


class OutOfScope(UpstreamError):
    """Nothing of this page may be used, not even the search result that led to it."""


class Bounds(msgspec.Struct, frozen=True):
    """What several scopes allow together."""

    only: tuple[str, ...] | None = None  # Empty when the scopes have no site in common.
    never: tuple[str, ...] = ()
    after: str = ""
    before: str = ""

    def within(self, *scopes: Scope | None) -> "Bounds":
        """These bounds, narrowed by tidy scopes. No scope can widen them."""
        only, never, after, before = self.only, self.never, self.after, self.before
        for scope in filter(None, scopes):
            if scope.only:
                only = scope.only if only is None else _in_common(only, scope.only)
            never = (*scope.never, *never)
            after = max(after, day_of(scope.after or ""))
            before = min(filter(None, (before, day_of(scope.before or ""))), default="")
        if only:
            only = tuple(site for site in only if not _covers(never, site))
        return Bounds(only, tuple(dict.fromkeys(never)), after, before)

    def for_a_typed_link(self, url: str) -> "Bounds":
        """The user has asked for this very page, and not for a banned site that it leads to."""
        return Bounds(never=tuple(site for site in self.never if not _covers([site], _host(url))))

    @property
    def bans_only(self) -> "Bounds":
        """What still holds for a page that the user gave, or that an answer was made from."""
        return Bounds(never=self.never)

    @property
    def is_open(self) -> bool:
        return self == ANYWHERE

    @property
    def has_dates(self) -> bool:
        return bool(self.after or self.before)

    @property
    def clash(self) -> str:
        """Why no page at all can be within them. Empty if one can."""
        if self.only == ():
            return "the sites that were asked for are ruled out by your standing choices"
        if self.after and self.before and self.after > self.before:
            return f"no day is after {self.after} and before {self.before}"
        return ""

    def admits_site(self, url: str) -> bool:
        if self.only is None and not self.never:
            return True
        host = _host(url)
        return (self.only is None or _covers(self.only, host)) and not _covers(self.never, host)

    def admits(self, url: str, date: str) -> bool:
        """A page with no date may be of any age, and is kept."""
        is_in_time = not date or self.after <= date[:10] <= (self.before or "9999")
        return is_in_time and self.admits_site(url)

    def require_site(self, url: str) -> None:
        """For each address that a redirect leads to."""
        if not self.admits_site(url):
            raise OutOfScope(f"it leads to {_host(url)}, which is outside your scope")

    def __str__(self) -> str:
        parts = [
            f"only {listed(self.only, NAMED_SITES)}" if self.only else "",
            f"never {listed(self.never, NAMED_SITES)}" if self.never else "",
            f"from {self.after}" if self.after else "",
            f"until {self.before}" if self.before else "",
        ]
        return "; ".join(filter(None, parts))


ANYWHERE = Bounds()


class Operators(NamedTuple):
    """A question or a query, with its `site:`, `-site:`, `after:` and `before:` taken out."""

    rest: str
    scope: Scope = Scope()
    problems: tuple[str, ...] = ()  # Of those that could not be read, and so stay in the text.


def operators_in(text: str) -> Operators:
    """Of a long text, only those near its start or its end."""
    found: dict[str, list[str]] = {"site": [], "-site": [], "after": [], "before": []}
    problems = []

    def take(operator: re.Match[str]) -> str:
        kind, value = operator["kind"].lower(), operator["value"].rstrip(".,;:!?？。")
        kind = "-site" if operator["minus"] and kind == "site" else kind
        try:
            if kind.endswith("site"):
                # Engines take site:gov for an ending.
                found[kind].append(site_of(f".{value}" if len(value) <= 3 else value))
            else:
                edge = tidy(Scope(after=value) if kind == "after" else Scope(before=value))
                found[kind].append(edge.after or edge.before or "")
        except Invalid as error:
            problems.append(f"{kind}: was not applied. {error}")
            return operator[0]
        return operator["value"][len(value) :]

    head, middle, tail = _ends(text)
    ends = [_OPERATOR.sub(take, end) for end in (head, tail)]
    if ends == [head, tail]:
        return Operators(text, problems=tuple(problems))
    after, before = (next(iter(found[edge]), None) for edge in ("after", "before"))
    emptied = (re.sub(r"\(\s*\)|\"\"|“”", "", end) for end in ends)
    rest = middle.join(re.sub(r" +(?=[ ?]|\.$)", "", end) for end in emptied).strip(" ,:")
    sites = (tuple(dict.fromkeys(found[kind])) for kind in ("site", "-site"))
    scope = Scope(next(sites), next(sites), after, before)
    return Operators(rest or " ".join(scope.only), scope, tuple(problems))


def _ends(text: str) -> tuple[str, str, str]:
    """Its start, its middle and its end, which are cut at spaces."""
    if len(text) <= 2 * END_CHARS:
        return text, "", ""
    first = text.rfind(" ", 0, END_CHARS) + 1
    last = text.find(" ", len(text) - END_CHARS)
    last = len(text) if last < 0 else last
    return text[:first], text[first:last], text[last:]


def _host(url: str) -> str:
    try:
        return host_of(url if "://" in url else f"//{url}")
    except ValueError:
        return ""


def _covers(sites: Iterable[str], host: str) -> bool:
    return any(f".{host}".endswith(f".{site.lstrip('.')}") for site in sites)


def _in_common(some: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    """Of "bbc.co.uk" and "news.bbc.co.uk", the narrower one."""
    ours, theirs = (s for s in some if _covers(others, s)), (s for s in others if _covers(some, s))
    return tuple(dict.fromkeys([*ours, *theirs]))
