"""Something true on screen at once: a source's own words, while the model loads or reads."""

from collections.abc import Sequence

from breezed.documents.scans import doubts_in
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.quote import best_quote
from breezed.evidence.rerank import ByModel
from breezed.models.small.host import Scorer
from breezed.text.language import ENGLISH
from breezed.turn.check.live import Check
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.sources.budget import Room
from breezed.turn.sources.selecting import choose
from breezed_protocol.parts import SourcesOutput

PASSAGE_CHARS = 2000
UNSURE = "No passage clearly answers this. The closest are in the sources."
NO_RANKER = (
    "A quote needs the ranking model. Set `evidence.ranker` to auto, and run `breezed models pull`."
)
NOT_ENGLISH = "The ranking model knows only English, so it chose no quote."
NO_SOURCES = "There is nothing to quote from: no page or file was found."


def lead_with_one(
    intent: Intent, queries: Sequence[str], scorer: Scorer, check: Check, out: Output
) -> None:
    """Show a quote from the check's sources, unless the model's first word comes sooner.

    It never holds the model up.
    """
    sources = check.sources

    async def show() -> None:
        await scorer.arrival()
        quote = await best_quote(scorer, intent.standing_alone(queries), sources)
        if quote and not out.draft.text and check.sources == sources:
            check.quote = quote
            await check.show()

    check.meanwhile(show)


async def as_the_answer(
    intent: Intent, queries: Sequence[str], found: list[Candidate], scorer: Scorer, out: Output
) -> None:
    """Show the sources and the quote, or why there is none."""
    if not found:
        return out.notice(NO_SOURCES)
    scorer.prepare()
    if not scorer.is_ready:
        await out.status("Downloading the ranking model, once")
        await scorer.arrival()
        scorer.prepare()  # Tells why, if it has not come.
    room = Room(PASSAGE_CHARS, PASSAGE_CHARS, PASSAGE_CHARS)
    sources = await choose(ByModel(scorer), intent.need, queries, found, room)
    for document in (own.document for own in found if own.standing is Standing.GIVEN):
        for note in document.notices:
            out.notice(f"{document.title}: {note}.")
    for source in (source for source in sources if source.recognised):
        for note in doubts_in(source.passages):
            out.notice(f"{source.title}: {note}.")
    quote = await best_quote(scorer, intent.standing_alone(queries), sources)
    if not quote:
        why = UNSURE if intent.language == ENGLISH else NOT_ENGLISH
        out.notice(why if scorer.is_ready else NO_RANKER)
    return await out.sources(SourcesOutput(sources, [], quote=quote))
