"""Which cell of a table is being filled."""

from typing import NamedTuple

from breezed.evidence.need import Fact
from breezed.library import terms
from breezed.text.words import words


class Place(NamedTuple):
    """Its row names a thing, and its column a fact. Either may name a year."""

    row: str
    column: str
    file: str = ""  # That the row stands for.

    @property
    def query(self) -> str:
        return self.column if self.file else f"{self.row} {self.column}"

    @property
    def years(self) -> frozenset[int]:
        return years_in(self.query)

    @property
    def thing(self) -> str:
        return "" if self.file else terms.without_years(self.row)

    @property
    def subject(self) -> str:
        """The fact. Where the columns are only years, the row names it."""
        return terms.without_years(self.column).rstrip("?") or self.thing

    @property
    def fact(self) -> Fact:
        what = self.subject.lower() if self.subject.istitle() else self.subject
        whose = f" of {self.thing}" if self.thing not in ("", self.subject) else ""
        sought = what + whose + (f" in {max(self.years)}" if self.years else "")
        question = f"{sought}?" if self.column.endswith("?") else f"What is the {sought}?"
        return Fact(question, f"The {sought} is ", ".", self.years)


def years_in(text: str) -> frozenset[int]:
    return frozenset(map(int, filter(terms.is_year, words(terms.with_plain_years(text)))))
