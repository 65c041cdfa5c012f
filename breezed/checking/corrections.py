"""Corrects a sentence with its source's own figure, date or name. No language model is asked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking.checker import Checker
from breezed.checking.citations import Mark, marks_of
from breezed.checking.claims import Claim, claims
from breezed.checking.reading import Reading
from breezed.documents.figures import is_year
from breezed.patterns import regex
from breezed.text.differences import Change, Span, changes, tokens_of
from breezed.text.facts import facts
from breezed_protocol.parts import Difference

MOST_TRIES = 5  # For one sentence. Each is a check of its own.
MOST_TOKENS = 6  # Of a name or a date.
_ARTICLE = regex(r"an? ")
_NUMBER = regex(r"\d+(?:[.,'’ \xa0\u202f]\d{3})*(?:[.,]\d+)?")


class Corrector(NamedTuple):
    """Holds a correction to the same check as the sentence that it is for."""

    readings: Mapping[int, Reading]
    checker: Checker
    question: str = ""

    async def swap(self, claim: Claim, marks: list[Mark]) -> None:
        """Give the marks of a faulty sentence their suggestion, if a swap mends it."""
        if not is_faulty(marks):
            return
        waiting, tried = await trio.to_thread.run_sync(_swaps, claim, marks), {claim.text}
        while waiting and len(tried) <= MOST_TRIES:
            if (text := waiting.pop(0)) not in tried:
                tried.add(text)
                again = await self.offer(claim, marks, text)
                if _passes(again, claim):
                    return
                # It may have had two mistakes.
                waiting += await trio.to_thread.run_sync(_swaps, reworded(claim, text), again)

    async def offer(self, claim: Claim, marks: list[Mark], text: str) -> list[Mark]:
        """Make this wording the suggestion if it passes. Returns its own marks."""
        if await trio.to_thread.run_sync(_is_about_another_thing, claim, text):
            return []
        again = await self.judge(claim, text)
        for mark in marks if _passes(again, claim) else ():
            if mark.citation.reason in ("contradicted", "not-stated"):
                mark.citation = replace(mark.citation, suggestion=text)
        return again

    async def judge(self, claim: Claim, text: str) -> list[Mark]:
        """The marks of another wording, in the claim's place."""
        return await marks_of(
            reworded(claim, text), self.readings, self.checker, question=self.question, strict=True
        )


def reworded(claim: Claim, text: str) -> Claim:
    quotes = tuple(quote for own in claims(text) for quote in own.quotes)
    # The middle of a long quotation has no marks of its own.
    is_all_quoted = not quotes and any(2 * len(own) > len(claim.text) for own in claim.quotes)
    return replace(claim, text=text, quotes=(text,) if is_all_quoted else quotes, is_a_fact=True)


def is_faulty(marks: Sequence[Mark]) -> bool:
    """Whether a sentence wants a correction. It does not where any source bears it out."""
    reasons = {mark.citation.reason for mark in marks if mark.citation.quote}
    is_supported = any(mark.citation.verdict == "supported" for mark in marks)
    is_corrected = any(mark.citation.suggestion for mark in marks)
    return bool(reasons & {"contradicted", "not-stated"}) and not (is_supported or is_corrected)


def _passes(marks: Sequence[Mark], old: Claim) -> bool:
    """Whether a source bears a correction out, and none contradicts it or has the old figure."""
    citations = [mark.citation for mark in marks]
    others = (dispute.differs for own in citations for dispute in own.disputed or ())
    is_opposed = any(own.reason == "contradicted" for own in citations) or any(
        not own or (own.source in old.text and own.claim not in old.text) for own in others
    )
    return any(own.verdict == "supported" for own in citations) and not is_opposed


def _swaps(claim: Claim, marks: Sequence[Mark]) -> list[str]:
    """The likeliest first."""
    found: list[str] = []
    for mark in sorted(marks, key=lambda mark: mark.citation.reason != "contradicted"):
        if mark.citation.reason not in ("contradicted", "not-stated"):
            continue
        quoted = mark.judgement.quoted if mark.judgement else []
        theirs = next((own for own in quoted if own.n == mark.citation.n and not own.grid), None)
        if theirs:
            found += _aligned(claim, theirs.statement, theirs.facts.language)
        if mark.citation.differs:
            found += _named(claim.text, mark.citation.differs)
    return found


def _aligned(claim: Claim, sentence: str, language: str) -> Iterator[str]:
    """Swaps of one fact that stands between the same words in both."""
    for old, new in _swapped_facts(claim.text, claim.language, sentence, language)[:MOST_TRIES]:
        yield claim.text[: old[0]] + sentence[slice(*new)] + claim.text[old[1] :]


def _swapped_facts(text: str, language: str, other: str, its_language: str) -> list[Change]:
    ours, theirs = _facts_in(text, language), _facts_in(other, its_language)
    return [
        change
        for change in changes(text, other)
        if _is_a_fact(change.old, text, ours) and _is_a_fact(change.new, other, theirs)
    ]


def _is_a_fact(span: Span, text: str, known: list[Span]) -> bool:
    article = _ARTICLE.match(text, *span)  # It goes by the word after it.
    start = article.end() if article else span[0]
    tokens = [(start + a, start + b) for a, b in tokens_of(text[start : span[1]])]
    telling = [(a, b) for a, b in tokens if text[a].isalnum()]
    are_facts = (
        text[a].isupper() or text[a].isdigit() or any(c <= a and b <= d for c, d in known)
        for a, b in telling
    )
    return 0 < len(tokens) <= min(MOST_TOKENS, 2 * len(telling)) and all(are_facts)


def _is_about_another_thing(claim: Claim, text: str) -> bool:
    """Whether its name or its year has changed along with another fact. The old sentence may then
    be true as well, of its own subject.
    """
    swapped = _swapped_facts(claim.text, claim.language, text, claim.language)
    gone = [claim.text[slice(*change.old)] for change in swapped]
    return len(gone) > 1 and any(is_year(own) or own[0].isupper() for own in gone)


def _facts_in(text: str, language: str) -> list[Span]:
    """Its figures and dates, which may be words with no capital."""
    said = facts(text, language)
    spans = [*(own.span for own in said.amounts), *(own.span for own in said.dates)]
    return spans if len(said.text) == len(text) else []


def _named(text: str, differs: Difference) -> Iterator[str]:
    """Swaps of the words that the check found to differ. The digits alone keep the text's style."""
    old, new = differs.claim, differs.source.rpartition(": ")[2]  # A cell comes with its name.
    if not (old and new):
        return
    numbers = [_NUMBER.findall(own) for own in (old, new)]
    is_one_figure = len(numbers[0]) == len(numbers[1]) == 1
    wordings = [old.replace(numbers[0][0], numbers[1][0])] if is_one_figure else []
    whole = rf"(?<![A-Za-z\d])(?<!\d[.,]){re.escape(old)}(?![A-Za-z\d]|[.,]\d)"
    for place in list(re.finditer(whole, text))[:2]:
        for wording in [*wordings, new]:
            yield text[: place.start()] + wording + text[place.end() :]
