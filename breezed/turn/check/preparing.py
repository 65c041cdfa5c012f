"""Takes a text apart into its sentences and its sources, before any of those is read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.checking import stating
from breezed.checking.claims import Claim, claims, without_markers
from breezed.checking.drafts.links import with_markers
from breezed.checking.drafts.numbering import Cited
from breezed.errors import Invalid, TooLarge
from breezed.limits import CHECKED_CHARS, CHECKED_SENTENCES, CHECKED_SOURCES
from breezed.turn.check.text_sources import Wanted


class Text(NamedTuple):
    """A text that is ready to be checked."""

    original: str
    marked: str  # With each citation as a marker.
    stated: Mapping[Claim, stating.States]  # Each of its sentences that may state a fact, once.
    order: list[Claim]  # All of them, as they come.
    wanted: dict[int, Wanted]
    near: Mapping[Claim, tuple[int, ...]]  # What an uncited sentence's paragraph cites.


async def prepared(original: str, given: Sequence[Wanted]) -> Text:
    """Raises at once for a text that is blank, or past a limit."""
    if not original.strip():
        raise Invalid("The text is blank. Give the text to check.")
    if len(original) > CHECKED_CHARS:
        size = f"{len(original):,} characters, and the limit is {CHECKED_CHARS:,}"
        raise TooLarge(f"The text has {size}. Check it in parts.")
    return await trio.to_thread.run_sync(_prepared, original, given, abandon_on_cancel=True)


def _prepared(original: str, given: Sequence[Wanted]) -> Text:
    draft, cited = with_markers(original, [Cited(own.url, own.title) for own in given])
    wanted = dict(enumerate(given, 1)) | {n: Wanted(*own) for n, own in cited.items()}
    if len(wanted) > CHECKED_SOURCES:
        size = f"{len(wanted)} sources and links, and the limit is {CHECKED_SOURCES}"
        raise TooLarge(f"There are {size}. Check the text in parts.")
    if not draft.text:
        raise Invalid("The text has only sources, and no sentence. Give the text that cites them.")
    order = [replace(own, is_a_fact=True) for own in claims(draft.text, with_headings=True)]
    if len(order) > CHECKED_SENTENCES:
        raise TooLarge(f"The text has over {CHECKED_SENTENCES:,} sentences. Check it in parts.")
    stated = {own: states for own in order if (states := stating.by_form(own)) != "no"}
    return Text(original, draft.text, stated, order, wanted, _near(draft.text, order))


def _near(marked: str, order: list[Claim]) -> dict[Claim, tuple[int, ...]]:
    """Chatbots cite once for several sentences: after the last of them, or else after the first."""
    plain, at, paragraphs = without_markers(marked), 0, list[list[Claim]]()
    for claim in order:
        start = max(at, plain.find(claim.text, at))
        if not paragraphs or "\n" in plain[at:start]:
            paragraphs.append([])
        paragraphs[-1].append(claim)
        at = start + len(claim.text) if plain.startswith(claim.text, start) else at
    near = {}
    for paragraph in paragraphs:
        cites = next((own.cites for own in reversed(paragraph) if own.cites), ())
        for claim in reversed(paragraph):
            cites = near[claim] = claim.cites or cites
    return near
