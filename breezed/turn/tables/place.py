"""Which cell of a table is being filled."""

from typing import NamedTuple

from breezed.checking.figures.labels import QUARTERS, label_of
from breezed.documents.figures import is_year
from breezed.evidence.need import Fact
from breezed.library import terms
from breezed.patterns import regex
from breezed.text.calendars import date_parts
from breezed.text.language import ENGLISH
from breezed.text.words import fold_in_place, words

_PART_OF_A_YEAR = regex(r"\b[QH][1-4]\b ?")


class Place(NamedTuple):
    """Its row names a thing, and its column a fact. Either may name a year."""

    row: str
    column: str
    file: str = ""  # That the row stands for.
    rivals: tuple[str, ...] = ()  # The things of all the table's rows.

    @property
    def query(self) -> str:
        return self.column if self.file else f"{self.row} {self.column}"

    @property
    def years(self) -> frozenset[int]:
        return years_in(self.query)

    @property
    def periods(self) -> frozenset[str]:
        return periods_in(self.query) if self.years else frozenset()

    @property
    def thing(self) -> str:
        return "" if self.file else timeless(self.row)

    @property
    def when(self) -> str:
        """What its row says beside the thing."""
        return "" if self.file else self.row.replace(self.thing, "").strip(" ,")

    @property
    def subject(self) -> str:
        """The fact. Where the columns are only years, the row names it."""
        return timeless(self.column).rstrip("?") or self.thing

    @property
    def fact(self) -> Fact:
        what = self.subject.lower() if self.subject.istitle() else self.subject
        whose = f" of {self.thing}" if self.thing not in ("", self.subject) else ""
        sought = what + whose + (f" in {max(self.years)}" if self.years else "")
        question = f"{sought}?" if self.column.endswith("?") else f"What is the {sought}?"
        return Fact(question, f"The {sought} is ", ".", self.years)


def years_in(text: str) -> frozenset[int]:
    return frozenset(map(int, filter(is_year, words(terms.with_plain_years(text)))))


def periods_in(text: str) -> frozenset[str]:
    """Its quarters, half years and months."""
    folded = f" {fold_in_place(text)}"
    months = (own for own in date_parts(folded.title(), folded, ENGLISH) if own.kind == "month")
    parts = {own.strip().lower() for own in _PART_OF_A_YEAR.findall(text)}
    return frozenset(
        {*parts, *(QUARTERS & label_of(text, ENGLISH).words), *(f"m{own.number}" for own in months)}
    )


def timeless(label: str) -> str:
    """What a label says beside its time."""
    return terms.without_years(_PART_OF_A_YEAR.sub("", label))
