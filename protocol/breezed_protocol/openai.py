"""The part of OpenAI's API that breezed serves."""

from typing import Any, Literal

from msgspec import Struct

from ._base import ThinkingLevel


class _Plain(Struct, omit_defaults=True):
    pass


class ImageUrl(_Plain):
    url: str


class FileData(_Plain):
    filename: str | None = None
    file_data: str | None = None  # Base64, or a `data:` URL.


class ContentPart(_Plain):
    type: str
    text: str = ""
    image_url: ImageUrl | None = None
    file: FileData | None = None


class RequestMessage(_Plain):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        return (
            self.content
            if isinstance(self.content, str)
            else "\n".join(p.text for p in self.content or () if p.text)
        )


class StreamOptions(_Plain):
    include_usage: bool | None = None


class CompletionRequest(_Plain):
    messages: list[RequestMessage]
    model: str = "breezed"
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    reasoning_effort: ThinkingLevel | Literal["none"] | None = None
    tools: list[Any] | None = None
    functions: list[Any] | None = None
    n: int | None = None
    web_search: bool | None = None
    tool_choice: Any = None
    function_call: Any = None


class UrlCitation(_Plain):
    url: str
    title: str
    start_index: int
    end_index: int


class Annotation(_Plain, tag="url_citation"):
    url_citation: UrlCitation


class ReplyMessage(_Plain):
    role: Literal["assistant"] | None = None
    content: str | None = None
    reasoning_content: str | None = None
    annotations: list[Annotation] | None = None


class Choice(_Plain):
    index: int
    finish_reason: Literal["stop", "length"] | None
    message: ReplyMessage | None = None
    delta: ReplyMessage | None = None


class TokenCounts(_Plain):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(_Plain):
    id: str
    object: Literal["chat.completion", "chat.completion.chunk"]
    created: int
    model: str
    choices: list[Choice]
    usage: TokenCounts | None = None


class ModelId(_Plain):
    id: str


class ListedModel(_Plain):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class ListedModels(_Plain):
    object: Literal["list"]
    data: list[ListedModel]


class ErrorDetail(_Plain):
    message: str
    type: str
    param: str | None
    code: str | None


class ErrorBody(_Plain):
    error: ErrorDetail
