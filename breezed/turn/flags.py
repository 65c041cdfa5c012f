"""What later turns are told of an answer's mistakes, so that a model does not build on them."""

from breezed.evidence.contain import contain_line
from breezed.turn import prompts
from breezed_protocol.parts import Citation, SourcesOutput

MOST_FLAGS = 8
SENTENCE_CHARS = 250


def flags_of(found: SourcesOutput) -> str:
    """Empty where nothing was flagged, or the user has dismissed it all."""
    borne_out = {own.claim for own in found.citations if own.verdict == "supported"}
    flagged = [
        own
        for own in found.verdicts
        if own.edited
        or (own.reason in ("contradicted", "not-stated") and own.claim not in borne_out)
        if own.decision != "dismissed"
    ]
    flagged.sort(key=lambda own: own.reason != "contradicted")
    lines: dict[str, str] = {}
    for citation in flagged:
        if citation.claim not in lines and len(lines) < MOST_FLAGS:
            lines[citation.claim] = _line(citation)
    more = len({own.claim for own in flagged}) - len(lines)
    listed = [*lines.values(), *([f"- And {more} more."] if more else [])]
    return prompts.FLAGS.format("\n".join(listed)) if lines else ""


def _line(citation: Citation) -> str:
    def quoted(text: str) -> str:
        return f"“{contain_line(text, SENTENCE_CHARS)}”"

    is_contradicted = citation.reason == "contradicted"
    line = f"- {quoted(citation.claim)} "
    if citation.edited:
        new = citation.edited.claim
        return line + (f"I changed this to {quoted(new)}" if new else "I deleted this.")
    line += "The source contradicts this." if is_contradicted else "The source does not state this."
    return f"{line} Correct is: {quoted(citation.suggestion)}" if citation.suggestion else line
