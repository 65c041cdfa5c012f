"""Choose the passages that the answering model is given."""

from collections.abc import Sequence

import trio
from msgspec.structs import replace

from breezed.documents.scans import doubts_in
from breezed.errors import TooLarge
from breezed.evidence import totals
from breezed.evidence.excerpt import excerpt
from breezed.evidence.fence import fenced
from breezed.evidence.need import Need
from breezed.evidence.pool import Candidate, Pool, Standing
from breezed.evidence.rank import Ranker
from breezed.evidence.select import Budget, select
from breezed.text.words import content_stems
from breezed.turn.history import tokens
from breezed.turn.intent import need_of
from breezed.turn.output import Output
from breezed.turn.sources.budget import Room
from breezed_protocol.parts import Source

# Of all earlier files together, and at least of each, that are cut into units and ranked.
EARLIER_CHARS, LEAST_EARLIER_CHARS = 400_000, 20_000
LEAST_CHARS = 150
COMPUTED = "computed from all rows"
NO_ROOM = "The model's window leaves no room for sources. Shorten the message, or use a larger one."


async def choose(
    ranker: Ranker,
    need: Need,
    queries: Sequence[str],
    candidates: Sequence[Candidate],
    room: Room,
    out: Output | None = None,
    *,
    first: Sequence[tuple[int, str]] = (),
) -> list[Source]:
    """The numbered sources that fit the room. `out` is told what they leave out.

    The texts in `first`, each with the index of its candidate, go before any that is ranked.
    """
    if not candidates:
        return []
    if room.chars < LEAST_CHARS:
        raise TooLarge(NO_ROOM)
    pool = await pool_of(candidates, need, room)
    topics = [replace(need, text=topic) for topic in _topics(need.text, queries)]
    pools = list(map(pool.for_query, queries)) if topics[1:] else [pool]
    rankings = [await ranker.rank(*own) for own in zip(topics, pools, strict=True)]
    figures = await computed_for(pool, need, room)
    chosen = await trio.to_thread.run_sync(
        _within, pool, need, rankings, figures, room, first, abandon_on_cancel=True
    )
    if out:
        tell_what_is_missing(pool, chosen, out)
        for index in chosen.keys() & figures.keys():
            for own in figures[index]:
                if own.caveats:
                    out.notice(f"{pool.titles[index]}: {' '.join(own.caveats)}")
    return list(chosen.values())


async def pool_of(candidates: Sequence[Candidate], need: Need, room: Room) -> Pool:
    """The candidates in units. Of large earlier files, only what has the question's words."""
    return await trio.to_thread.run_sync(_pool, candidates, need, room, abandon_on_cancel=True)


async def computed_for(pool: Pool, need: Need, room: Room) -> dict[int, list[totals.Computed]]:
    """The counts and totals that the question calls for, by the index of their document."""
    if not need.wants_totals:
        return {}
    return await trio.to_thread.run_sync(
        _figures, pool, need.text, room.chars // 2, abandon_on_cancel=True
    )


async def best_passages(
    ranker: Ranker, question: str, candidates: Sequence[Candidate], max_chars: int
) -> list[tuple[Source, str, str]]:
    """What `choose` would give a model, as (source, locator, text), the best source first."""
    room = Room(max_chars, max_chars, max_chars)
    sources = await choose(ranker, need_of(question), [], candidates, room)
    return [
        (source, locator, text)
        for source in sources
        for locator, text in zip(source.locators or (), source.passages, strict=True)
    ]


async def passages_by_rank(
    ranker: Ranker, question: str, candidates: Sequence[Candidate], max_chars: int
) -> list[tuple[Source, str, str]]:
    """As `best_passages`, but the best passage first, wherever it stands in its source."""
    scored: list[tuple[float, str]] = []

    class Noting:
        def prepare(self) -> None:
            ranker.prepare()

        async def rank(self, need: Need, pool: Pool) -> list[float]:
            scores = await ranker.rank(need, pool)
            units = zip(scores, pool.units, strict=True)
            scored.extend((own, unit.text.strip()) for own, unit in units if own)
            return scores

    passages = await best_passages(Noting(), question, candidates, max_chars)
    scored.sort(reverse=True)

    def behind(passage: tuple[Source, str, str]) -> float:
        return -next((score for score, text in scored if text in passage[2]), 0)

    return await trio.to_thread.run_sync(lambda: sorted(passages, key=behind))


def tell_what_is_missing(pool: Pool, chosen: dict[int, Source], out: Output) -> None:
    """Of the user's own documents, and of whatever could not be read to its end."""
    if undated := [f"[{source.n}]" for source in chosen.values() if source.undated]:
        out.notice(
            f"With no date, and so perhaps outside your range of dates: {', '.join(undated)}."
        )
    for index, candidate in enumerate(pool.candidates):
        title, source = pool.titles[index], chosen.get(index)
        is_given = candidate.standing is Standing.GIVEN
        doubts = doubts_in(source.passages) if source and source.recognised else []
        for note in (*candidate.document.notices, *doubts) if source or is_given else ():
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


def _pool(candidates: Sequence[Candidate], need: Need, room: Room) -> Pool:
    earlier = [c for c in candidates if c.standing is Standing.EARLIER]
    share = max(LEAST_EARLIER_CHARS, max(EARLIER_CHARS, room.chars) // max(1, len(earlier)))
    # A total takes every row, and a page may be named without any of its words.
    in_full = earlier[0] if earlier and (need.wants_totals or need.places) else None

    def narrowed(candidate: Candidate) -> Candidate:
        if candidate.standing is not Standing.EARLIER or candidate is in_full:
            return candidate
        part = excerpt(candidate.document, need.text, candidate.quotes, share)
        return replace(candidate, document=part)

    return Pool(list(map(narrowed, candidates)), room.chars)


def _topics(question: str, queries: Sequence[str]) -> list[str]:
    """One for each query, with those of the question's words that are no other query's alone."""
    if len(queries) < 2:
        return [" ".join([question, *queries])]
    searched = set(content_stems(" ".join(queries)))
    common = [word for word in question.split() if searched.isdisjoint(content_stems(word))]
    return [" ".join([query, *common]) for query in queries]


def _within(
    pool: Pool,
    need: Need,
    rankings: list[list[float]],
    figures: dict[int, list[totals.Computed]],
    room: Room,
    first: Sequence[tuple[int, str]],
) -> dict[int, Source]:
    reserved = sum(len(own.passage) for tables in figures.values() for own in tables)
    budget = Budget(room.chars - reserved, room.whole - reserved)
    while True:
        chosen = select(pool, need.places, rankings, budget, first)
        for index in chosen.keys() & figures.keys():
            chosen[index].passages += [own.passage for own in figures[index]]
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


def _figures(pool: Pool, question: str, most_chars: int) -> dict[int, list[totals.Computed]]:
    """Counts and totals of the user's own tables, as many lines of them as there is room for."""
    found: dict[int, list[totals.Computed]] = {}
    for index in pool.having(Standing.GIVEN) or pool.having(Standing.EARLIER):
        for own in totals.computed(pool.candidates[index].document, question):
            if len(own.passage) > most_chars:
                own = own._replace(passage=own.passage[:most_chars].rpartition("\n")[0])
            if own.passage:
                found.setdefault(index, []).append(own)
                most_chars -= len(own.passage)
    return found
