"""A checked text as POST /api/check gives it, and back."""

from msgspec.structs import replace

from breezed.checking.drafts.correcting import corrected
from breezed_protocol import Message
from breezed_protocol.checks import CheckReply
from breezed_protocol.parts import (
    CheckedText,
    NoInput,
    Part,
    Source,
    SourcesOutput,
    SourcesPart,
    TextPart,
)


def reply_of(answer: Message) -> CheckReply:
    found = answer.sources
    assert found and found.checked
    quotes: dict[int, dict[str, str]] = {}
    for citation in found.verdicts:
        if citation.quote:
            quotes.setdefault(citation.n, {})[citation.quote] = citation.locator or ""

    def as_quoted(source: Source) -> Source:
        own = quotes.get(source.n, {})
        return replace(source, passages=list(own), locators=list(own.values()))

    fixed = corrected(answer.text, found, with_every_suggestion=True)
    return CheckReply(
        list(map(as_quoted, found.sources)),
        found.citations,
        answer.text,
        found.doubts,
        found.checked.queries,
        answer.notices or [],
        None if fixed == found.checked.original else fixed,
    )


def answer_of(reply: CheckReply, checked_at: str) -> Message:
    """Enough of the message for its evidence sheet."""
    count = len(reply.citations + reply.doubts)
    checked = CheckedText(reply.text, count, count)
    found = SourcesOutput(reply.sources, reply.citations, reply.doubts, checked=checked)
    parts: list[Part] = [
        SourcesPart("", "output-available", NoInput(), found),
        TextPart(reply.text),
    ]
    return Message("", "assistant", parts, checked_at, notices=reply.notices)
