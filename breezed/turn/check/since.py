"""What has become of a text's sources since it was last checked, and what its user decided then."""

from msgspec.structs import replace

from breezed.checking.citations import Mark
from breezed.checking.claims import Claim
from breezed.checking.corrections import Corrector
from breezed.checking.located import located
from breezed.checking.reading import Reading
from breezed.text.counts import listed
from breezed.turn.check.decisions import verdict_on_edit
from breezed.turn.history import identity
from breezed_protocol.parts import Citation, Source, SourceChange, SourcesOutput

_TOLD: dict[SourceChange, str] = {
    "died": "can no longer be read",
    "changed": "no longer has the words that were quoted",
    "revised": "was revised, and still has those words",
    "revived": "can be read again",
}


class Earlier:
    """The last check of the same text."""

    def __init__(self, found: SourcesOutput) -> None:
        self._sources = {identity(source): source for source in found.sources}
        self._verdicts = found.verdicts

    def compared(self, reading: Reading) -> Source:
        """The source with its `change`. One that has died keeps its passages as they were read."""
        now, then = reading.source, self._sources.get(identity(reading.source))
        if not then or not (then.digest or then.problem):
            return now
        if now.problem:
            has_lived = then.digest is not None
            return replace(then, n=now.n, problem=now.problem, change="died") if has_lived else now
        if then.problem and not then.digest:
            return replace(now, change="revived")
        if now.digest == then.digest:
            return replace(now, change="revived") if then.problem else now
        quotes = (own.quote or "" for own in self._verdicts if own.n == then.n)
        is_kept = reading.has_verbatim(piece for quote in quotes for piece in quote.split(" … "))
        return replace(now, change="revised" if is_kept else "changed")

    def decided(self, text: str) -> dict[int, Citation]:
        """By the place of each sentence of this text, the verdict that the user had decided on."""
        return {
            at: own
            for at, sentence in enumerate(located(text, self._verdicts))
            for own in (self._verdicts[index] for index in sentence.indexes)
            if sentence.start is not None and (own.decision or own.edited)
        }

    def summary(self, sources: list[Source]) -> str:
        """A notice of the changes."""
        numbers = {kind: [f"[{own.n}]" for own in sources if own.change == kind] for kind in _TOLD}
        told = [f"{', '.join(own)} {_TOLD[kind]}" for kind, own in numbers.items() if own]
        # A search, or the library, may not give what it gave then.
        if gone := sorted(self._sources.keys() - set(map(identity, sources))):
            told.append(f"the sources no longer include {listed([own[:200] for own in gone], 1)}")
        return f"Since the last check, {'; '.join(told) or 'no source has changed'}."


async def carried_over(
    then: Citation, claim: Claim, marks: list[Mark], corrector: Corrector
) -> list[Mark]:
    """A decision holds for as long as what it was made on does. An edit is checked anew."""
    marks = [Mark(mark.citation) for mark in marks]
    is_supported = any(mark.citation.verdict == "supported" for mark in marks)
    if then.decision == "accepted" and then.suggestion and not is_supported:
        await corrector.offer(claim, marks, then.suggestion)
    edited = then.edited and await verdict_on_edit(claim, then.edited.claim, corrector)
    for mark in marks:
        if edited:
            mark.citation = replace(mark.citation, edited=edited)
        elif _is_the_same_flag(then, mark.citation):
            mark.citation = replace(mark.citation, decision=then.decision)
    return marks


def _is_the_same_flag(then: Citation, now: Citation) -> bool:
    if then.decision == "accepted":
        return now.verdict != "supported" and then.suggestion == now.suggestion
    return (then.verdict, then.reason, then.differs) == (now.verdict, now.reason, now.differs)
