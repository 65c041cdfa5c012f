"""The whole product: look up, select, answer, check."""

import trio

from breezed.evidence.pool import Candidate
from breezed.models.registry import Model
from breezed.turn import compact, cues, prompts, setup
from breezed.turn.answer.streaming import answer
from breezed.turn.check.live import Check
from breezed.turn.context import Turn
from breezed.turn.lookup import personal, tasks
from breezed.turn.lookup.loop import LookupResult
from breezed.turn.research import plans, reports
from breezed.turn.sources import candidates, quote
from breezed.turn.sources.budget import Framing, Prompt
from breezed.turn.sources.sections import cover
from breezed.turn.sources.selecting import choose


async def run_turn(turn: Turn) -> None:
    """Answer one message. Whatever this raises is shown to the user."""
    if turn.ask.command == "remember":
        return await personal.remember(turn)
    if turn.session and turn.ask.plan_action == "execute":
        return await reports.execute(turn, turn.session)
    if turn.session and turn.ask.mode == "plan":
        return await plans.draft(turn, turn.session)

    found, candidates = await _look_up(turn)
    question = turn.text + tasks.tell_shortfall(found, turn.ask, turn.out)
    if turn.ask.quote_only:
        return await quote.as_the_answer(turn, found.queries, candidates)

    model = await setup.answering_model(turn, has_sources=bool(candidates))
    history = await compact.when_due(turn.history, model, turn.roles, turn.out, turn.session)
    framing = setup.framing(turn, model, history)
    if not turn.ask.continues:
        question += prompts.widgets_for(turn.text, turn.ask, model.profile)

    async with setup.check(turn) as check:
        if not await _answer_from_everything(turn, model, framing, question, candidates, check):
            await _answer_from_the_best(turn, model, framing, question, candidates, found, check)
    return None


async def _look_up(turn: Turn) -> tuple[LookupResult, list[Candidate]]:
    """What the tools find, and with it all else that the answer may draw on."""
    text, ask, material, session = turn.text, turn.ask, turn.material, turn.session
    if ask.continues:
        return LookupResult(), []
    if session and ask.command == "recall":
        return LookupResult(), await personal.from_chats(turn, session)
    if session and (name := cues.command_in(text)):  # A known one has been expanded by now.
        turn.out.notice(f"There is no command /{name} for a message, so nothing was looked up.")
        return LookupResult(), candidates.candidates(text, material, turn.history, [], [], False)
    shelved = [] if ask.forced_query else await personal.from_library(turn, text)
    has_pages = bool(material.pages) and await trio.to_thread.run_sync(
        candidates.has_the_answer, text, material
    )
    task = await tasks.for_message(
        text,
        ask,
        turn.history,
        turn.roles,
        turn.out,
        files=await session.place_files() if session and ask.mode == "harness" else (),
        has_files=bool(material.files or material.earlier_files or shelved),
        has_attached=bool(material.files),
        has_pages=has_pages,
        server_tools=() if ask.quote_only else await personal.server_tools(turn),
    )
    found = LookupResult()
    if task:
        if not ask.quote_only:
            await turn.roles.warm()
        with turn.roles.trace.span("tools.acquire"):
            found = await setup.lookup(turn, task).run()
    return found, candidates.candidates(
        text, material, turn.history, found.candidates, shelved, has_pages
    )


async def _answer_from_the_best(
    turn: Turn,
    model: Model,
    framing: Framing,
    question: str,
    candidates: list[Candidate],
    found: LookupResult,
    check: Check,
) -> None:
    """One call, with the passages that best answer the question."""

    async def select_for(sized: Model) -> Prompt:
        sources = turn.history.branch[-1].sources if turn.ask.continues else []
        if candidates:
            room = framing.room(sized, question, at_any_wait=cues.wants_everything(turn.text))
            with turn.roles.trace.span("pack"):
                ranker = setup.ranker(turn)
                sources = await choose(ranker, turn.text, found.queries, candidates, room, turn.out)
        earlier = turn.out.draft.message().sources if turn.ask.continues else None
        await check.against(sources, earlier.quote if earlier else None)
        if candidates:
            quote.lead_with_one(turn, found.queries, sources, check)
        is_long = sized.profile.is_terse and cues.needs_length(turn.text)
        is_long = is_long or (sized.profile.is_terse and turn.ask.continues)
        return framing.prompt(sized, question, sources, prompts.AT_LENGTH_BRIEFLY * is_long)

    await answer(turn.roles, model, select_for, turn.out, continues=turn.ask.continues)


async def _answer_from_everything(
    turn: Turn,
    model: Model,
    framing: Framing,
    question: str,
    candidates: list[Candidate],
    check: Check,
) -> bool:
    """For a question about the whole of what does not fit. False when this is not one."""
    if not (candidates and cues.wants_everything(turn.text)):
        return False
    room = framing.room(model, question, at_any_wait=True)
    covered = await cover(turn.text, candidates, room, turn.roles, model, turn.out)
    if covered is None:
        return False
    await check.against(covered.sources)
    template = prompts.AT_LENGTH_BRIEFLY if model.profile.is_terse else prompts.FROM_NOTES
    for notes in covered.notes:
        if turn.out.draft.text:
            await turn.out.text("\n\n")
        await answer(turn.roles, model, framing.builder(question, notes, template), turn.out)
    return True
