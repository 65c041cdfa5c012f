"""How a question stands, from what a Poll has weighed."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from breezed.documents.document import Document
from breezed.finding.fixed import YEAR_DAYS, written
from breezed.finding.poll import Poll, Weighed
from breezed.finding.readings import Reading
from breezed.finding.weighing import vote
from breezed.text.words import words
from breezed_protocol.parts import Finding, FindingStatus

# Chances that an answer is right. `python -m benchmarks.findings` shows what other ones would give.
SURE, HOPELESS = 0.5, 0.15
NEAR_THE_POINT = 4  # The ranker's score for a stretch that may answer, whatever the reader says.
COPIED = 0.8  # Two sentences that share this much of their words are one report.

NOT_FOUND = "breezed found no answer to this in the sources"
DISAGREE = "the sources give different answers"
UNCLEAR = "breezed found no source that says it clearly"
IN_A_TABLE = "the answer may be in a table, which breezed could not read for certain"


class Outcome(NamedTuple):
    """A Finding, before its sources have numbers."""

    status: FindingStatus
    cause: str | None = None
    reading: Reading | None = None  # The one that breezed is sure of.
    sources: int = 0  # The independent ones that give it.
    since: str = ""  # When the newest of them was written, if that is long ago.
    is_a_dead_end: bool = False  # Nothing that was read fits, so it is worth searching again.
    is_hopeless: bool = False  # Nor would a language model do better with these sources.
    nearest: Reading | None = None  # One that is worth showing, though it is in doubt.

    def finding(self, n: int | None) -> Finding:
        """As it is sent. `n` is the number of the reading's source."""
        if not self.reading:
            return doubted(Finding(self.status, n=n), self.cause or UNCLEAR, self.status)
        answer = self.reading.answer if n else None
        counted = f"{self.sources} independent sources" if self.sources > 1 else "1 source"
        newest = ", the newest" if self.sources > 1 else ","
        line = f"Answered by {counted}{f'{newest} from {self.since}' if self.since else ''}."
        return Finding("answered", answer, n, sources=self.sources, line=line)


def doubted(finding: Finding, cause: str, status: FindingStatus = "unsure") -> Finding:
    """The Finding with its short answer, but with this against it."""
    label = "Unsure" if status == "unsure" else "Not found"
    return Finding(status, finding.answer, finding.n, cause, line=f"{label}: {cause}.")


def outcome_of(poll: Poll, best: Sequence[Weighed]) -> Outcome:
    """`best` is what the Poll gave."""
    fitting = poll.fitting()
    is_near = any(own.stretch.relevance >= NEAR_THE_POINT for own in fitting)
    if not best or best[0].misfit or (best[0].chance < HOPELESS and not is_near):
        return _without_an_answer(poll)
    first = best[0]
    if any(rival.is_as_good_as(first) for rival in best[1:]):
        return Outcome("unsure", DISAGREE)
    if first.is_likelier_than(SURE):
        return answered(poll, first.reading)
    if max(first.signs.stale, first.signs.old) > 0.5:
        return Outcome("unsure", f"the best source is from {written(first.reading.stretch)}")
    return Outcome("unsure", IN_A_TABLE if first.reading.stretch.is_a_row else UNCLEAR)


def answered(poll: Poll, reading: Reading) -> Outcome:
    """With the independent sources that give this answer."""
    others = (own for own in poll.fitting() if own.agrees_with(reading.key) and vote(own) > 0.5)
    counted: list[Reading] = []
    for own in (reading, *others):
        if not any(_has_one_origin(poll, own, other) for other in counted):
            counted.append(own)
    newest = min((own.stretch for own in counted), key=lambda stretch: stretch.age or 0)
    since = written(newest) if (newest.age or 0) > YEAR_DAYS else ""
    return Outcome("answered", None, reading, len(counted), since)


def _without_an_answer(poll: Poll) -> Outcome:
    misfits = [
        own for own in poll.in_order(poll.readings) if own.misfit and vote(own.reading) > 0.5
    ]
    if misfits and (misfit := misfits[0].misfit):
        pages = {own.reading.stretch.document for own in misfits}
        cause = f"the {'only' if len(pages) == 1 else 'best'} source {misfit.why}"
        return Outcome("unsure", cause, is_a_dead_end=True, is_hopeless=misfit.is_certain)
    if any(stretch.is_a_row for stretch in poll.stretches[:2]):
        return Outcome("unsure", IN_A_TABLE)
    return Outcome("not-found", NOT_FOUND, is_a_dead_end=True, is_hopeless=True)


def _has_one_origin(poll: Poll, one: Reading, other: Reading) -> bool:
    """Whether two readings are from one site, or from copies of one report."""
    documents = [poll.pool.candidates[own.stretch.document].document for own in (one, other)]
    if documents[0] is documents[1] or _site(documents[0]) == _site(documents[1]) != "":
        return True
    ours, theirs = set(words(one.sentence)), set(words(other.sentence))
    return len(ours & theirs) >= COPIED * len(ours | theirs)


def _site(document: Document) -> str:
    """ "example.org" for "www.example.org", and "bbc.co.uk" for "news.bbc.co.uk"."""
    labels = (urlsplit(document.url).hostname or "").split(".")
    if labels[-1].isdecimal():
        return ".".join(labels)
    is_under_a_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if is_under_a_country else -2 :])
