"""What a message sends the lookup out for, and what the user is told of how that went."""

from collections.abc import Sequence
from pathlib import Path

from breezed.evidence.contain import contain_line
from breezed.models.base import Said
from breezed.store.records import Ask
from breezed.tools import TOOLS, fetch_url, web_search
from breezed.tools.base import Tool
from breezed.turn import cues, prompts
from breezed.turn.history import History, clipped
from breezed.turn.lookup import deciding
from breezed.turn.lookup.loop import NOT_ALLOWED, LookupResult, LookupTask
from breezed.turn.output import Output
from breezed.turn.replies import Request, request
from breezed.turn.roles import Roles
from breezed.web.links import typed_urls
from breezed_protocol.parts import IPythonPart, McpPart, WebFetchPart, WebSearchPart

PATH_CHARS = 1000


async def for_message(
    text: str,
    ask: Ask,
    history: History,
    roles: Roles,
    out: Output,
    *,
    files: Sequence[Path] = (),
    has_files: bool = False,
    has_attached: bool = False,
    has_pages: bool = False,
    server_tools: Sequence[Tool] = (),
) -> LookupTask | None:
    """None when there is nothing to look up. `has_pages`: pages at hand seem to answer it."""
    tools = [tool for tool in TOOLS.values() if tool.is_offered(ask)] + [*server_tools]
    if ask.continues or not (tools or ask.forced_query):
        return None
    links = [call for url in cues.links_to_read(text) for call in request(fetch_url.TOOL, url)]
    links = links if fetch_url.TOOL in tools else []
    earlier = history.glimpse(4, 300)

    if ask.mode == "harness":
        await out.status("Writing code")
        window = (await roles.model("acquire")).window
        briefing = deciding.code_briefing([contain_line(str(path), PATH_CHARS) for path in files])
        asked = [*earlier, Said("user", clipped(text, window // 3))]
        return LookupTask(question=text, tools=tools, briefing=briefing, asked=asked)

    briefing = deciding.web_briefing(has_pages=has_pages, has_others=bool(server_tools))
    asked = [*earlier, Said("user", text[: deciding.SHOWN_CHARS])]

    async def opening() -> list[Request]:
        if ask.forced_query:
            return request(web_search.TOOL, ask.forced_query)
        if cues.brings_own_text(text):
            if len(typed_urls(text[: deciding.SHOWN_CHARS])) > len(links):
                out.notice("The links in your text were not opened.")
            return links
        if ask.quote_only:
            may_search = web_search.TOOL in tools and not (links or has_attached)
            return request(web_search.TOOL, text) if may_search else links
        await out.status("Deciding whether to search")
        model = await roles.model("acquire")
        if server_tools and (model.profile.is_terse or not model.info.tools):
            chosen = await deciding.by_name(roles, model, asked, server_tools, out)
            if chosen or not ask.web_search:
                return chosen
        if not model.profile.is_terse:
            return await deciding.consult(roles, briefing, asked, tools, out)
        has_text = has_files or has_pages
        return await deciding.by_rules(
            roles, model, text, history.last_query, out, has_text=has_text
        )

    return LookupTask(
        question=text,
        tools=tools,
        briefing=briefing,
        asked=asked,
        opening=opening,
        fallback=links,
        depth="quick" if ask.quote_only else ask.depth,
    )


async def for_step(step: str, ask: Ask, roles: Roles) -> LookupTask:
    """A step of an approved plan, which is searched for in any case."""
    itself = request(web_search.TOOL, step)

    async def as_it_stands() -> list[Request]:
        return itself

    # A terse model's steps are queries already, and it would only spoil them.
    is_terse = (await roles.model("acquire")).profile.is_terse
    return LookupTask(
        question=step,
        tools=[web_search.TOOL],
        briefing=deciding.web_briefing(),
        asked=[Said("user", prompts.STEP.format(step=step))],
        opening=as_it_stands if is_terse else None,
        fallback=itself,
        depth=ask.depth,
        insists=True,
    )


def tell_shortfall(found: LookupResult, ask: Ask, out: Output) -> str:
    """Tell the user what was meant to be looked up and was not. Returns the same for the model."""
    parts = [use.part for use in found.uses]
    told = ""
    if ask.mode == "harness" and not ask.continues and not found.has("kernel"):
        outputs = (part.output for part in parts if isinstance(part, IPythonPart))
        why = next((str(output.error) for output in outputs if output), "The model wrote none.")
        out.notice(f"No code was run. {'' if found.undecided else why}".strip())
        told += prompts.NOT_RUN.format(
            why="the user declined" if why == NOT_ALLOWED else "it failed"
        )
    for part in parts:
        if isinstance(part, WebFetchPart) and part.output and part.output.error:
            out.notice(f"{part.input.url[:200]} was not read: {part.output.error}.")
        if isinstance(part, McpPart) and part.output and part.output.error:
            name, why = f"{part.input.server}: {part.input.tool[:100]}", part.output.error
            out.notice(f"{name} gave nothing: {why.rstrip('.')}.")
            told += prompts.TOOL_FAILED * (prompts.TOOL_FAILED not in told)
    searches = [part.output for part in parts if isinstance(part, WebSearchPart) and part.output]
    errors = [output.error for output in searches if output.error]
    looked = any(isinstance(part, WebSearchPart | WebFetchPart) for part in parts)
    if found.has("web"):
        if errors:
            out.notice(f"{len(errors)} of {len(searches)} searches gave nothing. {errors[0]}")
    elif looked or (found.undecided and ask.mode != "harness"):
        cause = errors[0] if errors else "The search found nothing." if searches else ""
        out.notice(f"{cause} Nothing in this answer comes from the web just now.".strip())
        told += prompts.SEARCH_FAILED
    return told
