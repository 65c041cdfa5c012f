"""The parts of a sentence that a paraphrase may not change: numbers, dates, names and negation."""

import re
import unicodedata
from collections.abc import Collection

import msgspec

from breezed.patterns import regex
from breezed.text.amounts import Amount, amounts
from breezed.text.calendars import DatePart, date_parts
from breezed.text.language import ENGLISH
from breezed.text.words import (
    STOP_WORDS,
    content_stems,
    fold_in_place,
    stem,
    with_powers_marked,
    words,
)

_CAPITALISED = regex(r"\b[A-ZÀ-ÞА-Я][^\W\d_]+")
_TITLE = regex(r"\b[A-Z][a-z]{0,3}\.$")
_OPENER = regex(r"\W*([A-ZÀ-ÞА-Я][^\W\d_]+)(?<!ly)(?<!ing)\b(?![,:])")
# Only for English without its model. In any other language a model judges, or nothing does.
_NEGATION = regex(
    r"\b(?:not(?! (?:only|just)\b)|no(?!\.)|never|none|neither|nor|cannot|without|nobody"
    r"|nothing|unable|fail(?:s|ed)? to|lack(?:s|ed|ing)?)\b|n['’]t\b"
)
_CLAUSE_END = regex(r"[;:,.]|\b(?:but|and|while|although|though|because|however)\b")
NEARBY_CHARS = 200
NEGATION_REACH = 3  # Content words after a negation that it is taken to deny.


class Facts(msgspec.Struct, frozen=True):
    """One sentence, taken apart."""

    text: str  # What the amounts' spans point into.
    stems: list[str]
    amounts: list[Amount]
    dates: list[DatePart]
    names: set[str]
    opener: str  # The stem of its first word, if that may be a name too.
    denied: list[set[str]]  # For each negation, the stems that it denies.
    language: str

    @property
    def calendar(self) -> set[tuple[str, int]]:
        """Its months and weekdays."""
        return {part[:2] for part in self.dates if part.kind != "day"}

    @property
    def years(self) -> frozenset[int]:
        return frozenset(int(amount.value) for amount in self.amounts if amount.is_year)

    @property
    def quantities(self) -> list[Amount]:
        """Its figures, but for those of dates."""
        return [amount for amount in self.amounts if amount.is_quantity]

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

    def dates_for(self, calendar: Collection[tuple[str, int]]) -> str:
        """Its own words for these months or weekdays."""
        return " ".join(self.text[slice(*own.span)] for own in self.dates if own[:2] in calendar)


def facts(sentence: str, language: str = ENGLISH) -> Facts:
    """What is compared of a sentence, in a claim or in a source."""
    sentence = unicodedata.normalize("NFKC", with_powers_marked(sentence))
    folded = fold_in_place(sentence)
    dates = date_parts(sentence, folded, language)
    in_dates = {part.span[0] for part in dates}
    names = {
        stem(word)
        for match in _CAPITALISED.finditer(sentence)
        if match.start() not in in_dates and _is_name(sentence, match)
        for word in words(match[0])
        if word not in STOP_WORDS
    }
    negations = list(_NEGATION.finditer(folded)) if language == ENGLISH else []
    following = (folded[match.end() : match.end() + NEARBY_CHARS] for match in negations)
    denied = [
        set(content_stems(_CLAUSE_END.split(text, 1)[0])[:NEGATION_REACH]) for text in following
    ]
    first = _OPENER.match(sentence)
    opener = next(iter(content_stems(first[1])), "") if first else ""
    figures = amounts(folded, language, dates)
    # A figure's unit is a part of the figure, and no word of the sentence.
    edges = [0, *(edge for amount in figures for edge in amount.span), len(folded)]
    between = " ".join(
        folded[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    stems = content_stems(_NEGATION.sub(" ", between) if negations else between)
    stems = [own for own in stems if not own.isdecimal()]  # A month in digits.
    return Facts(sentence, stems, figures, dates, names, opener, denied, language)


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
