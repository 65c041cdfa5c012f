"""A source as the sentences that a claim is compared with."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import zip_longest

from breezed.checking.figures.grids import MOST_COLUMNS, Grid
from breezed.documents.writing import cells_of, is_rule
from breezed.patterns import regex
from breezed.text.facts import Facts, facts
from breezed.text.language import (
    ENGLISH,
    SAMPLE_CHARS,
    is_plainly_foreign,
    language_of,
    language_within,
)
from breezed.text.scales import AFTER_A_FIGURE, scale_of
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems, letters_of
from breezed_protocol.parts import Source

ALL_SENTENCES = 300  # Of a longer source, a claim is compared only with the likeliest,
LIKELIEST = 60  # which are this many and their neighbours.
SENTENCE_CHARS = 1500  # Longer text with no full stop is data, and is cut.

_STRUCK = regex(r"~~[^~\n]{1,500}~~ ?")
_WRAPPED = regex(r"(?<=[\w,])\n(?=[a-z])")  # A text file's line that ends in mid-sentence.
# A line that may give the scale of the table below it, as "millions of people" in prose does not.
_SCALE_NOTE = regex(r"\([^()]{1,100}\)|^.{1,40}$|\b[^.,()]{1,40}:$")
_LARGE_SUM = regex(rf"\d{AFTER_A_FIGURE.pattern}", re.I)
_MARKUP = regex(r"^\s*(?:#{1,6}|[-*+>]) ")


class Sentence:
    """A sentence or a table's row."""

    def __init__(self, reading: "Reading", at: int, text: str, locator: str) -> None:
        self.reading, self.n, self.at = reading, reading.source.n, at
        self.text, self.locator = text, locator
        self.grid: Grid | None = None
        self.line = 0  # Of a row, in its grid.

    @cached_property
    def statement(self) -> str:
        """What it says: a row with its columns' names, and nothing that is struck out."""
        if not self.grid or self.line < self.grid.depth:
            return _STRUCK.sub("", self.text)
        return _STRUCK.sub("", self.grid.statement(self.line))

    @cached_property
    def facts(self) -> Facts:
        return facts(self.statement, language_within(self.statement, self.reading.language))

    @cached_property
    def stems(self) -> set[str]:
        return set(self.facts.stems)


class Reading:
    """One source, read once for all the claims of an answer."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problem = f"it was not read: {source.problem}" if source.problem else ""

    @cached_property
    def stems(self) -> set[str]:
        return {*self._index, *self.heading.stems}

    @cached_property
    def heading(self) -> Facts:
        return facts(f"{self.source.title}. {self.source.date or ''}", self.language)

    @cached_property
    def language(self) -> str:
        return language_of(self.sample)

    @cached_property
    def sample(self) -> str:
        """Enough of its text to tell the language."""
        return " ".join(text[:SAMPLE_CHARS] for text in self.source.passages[:20])[:SAMPLE_CHARS]

    @cached_property
    def sentences(self) -> list[Sentence]:
        found: list[Sentence] = []
        scale = ""
        # It decides the decimal mark of a table, in which "de" or "van" alone must not.
        language = self.language if is_plainly_foreign(self.sample) else ENGLISH
        placed = zip_longest(self.source.passages, self.source.locators or (), fillvalue="")
        for passage, locator in placed:
            for text, grid in _sentences(passage, language):
                found.append(sentence := Sentence(self, len(found), text, locator))
                if grid:
                    sentence.grid, sentence.line = grid, len(grid.rows)
                    grid.rows.append([_STRUCK.sub("", cell) for cell in cells_of(text)])
                    if not sentence.line:
                        grid.title, scale = scale, ""
                        grid.caption = next((own.text for own in found[-2:-1] if not own.grid), "")
                else:
                    scale = next(filter(scale_of, _SCALE_NOTE.findall(text)), scale)
        return found

    @cached_property
    def _letters(self) -> str:
        return letters_of(" ".join([self.source.title, *self.source.passages]))

    @cached_property
    def has_large_sums(self) -> bool:
        """Whether its prose speaks of millions, so that a table which names no scale may too."""
        return any(map(_LARGE_SUM.search, self.source.passages))

    def has_verbatim(self, pieces: Iterable[str]) -> bool:
        """Whether it has the words of each of these pieces of a quotation, in their order."""
        return all(own in self._letters for own in map(letters_of, pieces) if own.strip())

    def near(self, claim: Facts) -> list[Sentence]:
        """The sentences that may bear on a claim, in order."""
        if len(self.sentences) <= ALL_SENTENCES:
            return self.sentences
        best = {
            own.at + step for own in self.holding(content_stems(claim.text)) for step in (-1, 0, 1)
        }
        return [self.sentences[at] for at in sorted(best) if 0 <= at < len(self.sentences)]

    def holding(self, stems: Iterable[str]) -> list[Sentence]:
        """The sentences that have most of these words, the rarer ones counting for more."""
        scores: Counter[int] = Counter()
        for stem in sorted(set(stems)):
            holding = self._index.get(stem, ())
            scores.update(dict.fromkeys(holding, len(self.sentences) // max(1, len(holding))))
        return [self.sentences[at] for at, _ in scores.most_common(LIKELIEST)]

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for sentence in self.sentences:
            for stem in set(content_stems(sentence.statement)):
                index.setdefault(stem, []).append(sentence.at)
        return index


def _sentences(passage: str, language: str) -> Iterator[tuple[str, Grid | None]]:
    """Each sentence, and each row with its table."""
    lines = [line.strip() for line in _WRAPPED.sub(" ", passage).split("\n")]
    grid = None
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        is_narrow = line.count("|") <= MOST_COLUMNS
        if "|" not in line or not is_narrow:
            grid = None
        if is_rule(following) and is_narrow:
            grid = Grid(cells_of(line), language)
        elif is_rule(line):
            continue
        elif grid or (is_narrow and line.startswith("| ") and line.endswith(" |")):
            yield line, (grid := grid or Grid([], language))
        else:
            for sentence in split_sentences(_MARKUP.sub("", line), language_within(line, language)):
                pieces = range(0, len(sentence), SENTENCE_CHARS)
                yield from ((sentence[at : at + SENTENCE_CHARS].strip(), None) for at in pieces)
