"""The choke point: the only way for retrieved text to reach a prompt."""

from collections.abc import Sequence
from itertools import accumulate

import msgspec

from breezed.evidence import rank
from breezed.evidence.contain import contain, contain_line
from breezed.evidence.document import Evidence
from breezed.evidence.facts import facts
from breezed.evidence.units import LONGEST, Unit, cut
from breezed.evidence.words import words
from breezed_protocol.parts import Source

TITLE_CHARS = 120
DUPLICATE_OVERLAP = 0.8
RELEVANCE_FLOOR = 0.12  # Of the best score. Text below it only distracts a small model.
MISSES = 60  # Units in a row that do not fit, after which the budget counts as full.
PAGE_LABEL_CHARS = len("(page 500) ")


class Block(msgspec.Struct, frozen=True):
    sources: list[Source]

    @property
    def text(self) -> str:
        entries = (
            "\n".join([f"[{source.n}] {source.title}" + (f" ({source.date})" if source.date else ""), *source.passages])
            for source in self.sources
        )
        return "<sources>\n" + "\n\n".join(entries) + "\n</sources>"


def pack(question: str, evidence: Sequence[Evidence], budget: int) -> Block:
    """The passages that best answer the question, at most `budget` characters of them, as numbered sources."""
    longest = max(40, min(LONGEST, budget - PAGE_LABEL_CHARS - 1))
    documents = [(contain_line(item.title, TITLE_CHARS), cut(contain(item.text), longest)) for item in evidence]
    scores = rank.score(question, documents)
    places = [(document, index) for document, (_, units) in enumerate(documents) for index in range(len(units))]
    first = [0, *accumulate(len(units) for _, units in documents)]

    floor = max(scores, default=0) * RELEVANCE_FLOOR
    relevant = sorted((at for at, value in enumerate(scores) if value > floor), key=scores.__getitem__, reverse=True)
    # What the user pointed at comes in at least by its opening, and fills what relevant text leaves.
    named = [document for document, item in enumerate(evidence) if item.whole and documents[document][1]]
    openings = [first[document] for document in named if not any(scores[first[document] : first[document + 1]])]
    all_fits = sum(len(item.text) for item in evidence) <= budget
    fillers = named if (relevant or named) and not all_fits else range(len(documents))
    rest = [at for document in fillers for at in range(first[document], first[document + 1])[: budget // 10]]
    rest.sort(key=lambda at: places[at][1])

    choice = _Choice([units for _, units in documents], set(named), budget)
    for candidates in (openings, relevant, rest):
        choice.take_from([places[at] for at in candidates])

    sources = []
    for n, (document, chosen) in enumerate(choice.chosen.items(), 1):
        item, (title, units) = evidence[document], documents[document]
        date = contain_line(item.date, 10) or None
        sources.append(Source(n, title or "Untitled", item.url, _passages(units, sorted(chosen)), date))
    return Block(sources)


def joined(packed: Sequence[Sequence[Source]]) -> tuple[Block, list[Block]]:
    """The sources of several blocks under one numbering: all together, and each block again."""
    merged: dict[str, Source] = {}
    blocks = []
    for sources in packed:
        blocks.append(Block([]))
        for source in sources:
            whole = merged.setdefault(
                source.url or source.title, msgspec.structs.replace(source, n=len(merged) + 1, passages=[])
            )
            passages = [contain(passage) for passage in source.passages]  # They were stored, and may be imported.
            whole.passages += [passage for passage in passages if passage not in whole.passages]
            blocks[-1].sources.append(msgspec.structs.replace(whole, passages=passages))
    return Block(list(merged.values())), blocks


class _Choice:
    def __init__(self, documents: list[list[Unit]], verbatim: set[int], budget: int) -> None:
        """In the user's own `verbatim` documents, such as a diff, what nearly repeats is the point."""
        self.chosen: dict[int, set[int]] = {}  # By document, the best one first.
        self._documents, self._verbatim, self._left = documents, verbatim, budget
        self._said: list[_Gist] = []

    def take_from(self, candidates: list[tuple[int, int]]) -> None:
        misses = 0
        for document, index in candidates:
            if index not in self.chosen.get(document, ()):
                misses = 0 if self._take(document, index) else misses + 1
                if misses > MISSES * (1 + self._left // LONGEST):
                    return

    def _take(self, document: int, index: int) -> bool:
        units, chosen = self._documents[document], self.chosen.get(document, set())
        wanted = {index, units[index].needs} - {-1} - chosen
        cost = sum(len(units[at].text) + 1 + PAGE_LABEL_CHARS * bool(units[at].page) for at in wanted)
        if cost > self._left:
            return False
        said = _Gist(units[index].text)
        if document not in self._verbatim and (not said.words or any(map(said.repeats, self._said))):
            return False
        self._said.append(said)
        self._left -= cost
        self.chosen[document] = chosen | wanted
        return True


class _Gist:
    def __init__(self, text: str) -> None:
        self.text, self.words = text, set(words(text))

    def repeats(self, earlier: "_Gist") -> bool:
        """Two sources that differ in a figure, a name or a negation are both worth having, and so are two rows."""
        new = self.words - earlier.words
        if len(new) > len(self.words) * (1 - DUPLICATE_OVERLAP) or any(word[0].isdigit() for word in new):
            return False
        if self.text == earlier.text or " | " in self.text:
            return self.text == earlier.text
        own, theirs = facts(self.text), facts(earlier.text)
        named = (own.names | {own.opener}) - {""}
        return named <= set(theirs.stems) and own.calendar <= theirs.calendar and len(own.denied) == len(theirs.denied)


def _passages(units: list[Unit], chosen: list[int]) -> list[str]:
    passages: list[str] = []
    previous = None
    for index in chosen:
        unit = units[index]
        if previous == index - 1 and units[index - 1].page == unit.page:
            passages[-1] += "\n" + unit.text if unit.starts_line else unit.text
        else:
            passages.append(f"(page {unit.page}) {unit.text}" if unit.page else unit.text)
        previous = index
    # Cutting and joining can bring a marker to the start of a line, so what leaves is contained once more.
    return [text for passage in passages if (text := contain(passage.strip()).strip())]
