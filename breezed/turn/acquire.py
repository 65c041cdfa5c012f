"""Step 1: decide what to look up. This model has tools, so it never sees a page; and no failure here fails a turn."""

import re
from collections.abc import Sequence
from typing import Any

import structlog
import trio

from breezed.errors import BreezedError
from breezed.limits import TOOL_CALLS
from breezed.models.base import Call, Completion, ModelError, Rejected, Said, Schema, ToolSpec
from breezed.models.registry import Model
from breezed.turn import cues, prompts
from breezed.turn.context import Turn
from breezed.turn.history import alternating, typed_urls
from breezed.turn.roles import helper_model
from breezed.turn.wants import RECENCIES, Wants, wanted

REPLY_TOKENS = 1024  # Room for a model that thinks first.
BRIEF_REPLY_TOKENS = 50
SHOWN_CHARS = 2000
SECONDS = 180  # Enough for a local model to load. The built-in one may have to download, and has its own bounds.
log = structlog.get_logger()


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def strings(most: int, chars: int, least: int = 0) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string", "maxLength": chars}, "minItems": least, "maxItems": most}


_RECENCY = {"type": "string", "enum": RECENCIES, "description": "Only for recent news"}
WEB_SEARCH = ToolSpec(
    "web_search",
    "Search the web. site:example.org in the query limits it to one site.",
    object_of(query={"type": "string"}, recency=_RECENCY) | {"required": ["query"]},
)
FETCH_URL = ToolSpec("fetch_url", "Read a page whose URL the user gave.", object_of(url={"type": "string"}))
_DECISION = Schema("acquire", object_of(searches=strings(3, 120), urls=strings(3, 500)))
_CHOICE = Schema("choice", {"type": "string", "enum": ["search", "answer"]})
_QUERY = Schema("query", object_of(query={"type": "string", "maxLength": 100}))
_TOOLS_REFUSED = re.compile(r"tool|function|jinja", re.I)


async def acquire(turn: Turn) -> Wants:
    ask = turn.ask
    if ask.forced_query:
        return Wants([ask.forced_query])
    typed = typed_urls(ask.text[:SHOWN_CHARS])[:TOOL_CALLS]
    if not ask.web_search:
        return Wants()
    if cues.brings_own_text(ask.text):
        return Wants(urls=typed)
    await turn.out.status("Deciding whether to search")
    return await decide(turn, ask.text, turn.history.glimpse(4, 300), typed)


async def decide(turn: Turn, message: str, earlier: list[Said], typed: Sequence[str] = ()) -> Wants:
    try:
        model = await helper_model(turn, "acquire")
        if model.is_builtin:
            return Wants(urls=list(typed)) if typed else await _decide_briefly(turn, model, message)
        asked = [*earlier, Said("user", message[:SHOWN_CHARS])]
        today = prompts.today()
        with_tools, with_json = (
            prompts.DECIDE_WITH_TOOLS.format(today=today),
            prompts.DECIDE_WITH_JSON.format(today=today),
        )
        return await consult(turn, model, asked, (with_tools, (WEB_SEARCH, FETCH_URL)), (with_json, _DECISION))
    except BreezedError as error:
        log.warning("acquire.failed", kind=type(error).__name__, private={"reason": str(error)})
        return Wants(urls=list(typed))


async def _decide_briefly(turn: Turn, model: Model, message: str) -> Wants:
    """The built-in model reads slowly and judges poorly, so it is asked little, and only where the rules are unsure."""
    reading, last = cues.reading(message), turn.history.last_query
    if reading == "no" or (turn.ask.documents and reading != "search"):
        return Wants()
    follows = last if cues.is_follow_up(message) else None
    if reading == "unsure" and not (follows and message.endswith("?")):
        choice = await _by_example(turn, model, prompts.SEARCH_OR_ANSWER, message, _CHOICE)
        if "search" not in choice.text:
            return Wants()
    query = message  # The model's own queries drop what matters, and add words of their own.
    if not cues.is_fit_to_send(message):
        query = next(iter(wanted(await _by_example(turn, model, prompts.WRITE_QUERY, message, _QUERY)).searches), "")
    return Wants([cues.standing_alone(query, follows) if follows else query] if query else [])


async def _by_example(turn: Turn, model: Model, lesson: prompts.Lesson, message: str, schema: Schema) -> Completion:
    messages = [*lesson.messages(), Said("user", message[: 2 * cues.SHORT])]
    return await complete(turn, model, Call(messages, BRIEF_REPLY_TOKENS, schema=schema))


async def consult(
    turn: Turn,
    model: Model,
    asked: list[Said],
    with_tools: tuple[str, tuple[ToolSpec, ...]],
    with_json: tuple[str, Schema],
) -> Wants:
    """Ask with tools, or for JSON where the model has none. Each pair is a system prompt and what goes with it."""
    if model.info.tools:
        try:
            call = Call(alternating([Said("system", with_tools[0]), *asked]), REPLY_TOKENS, tools=with_tools[1])
            return wanted(await complete(turn, model, call))
        except ModelError as error:
            if not _TOOLS_REFUSED.search(str(error)):
                raise
            turn.services.models.learn(turn.config, model, tools=False)
    return wanted(await complete_json(turn, model, [Said("system", with_json[0]), *asked], with_json[1]))


async def complete_json(turn: Turn, model: Model, messages: list[Said], schema: Schema) -> Completion:
    try:
        return await complete(turn, model, Call(alternating(messages), REPLY_TOKENS, schema=schema))
    except Rejected:  # Some servers take no schema. The prompt asks for JSON as well.
        return await complete(turn, model, Call(alternating(messages), REPLY_TOKENS))


async def complete(turn: Turn, model: Model, call: Call) -> Completion:
    with turn.trace.span("acquire.model", "generation", call.messages[-1].text) as span:
        span.model = model.key
        with trio.move_on_after(float("inf") if model.is_builtin else SECONDS):
            reply = await model.api.complete(model.info, call, turn.out)
            span.usage, span.output = reply.usage, reply.text or repr(reply.calls)
            return reply
        raise ModelError(f"{model.key} did not answer in {SECONDS} s.")
