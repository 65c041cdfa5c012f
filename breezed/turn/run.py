"""The whole product: acquire, gather, pack, answer, check."""

import trio
from msgspec.structs import replace

from breezed.evidence.check import check
from breezed.evidence.claims import MARKER
from breezed.evidence.document import Evidence
from breezed.models.registry import Model
from breezed.turn import compact, harness, plan, prompts, research
from breezed.turn.acquire import acquire
from breezed.turn.answer import answer
from breezed.turn.context import Turn
from breezed.turn.fit import Prompt, fit
from breezed.turn.gather import gather
from breezed.turn.history import History
from breezed.turn.roles import answer_model, helper_model
from breezed.turn.wants import Wants
from breezed_protocol.parts import Source, SourcesOutput

RANKED_CHARS = 1000  # Of the message, for ranking.


async def run_turn(turn: Turn) -> None:
    if turn.session and turn.ask.plan_action == "execute":
        return await _check(turn, await research.execute(turn, turn.session), add=True)
    if turn.session and turn.ask.mode == "plan":
        return await plan.draft(turn, turn.session)

    wants, evidence = await _look_up(turn)
    model = await answer_model(turn, has_evidence=bool(evidence))
    if turn.ask.images and turn.ask.images_are_earlier and model.info.vision is False:
        turn = replace(turn, ask=replace(turn.ask, images=()))
    turn = await _compacted(turn, model)
    failed = (wants.searches or wants.urls) and not evidence
    question = prompts.SEARCH_FAILED.format(question=turn.ask.text) if failed else turn.ask.text
    query = " ".join([turn.ask.text[:RANKED_CHARS], *wants.searches])

    async def build(sized: Model) -> Prompt:
        prompt = await fit(turn, sized, question, evidence, query)
        if prompt.block:
            await turn.out.sources(SourcesOutput(prompt.block.sources, []))
        return prompt

    block = (await answer(turn, model, build)).block
    if block:
        await _check(turn, block.sources, add=True)
    elif MARKER.search(turn.out.draft.text):
        await _check(turn, turn.history.last_sources, add=False)
    return None


async def _look_up(turn: Turn) -> tuple[Wants, list[Evidence]]:
    evidence = list(turn.ask.documents)
    if not (turn.ask.web_search or turn.ask.forced_query or turn.ask.mode == "harness"):
        return Wants(), evidence
    with turn.trace.span("tools.acquire"):
        if turn.session and turn.ask.mode == "harness":
            wants, outputs = await harness.work(turn, turn.session)
            evidence = outputs + evidence
        else:
            wants = await acquire(turn)
        if wants.searches or wants.urls:
            evidence += await gather(turn, wants, turn.config.config.search.read_pages)
    return wants, evidence


async def _compacted(turn: Turn, model: Model) -> Turn:
    settings = turn.config.settings.compaction
    if not (turn.session and compact.is_due(turn.history, settings, model.window)):
        return turn
    with turn.trace.span("compact"):
        writer, out = await helper_model(turn, "summary"), turn.out
        made = await compact.compact(
            turn.history, writer, model.window, settings.keep_recent_tokens, "threshold", out, out.emit
        )
    if made:
        await turn.session.save_summary(*made)
    return replace(turn, history=History(turn.history.branch))


async def _check(turn: Turn, sources: list[Source], *, add: bool) -> None:
    """Step 5. The model's text is never altered."""
    if sources:
        text = turn.out.draft.text.partition(research.NOTHING_FOUND)[0]
        with turn.trace.span("check"):
            checked = await trio.to_thread.run_sync(lambda: check(text, sources, add=add), abandon_on_cancel=True)
        if add or checked.citations:
            await turn.out.sources(checked)
