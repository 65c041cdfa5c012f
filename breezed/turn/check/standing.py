"""The last word on how a question stands, once a model has written its answer."""

from collections.abc import Sequence

import trio

from breezed.finding.holding import agreement_with, held
from breezed.finding.outcome import doubted
from breezed.render.verdicts import is_alarm
from breezed.turn.sources.finding import Found, Readers
from breezed_protocol.parts import Citation, Finding

SECONDS = 10
NOT_HELD = "breezed could not compare the model's text with the question"
INTERRUPTED = "the model's text was interrupted, so it was not compared with the question"
CONTRADICTED = "a source contradicts a part of the model's text"
DISPUTED = "the sources disagree about a figure in the model's text"
NOT_STATED = "a part of the model's text was not found in the sources"


async def with_the_text(found: Found, text: str, readers: Readers) -> Found | None:
    """None if the small models fail, or take too long."""
    with trio.move_on_after(SECONDS):
        if agreed := await agreement_with(text, found.poll, readers.reader, readers.checker):
            return found._replace(outcome=held(found.poll, found.outcome, agreed))
    return None


def with_the_verdicts(finding: Finding | None, verdicts: Sequence[Citation]) -> Finding | None:
    """breezed stands behind no text that it has raised an alarm about."""
    reasons = {citation.reason for citation in verdicts if is_alarm(citation)}
    if reasons:
        return withdrawn(finding, CONTRADICTED if "contradicted" in reasons else NOT_STATED)
    return withdrawn(finding, DISPUTED) if any(own.disputed for own in verdicts) else finding


def withdrawn(finding: Finding | None, cause: str) -> Finding | None:
    """The short answer stays, and so does an earlier doubt."""
    return doubted(finding, cause) if finding and finding.status == "answered" else finding
