"""What a model asked for, however it or its server wrote that down."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from breezed.models.base import Completion, ToolCall
from breezed.models.think import without_thinking
from breezed.tools.base import Arguments, Tool

REPLY_CHARS = 50_000  # Looking for JSON tries every brace, so its input is bounded.


class Request(NamedTuple):
    """A call of a tool, with arguments that it accepts."""

    tool: Tool
    arguments: Arguments


def request(tool: Tool, value: object, **more: object) -> list[Request]:
    """A call with this as its main argument, or none if that is of no use."""
    arguments = tool.tidy({_main_argument(tool): value, **more})
    return [Request(tool, arguments)] if arguments else []


def requests_in(reply: Completion, tools: Sequence[Tool]) -> list[Request]:
    """Without repeats, unknown tools and broken arguments."""
    by_name, found = {tool.spec.name: tool for tool in tools}, []
    for call in reply.calls or _calls_in(reply.text, tools):
        given = call.arguments
        given = next(iter(json_objects(given)), None) if isinstance(given, str) else given
        given = given if call.arguments else {}  # Some tools take none.
        tool = by_name.get(call.name)
        arguments = tool.tidy(given) if tool and isinstance(given, dict) else None
        if tool and arguments and Request(tool, arguments) not in found:
            found.append(Request(tool, arguments))
    return found


def json_objects(text: str) -> list[dict[str, Any]]:
    """Every JSON object in a reply, whatever tags, fences or chatter surround it."""
    text, found, at = without_thinking(text[:REPLY_CHARS]), [], 0
    while (at := text.find("{", at)) >= 0:
        try:
            value, at = json.JSONDecoder().raw_decode(text, at)
            found.append(value)
        except (ValueError, RecursionError):
            at += 1
    return found


def as_list(value: object) -> list[object]:
    """Models give one item bare as often as in a list."""
    return value if isinstance(value, list) else [value]


def _main_argument(tool: Tool) -> str:
    return str(next(iter(tool.spec.parameters.get("properties", ())), ""))


def _calls_in(text: str, tools: Sequence[Tool]) -> Iterator[ToolCall]:
    for value in json_objects(text):
        value = value["function"] if isinstance(value.get("function"), dict) else value
        if "name" in value:  # A call that the server left as text.
            yield ToolCall(str(value["name"]), value.get("arguments") or value.get("parameters"))
            continue
        for tool in (tool for tool in tools if tool.listed_as):
            name, main = tool.spec.name, _main_argument(tool)
            yield from (ToolCall(name, {main: item}) for item in as_list(value.get(tool.listed_as)))
            if main in value:
                yield ToolCall(name, value)
