"""What an acquire model asked for, however it or its server wrote that down."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from breezed.limits import QUERY_CHARS, TOOL_CALLS
from breezed.models.base import Completion, ToolCall
from breezed.models.think import without_thinking
from breezed.service.logfile import printable

RECENCIES = ["day", "week", "month", "year"]
REPLY_CHARS = 50_000
_ARGUMENT = {"web_search": "query", "fetch_url": "url", "run_python": "code"}


class Wants(msgspec.Struct, frozen=True):
    searches: list[str] = []
    urls: list[str] = []
    code: list[str] = []


def wanted(reply: Completion) -> Wants:
    wants: dict[str, list[str]] = {name: [] for name in _ARGUMENT}
    for call in reply.calls or _calls_in(reply.text):
        text = _argument(call)
        if text and text not in wants[call.name] and sum(map(len, wants.values())) < TOOL_CALLS:
            wants[call.name].append(text)
    return Wants(*wants.values())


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
    return value if isinstance(value, list) else [value]


def _calls_in(text: str) -> Iterator[ToolCall]:
    for value in json_objects(text):
        value = value["function"] if isinstance(value.get("function"), dict) else value
        if "name" in value:  # A call that the server left as text.
            yield ToolCall(str(value["name"]), value.get("arguments") or value.get("parameters"))
        else:
            yield from (ToolCall("web_search", {"query": query}) for query in as_list(value.get("searches")))
            yield from (ToolCall("fetch_url", {"url": url}) for url in as_list(value.get("urls")))
            yield from (ToolCall(name, value) for name, key in _ARGUMENT.items() if key in value)


def _argument(call: ToolCall) -> str:
    """Empty for an unknown tool, or an argument that is missing."""
    arguments = next(iter(json_objects(call.arguments)), None) if isinstance(call.arguments, str) else call.arguments
    if call.name not in _ARGUMENT or not isinstance(arguments, dict):
        return ""
    given = arguments.get(_ARGUMENT[call.name])
    text = given.encode(errors="ignore").decode().strip() if isinstance(given, str) else ""
    if text and call.name == "web_search":
        recency = arguments.get("recency")
        return " ".join(text.split())[:QUERY_CHARS] + (f" past:{recency}" if recency in RECENCIES else "")
    return printable("\n".join(text.splitlines()))  # What the user is shown for approval is all that runs.
