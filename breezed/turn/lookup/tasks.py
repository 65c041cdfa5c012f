"""What a message or a plan's step sends the lookup out for, and the first decision on that."""

from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import NamedTuple

import structlog

from breezed.errors import BreezedError
from breezed.evidence.contain import contain_line
from breezed.mcp.host import McpServers
from breezed.models.base import Said
from breezed.models.small.host import Scorer
from breezed.store.records import Ask
from breezed.tools import TOOLS, fetch_url, from_servers, web_search
from breezed.tools.base import Tool
from breezed.tools.fitting import by_fit
from breezed.turn import prompts
from breezed.turn.history import History, clipped
from breezed.turn.intent import Intent, need_of
from breezed.turn.lookup import deciding
from breezed.turn.lookup.deciding import Decision, LookupTask, Situation
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.replies import Request, request
from breezed.turn.roles import Roles
from breezed_protocol import Depth

PATH_CHARS = 1000
EARLIER_MESSAGES = 4
log = structlog.get_logger()


class AtHand(NamedTuple):
    """What a turn has before anything is looked up on the web."""

    has_files: bool = False  # Attached, now or earlier.
    has_new_files: bool = False
    has_library_hits: bool = False
    pages_answer: bool = False  # Pages that were read already have the question's words.
    paths: Sequence[Path] = ()  # Where code can open the files.
    server_tools: Sequence[Tool] = ()


async def server_tools(
    intent: Intent, ask: Ask, servers: McpServers, embedder: Scorer, roles: Roles, out: Output
) -> list[Tool]:
    """The tools of the user's MCP servers that the acquire model is offered."""
    if not roles.config.mcp_servers or ask.is_remote or ask.mode != "agent":
        return []
    if ask.forced_query or ask.quote_only or intent.is_a_pleasantry or intent.kind == "own-text":
        return []
    tools = await from_servers.offered(servers, out.notice)
    try:
        model = await roles.model("acquire")
    except BreezedError:
        return []  # The decision meets the same failure, and tells of it.
    if len(tools) <= profile_of(model).tools_at_once:
        return tools
    embedder.prepare()
    subject = next(iter(intent.subjects), intent.need.text)
    return profile_of(model).fitting_tools(await by_fit(tools, subject, embedder), model)


def tools_for(ask: Ask, at_hand: AtHand) -> list[Tool]:
    """The tools that a message may use."""
    tools = [*(tool for tool in TOOLS.values() if tool.is_offered(ask)), *at_hand.server_tools]
    return tools or ([web_search.TOOL] if ask.forced_query else [])


async def for_message(
    text: str,
    intent: Intent,
    ask: Ask,
    history: History,
    tools: Sequence[Tool],
    at_hand: AtHand,
    roles: Roles,
) -> LookupTask:
    """The task of looking a message up with these tools."""
    earlier = await history.glimpse(EARLIER_MESSAGES, for_the_web=ask.web_search)
    if ask.mode == "harness":
        paths = [contain_line(str(path), PATH_CHARS) for path in at_hand.paths]
        asked = Said("user", clipped(text, (await roles.model("acquire")).window // 3))
        briefing = deciding.code_briefing(paths)
        return LookupTask(need=intent.need, tools=tools, briefing=briefing, asked=[*earlier, asked])
    briefing = deciding.web_briefing(
        has_pages=at_hand.pages_answer,
        has_others=bool(at_hand.server_tools),
        may_read_whole=at_hand.has_files and not intent.whole,
    )
    return LookupTask(
        need=intent.need,
        tools=tools,
        briefing=briefing,
        asked=[*earlier, Said("user", text[: deciding.SHOWN_CHARS])],
        depth=_depth_for(ask),
    )


def _depth_for(ask: Ask) -> Depth:
    if not ask.web_search:
        return "quick"
    # Without a language model, a further round can only be the one that a Finding calls for.
    return "auto" if ask.quote_only and ask.depth == "deep" else ask.depth


async def first_decision(
    task: LookupTask, intent: Intent, ask: Ask, at_hand: AtHand, roles: Roles, out: Output
) -> Decision:
    """What a message's lookup does first: as the user chose, or else as the acquire model does."""
    if ask.mode == "harness":
        await out.status("Writing code")
        consulting = deciding.consult(roles, task.briefing, task.asked, task.tools, out)
        return await _or_else([], consulting, out)
    urls = intent.links if ask.web_search else ()
    links = [call for url in urls for call in request(fetch_url.TOOL, url)]
    as_typed = request(web_search.TOOL, intent.need.text) if ask.web_search else []
    if ask.forced_query:
        return Decision(request(web_search.TOOL, ask.forced_query))
    if intent.kind == "own-text":
        return Decision(links, kept_off="own-text" if ask.web_search else None)
    if ask.quote_only:
        return Decision(links if links or at_hand.has_new_files else as_typed)

    await out.status("Deciding whether to search")
    has_text = at_hand.has_files or at_hand.has_library_hits or at_hand.pages_answer
    situation = Situation(task, intent, links, at_hand.server_tools, ask.web_search, has_text)
    decision = await _or_else(links, _decide(situation, roles, out), out)
    if decision.refused:
        out.notice(
            f"The model's server does not accept the schema of {', '.join(decision.refused)}, so"
            " it was not offered."
        )
    names_sites = bool(intent.operators and intent.operators.scope.only)
    if (ask.look_anyway or (names_sites and not decision.kept_off)) and not decision.requests:
        return decision._replace(requests=links or as_typed, kept_off=None)
    return decision


async def for_step(step: str, ask: Ask, roles: Roles, out: Output) -> tuple[LookupTask, Decision]:
    """The task for a step of an approved plan, which is searched for in any case."""
    itself = request(web_search.TOOL, step)
    profile = profile_of(await roles.model("acquire"))

    async def decide() -> Decision:
        written = await profile.write_queries(roles, prompts.STEP.format(step=step), out)
        return Decision(written or itself)

    task = LookupTask(
        need=need_of(step),
        tools=[web_search.TOOL],
        briefing=deciding.web_briefing(),
        depth=ask.depth,
        insists=True,
    )
    return task, await _or_else(itself, decide(), out)


def for_cell(query: str) -> tuple[LookupTask, Decision]:
    """The task for a table's cell: one search, for its row and its column."""
    task = LookupTask(
        need=need_of(query), tools=[web_search.TOOL], briefing=deciding.web_briefing()
    )
    return task, Decision(request(web_search.TOOL, query))


async def _decide(situation: Situation, roles: Roles, out: Output) -> Decision:
    model = await roles.model("acquire")
    return await profile_of(model).decide(roles, model, situation, out)


async def _or_else(fallback: list[Request], decision: Awaitable[Decision], out: Output) -> Decision:
    """The decision, or these requests and a notice if the model fails."""
    try:
        return await decision
    except BreezedError as error:
        log.warning("acquire.failed", kind=type(error).__name__, private={"reason": str(error)})
        out.notice(f"What to look up could not be decided: {error}")
        return Decision(fallback, has_failed=True)
