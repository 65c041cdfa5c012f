"""The parts of a sentence that a paraphrase may not change: numbers, dates, names and negation."""

import re
import unicodedata
from collections.abc import Collection

import msgspec

from breezed.patterns import regex
from breezed.text.amounts import Amount, amounts
from breezed.text.words import STOP_WORDS, content_stems, fold, stem, with_powers_marked, words

_MONTHS = (
    "January February March April May June July August September October November December".split()
)
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_CALENDAR = regex(
    rf"\b(?:{'|'.join(_MONTHS + _DAYS)}|{'|'.join(month[:3] for month in _MONTHS)}|Sept)\b"
)
_ISO_MONTH = regex(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_CAPITALISED = regex(r"\b[A-ZÀ-ÞА-Я][^\W\d_]+")
_TITLE = regex(r"\b[A-Z][a-z]{0,3}\.$")
_OPENER = regex(r"\W*([A-ZÀ-ÞА-Я][^\W\d_]+)(?<!ly)(?<!ing)\b(?![,:])")
_NEGATION = regex(
    r"\b(?:not(?! (?:only|just)\b)|no(?!\.)|never|none|neither|nor|cannot|without|nobody"
    r"|nothing|unable|"
    r"fail(?:s|ed)? to|lack(?:s|ed|ing)?|nicht|kein\w*|nie|nunca|pas|jamais|не|нет)\b"
    r"|n['’]t\b|[不没未]"
)
_CLAUSE_END = regex(r"[;:,.，。]|\b(?:but|and|while|although|though|because|however)\b")
NEARBY_CHARS = 200
NEGATION_REACH = 3  # Content words after a negation that it is taken to deny.


class Facts(msgspec.Struct, frozen=True):
    """One sentence, taken apart."""

    text: str  # What the amounts' spans point into.
    stems: list[str]
    amounts: list[Amount]
    calendar: set[str]
    names: set[str]
    opener: str  # The stem of its first word, if that may be a name too.
    denied: list[set[str]]  # For each negation, the stems that it denies.

    def written(self, amount: Amount) -> str:
        """A figure as the sentence has it, such as "74 m"."""
        return self.text[slice(*amount.span)]

    def words_for(self, stems: Collection[str]) -> str:
        """The sentence's own words that have these stems."""
        found = (
            word for word in re.findall(r"\w+", self.text) if set(content_stems(word)) & {*stems}
        )
        return " ".join(dict.fromkeys(found))

    @property
    def negation(self) -> str:
        """The first word that denies something."""
        found = _NEGATION.search(self.text.lower())
        return self.text[found.start() : found.end()] if found else ""

    def dates_for(self, calendar: Collection[str]) -> str:
        """Its own words for these months or weekdays."""
        return " ".join(word for word in _CALENDAR.findall(self.text) if word[:3] in calendar)


def facts(sentence: str) -> Facts:
    """What is compared of a sentence, in a claim or in a source."""
    sentence = unicodedata.normalize("NFKC", with_powers_marked(sentence))
    folded = fold(sentence)
    calendar = {
        match[0][:3] for match in _CALENDAR.finditer(sentence) if match[0] != "May" or match.start()
    }
    calendar |= {_MONTHS[int(month) - 1][:3] for month in _ISO_MONTH.findall(sentence)}
    names = {
        stem(word)
        for match in _CAPITALISED.finditer(sentence)
        if not _CALENDAR.match(match[0]) and _is_name(sentence, match)
        for word in words(match[0])
        if word not in STOP_WORDS
    }
    denied = [
        set(
            content_stems(
                _CLAUSE_END.split(folded[match.end() : match.end() + NEARBY_CHARS], 1)[0]
            )[:NEGATION_REACH]
        )
        for match in _NEGATION.finditer(folded)
    ]
    first = _OPENER.match(sentence)
    opener = next(iter(content_stems(first[1])), "") if first else ""
    figures = amounts(folded)
    # A figure's unit is a part of the figure, and no word of the sentence.
    edges = [0, *(edge for amount in figures for edge in amount.span), len(folded)]
    between = " ".join(
        folded[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    stems = content_stems(_NEGATION.sub(" ", between))
    written = sentence if len(sentence) == len(folded) else folded
    return Facts(written, stems, figures, calendar, names, opener, denied)


def _is_name(sentence: str, word: re.Match[str]) -> bool:
    """The capital that opens a sentence shows nothing, unless another follows it."""
    before = sentence[max(0, word.start() - NEARBY_CHARS) : word.start()].rstrip(" *_\"“'(")
    opens = (
        not before or before[-1] in ":|–—" or (before[-1] == "." and not _TITLE.search(before[-6:]))
    )
    return (
        not opens
        or word[0].isupper()
        or sentence[word.end() : word.end() + 2].lstrip(" ").isupper()
    )
