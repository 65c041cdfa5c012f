"""Whether a quotation is its source's own words."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from breezed.checking.reading import Reading
from breezed.patterns import regex
from breezed.text.differences import tokens_of
from breezed.text.language import is_plainly_english, is_plainly_foreign
from breezed_protocol.parts import Citation, Difference

MISQUOTED = "the words in quotation marks are not the source's own"
TRANSLATED = "the words in quotation marks are in another language than the source"
# A quoter may leave words out, add some in brackets, or join what "she said" had parted.
_BREAK = regex(r"\[[^\[\]]{0,100}\]|…|[.,;:!?]+(?:\s|$)|[，。；：！？]")


def not_in(quotes: Sequence[str], readings: Sequence[Reading]) -> str | None:
    """The first of these quotations that none of the sources has."""
    absent = (own for own in quotes if not any(r.has_verbatim(_BREAK.split(own)) for r in readings))
    return next(absent, None)


def doubted(citation: Citation, quote: str, language: str, readings: Sequence[Reading]) -> Citation:
    """The citation of a claim that is supported but for this quotation."""
    citation = replace(citation, verdict="unsupported", by="wording", through=None)
    shows_it = is_plainly_english(citation.claim) or is_plainly_foreign(citation.claim)
    if shows_it and all(own.language != language for own in readings):
        return replace(citation, reason="unchecked", cause=TRANSLATED)
    quote = quote.strip(" .,;:")
    theirs = _in_its_place(quote, citation.quote or "")
    differs = Difference(quote, theirs) if theirs else None
    return replace(citation, reason="not-stated", cause=MISQUOTED, differs=differs)


def _in_its_place(quote: str, passage: str) -> str:
    """The words of the passage that the quotation was made from, if it has half of them."""
    ours, theirs = tokens_of(quote), tokens_of(passage)
    matcher = SequenceMatcher(
        None,
        [quote[a:b].lower() for a, b in ours],
        [passage[a:b].lower() for a, b in theirs],
        False,
    )
    *blocks, _ = matcher.get_matching_blocks()
    if 2 * sum(block.size for block in blocks) < len(ours):
        return ""
    first = max(0, blocks[0].b - blocks[0].a)
    last = min(len(theirs), blocks[-1].b + len(ours) - blocks[-1].a) - 1
    return passage[theirs[first][0] : theirs[last][1]].strip(' .,;:"“”„«»')
