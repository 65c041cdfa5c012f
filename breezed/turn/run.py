"""The whole product: understand, look up, find, select, answer, check.

It takes a Turn apart, with `wiring`, so that each step is given only what it needs. The rarer kinds
of turn are imported when one comes, which keeps the start short.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import trio
from msgspec.structs import replace

from breezed.errors import Invalid, TooLarge, Unavailable
from breezed.evidence.pool import Candidate
from breezed.limits import PAGES_PER_CELL
from breezed.models.registry import Model
from breezed.recognition.host import Recognition
from breezed.turn import compact, prompts, wiring
from breezed.turn.answer import choosing
from breezed.turn.answer.writing import Writer
from breezed.turn.context import SessionHost, Turn
from breezed.turn.intent import Intent, Setting, understand
from breezed.turn.lookup import shortfall, tasks
from breezed.turn.lookup.chats import from_chats
from breezed.turn.lookup.deciding import Decision, LookupTask
from breezed.turn.lookup.library import Lookups
from breezed.turn.lookup.loop import LookupResult
from breezed.turn.profiles import profile_of
from breezed.turn.research import plans
from breezed.turn.sources import candidates, quote, scans
from breezed.turn.sources.budget import Framing
from breezed.turn.sources.finding import Found, find
from breezed.web.bounds import Bounds
from breezed.workspace import notes
from breezed_protocol.parts import SourcesOutput
from breezed_protocol.scope import Scope

REMEMBERED = "Remembered. You can read and edit the memory in Settings."


async def run_turn(turn: Turn) -> None:
    """Answer one message. Whatever this raises is shown to the user."""
    ask, roles, out = turn.ask, turn.roles, turn.out
    if turn.session and ask.command == "watch":
        return await out.text(await turn.session.watch(turn.text))
    turn = await _with_scans_read(turn)
    intent = await understand(turn.text, ask, _setting(turn), wiring.scorer(turn, "embedder"))
    turn = _within_its_scope(turn, intent)
    if ask.command == "remember":
        intent.record()
        await trio.to_thread.run_sync(notes.remember, roles.config.config.data_dir, turn.text)
        return await out.text(REMEMBERED)
    if turn.session and ask.mode == "plan":
        intent.record()
        return await _research(turn, intent, turn.session)
    resumed = out.draft.message().sources if ask.continues else None
    if resumed and resumed.checked:
        raise Invalid("A checked text cannot be continued. Check it again instead.")
    if resumed and (banned := candidates.banned(resumed.sources, turn.material, turn.bounds)):
        raise Invalid(f"This answer drew on {banned[0].url}, which you have banned. Ask again.")
    if turn.session and intent.kind == "check":
        from breezed.turn.check.as_a_turn import CheckTurn

        intent.record()
        check_turn = CheckTurn(ask, turn.session, roles, turn.services, out)
        if await check_turn.run(intent, turn.material, wiring.shelf(turn), turn.bounds):
            return None
        setting = _setting(turn)._replace(may_be_a_check=False)
        intent = await understand(turn.text, ask, setting, wiring.scorer(turn, "embedder"))
    if intent.kind == "table" or (resumed and resumed.table):
        from breezed.turn.tables.planning import NoGrid

        intent.record()
        try:
            return await _table(turn, intent, resumed)
        except (Invalid, TooLarge, Unavailable) as error:
            if ask.table or out.draft.text:
                raise
            if not isinstance(error, NoGrid):
                out.notice(f"This was not answered as a table. {error}")
        setting = _setting(turn)._replace(may_be_a_table=False)
        intent = await understand(turn.text, ask, setting, wiring.scorer(turn, "embedder"))

    intent, looked, offered, found, queries = await _look_up(turn, intent)
    remarks, readers = shortfall.tell_shortfall(looked, ask, out), wiring.readers(turn)
    if intent.follows_up or not offered:
        _tell_what_is_banned(turn, offered)
    if ask.quote_only:
        return await quote.as_the_answer(intent, queries, offered, found, readers, out)

    model = await _answering_model(turn, intent, has_sources=bool(offered))
    # The reader misses much in a letter or a contract, so a file always gets the model's try.
    is_from_the_web = all(own.document.origin == "web" for own in offered)
    would_guess = is_from_the_web and not profile_of(model).admits_ignorance
    if found and found.outcome.is_hopeless and would_guess:
        return await quote.nothing_but_the_nearest(intent, offered, found, out)
    history = await compact.when_due(turn.history, model, roles, out, turn.session)
    framing = Framing.of(turn.instructions, ask, roles.config, history)
    framing = choosing.with_images(framing, model, turn.material, out)
    async with wiring.checking(turn, found) as check:
        writer = Writer(roles, model, framing, readers.ranking, check, out)
        if ask.continues:
            return await writer.go_on(turn.text, turn.history.branch[-1].sources)
        question = turn.text + remarks + choosing.widgets_for(intent, ask, model)
        if framing.images and offered:
            question += prompts.ALSO_THE_PICTURE
        await writer.answer(question, intent, queries, offered, found)
    return None


def _tell_what_is_banned(turn: Turn, offered: list[Candidate]) -> None:
    last = turn.history.branch[-1].sources if turn.history.branch else []
    linked_again = {own.document.url for own in offered}
    for source in candidates.banned(last, turn.material, turn.bounds):
        if source.url not in linked_again:
            turn.out.notice(f"The last answer's source {source.url[:200]} is banned, so not used.")


class _Gathered(NamedTuple):
    intent: Intent  # As it is settled.
    looked: LookupResult  # What the tools gave.
    offered: list[Candidate]  # All that the answer may draw on.
    found: Found | None = None  # Whether that answers the question.
    queries: Sequence[str] = ()  # One for each part of it, for the web or the library.


async def _look_up(turn: Turn, intent: Intent) -> _Gathered:
    ask, material, history = turn.ask, turn.material, turn.history
    roles, out = turn.roles, turn.out
    if ask.continues:
        intent.record()
        return _Gathered(intent, LookupResult(), [])
    if turn.session and ask.command == "recall":
        intent.record()
        chats = await from_chats(
            intent.need.text, turn.session, wiring.scorer(turn, "embedder"), out
        )
        return _Gathered(intent, LookupResult(), chats)
    if turn.session and (name := intent.unknown_command):  # A known one has been expanded by now.
        intent.record()
        out.notice(f"There is no command /{name} for a message, so nothing was looked up.")
        return _Gathered(
            intent, LookupResult(), candidates.gathered(intent, material, history, turn.bounds)
        )

    shelf = None if ask.forced_query else wiring.shelf(turn)
    with roles.trace.span("library") if shelf else nullcontext():
        in_library = await Lookups.for_message(
            shelf, turn.text, intent, is_alone=not ask.web_search, has_files=bool(material.files)
        )
    at_hand = await _at_hand(turn, intent, has_library_hits=in_library.is_sure)
    looked, lookup = LookupResult(), None
    if tools := tasks.tools_for(ask, at_hand):
        task = await tasks.for_message(turn.text, intent, ask, history, tools, at_hand, roles)
        if not ask.quote_only:
            await roles.warm()
        with roles.trace.span("tools.acquire"):
            decision = Decision()
            try:
                decision = await tasks.first_decision(task, intent, ask, at_hand, roles, out)
                intent = intent.with_whole(decision.whole)
            finally:  # A turn that is stopped while the model decides has its Intent logged too.
                intent.record(decision.kept_off)
            if decision.kept_off:
                shortfall.tell_kept_off(decision.kept_off, intent, out)
            lookup = wiring.lookup(turn, intent, task)
            looked = await lookup.run(decision)
    else:
        intent.record()

    await in_library.add(looked.queries)
    if ask.depth == "deep" and not (ask.quote_only or intent.whole):
        await in_library.go_further(intent.need_standing_alone, roles)

    async def gathered() -> _Gathered:
        offered = candidates.gathered(
            intent,
            material,
            history,
            turn.bounds,
            looked.candidates,
            in_library.candidates,
            pages_answer=at_hand.pages_answer,
        )
        queries = list(dict.fromkeys([*looked.queries, *in_library.queries]))
        # One answer cannot stand for several parts.
        found = None if in_library.queries[1:] else await _find(turn, intent, offered)
        return _Gathered(intent, looked, offered, found, queries)

    first = await gathered()
    is_a_dead_end = first.found and first.found.outcome.is_a_dead_end
    if is_a_dead_end and lookup and intent.fact and await lookup.once_more(intent.fact):
        return await gathered()
    return first


async def _find(turn: Turn, intent: Intent, offered: list[Candidate]) -> Found | None:
    readers = wiring.readers(turn)
    # On a first run, the short answer can be here long before the built-in model is.
    if offered and (turn.ask.quote_only or (intent.fact and await turn.roles.must_download())):
        await readers.arrival(turn.out, with_the_reader=bool(intent.fact))
    # A picture or a program's output may hold the answer, and the reader sees neither.
    if turn.ask.mode != "agent" or (turn.material.images and not turn.ask.quote_only):
        return None
    if not (intent.fact and offered and readers.ranker.is_ready and readers.reader.is_ready):
        return None
    with turn.roles.trace.span("find"):
        return await find(intent, offered, readers, turn.out)


async def _research(turn: Turn, intent: Intent, session: SessionHost) -> None:
    from breezed.turn.research.reports import ReportWriter

    if turn.ask.plan_action != "execute":
        return await plans.draft(
            turn.text,
            turn.ask,
            _own_scopes(turn, intent),
            turn.history,
            session,
            turn.roles,
            turn.out,
        )
    if session.research:
        turn = replace(turn, bounds=turn.bounds.within(*session.research.scopes))
    writer = ReportWriter(
        turn.ask,
        session,
        turn.roles,
        turn.out,
        framing=Framing.of(turn.instructions, turn.ask, turn.roles.config),
        ranker=wiring.readers(turn).ranking,
        shelf=wiring.shelf(turn),
        answering_model=partial(_answering_model, turn, intent, has_sources=True),
        look_up=partial(_run_lookup, turn, intent),
    )
    return await writer.execute(candidates.attached(turn.material), wiring.checking(turn))


async def _table(turn: Turn, intent: Intent, resumed: SourcesOutput | None) -> None:
    from breezed.turn.tables.making import TableMaker

    async def search(query: str) -> LookupResult:
        return await _run_lookup(turn, intent, *tasks.for_cell(query), PAGES_PER_CELL)

    kept = turn.ask.table.keeps if turn.ask.table else None
    earlier = turn.session.sources_of(kept) if kept and turn.session else resumed
    if earlier:  # A cell from a site that is banned by now is looked up anew.
        banned = {own.n for own in candidates.banned(earlier.sources, turn.material, turn.bounds)}
        earlier = replace(earlier, citations=[c for c in earlier.citations if c.n not in banned])
    maker = TableMaker(
        turn.ask,
        turn.history,
        turn.roles,
        turn.out,
        wiring.readers(turn),
        wiring.shelf(turn),
        list(candidates.versions(turn.material).values()),
        search,
    )
    await maker.make(turn.text, intent, earlier)


async def _with_scans_read(turn: Turn) -> Turn:
    async def can_see() -> bool | None:
        if turn.ask.quote_only:
            return None
        return (await turn.roles.answering(["vision"])).info.vision is not False

    config, named = turn.roles.config.config.evidence, partial(scans.pages_named_in, turn.text)
    recognition = Recognition(turn.services.recogniser, config, turn.out.status, named)
    material = await scans.with_scans_read(
        turn.material, recognition, turn.session, turn.out, can_see
    )
    return replace(turn, material=material, recognition=recognition)


def _within_its_scope(turn: Turn, intent: Intent) -> Turn:
    for problem in intent.operators.problems if intent.operators else ():
        turn.out.notice(problem)
    standing = turn.roles.config.scopes_of(turn.cwd)
    return replace(turn, bounds=Bounds().within(*standing, *_own_scopes(turn, intent)))


def _own_scopes(turn: Turn, intent: Intent) -> list[Scope]:
    """The one that was chosen for the message, and the one that it spells out."""
    return list(filter(None, (turn.ask.scope, intent.operators and intent.operators.scope)))


def _setting(turn: Turn) -> Setting:
    ask, history, material = turn.ask, turn.history, turn.material
    can_look = bool(ask.web_search or material.all_files or wiring.shelf(turn))
    is_plain = ask.mode == "agent" and not (ask.command or ask.forced_query or ask.quote_only)
    return Setting(
        history.last_question,
        history.last_query,
        history.ends_with_own_text,
        [file.title for file in material.all_files],
        len(material.files),
        bool(material.pages),
        can_look and is_plain and ask.depth != "quick" and turn.session is not None,
        is_plain and not ask.table and turn.session is not None,
    )


async def _answering_model(turn: Turn, intent: Intent, *, has_sources: bool) -> Model:
    return await choosing.answering_model(
        intent, turn.ask, turn.material, turn.history, turn.roles, turn.out, has_sources=has_sources
    )


async def _at_hand(turn: Turn, intent: Intent, *, has_library_hits: bool) -> tasks.AtHand:
    ask, material, session = turn.ask, turn.material, turn.session
    servers = turn.services.mcp
    return tasks.AtHand(
        has_files=bool(material.all_files),
        has_new_files=bool(material.files),
        has_library_hits=has_library_hits,
        pages_answer=await candidates.pages_answer(
            intent, candidates.within(material.pages, turn.history, turn.bounds)
        ),
        paths=await session.place_files() if session and ask.mode == "harness" else (),
        server_tools=await tasks.server_tools(
            intent, ask, servers, wiring.scorer(turn, "embedder"), turn.roles, turn.out
        )
        if session
        else (),
    )


async def _run_lookup(
    turn: Turn, intent: Intent, task: LookupTask, first: Decision, most_pages: int | None = None
) -> LookupResult:
    return await wiring.lookup(turn, intent, task, most_pages).run(first)
