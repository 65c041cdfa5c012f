"""Compares each sentence of an answer with its sources. This compares wording: it does not prove truth."""

import re
from collections.abc import Sequence

import msgspec

from breezed.evidence.claims import Claim, claims
from breezed.evidence.facts import Facts, facts
from breezed.evidence.sentences import split_sentences
from breezed_protocol.parts import Citation, Source

SUPPORTED = 0.6  # The share of a claim's words that its source must hold,
MISSING_WORDS = 5  # and the most that it may lack.
ADDED = 0.75  # More is asked where the model cited nothing.
ADDED_MIN_WORDS = 3
QUOTE_SENTENCES = 3
ELSEWHERE = 0.5  # What a word is worth that is in the source, but not in the sentences that best match the claim.
MAX_CLAIMS = 400

_ATTRIBUTION = re.compile(
    r"\b(?:according to|based on|as (?:stated|mentioned|reported) in) (?:the |this |these )?(?:provided |given )?"
    r"(?:sources?|text|page|article|document|information)\b|\bthe (?:sources?|page|article) (?:says?|states?)\b",
    re.I,
)


class _Sentence(msgspec.Struct, frozen=True):
    n: int
    text: str
    facts: Facts
    stems: set[str]


class Match(msgspec.Struct, frozen=True):
    share: float
    missing: int
    conflict: bool  # A number, date, name or negation differs.
    quoted: list[_Sentence]

    @property
    def supported(self) -> bool:
        return not self.conflict and self.share >= SUPPORTED and self.missing <= MISSING_WORDS


def check(answer: str, sources: Sequence[Source], *, add: bool = True) -> list[Citation]:
    """One citation for each sentence and source that it cites; with `add`, sources for uncited sentences too."""
    read = {source.n: _Reading(source) for source in sources}
    citations: list[Citation] = []
    for claim in claims(answer)[:MAX_CLAIMS]:
        said = facts(_ATTRIBUTION.sub(" ", claim.text))
        if claim.cites:
            citations += _verdicts(claim, said, read)
        elif (
            add and read and len(set(said.stems)) + len(said.amounts) >= ADDED_MIN_WORDS and claim.text[-1] not in "?:"
        ):
            matches = {n: compare(said, [reading]) for n, reading in read.items()}
            n, best = max(matches.items(), key=lambda item: (item[1].supported, item[1].share))
            if best.supported and best.share >= ADDED:
                citations.append(Citation(n, claim.text, "supported", _quote(best, n), added=True))
    return citations


def _verdicts(claim: Claim, said: Facts, read: dict[int, "_Reading"]) -> list[Citation]:
    known = [read[n] for n in claim.cites if n in read]
    together = compare(said, known) if len(known) > 1 else None
    citations = []
    for n in claim.cites:
        if n not in read:
            citations.append(Citation(n, claim.text, "unknown-source"))
            continue
        match = compare(said, [read[n]])
        # A sentence may take one half from each of two sources.
        if not match.supported and together and together.supported and _quote(together, n):
            match = together
        citations.append(Citation(n, claim.text, "supported" if match.supported else "unsupported", _quote(match, n)))
    return citations


class _Reading:
    def __init__(self, source: Source) -> None:
        lines = (line for passage in source.passages for line in passage.split("\n"))
        texts = [text.strip() for line in lines for text in split_sentences(line)]
        self.sentences = [_Sentence(source.n, text, said := facts(text), set(said.stems)) for text in texts if text]
        self.heading = facts(f"{source.title}. {source.date or ''}")
        self.stems = set(self.heading.stems).union(*(sentence.stems for sentence in self.sentences))


def compare(claim: Facts, readings: list[_Reading]) -> Match:
    wanted = set(claim.stems)
    sentences = [sentence for reading in readings for sentence in reading.sentences]
    everywhere = set[str]().union(*(reading.stems for reading in readings))
    quoted = _best_sentences(claim, sentences)
    headings = [reading.heading for reading in readings]
    near = [*headings, *(sentence.facts for sentence in quoted)]
    found = wanted & set[str]().union(*(part.stems for part in near))
    amounts = [amount for amount in claim.amounts if not amount.idiom]
    counted = sum(any(amount.matches(other) for part in near for other in part.amounts) for amount in amounts)
    credit = len(found) + ELSEWHERE * len(wanted & everywhere - found) + counted
    conflict = (
        counted < len(amounts)
        or not claim.calendar <= set[str]().union(*(part.calendar for part in near))
        or not claim.names <= everywhere
        or (bool(quoted) and _negation_differs(claim, quoted))
    )
    return Match(credit / max(1, len(wanted) + len(amounts)), len(wanted - everywhere), conflict or not quoted, quoted)


def _best_sentences(claim: Facts, sentences: list[_Sentence]) -> list[_Sentence]:
    """Greedily, the few sentences that cover most of the claim."""
    stems, amounts, chosen = set(claim.stems), list(claim.amounts), list[_Sentence]()

    def gain(sentence: _Sentence) -> float:
        numbers = sum(any(amount.matches(other) for other in sentence.facts.amounts) for amount in amounts)
        shared = len(sentence.stems.intersection(claim.stems))
        new = len(stems & sentence.stems)
        # A number counts only in a sentence about the same thing, or any figure on the page would do.
        on_topic = (new or shared >= 2) if chosen else (shared or not claim.stems)
        return new + numbers + shared / 100 if on_topic else 0

    while sentences and len(chosen) < QUOTE_SENTENCES and gain(best := max(sentences, key=gain)) >= 1:
        chosen.append(best)
        stems -= best.stems
        amounts = [amount for amount in amounts if not any(amount.matches(other) for other in best.facts.amounts)]
    return chosen


def _negation_differs(claim: Facts, quoted: list[_Sentence]) -> bool:
    if claim.denied:
        affirmed = set[str]().union(*(sentence.stems for sentence in quoted))
        return not any(s.facts.denied for s in quoted) and any(
            denied & affirmed or not denied for denied in claim.denied
        )
    return any(denied and len(denied.intersection(claim.stems)) * 2 > len(denied) for denied in quoted[0].facts.denied)


def _quote(match: Match, n: int) -> str | None:
    return " … ".join(sentence.text for sentence in match.quoted if sentence.n == n) or None
