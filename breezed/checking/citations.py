"""From a sentence and the sources to its citations: which source is asked, and what is reported."""

import re
from collections.abc import Mapping, Sequence

import msgspec
import trio
from msgspec.structs import replace

from breezed.checking import quoting, wording
from breezed.checking.checker import Checker
from breezed.checking.claims import Claim
from breezed.checking.examining import examine
from breezed.checking.judgement import Judgement
from breezed.checking.reading import Reading
from breezed.checking.statement import MOST_FIGURES, Statement
from breezed.documents.figures import doubted
from breezed.patterns import regex
from breezed.text.language import ENGLISH
from breezed_protocol.parts import Citation, Dispute, Source

LEAST_WORDS = 3  # An uncited sentence with fewer says too little to be a claim.
ADDED_SHARE = 0.7  # More of its words are asked of a sentence that cites nothing.
DOUBTED_SHARE = 0.6  # Lower, since the fact that differs is itself missing from the share.
ON_TOPIC_SHARE = 0.3
LIKELY_SOURCES = 4  # That an uncited sentence is compared with, and that may dispute one.
MOST_DISPUTES = 3
NO_SOURCE = "there is nothing to check it against"
HARD_TO_READ = "the figure was hard to recognise in the picture"
TOO_MANY_FIGURES = f"it has over {MOST_FIGURES} figures"
ABSENCE = "no passage can show that something is missing from the sources"
# Such a sentence repeats the question, and so has the words of the very passage that answers it.
_SAYS_IT_IS_ABSENT = regex(
    r"\b(?:sources?|texts?|passages?|excerpts?|results|information)(?: provided| given| above)?"
    r" (?:do|does|did)(?: not|n['’]t) (?:\w+ly )?(?:mention|say|state|specify|provide|contain|give)"
    r"|\b(?:not|no \w+) (?:\w+ ){0,2}in the (?:provided |given )?(?:sources?|texts?|passages?)\b",
    re.I,
)
# The checking model cannot tell these from claims.
_PLEASANTRY = regex(
    r"(?i)\W*(?:if you\D{0,80}?)?(?:please |just )?"
    r"(?:let me know|feel free to (?:ask|reach|let)|(?:I )?hope (?:this|that|it) helps)"
    r"[^\d,;:]{0,80}$"
)


class Mark(msgspec.Struct):
    """A citation, and how it was come to."""

    citation: Citation
    judgement: Judgement | None = None

    @property
    def is_doubt(self) -> bool:
        return self.citation.added and self.citation.verdict != "supported"


def citations_and_doubts(marks: Sequence[Mark]) -> tuple[list[Citation], list[Citation]]:
    """The two lists in which an answer's verdicts are sent."""
    citations = [mark.citation for mark in marks if not mark.is_doubt]
    return citations, [mark.citation for mark in marks if mark.is_doubt]


async def marks_of(
    claim: Claim,
    readings: Mapping[int, Reading],
    checker: Checker,
    *,
    question: str = "",
    add: bool = True,
    strict: bool = False,
) -> list[Mark]:
    """One for each source that it cites. With `add`, one too if it cites none and may need one.

    An answer's small talk is passed over. With `strict`, only a question or a fragment is.
    """
    if not (claim.cites or add) or _PLEASANTRY.match(claim.text):
        return []
    if says_it_is_absent(claim.text) and not strict:
        return [_unchecked(claim, n, ABSENCE) for n in claim.cites if n in readings]
    said = await trio.to_thread.run_sync(Statement.of, claim, question, abandon_on_cancel=True)
    if len(said.facts.amounts) > MOST_FIGURES:
        numbers = claim.cites or ((0,) if strict else ())
        return [_unchecked(claim, n, TOO_MANY_FIGURES) for n in numbers]
    if claim.cites:
        found = await _cited(claim, said, readings, checker)
    else:
        found = await _uncited(claim, said, list(readings.values()), checker, strict)
    if claim.quotes:
        found = await trio.to_thread.run_sync(_held_to_its_quotes, claim, found, readings)
    await _add_disputes(said, found, readings, checker)
    return found


async def add_disputes(
    claim: Claim, marks: list[Mark], readings: Mapping[int, Reading], checker: Checker
) -> None:
    """Note on a supported claim which of these sources have another figure."""
    said = await trio.to_thread.run_sync(Statement.of, claim, abandon_on_cancel=True)
    await _add_disputes(said, marks, readings, checker)


async def _add_disputes(
    said: Statement, marks: list[Mark], readings: Mapping[int, Reading], checker: Checker
) -> None:
    cited = (mark.citation for mark in marks if not mark.citation.through)
    supporting = [citation for citation in cited if citation.verdict == "supported"]
    numbers = {citation.n for citation in supporting}
    others = [own for n, own in readings.items() if n not in numbers and not own.problem]
    if supporting and said.facts.amounts and others:
        supporting[0].disputed = await _disputes(said, others, checker) or None


def _held_to_its_quotes(
    claim: Claim, marks: list[Mark], readings: Mapping[int, Reading]
) -> list[Mark]:
    """To say the same in other words is not enough within quotation marks."""
    supported = [mark for mark in marks if mark.citation.verdict == "supported"]
    sources = [readings[mark.citation.n] for mark in supported]
    if not (supported and (misquoted := quoting.not_in(claim.quotes, sources))):
        return marks
    for mark in supported:
        mark.citation = quoting.doubted(mark.citation, misquoted, claim.language, sources)
    return marks


def says_it_is_absent(text: str) -> bool:
    """Whether a model says here that its sources do not tell."""
    return bool(_SAYS_IT_IS_ABSENT.search(text))


async def _cited(
    claim: Claim, said: Statement, readings: Mapping[int, Reading], checker: Checker
) -> list[Mark]:
    known = [readings[n] for n in claim.cites if n in readings and not readings[n].problem]
    alone = {reading.source.n: await checker.judge(said, [reading]) for reading in known}
    together = None
    singly = (_mark(claim, readings[n].source, own).citation for n, own in alone.items())
    bearer = next((citation.n for citation in singly if citation.verdict == "supported"), None)
    # A sentence may take one half from each of two sources.
    if len(known) > 1 and not bearer:
        together = await checker.judge(said, known)
    found = []
    for n in claim.cites:
        if n not in readings:
            found.append(Mark(Citation(n, claim.text, "unknown-source")))
        elif n not in alone:
            found.append(_unchecked(claim, n, readings[n].problem))
        elif bearer and alone[n].reason and _is_only_beside_it(alone[n]):
            found.append(Mark(Citation(n, claim.text, "supported", through=bearer)))
        else:
            adds_to_it = together and together.is_supported and together.quote(n)
            judgement = (
                together if together and adds_to_it and not alone[n].is_supported else alone[n]
            )
            found.append(_mark(claim, readings[n].source, judgement))
    return found


def _is_only_beside_it(judgement: Judgement) -> bool:
    """Whether a source speaks of the claim's subject, and has nothing against the claim."""
    return judgement.reason != "contradicted" and judgement.share > 0


async def _uncited(
    claim: Claim, said: Statement, readings: list[Reading], checker: Checker, strict: bool
) -> list[Mark]:
    size = len(set(said.facts.stems)) + len(said.facts.amounts)
    least = LEAST_WORDS - 1 if strict else LEAST_WORDS
    if not claim.is_a_fact and (size < least or claim.text[-1] in "?:？："):
        return []
    readable = [reading for reading in readings if not reading.problem]
    if not readable:
        return [_unchecked(claim, 0, NO_SOURCE)] if strict else []
    likely, best = await trio.to_thread.run_sync(_likeliest, said, readable, abandon_on_cancel=True)
    n, language = likely[0].source.n, said.facts.language
    is_a_fact = bool(said.facts.amounts or said.facts.names)
    is_translated = language != likely[0].language and is_a_fact
    if not strict and best.share < ON_TOPIC_SHARE and not is_translated:
        return []
    # A stray page in another language is no reason to fetch a model for it.
    said = replace(said, may_fetch=strict or language != ENGLISH)
    judgement = await checker.judge(said, likely[:1])
    if not judgement.is_supported and likely[1:]:
        together = await checker.judge(said, likely)
        if together.is_supported and together.quoted:
            n, judgement = together.quoted[0].n, together
        elif together.reason != "contradicted":  # Another source brings the fact that differs.
            judgement = together if judgement.reason == "contradicted" else judgement
    source = next(reading.source for reading in likely if reading.source.n == n)
    if judgement.is_supported:
        is_close = (
            strict or judgement.by != "wording" or judgement.share >= ADDED_SHARE or judgement.cells
        )
        return [_mark(claim, source, judgement)] if is_close else []
    is_changed = judgement.reason == "contradicted" and (
        judgement.by != "wording"
        or judgement.share >= DOUBTED_SHARE
        or best.conflict
        or judgement.cells
    )
    is_invented = judgement.reason == "not-stated" and best.is_altered and claim.text[-1] != "!"
    is_invented = is_invented and (judgement.by != "wording" or judgement.share >= DOUBTED_SHARE)
    # The reader must not take a figure that nothing could check for one that was found in order.
    is_unread = judgement.reason == "unchecked" and bool(said.facts.amounts)
    is_marked = strict or is_changed or is_invented or is_unread
    return [_mark(claim, source, judgement)] if is_marked else []


def likeliest_source(claim: Claim, readings: Sequence[Reading]) -> int:
    """The number of the one that has most of its words, in their order."""
    return _likeliest(Statement.of(claim), readings)[0][0].source.n


def _likeliest(said: Statement, readings: Sequence[Reading]) -> tuple[list[Reading], wording.Match]:
    """The few sources that have most of its words, the best first, and how well that one does."""
    stems = set(said.facts.stems)
    few = sorted(readings, key=lambda reading: -len(stems & reading.stems))[:LIKELY_SOURCES]
    matches = {reading: wording.compare(said.facts, [reading]) for reading in few}
    few.sort(
        key=lambda r: (matches[r].supported, matches[r].share + matches[r].cohesion), reverse=True
    )
    return few, matches[few[0]]


async def _disputes(said: Statement, others: list[Reading], checker: Checker) -> list[Dispute]:
    """Sources that have another figure for the same thing and time, and nowhere the claim's."""

    def suspects() -> list[Reading]:
        cases = (examine(said, [reading]) for reading in _likeliest(said, others)[0])
        return [case.readings[0] for case in cases if case.has_one_other_figure][:MOST_DISPUTES]

    disputes = []
    said = replace(said, may_fetch=False)
    for reading in await trio.to_thread.run_sync(suspects, abandon_on_cancel=True):
        judgement = await checker.judge(said, [reading])
        if judgement.reason == "contradicted":
            disputes.append(Dispute(reading.source.n, judgement.quoted[0].text, judgement.differs))
    return disputes


def _mark(claim: Claim, source: Source, judgement: Judgement) -> Mark:
    n = source.n
    if source.recognised and _rests_on_a_doubt(claim, judgement):
        judgement = replace(judgement, reason="unchecked", differs=None, cause=HARD_TO_READ)
    citation = Citation(
        n,
        claim.text,
        "supported" if judgement.is_supported else "unsupported",
        judgement.quote(n),
        added=not claim.cites,
        reason=judgement.reason,
        by=judgement.by,
        differs=judgement.differs,
        locator=next((s.locator for s in judgement.quoted if s.n == n), None) or None,
        cause=judgement.cause,
        table=judgement.table(n),
    )
    return Mark(citation, judgement)


def _rests_on_a_doubt(claim: Claim, judgement: Judgement) -> bool:
    """Whether the figure that bears the claim out, or contradicts it, was hard to recognise."""
    figures = set(map(_digits, doubted(own.text for own in judgement.quoted))) - {""}
    decisive = judgement.differs.source if judgement.differs else claim.text
    is_judged = judgement.is_supported or judgement.differs is not None
    return is_judged and not figures.isdisjoint(map(_digits, decisive.split()))


def _digits(word: str) -> str:
    return "".join(filter(str.isdecimal, word.partition("[")[0]))


def _unchecked(claim: Claim, n: int, cause: str) -> Mark:
    about = {"added": not claim.cites, "reason": "unchecked", "cause": cause}
    return Mark(replace(Citation(n, claim.text, "unsupported"), **about))
