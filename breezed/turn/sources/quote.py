"""The sources' own words in place of a language model's."""

from collections.abc import Sequence

from breezed.documents.scans import doubts_in
from breezed.evidence.pool import Candidate, Pool, Standing
from breezed.evidence.rank import ByWording
from breezed.finding.stretches import Stretch, best_stretches
from breezed.text.language import ENGLISH
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.sources.finding import ROOM, Found, Readers, is_in_english, quoted
from breezed.turn.sources.selecting import choose, pool_of
from breezed_protocol.parts import Quote, Source, SourcesOutput

CLOSE = 5  # The ranker's score for a passage that is worth showing by itself.
UNSURE = "No passage clearly answers this. The closest are in the sources."
NO_RANKER = (
    "A quote needs the ranking model. Set `evidence.ranker` to auto, and run `breezed models pull`."
)
NOT_ENGLISH = "The small models that choose a quote know only English, so none was chosen."
NO_ANSWER = (
    "The sources that were found do not say. Try other words, or give me a page or a file that may."
)
NO_SOURCES = "There is nothing to quote from: no page or file was found."


async def nothing_but_the_nearest(
    intent: Intent, offered: list[Candidate], found: Found, out: Output
) -> None:
    """Say that the sources do not answer, for a model that would make something up."""
    pool, stretches = found.poll.pool, found.poll.stretches
    first = [unit for own in stretches for unit in _units_of(own, pool)]
    sources = await choose(ByWording(), intent.need, (), offered, ROOM, out, first=first)
    nearest = (quoted(pool, own.middle, own.text, sources) for own in stretches)
    finding, quote = found.outcome.finding(None), next(filter(None, nearest), None)
    await out.sources(SourcesOutput(sources, [], quote=quote, finding=finding))
    await out.text(NO_ANSWER)


async def as_the_answer(
    intent: Intent,
    queries: Sequence[str],
    offered: list[Candidate],
    found: Found | None,
    readers: Readers,
    out: Output,
) -> None:
    """Show the sources with the short answer, or the closest passage where there is no Finding."""
    if not offered:
        return out.notice(NO_SOURCES)
    if found:
        rest = found.ranker_for_the_rest(readers.ranking)
        sources = await choose(rest, intent.need, queries, offered, ROOM, first=found.first)
        finding, quote = found.shown(sources)
    else:
        finding, (sources, quote) = None, await _closest(intent, queries, offered, readers)
    for document in (own.document for own in offered if own.standing is Standing.GIVEN):
        for note in document.notices:
            out.notice(f"{document.title}: {note}.")
    for source in (source for source in sources if source.recognised):
        for note in doubts_in(source.passages):
            out.notice(f"{source.title}: {note}.")
    if not (quote or finding):
        why = UNSURE if intent.language == ENGLISH else NOT_ENGLISH
        out.notice(why if readers.ranker.is_ready else NO_RANKER)
    return await out.sources(SourcesOutput(sources, [], quote=quote, finding=finding))


async def _closest(
    intent: Intent, queries: Sequence[str], offered: list[Candidate], readers: Readers
) -> tuple[list[Source], Quote | None]:
    if readers.ranker.is_ready and intent.language == ENGLISH:
        pool = await pool_of(offered, intent.need, ROOM)
        need = intent.need_standing_alone
        stretches = await best_stretches(readers.ranker, need, pool, readers.embedder) or []
        best = next((own for own in stretches if own.relevance >= CLOSE), None)
        if best and is_in_english(pool, [best]):
            first = _units_of(best, pool)
            sources = await choose(ByWording(), intent.need, queries, offered, ROOM, first=first)
            return sources, quoted(pool, best.middle, best.text, sources)
    return await choose(readers.ranking, intent.need, queries, offered, ROOM), None


def _units_of(stretch: Stretch, pool: Pool) -> list[tuple[int, str]]:
    return [(stretch.document, pool.units[at].text) for at, _ in stretch.sentences]
