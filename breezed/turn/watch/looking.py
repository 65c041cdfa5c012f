"""Looks a watch's question up again, and has an answer written only if something is new."""

from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.errors import UpstreamError
from breezed.evidence.pool import Candidate
from breezed.store.watches import Seen
from breezed.text.language import ENGLISH
from breezed.tools import fetch_url, web_search
from breezed.turn import prompts, wiring
from breezed.turn.answer.writing import Writer
from breezed.turn.context import Turn
from breezed.turn.intent import Intent, Setting, understand
from breezed.turn.lookup import tasks
from breezed.turn.lookup.deciding import Decision
from breezed.turn.lookup.library import Lookups
from breezed.turn.profiles import profile_of
from breezed.turn.replies import request
from breezed.turn.sources import quote
from breezed.turn.sources.budget import Framing
from breezed.turn.sources.finding import Readers, find
from breezed.turn.watch.comparing import Comparison
from breezed.web.links import page_key
from breezed_protocol.parts import Change, WebFetchPart, WebSearchPart

BEFORE_CHARS = 2000
NOTHING_YET = "Nothing was found on this yet."
BY_WORDING = "The checking model is not here, so changes are told from rewordings by words alone."


class Look(NamedTuple):
    seen: Seen
    has_spoken: bool = False  # The turn's draft is an answer: the first one, or a change.
    change: Change | None = None


async def look(turn: Turn, seen: Seen | None) -> Look:
    """`seen` is None for a watch's first look, which always answers."""
    out, readers = turn.out, wiring.readers(turn)
    intent = await intent_of(turn)
    intent.record()
    offered = await _gathered(turn, intent, seen or Seen())
    await _small_models(intent, readers, turn)
    comparison = await Comparison.of(intent, offered, seen or Seen(), readers)
    await comparison.find_news(is_first=seen is None)
    change = None
    if seen is None:
        await _answer(turn, intent, offered, readers, is_first=True)
    elif comparison.news:
        await _answer(turn, intent, _with_news(comparison), readers, is_first=False)
        change = _change(seen)
        out.notice(change.notice)
        if standing := [own.url or own.title for own in comparison.standing]:
            out.notice(f"What it said before is still in {', '.join(standing[:3])}.")
    else:
        return Look(await trio.to_thread.run_sync(comparison.remembered))
    report = out.draft.message()
    return Look(await trio.to_thread.run_sync(comparison.remembered, report), True, change)


async def intent_of(turn: Turn) -> Intent:
    """Whatever it looks like, the user has said that it is to be looked up."""
    ask = replace(turn.ask, look_anyway=True)
    intent = await understand(turn.text, ask, Setting(), wiring.scorer(turn, "embedder"))
    return replace(intent, kind="question", whole=None, subjects=intent.subjects or (turn.text,))


async def _gathered(turn: Turn, intent: Intent, seen: Seen) -> list[Candidate]:
    """The question itself is the query, so that no model is needed for one."""
    on_the_web, shelf = turn.ask.web_search, wiring.shelf(turn)
    in_library = await Lookups.for_message(
        shelf, turn.text, intent, is_alone=not on_the_web, has_files=False
    )
    if not on_the_web:
        return in_library.candidates
    if banned := [url for url in intent.links if not turn.bounds.bans_only.admits_site(url)]:
        raise UpstreamError(f"{banned[0][:200]} is on a site that is never to be used.")
    task, search = tasks.for_cell(intent.need.text)
    links = [call for url in intent.links for call in request(fetch_url.TOOL, url)]
    task = replace(task, tools=[web_search.TOOL, fetch_url.TOOL])
    first = Decision(links) if links else search
    looked = await wiring.lookup(turn, intent, task, anew=True).run(first)
    # Of a page that has been read, a snippet says too little to show a change.
    pages = [
        own
        for own in looked.candidates
        if not (own.document.is_snippet and page_key(own.document.url) in seen.sources)
    ]
    failed = [
        (part.input.url if isinstance(part, WebFetchPart) else "", part.output.error)
        for part in turn.out.draft.tools
        if isinstance(part, WebFetchPart | WebSearchPart) and part.output and part.output.error
    ]
    problems = [f"{url[:200]} was not read: {why}." if url else why for url, why in failed]
    if not pages and (looked.candidates or any(use.problem for use in looked.uses)) and problems:
        raise UpstreamError(problems[0])
    for problem in problems:
        turn.out.notice(problem)
    return [*in_library.candidates, *pages]


async def _small_models(intent: Intent, readers: Readers, turn: Turn) -> None:
    """Nobody is waiting, so they are waited for: wording alone would raise false alarms."""
    wanted = [readers.ranker, readers.checker]
    if intent.language != ENGLISH:
        wanted = [own.multilingual for own in wanted]
    for scorer in (*wanted, *([readers.reader] if intent.fact else [])):
        if not scorer.is_ready:
            scorer.prepare()
            await scorer.arrival()
    if not wanted[1].is_ready:
        turn.out.notice(BY_WORDING)


def _with_news(comparison: Comparison) -> list[Candidate]:
    """Only these go to the model: the pages that are behind the times would outvote them."""
    quotes: dict[int, tuple[str, ...]] = {}
    for source, text in comparison.news:
        quotes[source] = (*quotes.get(source, ()), text)
    return [replace(comparison.pool.candidates[at], quotes=own) for at, own in quotes.items()]


async def _answer(
    turn: Turn, intent: Intent, offered: list[Candidate], readers: Readers, *, is_first: bool
) -> None:
    if not offered:
        return await turn.out.text(NOTHING_YET)
    can_find = intent.fact and readers.ranker.is_ready and readers.reader.is_ready
    found = await find(intent, offered, readers, turn.out) if can_find else None
    model = await turn.roles.model("evidence")
    is_from_the_web = all(own.document.origin == "web" for own in offered)
    would_guess = is_first and is_from_the_web and not profile_of(model).admits_ignorance
    if found and found.outcome.is_hopeless and would_guess:
        return await quote.nothing_but_the_nearest(intent, offered, found, turn.out)
    framing = Framing.of("", turn.ask, turn.roles.config)
    question = intent.need.text + ("" if is_first or intent.fact else prompts.THE_NEWEST)
    async with wiring.checking(turn, found) as check:
        writer = Writer(turn.roles, model, framing, readers.ranking, check, turn.out)
        return await writer.answer(question, intent, (), offered, found)


def _change(seen: Seen) -> Change:
    before = " ".join(seen.said.split())
    before = before if len(before) <= BEFORE_CHARS else f"{before[:BEFORE_CHARS]}…"
    return Change(
        before, seen.said_at, f"This has changed. On {seen.said_at[:10]} it said: {before}"
    )
