"""A source as the sentences that a claim is compared with."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

from breezed.documents.writing import cells_of, is_rule
from breezed.patterns import regex
from breezed.text.facts import Facts, facts
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed_protocol.parts import Source

ALL_SENTENCES = 300  # Of a longer source, a claim is compared only with the likeliest,
LIKELIEST = 60  # which are this many and their neighbours.
SENTENCE_CHARS = 1500  # Longer text with no full stop is data, and is cut.

_STRUCK = regex(r"~~[^~\n]{1,500}~~ ?")
_WRAPPED = regex(r"(?<=[\w,])\n(?=[a-z])")  # A text file's line that ends in mid-sentence.
_MARKUP = regex(r"^\s*(?:#{1,6}|[-*+>]) ")


class Sentence:
    """A sentence or a table's row."""

    def __init__(self, n: int, at: int, text: str, locator: str, cells: dict[str, str]) -> None:
        self.n, self.at, self.text, self.locator = n, at, text, locator
        self.cells = cells  # Of a row, by the name of their column.

    @cached_property
    def statement(self) -> str:
        """What it says: a row with its columns' names, and nothing that is struck out."""
        named = (f"{name}: {cell}" if name else cell for name, cell in self.cells.items() if cell)
        return _STRUCK.sub("", ", ".join(named) + "." if self.cells else self.text)

    @cached_property
    def facts(self) -> Facts:
        return facts(self.statement)

    @cached_property
    def stems(self) -> set[str]:
        return set(self.facts.stems)


class Reading:
    """One source, read once for all the claims of an answer."""

    def __init__(self, source: Source, problem: str = "") -> None:
        self.source, self.problem = source, problem  # With a problem, it could not be read.

    @cached_property
    def stems(self) -> set[str]:
        return {*self._index, *self.heading.stems}

    @cached_property
    def heading(self) -> Facts:
        return facts(f"{self.source.title}. {self.source.date or ''}")

    @cached_property
    def sentences(self) -> list[Sentence]:
        found: list[Sentence] = []
        placed = zip_longest(self.source.passages, self.source.locators or (), fillvalue="")
        for passage, locator in placed:
            for text, cells in _sentences(passage):
                found.append(Sentence(self.source.n, len(found), text, locator, cells))
        return found

    def near(self, claim: Facts) -> list[Sentence]:
        """The sentences that may bear on a claim, in order."""
        if len(self.sentences) <= ALL_SENTENCES:
            return self.sentences
        scores: Counter[int] = Counter()
        for stem in set(content_stems(claim.text)):
            holding = self._index.get(stem, ())
            scores.update(dict.fromkeys(holding, len(self.sentences) // max(1, len(holding))))
        best = {at + step for at, _ in scores.most_common(LIKELIEST) for step in (-1, 0, 1)}
        return [self.sentences[at] for at in sorted(best) if 0 <= at < len(self.sentences)]

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for sentence in self.sentences:
            for stem in set(content_stems(sentence.statement)):
                index.setdefault(stem, []).append(sentence.at)
        return index


def _sentences(passage: str) -> Iterator[tuple[str, dict[str, str]]]:
    lines = [line.strip() for line in _WRAPPED.sub(" ", passage).split("\n")]
    header: list[str] = []
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        if "|" not in line:
            header = []
        if is_rule(following):
            header = cells_of(line)
        elif header and not is_rule(line):
            yield line, dict(zip(header, cells_of(line), strict=False))
        elif not is_rule(line):
            for sentence in split_sentences(_MARKUP.sub("", line)):
                pieces = range(0, len(sentence), SENTENCE_CHARS)
                yield from ((sentence[at : at + SENTENCE_CHARS].strip(), {}) for at in pieces)
