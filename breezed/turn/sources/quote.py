"""Something true on screen at once: a source's own words, while the model loads or reads."""

from collections.abc import Sequence

from breezed.evidence.pool import Candidate
from breezed.evidence.quote import best_quote
from breezed.text.language import is_english
from breezed.turn import cues, setup
from breezed.turn.check.live import Check
from breezed.turn.context import Turn
from breezed.turn.sources.budget import Room
from breezed.turn.sources.selecting import choose
from breezed_protocol.parts import Source, SourcesOutput

PASSAGE_CHARS = 2000
UNSURE = "No passage clearly answers this. The closest are in the sources."
NO_RANKER = (
    "A quote needs the ranking model. Set `evidence.ranker` to auto, and run `breezed models pull`."
)
NOT_ENGLISH = "The ranking model knows only English, so it chose no quote."
NO_SOURCES = "There is nothing to quote from: no page or file was found."


def lead_with_one(turn: Turn, queries: Sequence[str], sources: list[Source], check: Check) -> None:
    """It never holds the model up, and is dropped if the model's first word comes sooner."""
    scorer = setup.ranking_model(turn)

    async def show() -> None:
        await scorer.arrival()
        quote = await best_quote(scorer, _question(turn, queries), sources)
        if quote and not turn.out.draft.text and check.sources == sources:
            check.quote = quote
            await check.show()

    if turn.ask.mode == "agent" and not cues.needs_length(turn.text):
        check.meanwhile(show)


async def as_the_answer(turn: Turn, queries: Sequence[str], found: list[Candidate]) -> None:
    """The sources and the quote, or why there is none."""
    if not found:
        return turn.out.notice(NO_SOURCES)
    scorer, question = setup.ranking_model(turn), _question(turn, queries)
    scorer.prepare()
    if not scorer.is_ready:
        await turn.out.status("Downloading the ranking model, once")
        await scorer.arrival()
        scorer.prepare()  # Tells why, if it has not come.
    room = Room(PASSAGE_CHARS, PASSAGE_CHARS, PASSAGE_CHARS)
    sources = await choose(setup.ranker(turn), turn.text, queries, found, room)
    quote = await best_quote(scorer, question, sources)
    if not quote:
        why = UNSURE if is_english(question) else NOT_ENGLISH
        turn.out.notice(why if scorer.is_ready else NO_RANKER)
    return await turn.out.sources(SourcesOutput(sources, [], quote=quote))


def _question(turn: Turn, queries: Sequence[str]) -> str:
    """ "And its height?" says too little, and the query that was made of it says more."""
    return (
        queries[0]
        if queries and turn.history.last_query and cues.is_follow_up(turn.text)
        else turn.text
    )
