"""What a figure is a figure of: the words and the years of its row, its column or its clause."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from breezed.patterns import regex
from breezed.text.facts import facts
from breezed.text.scales import IN_A_HEADING
from breezed.text.words import STOP_WORDS, content_stems, words

NAMED = 0.5  # The share of a label's words that names it.
QUARTERS = frozenset({"q1", "q2", "q3", "q4"})  # As they stand among a label's words.
_ACRONYM = regex(r"\b[A-Z](?:&?[A-Z]){1,7}(?=s?\b)")
_FOOTNOTE = regex(r"(?<=[a-z]{2})\d\b")
_QUARTER = regex(r"(?i)\b(?:(first|1st)|(second|2nd)|(third|3rd)|(fourth|4th))[ -]quarter\b")
_ASIDE = regex(r"\([^()]{0,60}\)")


class Label(NamedTuple):
    """The name of a row or a column, or what a claim says beside its figure."""

    text: str = ""
    words: frozenset[str] = frozenset()  # Stems.
    years: frozenset[int] = frozenset()
    # Those of its asides and its headings, which tell it from others but need not be said.
    extra: frozenset[str] = frozenset()
    acronyms: frozenset[str] = frozenset()  # That it holds.
    initials: str = ""

    def hits(self, said: "Label") -> frozenset[str]:
        """Those of its words that a claim has. "R&D" has all of "research and development"."""
        if self.initials in said.acronyms or said.initials in self.acronyms:
            return self.words | (self.extra & said.all_words)
        return self.all_words & said.all_words

    def cover(self, said: "Label") -> float:
        """How much of its own name a claim says."""
        return len(self.hits(said) & self.words) / len(self.words) if self.words else 0

    def overlap_in_time(self, said: "Label") -> float:
        """1 for the same years, and less for "2018/19" beside "2017/18"."""
        return len(self.years & said.years) / len(self.years) if self.years else 0

    @property
    def bare(self) -> str:
        """Its text without its asides: "Net income" for "Net income (loss)"."""
        return _ASIDE.sub("", self.text)

    @property
    def all_words(self) -> frozenset[str]:
        return self.words | self.extra


def label_of(text: str, language: str, above: Sequence[str] = ()) -> Label:
    """The label with this text, under these headings."""
    text = _QUARTER.sub(lambda found: f"Q{found.lastindex}", text)
    whole, bare = " ".join([*above, text]).strip(), _ASIDE.sub(" ", text)
    levels = (facts(level, language).years for level in [text, *reversed(above)])
    years = next(filter(None, levels), frozenset[int]())
    own = _stems(bare, years) or _stems(text, years)
    return Label(
        whole,
        own,
        years,
        _stems(whole, years) - own,
        frozenset(found.replace("&", "").lower() for found in _ACRONYM.findall(text)),
        "".join(word[0] for word in words(bare) if word not in STOP_WORDS),
    )


def _stems(text: str, years: Collection[int]) -> frozenset[str]:
    stems = content_stems(_FOOTNOTE.sub("", IN_A_HEADING.sub(" ", text)).replace("&", ""))
    return frozenset(stems).difference(map(str, years))
