"""Choose the passages that the answering model is given."""

from collections.abc import Sequence

import trio

from breezed.errors import TooLarge
from breezed.evidence import totals
from breezed.evidence.fence import fenced
from breezed.evidence.pool import Candidate, Pool, Standing
from breezed.evidence.rank import Ranker
from breezed.evidence.select import Budget, select
from breezed.text.words import content_stems
from breezed.turn.history import tokens
from breezed.turn.output import Output
from breezed.turn.sources.budget import Room
from breezed_protocol.parts import Source

RANKED_CHARS = 1000  # Of the message.
LEAST_CHARS = 150
COMPUTED = "computed from all rows"
NO_ROOM = "The model's window leaves no room for sources. Shorten the message, or use a larger one."


async def choose(
    ranker: Ranker,
    question: str,
    queries: Sequence[str],
    candidates: Sequence[Candidate],
    room: Room,
    out: Output | None = None,
) -> list[Source]:
    """The numbered sources that fit the room. `out` is told what they leave out."""
    if not candidates:
        return []
    if room.chars < LEAST_CHARS:
        raise TooLarge(NO_ROOM)
    question = question[:RANKED_CHARS]
    pool = await trio.to_thread.run_sync(Pool, candidates, room.chars, abandon_on_cancel=True)
    rankings = [await ranker.rank(topic, pool) for topic in _topics(question, queries)]
    chosen = await trio.to_thread.run_sync(
        _within, pool, question, rankings, room, abandon_on_cancel=True
    )
    if out:
        tell_what_is_missing(pool, chosen, out)
    return list(chosen.values())


async def best_passages(
    ranker: Ranker, question: str, candidates: Sequence[Candidate], max_chars: int
) -> list[tuple[Source, str, str]]:
    """What `choose` would give a model, as (source, locator, text), the best source first."""
    sources = await choose(ranker, question, [], candidates, Room(max_chars, max_chars, max_chars))
    return [
        (source, locator, text)
        for source in sources
        for locator, text in zip(source.locators or (), source.passages, strict=True)
    ]


def tell_what_is_missing(pool: Pool, chosen: dict[int, Source], out: Output) -> None:
    """Of the user's own documents, and of whatever could not be read to its end."""
    for index, candidate in enumerate(pool.candidates):
        title, source = pool.titles[index], chosen.get(index)
        is_given = candidate.standing is Standing.GIVEN
        for note in candidate.document.notes if source or is_given else ():
            out.notice(f"{title}: {note}.")
        is_partial = source and source.coverage and source.coverage.read < source.coverage.of
        if source and is_partial and COMPUTED in (source.locators or ()):
            out.notice(
                f"The model saw {source.extent} of {title}, and its counts and totals, which"
                " breezed"
                " computed from every row. For any other calculation, ask again with /run."
            )
        elif source and is_partial and is_given:
            out.notice(
                f"The model saw only what bears on the question in {title}: {source.extent}."
            )
        elif is_given and not source:
            out.notice(f"There was no room for {title}.")


def _topics(question: str, queries: Sequence[str]) -> list[str]:
    """One for each query, with those of the question's words that are no other query's alone."""
    if len(queries) < 2:
        return [" ".join([question, *queries])]
    searched = set(content_stems(" ".join(queries)))
    common = [word for word in question.split() if searched.isdisjoint(content_stems(word))]
    return [" ".join([query, *common]) for query in queries]


def _within(
    pool: Pool, question: str, rankings: list[list[float]], room: Room
) -> dict[int, Source]:
    figures = _figures(pool, question, room.chars // 2)
    reserved = sum(len(passage) for passages in figures.values() for passage in passages)
    budget = Budget(room.chars - reserved, room.whole - reserved)
    while True:
        chosen = select(pool, question, rankings, budget)
        for index in chosen.keys() & figures.keys():
            chosen[index].passages += figures[index]
            chosen[index].locators = [
                *(chosen[index].locators or ()),
                *[COMPUTED] * len(figures[index]),
            ]
        if (used := tokens(fenced(list(chosen.values())))) <= room.tokens:
            return chosen
        # Titles, or a script that takes more tokens for a character.
        size = sum(len(passage) for source in chosen.values() for passage in source.passages)
        smaller = int((size - reserved) * room.tokens / used * 0.9)
        if smaller < LEAST_CHARS:
            raise TooLarge(NO_ROOM)
        budget = Budget(min(budget.chars, smaller), smaller)


def _figures(pool: Pool, question: str, most_chars: int) -> dict[int, list[str]]:
    """Counts and totals of the user's own tables, where the question may need them."""
    found: dict[int, list[str]] = {}
    own = pool.having(Standing.GIVEN) or pool.having(Standing.EARLIER)
    for index in own if totals.asks_for_totals(question) else ():
        for passage in totals.computed(pool.candidates[index].document, question):
            fitting = (
                passage if len(passage) <= most_chars else passage[:most_chars].rpartition("\n")[0]
            )
            if fitting:
                found.setdefault(index, []).append(fitting)
                most_chars -= len(fitting)
    return found
