"""Puts a stored answer's verdicts back beside the sentences that they are for."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from breezed.checking.claims import Claim, claims, without_markers
from breezed_protocol.parts import Citation

# How much a verdict matters to its sentence, the most first.
_ORDER = ["contradicted", "unknown-source", "not-stated", "disputed", "supported", "unchecked"]


class Located(NamedTuple):
    """A sentence of an answer."""

    claim: Claim
    start: int | None  # In the text without its markers. A cell or a widget's statement has none.
    indexes: list[int]  # Of its verdicts, the one that matters most first.


def weight_of(citation: Citation) -> tuple[int, bool]:
    """Sorts a sentence's verdicts."""
    kind = "disputed" if citation.disputed else citation.reason or citation.verdict
    return _ORDER.index("not-stated" if kind == "unsupported" else kind), bool(citation.through)


def located(text: str, verdicts: Sequence[Citation]) -> list[Located]:
    """Every sentence in order, and then whatever else has a verdict."""
    plain, stated = without_markers(text), claims(text, with_headings=True)
    waiting: dict[str, deque[int]] = {}
    for index, citation in enumerate(verdicts):
        waiting.setdefault(citation.claim, deque()).append(index)
    left, found, at = Counter(claim.text for claim in stated), [], 0
    for claim in stated:
        left[claim.text] -= 1
        queue = waiting.get(claim.text, deque())
        own = _own(claim, queue, verdicts) if left[claim.text] else list(queue)
        for index in own:
            queue.remove(index)
        start = plain.find(claim.text, at)
        at = at if start < 0 else start + len(claim.text)
        own.sort(key=lambda index: weight_of(verdicts[index]))
        found.append(Located(claim, None if start < 0 else start, own))
    rest = sorted(index for queue in waiting.values() for index in queue)
    cells = (Located(Claim(verdicts[own].claim, (verdicts[own].n,)), None, [own]) for own in rest)
    return [*found, *cells]


def _own(claim: Claim, queue: deque[int], verdicts: Sequence[Citation]) -> list[int]:
    """Of a sentence that comes again later."""
    if claim.is_heading:
        return []
    if not claim.cites:
        return [index for index in queue if verdicts[index].added][:1]
    first = {verdicts[index].n: index for index in reversed(queue) if not verdicts[index].added}
    return [first[n] for n in claim.cites if n in first]
