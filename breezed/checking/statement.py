"""A claim as it is judged: taken apart, with what each of its figures is said to be a figure of."""

import re
from collections.abc import Iterator
from typing import Self

import msgspec
from msgspec.structs import replace

from breezed.checking.claims import Claim
from breezed.checking.figures.grids import MOST_COLUMNS, Grid
from breezed.checking.figures.labels import Label, label_of
from breezed.checking.figures.lists import labels_of
from breezed.documents.writing import cells_of
from breezed.patterns import regex
from breezed.text.amounts import Amount
from breezed.text.facts import Facts, facts
from breezed.text.scales import scale_of

CONTEXT_CHARS = 300
MOST_FIGURES = 60  # Of one sentence. Each is compared with every other.

_ATTRIBUTION = regex(
    r"\b(?:according to|based on|as (?:stated|mentioned|reported) in) (?:the |this |these )?"
    r"(?:provided |given )?(?:sources?|text|page|article|document|information)\b,?"
    r"|\bthe (?:sources?|page|article) (?:says?|states?)(?: that)?\b",
    re.I,
)
_CLAUSE_BREAK = regex(r"[,;:，；、] |[，；、]| [–—] ")
_IN_A_NAME = regex(r"(?<![A-Za-z])[A-Za-z]{1,2}$")  # As the 3 of "Q3".
# What English writes before a figure that it denies. In other languages the model is asked.
_DENYING = regex(r"(?:,? (?:and )?not|,? rather than|,? instead of) $", re.I)


class Figure(msgspec.Struct, frozen=True, eq=False):
    """One of a claim's."""

    amount: Amount
    written: str
    label: Label
    clause: str  # The part of the claim that holds it.
    has_own_years: bool = False  # The claim gives its other figures other years.
    is_signed: bool = False  # It is written as below zero.
    is_cell: bool = False

    @property
    def names_scale(self) -> bool:
        """Whether its claim has a note such as "(in millions)"."""
        return scale_of(self.label.text) is not None


class Statement(msgspec.Struct, frozen=True):
    """A claim as it is judged."""

    facts: Facts
    alone: Facts  # With its pronoun replaced by what that refers to, or a row with its header.
    before: str  # The sentence before it,
    question: str  # and what the answer is to.
    figures: list[Figure]
    is_row: bool = False
    may_fetch: bool = True  # Checking it is worth the download of a model for its language.

    @classmethod
    def of(cls, claim: Claim, question: str = "") -> Self:
        """Without Markdown's emphasis, and without "according to the source"."""

        def tidy(text: str) -> Facts:
            return facts(_ATTRIBUTION.sub("", text.replace("**", "")).strip(), claim.language)

        before, question = claim.before[-CONTEXT_CHARS:], question[:CONTEXT_CHARS]
        said = tidy(claim.text)
        if len(said.amounts) > MOST_FIGURES:
            return cls(said, said, before, question, [])
        if 0 < len(claim.header) <= MOST_COLUMNS and said.text.count("|") <= MOST_COLUMNS:
            header = [name.replace("**", "") for name in claim.header]
            row = Grid(header, claim.language, rows=[cells_of(said.text)])
            return cls(said, tidy(row.statement(0)), "", question, list(_of_a_row(row)), True)
        alone = said if claim.standing_alone == claim.text else tidy(claim.standing_alone)
        figures = list(_of_a_sentence(alone))
        if len(figures) == 1 and question and not before:
            figures = [_as_asked(figures[0], label_of(question, claim.language))]
        own = cls(said, alone, before, question, figures)
        denied = [
            amount
            for amount in said.quantities[1:]
            if _DENYING.search(said.text, max(0, amount.span[0] - 20), amount.span[0])
        ]
        return own.without(denied[0]) if denied else own

    @property
    def context(self) -> str:
        """What it leans on, if it cannot be understood alone."""
        is_short = len(self.facts.stems) < 3
        if is_short and not self.is_row:
            return f"{self.question} {self.before}"
        return self.before if self.alone is not self.facts else ""

    def without(self, denied: Amount) -> Self:
        """What is left of "It was 35%, not 95%" once the figure that it denies is taken out."""
        text, (start, end) = self.facts.text, denied.span
        earlier = max(own.span[1] for own in self.facts.quantities if own.span[1] <= start)
        breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, earlier, start)]
        if english := _DENYING.search(text, earlier, start):
            breaks.append(english.start())
        rest = text[: breaks[-1] if breaks else earlier] + text[end:]
        claim = Claim(rest, (), self.before, language=self.facts.language)
        return self.of(claim, self.question)


def _as_asked(figure: Figure, asked: Label) -> Figure:
    """The one figure that opens an answer is for the thing and the year that were asked about."""
    label = figure.label._replace(words=figure.label.words or asked.words)
    may_be_another_time = len(label.words - asked.words) > 1  # As with "a year earlier".
    if len(asked.years) == 1 and not (label.years or figure.amount.is_year or may_be_another_time):
        label = label._replace(years=asked.years)
    return replace(figure, label=label)


def _of_a_row(row: Grid) -> Iterator[Figure]:
    for place in row.places(0):
        if place.amount and place.at:
            text = f"{place.row.text} {place.column.text}"
            label = label_of(text, row.language)._replace(years=place.years)
            yield Figure(
                place.amount, place.written, label, text, bool(place.years), place.is_negative, True
            )


def _of_a_sentence(said: Facts) -> Iterator[Figure]:
    labels = labels_of(said)
    is_told_apart = len({label.years for label in labels.values() if label.years}) > 1
    # With no other figure, it is the year that is claimed.
    for amount in said.quantities or [amount for amount in said.amounts if amount.is_year]:
        start, end = amount.span
        if _IN_A_NAME.search(said.text, max(0, start - 3), start) and not amount.unit:
            continue
        label = label_of(f"{said.text[:start]} {said.text[end:]}", said.language)
        own = labels.get(amount, Label())
        others = (other.words for other in labels.values())
        label = label._replace(words=label.words - (frozenset[str]().union(*others) - own.words))
        if has_own_years := is_told_apart and bool(own.years):
            label = label._replace(years=own.years)
        clause = _clause(said, amount)
        yield Figure(amount, said.written(amount), label, clause, has_own_years, amount.has_minus)


def _clause(said: Facts, amount: Amount) -> str:
    """The words of a sentence that go with this one of its figures."""
    text, (start, end) = said.text, amount.span
    earlier = [own.span[1] for own in said.quantities if own.span[1] <= start]
    later = [own.span[0] for own in said.quantities if own.span[0] >= end]
    first, last = 0, len(text)
    if earlier:
        first = max([earlier[-1], *(own.end() for own in _CLAUSE_BREAK.finditer(text, 0, start))])
    if later:
        following = _CLAUSE_BREAK.search(text, end, later[0])
        last = following.start() if following else end
    return text[first:last]
