"""Decides what to look up. The model that does has tools, so it is never given a page or a file."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from breezed.models.base import (
    Busy,
    Call,
    Completion,
    ModelError,
    Said,
    Schema,
    Sink,
    object_of,
    strings,
)
from breezed.models.builtin.files import is_missing
from breezed.models.registry import Model
from breezed.models.think import without_thinking
from breezed.patterns import regex
from breezed.tools import fetch_url, web_search
from breezed.tools.base import Tool
from breezed.turn import cues, prompts
from breezed.turn.history import alternating
from breezed.turn.replies import Request, request, requests_in
from breezed.turn.roles import Roles

REPLY_TOKENS = 1024  # Room for a model that thinks first,
SECOND_TRY_TOKENS = 6144  # and for one that thinks at length.
BRIEF_REPLY_TOKENS = 50
SHOWN_CHARS = 2000  # Of a message. Its start says what it is about.

_CHOICE = Schema("choice", {"type": "string", "enum": ["search", "answer"]})
_QUERY = Schema("query", object_of(query={"type": "string", "maxLength": 100}))
# As Ollama, llama.cpp, vLLM, OpenRouter and OpenAI's copies word it.
_TOOLS_REFUSED = regex(
    r"(?:not|n't) support\w*\W+(?:\w+\W+){0,2}(?:tool|function)|--jinja|enable-auto-tool-choice"
    r"|(?:tool|function)[\w '\"`]{0,30} (?:not (?:\w+ )?(?:supported|enabled|allowed)|unsupported)"
    r"|endpoints found that support tool|(?:unknown|unsupported|unrecognized)[\w :'\"`]{0,40}tools",
    re.I,
)
_OTHER_CAUSE = regex(r"(?i)account|billing|organi[sz]ation|reasoning_effort")
# How a model starts whose server leaves the opening tag out of its thinking.
_THINKING_ALOUD = regex(r"(?:Okay|Alright|Hmm|First|So),|Let(?: me|'s) |(?:We|I) need |The user ")


class Briefing(NamedTuple):
    """A system prompt for a model that has tools, and another for one that replies in JSON."""

    with_tools: str
    with_json: str
    schema: Schema


def web_briefing(*, has_pages: bool = False, has_others: bool = False) -> Briefing:
    """For deciding whether a message needs the web, or one of the other tools."""
    task = prompts.DECIDE.format(today=prompts.today()) + prompts.PAGES_AT_HAND * has_pages
    schema = Schema("acquire", object_of(searches=strings(3, 120), urls=strings(3, 500)))
    with_tools = task + prompts.OTHER_TOOLS * has_others + prompts.DECIDE_WITH_TOOLS
    return Briefing(with_tools, task + prompts.DECIDE_WITH_JSON, schema)


def code_briefing(files: Sequence[str]) -> Briefing:
    """For working something out in Python. The model is told the files' paths, and no content."""
    task = prompts.HARNESS.format(today=prompts.today())
    task += prompts.HARNESS_FILES.format(paths="\n".join(files)) if files else ""
    schema = Schema("run_python", object_of(code={"type": "string"}))
    return Briefing(task, task + prompts.HARNESS_WITH_JSON, schema)


async def consult(
    roles: Roles, briefing: Briefing, asked: Sequence[Said], tools: Sequence[Tool], sink: Sink
) -> list[Request]:
    """The calls that the acquire model wants. Raises unless it has really decided."""
    model = await roles.model("acquire")
    for room in reply_rooms(model):
        if model.info.tools:
            messages = alternating([Said("system", briefing.with_tools), *asked])
            call = Call(messages, room, tools=tuple(tool.spec for tool in tools))
            try:
                reply = await roles.complete("acquire", model, call, sink)
            except ModelError as error:
                if not _refuses_tools(error):
                    raise
                model = roles.models.learn(roles.config, model, tools=False)
        if not model.info.tools:
            call = Call(alternating([Said("system", briefing.with_json), *asked]), room)
            reply = await roles.complete_json(model, call, briefing.schema, sink)
        if requests := requests_in(reply, tools):
            return requests
        if reply.calls:
            raise ModelError(f"{model.key} called a tool that it was not given, or wrongly.")
        if not was_still_thinking(reply):
            return []
    raise ModelError(f"{model.key} thought for {room:,} tokens without deciding.")


def reply_rooms(model: Model) -> tuple[int, int]:
    """The tokens for a first try, and for a second."""
    return REPLY_TOKENS, min(SECOND_TRY_TOKENS, model.window // 2)


def was_still_thinking(reply: Completion) -> bool:
    """Whether it ran out of room before it came to reply."""
    said = without_thinking(reply.text).strip()
    return reply.cut_off and (not said or _THINKING_ALOUD.match(said) is not None)


async def by_name(
    roles: Roles, model: Model, asked: Sequence[Said], tools: Sequence[Tool], sink: Sink
) -> list[Request]:
    """For a model that cannot call tools: it names one of these in JSON, or none."""
    specs = [tool.spec for tool in tools]
    listed = "\n".join(f"{s.name}: {s.description} {json.dumps(s.parameters)}" for s in specs)
    names = {"type": "string", "enum": [*(spec.name for spec in specs), "none"]}
    arguments = {"type": "object"} if specs[1:] else specs[0].parameters
    task = Said("system", prompts.NAME_A_TOOL.format(today=prompts.today(), tools=listed))
    schema = Schema("tool", object_of(name=names, arguments=arguments))
    call = Call(alternating([task, *asked]), REPLY_TOKENS)
    return requests_in(await roles.complete_json(model, call, schema, sink), tools)


def _refuses_tools(error: ModelError) -> bool:
    """A server that is merely failing may well say "function".

    Only llama.cpp refuses with a 500.
    """
    if isinstance(error, Busy):
        return "--jinja" in str(error)
    return bool(_TOOLS_REFUSED.search(str(error)) and not _OTHER_CAUSE.search(str(error)))


async def by_rules(
    roles: Roles, model: Model, message: str, last_query: str | None, sink: Sink, *, has_text: bool
) -> list[Request]:
    """For a terse model, which is asked little, and only where the wording leaves a doubt.

    `has_text` is whether a file, or a page that was read already, may hold the answer.
    """
    if urls := cues.links_to_read(message):
        return [call for url in urls for call in request(fetch_url.TOOL, url)]
    reading = cues.reading(message)
    if reading == "no" or (has_text and reading != "search"):
        return []

    def by_example(lesson: prompts.Lesson, schema: Schema) -> Call:
        messages = [*lesson.messages(), Said("user", message[: 2 * cues.SHORT])]
        return Call(messages, BRIEF_REPLY_TOKENS, schema=schema)

    follows = last_query if cues.is_follow_up(message) else None
    # A question is searched for at once, rather than after the download of a model to ask.
    if reading == "unsure" and not (message.endswith("?") and (follows or is_missing(model.key))):
        call = by_example(prompts.SEARCH_OR_ANSWER, _CHOICE)
        if "search" not in (await roles.complete("acquire", model, call, sink)).text:
            return []
    query = message  # The model's own queries drop what matters, and add words of their own.
    if not cues.is_fit_to_send(message):
        reply = await roles.complete(
            "acquire", model, by_example(prompts.WRITE_QUERY, _QUERY), sink
        )
        if not (written := requests_in(reply, [web_search.TOOL])):
            raise ModelError(f"{model.key} wrote no query.")
        query = written[0].arguments["query"]
    queries = [cues.standing_alone(query, follows)] if follows else cues.compared(query) or [query]
    return [call for query in queries for call in request(web_search.TOOL, query)]
