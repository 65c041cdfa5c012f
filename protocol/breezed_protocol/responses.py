"""The part of OpenAI's Responses API that breezed serves."""

from typing import Any, Literal

from msgspec import Struct, field

from ._base import ThinkingLevel

Status = Literal["in_progress", "completed", "incomplete", "failed"]


class InputPart(Struct):
    type: str
    text: str = ""
    image_url: str | None = None
    filename: str | None = None
    file_data: str | None = None


class InputItem(Struct):
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[InputPart] | None = None
    type: str | None = None
    id: str | None = None


class Reasoning(Struct):
    effort: ThinkingLevel | Literal["none"] | None = None


class ResponseRequest(Struct):
    input: str | list[InputItem]
    model: str = "breezed"
    instructions: str | None = None
    stream: bool | None = None
    reasoning: Reasoning | None = None
    tool_choice: Any = None
    previous_response_id: str | None = None
    conversation: Any = None
    web_search: bool | None = None


class Link(Struct, tag="url_citation"):
    url: str
    title: str
    start_index: int
    end_index: int


class OutputText(Struct, tag="output_text"):
    text: str
    annotations: list[Link]


class OutputMessage(Struct, tag="message"):
    id: str
    status: Status
    content: list[OutputText]
    role: Literal["assistant"] = "assistant"


class ResponseUsage(Struct):
    input_tokens: int
    output_tokens: int
    total_tokens: int
    # Required by strict clients. breezed knows none of these counts.
    input_tokens_details: dict[str, int] = field(default_factory=lambda: {"cached_tokens": 0})
    output_tokens_details: dict[str, int] = field(default_factory=lambda: {"reasoning_tokens": 0})


class WholeResponse(Struct):
    id: str
    created_at: int
    model: str
    status: Status
    output: list[OutputMessage]
    object: Literal["response"] = "response"
    error: dict[str, str] | None = None
    incomplete_details: dict[str, str] | None = None
    usage: ResponseUsage | None = None
    parallel_tool_calls: bool = False
    tool_choice: Literal["none"] = "none"
    tools: list[Any] = []
