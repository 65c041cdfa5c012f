"""Compares each sentence of an answer with its sources. This compares wording: it does not prove truth."""

import re
from collections.abc import Sequence

from breezed.checking.claims import Claim, claims
from breezed.checking.support import Match, Reading, compare
from breezed.evidence.facts import Facts, facts
from breezed_protocol.parts import Citation, Source, SourcesOutput

ADDED = 0.7  # More of its words are asked of a sentence that cites nothing.
DOUBTED = 0.6  # Lower, since the fact that differs is itself missing from the share.
ADDED_MIN_WORDS = 3
MAX_CLAIMS = 400

_ATTRIBUTION = re.compile(
    r"\b(?:according to|based on|as (?:stated|mentioned|reported) in) (?:the |this |these )?(?:provided |given )?"
    r"(?:sources?|text|page|article|document|information)\b|\bthe (?:sources?|page|article) (?:says?|states?)\b",
    re.I,
)


def check(answer: str, sources: Sequence[Source], *, add: bool = True) -> SourcesOutput:
    """One citation for each sentence and source that it cites; with `add`, uncited sentences are compared too."""
    read = {source.n: Reading(source) for source in sources}
    citations: list[Citation] = []
    doubts: list[Citation] = []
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
                citations.append(Citation(n, claim.text, "supported", best.quote(n), added=True))
            elif _differs(said, best, list(read.values())):
                doubts.append(Citation(n, claim.text, "unsupported", best.quote(n), added=True))
    return SourcesOutput(list(sources), citations, doubts=doubts)


def _differs(said: Facts, closest: Match, readings: list[Reading]) -> bool:
    """Whether it restates a source but for a fact, and no other source brings that fact."""
    restates = bool(closest.quoted) and closest.share >= DOUBTED
    return restates and closest.contradicted and compare(said, readings).contradicted


def _verdicts(claim: Claim, said: Facts, read: dict[int, Reading]) -> list[Citation]:
    known = [read[n] for n in claim.cites if n in read]
    together = compare(said, known) if len(known) > 1 else None
    citations = []
    for n in claim.cites:
        if n not in read:
            citations.append(Citation(n, claim.text, "unknown-source"))
            continue
        match = compare(said, [read[n]])
        # A sentence may take one half from each of two sources.
        if not match.supported and together and together.supported and together.quote(n):
            match = together
        citations.append(Citation(n, claim.text, "supported" if match.supported else "unsupported", match.quote(n)))
    return citations
