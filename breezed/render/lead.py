"""How a question stands, for readers that get an answer as plain text and in order."""

from breezed.patterns import regex
from breezed_protocol.parts import Finding, SourcesOutput

_CHECKED = "Now that this is checked. "
_OWN_LINES = regex(rf"\A(?:Answered by \d|Unsure: |Not found: ).*\n\n|\n\n{_CHECKED}.*")


def opening_line(finding: Finding | None) -> str:
    """It may be sent before a model's text, so it names the words that it vouches for."""
    if not (finding and finding.line):
        return ""
    if finding.status != "answered" or not finding.answer:
        return finding.line
    return f"{finding.line.removesuffix('.')}: {finding.answer} [{finding.n}]."


def closing_line(opened_with: Finding | None, final: Finding | None) -> str:
    """What a stream must add, if checking the text has changed how the question stands."""
    if not (opened_with and final) or _gist(opened_with) == _gist(final):
        return ""
    return _CHECKED + opening_line(final)


def without_own_lines(text: str) -> str:
    """An answer that a client has sent back, as the model wrote it."""
    return _OWN_LINES.sub("", text)


def is_doubted(found: SourcesOutput | None) -> bool:
    """Then a sentence that is found in its source must not look like an all-clear."""
    return bool(found and found.finding and found.finding.status != "answered")


def quote_label(found: SourcesOutput) -> str:
    """What goes before a quote that holds no short answer, under a line that says so."""
    return "The closest passage: " if found.finding and not found.finding.answer else ""


def _gist(finding: Finding) -> tuple[str | None, ...]:
    return finding.status, finding.answer, finding.cause
