"""Gives each source of a text its number."""

from bisect import bisect
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from breezed.checking.drafts.lists import Listed
from breezed.text.words import words
from breezed.web.links import page_key

HIGHEST = 999  # That a marker can have.


class Cited(NamedTuple):
    """A source as a text or its user names it. It may have no address."""

    url: str
    title: str = ""


class Numbering:
    """The given sources come first. A listed one keeps its own number, where that is free."""

    def __init__(
        self, given: Sequence[Cited], listed: list[Listed], typed: Collection[int]
    ) -> None:
        """`typed` are the numbers of the text's markers."""
        self.cited: dict[int, Cited] = {}
        self._given = given
        self._by_key = {page_key(own.url): n for n, own in enumerate(given, 1) if own.url}
        self._by_label: dict[str, list[Listed]] = {}
        for entry in listed:
            self._by_label.setdefault(entry.label, []).append(entry)
        own_numbers = {int(label) for label in self._by_label if label.isdecimal()}
        reserved = {*typed, *own_numbers}
        self._free = (n for n in count(len(given) + 1) if n not in reserved)

    @property
    def labels(self) -> Collection[str]:
        return self._by_label.keys() - {""}

    def of_label(self, label: str, at: int) -> list[int]:
        """Each answer of a pasted chat has a [1] of its own, which is defined below it."""
        entries = self._by_label.get(label.lower(), []) if label else []
        below = bisect(entries, at, key=lambda entry: entry.at)
        return self.of_entry(entries[min(below, len(entries) - 1)]) if entries else []

    def of_entry(self, entry: Listed) -> list[int]:
        wish = int(entry.label) if entry.label.isdecimal() else 0
        if entry.urls:
            return [self.of_url(url, entry.title, wish) for url in entry.urls]
        if n := self._given_as(entry.title):
            return [n]
        if 0 < wish <= len(self._given):
            return [wish]
        return [self._numbered(entry.title, Cited("", entry.title), wish)] if entry.title else []

    def of_url(self, url: str, title: str = "", wish: int = 0) -> int:
        return self._numbered(page_key(url), Cited(url, title), wish)

    def _numbered(self, key: str, source: Cited, wish: int) -> int:
        if key not in self._by_key:
            is_free = len(self._given) < wish <= HIGHEST and wish not in self.cited
            n = self._by_key[key] = wish if is_free else next(self._free)
            self.cited[n] = source
        return self._by_key[key]

    def _given_as(self, title: str) -> int:
        """The given file that an entry names, as "Annual Report 2024" does annual-report.pdf."""
        said = set(words(title))
        names = (set(words(PurePath(own.title).stem)) for own in self._given)
        return next((n for n, name in enumerate(names, 1) if name and name <= said), 0)
