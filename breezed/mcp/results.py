"""A tool's result, as text."""

import json
from typing import Any

from mcp import types

from breezed.limits import MIB, TOOL_RESULT_BYTES
from breezed.mcp.wire import Result


def result_of(call_id: int, given: types.CallToolResult) -> Result:
    texts, notes = list(map(_text_of, given.content)), []
    if None in texts:
        notes.append("what it gave beside text, such as an image, was left out")
    if _adds_something(given.structured_content, texts):
        texts.append(json.dumps(given.structured_content, ensure_ascii=False, indent=1))
    data = "\n\n".join(filter(None, texts)).encode(errors="replace")
    if len(data) > TOOL_RESULT_BYTES:
        notes.append(f"only its first {TOOL_RESULT_BYTES // MIB} MiB were read")
    text = data[:TOOL_RESULT_BYTES].decode(errors="ignore")
    if given.is_error:
        return Result(call_id, error=text or "it failed, and gave no reason", may_be_mended=True)
    return Result(call_id, text, notes=notes)


def _text_of(block: types.ContentBlock) -> str | None:
    """A link is passed on, and not followed: the user approved only the call."""
    if isinstance(block, types.ResourceLink):
        return " - ".join(filter(None, (block.title or block.name, block.uri, block.description)))
    text: str | None = getattr(getattr(block, "resource", block), "text", None)
    return text


def _adds_something(structured: Any, texts: list[str | None]) -> bool:
    """Most servers send the same data twice: as JSON in the text, or as the text in an object."""
    if structured in (None, {}):
        return False
    said = [_parsed(text) for text in texts if text]
    values = list(structured.values()) if isinstance(structured, dict) else []
    forms = [structured, *values] if len(values) == 1 else [structured]
    return not any(form == said or form in said or form in texts for form in forms)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
