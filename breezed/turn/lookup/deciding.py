"""Asks the acquire model what to look up. It has tools, so it is never given a page or a file."""

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import msgspec

from breezed.evidence.need import Need
from breezed.models.base import (
    Busy,
    Call,
    Completion,
    ModelError,
    Rejected,
    Said,
    Schema,
    Sink,
    ToolSpec,
    object_of,
    strings,
)
from breezed.models.registry import Model
from breezed.models.think import without_thinking
from breezed.patterns import regex
from breezed.tools.base import Tool
from breezed.turn import prompts
from breezed.turn.history import alternating
from breezed.turn.intent import Intent, Whole
from breezed.turn.replies import Request, requests_in
from breezed.turn.roles import Roles
from breezed_protocol import Depth

REPLY_TOKENS = 1024  # Room for a model that thinks first,
SECOND_TRY_TOKENS = 6144  # and for one that thinks at length.
PROBE_TOKENS = 16
SHOWN_CHARS = 2000  # Of a message. Its start says what it is about.

KeptOff = Literal["own-text", "unclear", "task", "talk", "at-hand", "known", "personal"]

# No Tool, since it gives nothing: calling it adds to the Intent.
_READ_WHOLE = ToolSpec(
    "read_whole_file",
    "The user has attached files. Call this only if answering takes all of one, and not a passage.",
    object_of(purpose={"type": "string", "enum": list(get_args(Whole))}),
)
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
    may_read_whole: bool = False


class LookupTask(msgspec.Struct, frozen=True, kw_only=True):
    """What to look up, and how far to go."""

    need: Need
    tools: Sequence[Tool]
    briefing: Briefing
    asked: Sequence[Said] = ()  # What the acquire model is shown.
    depth: Depth = "quick"
    insists: bool = False  # It searches again, in other words, if it finds nothing.


class Situation(NamedTuple):
    """What a Profile decides a message's first lookups from."""

    task: LookupTask
    intent: Intent
    links: list[Request]  # To read those that the user typed.
    server_tools: Sequence[Tool]
    may_search: bool
    has_text: bool  # A file, or a page that was read already, may hold the answer.


class Decision(NamedTuple):
    """What to look up, and what deciding that has shown."""

    requests: Sequence[Request] = ()
    whole: Whole | None = None  # The model says that all of a file must be read.
    kept_off: KeptOff | None = None  # Why a guess keeps the message off the web.
    has_failed: bool = False
    sent_question: str = ""  # Where only this much of the message may go on to further rounds.
    refused: Sequence[str] = ()  # The names of tools that the model's server does not accept.


def web_briefing(
    *, has_pages: bool = False, has_others: bool = False, may_read_whole: bool = False
) -> Briefing:
    """The briefing for deciding whether a message needs the web, or one of the other tools."""
    task = prompts.DECIDE.format(today=prompts.today())
    if has_pages:
        task += prompts.PAGES_AT_HAND
    with_tools = task + (prompts.OTHER_TOOLS if has_others else "") + prompts.DECIDE_WITH_TOOLS
    schema = Schema("acquire", object_of(searches=strings(3, 120), urls=strings(3, 500)))
    return Briefing(with_tools, task + prompts.DECIDE_WITH_JSON, schema, may_read_whole)


def code_briefing(files: Sequence[str]) -> Briefing:
    """For working something out in Python. The model is told the files' paths, and no content."""
    task = prompts.HARNESS.format(today=prompts.today())
    task += prompts.HARNESS_FILES.format(paths="\n".join(files)) if files else ""
    schema = Schema("run_python", object_of(code={"type": "string"}))
    return Briefing(task, task + prompts.HARNESS_WITH_JSON, schema)


async def consult(
    roles: Roles, briefing: Briefing, asked: Sequence[Said], tools: Sequence[Tool], sink: Sink
) -> Decision:
    """The calls that the acquire model wants. Raises unless it has really decided."""
    model = await roles.model("acquire")
    refused = [tool.spec.name for tool in tools if tool.identity in model.info.refused_tools]
    tools = [tool for tool in tools if tool.spec.name not in refused]
    if not tools:
        return Decision(refused=refused)
    specs = [tool.spec for tool in tools]
    if briefing.may_read_whole:
        specs.append(_READ_WHOLE)
    for room in reply_rooms(model):
        if model.info.tools:
            messages = alternating([Said("system", briefing.with_tools), *asked])
            call = Call(messages, room, tools=tuple(specs))
            try:
                reply = await roles.complete("acquire", model, call, sink)
            except ModelError as error:
                if isinstance(error, Rejected) and (
                    faulty := await _faulty(roles, model, tools, sink)
                ):
                    known = (*model.info.refused_tools, *(tool.identity for tool in faulty))
                    roles.models.learn(roles.config, model, refused_tools=known)
                    rest = [tool for tool in tools if tool not in faulty]
                    decision = await consult(roles, briefing, asked, rest, sink)
                    names = [*refused, *(tool.spec.name for tool in faulty), *decision.refused]
                    return decision._replace(refused=names)
                if not _refuses_tools(error):
                    raise
                model = roles.models.learn(roles.config, model, tools=False)
        if not model.info.tools:
            call = Call(alternating([Said("system", briefing.with_json), *asked]), room)
            reply = await roles.complete_json(model, call, briefing.schema, sink)
        requests = requests_in(reply, tools)
        whole = _whole_in(reply) if briefing.may_read_whole else None
        if requests or whole:
            return Decision(requests, whole, refused=refused)
        if reply.calls:
            raise ModelError(f"{model.key} called a tool that it was not given, or wrongly.")
        if not was_still_thinking(reply):
            return Decision(refused=refused)
    raise ModelError(f"{model.key} thought for {room:,} tokens without deciding.")


async def _faulty(roles: Roles, model: Model, tools: Sequence[Tool], sink: Sink) -> list[Tool]:
    """Those of the user's tools for which the server has refused a request.

    Each provider has its own limits on schemas, and its own words for them. So each tool is tried
    by itself, in a call that holds nothing of the chat.
    """

    async def is_accepted(spec: ToolSpec) -> bool:
        call = Call([Said("user", "Hello")], PROBE_TOKENS, tools=(spec,))
        try:
            await roles.complete("probe", model, call, sink)
        except Rejected:
            return False
        return True

    suspects = [tool for tool in tools if tool.identity]
    if not (suspects and await is_accepted(_READ_WHOLE)):
        return []
    return [tool for tool in suspects if not await is_accepted(tool.spec)]


def _whole_in(reply: Completion) -> Whole | None:
    for call in reply.calls:
        if call.name == _READ_WHOLE.name:
            return next(
                (kind for kind in get_args(Whole) if kind in str(call.arguments)), "summary"
            )
    return None


def reply_rooms(model: Model) -> tuple[int, int]:
    """The tokens for a first try, and for a second."""
    return REPLY_TOKENS, min(SECOND_TRY_TOKENS, model.window // 2)


def was_still_thinking(reply: Completion) -> bool:
    """Whether it ran out of room before it came to reply."""
    said = without_thinking(reply.text).strip()
    return reply.cut_off and (not said or _THINKING_ALOUD.match(said) is not None)


async def json_reply(
    roles: Roles, model: Model, asked: list[Said], schema: Schema, sink: Sink, length: int = 1
) -> Completion:
    """A reply of `length` times the usual room. A model that was still thinking gets more."""
    for room in reply_rooms(model):
        reply = await roles.complete_json(model, Call(asked, length * room), schema, sink)
        if not was_still_thinking(reply):
            break
    return reply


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
