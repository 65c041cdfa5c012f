"""Which sentences of a text state a fact. The others are given no mark."""

import re
from typing import Literal

from breezed.checking.claims import Claim
from breezed.checking.stating_examples import EXAMPLES
from breezed.models.small.host import Scorer
from breezed.patterns import regex
from breezed.text.facts import facts
from breezed.text.words import words

# A sentence that only may state one is marked where a source bears it out or contradicts it.
# One that is likely to is marked unless no source has it and its meaning shows it to be talk.
States = Literal["yes", "likely", "maybe", "no"]

SURE = 0.6  # That it is talk. To pass over a fact is the worse mistake.
TALK_WORDS = 14  # A longer sentence with "we" or "you" in it mostly explains something.
LABEL_WORDS = 3  # As in "Key takeaways".
# For English, so that the commonest talk needs no model.
_TALK = regex(
    r"\W*(?:(?:sure|certainly|of course|absolutely|okay|yes|great|so|now|personally)\W+){0,3}"
    r"(?:(?:great|good|excellent) question|let me know|feel free|hope (?:this|that|you)"
    r"|I(?:['’]\w+)? (?:\w+ )?(?:think|hope|feel|believe|love|wish|(?:be )?(?:glad|happy))\b"
    r"|in my (?:opinion|view)\b|if you(?:['’]d| would)? (?:want|like|wish)\b|thanks?\b(?! to)"
    r"|dear\b|(?:best|kind) regards|read (?:on|more)\b|(?:for (?:more|details)\b[^,]*, )?see\b|$"
    # These may lead into a fact, as "Here is the catch: it is closed" does.
    r"|(?:here(?:['’]s| is| are)|below (?:is|are)|let(?:['’]s| me| us))\b(?!.*(?:: | that )))",
    re.I,
)


async def is_talk(claim: Claim, embedder: Scorer) -> bool:
    """Whether a sentence is a greeting, an opinion or a lead-in, by its meaning."""
    if not embedder.is_ready:
        embedder.prepare()
    rows = await embedder.match([claim.text], EXAMPLES)
    return rows is not None and rows[0]["talk"] >= SURE


def by_form(claim: Claim) -> States:
    """What a sentence's shape says of it."""
    text = claim.text.rstrip("*_\"”’') ")
    if claim.header:
        return "yes"
    if text.endswith(("?", "？", "؟")) and not claim.quotes:
        return "no"
    said = facts(text, claim.language)
    has_a_figure, size = any(map(str.isdigit, text)), len(words(text))
    is_a_lead_in = text.endswith((":", "："))
    is_bold = claim.text.startswith("**") and claim.text.rstrip(":").endswith("**")
    has_no_end = text[-1:].isalnum() and ":" not in text and not claim.cites
    if claim.is_heading or (is_bold and has_no_end):
        return "maybe" if size > LABEL_WORDS and (has_a_figure or is_bold) else "no"
    if _TALK.match(text) and (is_a_lead_in or not has_a_figure):
        return "maybe" if has_a_figure or (said.names and not is_a_lead_in) else "no"
    if is_a_lead_in:
        return "no" if size <= 2 * LABEL_WORDS else "yes" if has_a_figure else "maybe"
    if size < 2:
        return "no"
    if has_a_figure or claim.quotes or claim.cites or size > TALK_WORDS:
        return "yes"
    return "no" if has_no_end and size <= LABEL_WORDS and not claim.is_item else "likely"
