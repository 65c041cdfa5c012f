"""What a user does about a flag: accepts it, dismisses it, or words the sentence anew."""

from collections.abc import Callable, Mapping

import trio
from msgspec.structs import replace

from breezed.checking import stating
from breezed.checking.checker import Checker
from breezed.checking.claims import Claim, claims, without_markers
from breezed.checking.corrections import Corrector
from breezed.checking.located import Located, located, weight_of
from breezed.checking.reading import Reading
from breezed.documents.document import Document
from breezed.errors import Invalid
from breezed.turn.check.excerpts import with_excerpts
from breezed.turn.check.text_sources import reading_of
from breezed_protocol import Message
from breezed_protocol.parts import Citation, Decision, Source, SourcesOutput, SourcesPart

NO_VERDICTS = "That message has no verdicts. Name an answer that has sources, or a checked text."
NO_FACT = "it states no fact"
ONLY_EXCERPTS = "only the passages that were kept of the source could be consulted"

Revision = Callable[[Message], Message]


def found_in(answer: Message) -> SourcesOutput:
    if not answer.sources:
        raise Invalid(NO_VERDICTS)
    return answer.sources


def with_found(answer: Message, found: SourcesOutput) -> Message:
    part = next(part for part in answer.parts if isinstance(part, SourcesPart))
    return answer.with_part(replace(part, output=found))


def sentence_at(answer: Message, index: int) -> Located:
    """The sentence that has this verdict."""
    verdicts = found_in(answer).verdicts
    if index >= len(verdicts):
        raise Invalid(f"That answer has {len(verdicts)} verdicts, and `index` counts them from 0.")
    return next(own for own in located(answer.text, verdicts) if index in own.indexes)


def decided(answer: Message, index: int, decision: Decision | None) -> Message:
    """It holds for every flag of the sentence, and takes the place of an edit."""

    def changed(at: int, own: Citation) -> Citation:
        is_meant = at == index or own.verdict != "supported"
        return replace(own, decision=decision if is_meant else None, edited=None)

    return _revised(answer, sentence_at(answer, index), changed)


async def edit(
    answer: Message, sentence: Located, text: str, kept: Mapping[int, Document], checker: Checker
) -> Revision:
    """Check one sentence in the user's wording. `kept` are the sources that are at hand whole."""
    if sentence.start is None:
        raise Invalid("A table's cell or a chart's figure cannot be edited.")
    found = found_in(answer)
    readings = await trio.to_thread.run_sync(_readings, found.sources, kept)
    verdict = await verdict_on_edit(sentence.claim, text, Corrector(readings, checker))
    source = next((own for own in found.sources if own.n == verdict.n), None)
    if source and readings[source.n].source is source and found.checked and not source.problem:
        verdict = (
            replace(verdict, cause=ONLY_EXCERPTS) if verdict.reason == "not-stated" else verdict
        )

    def revision(current: Message) -> Message:
        own = sentence_at(current, sentence.indexes[0])
        if own.claim != sentence.claim:
            raise Invalid("The answer has changed meanwhile. Make the edit again.")
        revised = _revised(current, own, lambda _, old: replace(old, edited=verdict, decision=None))
        return _with_its_passage(revised, verdict, readings)

    return revision


async def verdict_on_edit(claim: Claim, text: str, corrector: Corrector) -> Citation:
    """The one that matters most. The wording may be several sentences, or none."""
    text, citations = " ".join(without_markers(text).split()), []  # It keeps its citations.
    for own in [replace(claim, text=text)] if claim.header and text else claims(text):
        if stating.by_form(replace(own, cites=claim.cites)) != "no":
            citations += [mark.citation for mark in await corrector.judge(claim, own.text)]
    if not citations:
        return Citation(0, text, "unsupported", reason="unchecked", cause=NO_FACT if text else None)
    return replace(min(citations, key=weight_of), claim=text)


def _readings(sources: list[Source], kept: Mapping[int, Document]) -> dict[int, Reading]:
    readings = {}
    for source in sources:
        whole = reading_of(kept[source.n], source.n) if source.n in kept else None
        if whole and not source.problem and source.digest in (None, whole.source.digest):
            readings[source.n] = whole
        else:
            readings[source.n] = Reading(source)
    return readings


def _with_its_passage(
    answer: Message, verdict: Citation, readings: Mapping[int, Reading]
) -> Message:
    found = found_in(answer)
    if not (found.checked and verdict.quote):
        return answer
    cited = [own for some in found.verdicts for own in (some, some.edited) if own]
    quotes = [own.quote for own in cited if own.n == verdict.n and own.quote]
    wider = with_excerpts(readings[verdict.n].source, quotes)
    sources = [
        replace(own, passages=wider.passages, locators=wider.locators)
        if own.n == verdict.n and own is not readings[own.n].source
        else own
        for own in found.sources
    ]
    return with_found(answer, replace(found, sources=sources))


def _revised(
    answer: Message, sentence: Located, change: Callable[[int, Citation], Citation]
) -> Message:
    found = found_in(answer)
    verdicts, cited = found.verdicts, len(found.citations)
    for at in sentence.indexes:
        verdicts[at] = change(at, verdicts[at])
    return with_found(answer, replace(found, citations=verdicts[:cited], doubts=verdicts[cited:]))
