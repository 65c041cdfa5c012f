"""One chat of ChatGPT's, Claude's or Open WebUI's export, as a tree of plain messages."""

import contextlib
import re
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from breezed.documents.writing import fenced
from breezed.patterns import regex
from breezed_protocol.parts import Source

TITLE_CHARS = 200
PASSAGE_CHARS = 2000
_FOLDS = regex(
    r'<details [^<>]{0,200}?type="(?:reasoning|tool_calls|code_interpreter)"'
    r"(?:(?!<details ).)*?</details>\s*",
    re.S,
)
_DAGGER = regex(r"【\d{1,6}(?::\d{1,6})?†[^】]{0,200}】")
_MARK = regex("\ue200([^\ue200\ue201]*)\ue201")  # A kind, then its arguments after \ue202.
_TITLED = ("link_title", "url", "video", "navlist")  # Their first argument was shown.
_STRAY_MARKS = regex("[\ue200-\ue206]")


class Node(msgspec.Struct):
    """A message, or something between two that is not shown."""

    parent: str | None
    role: str
    text: str
    time: float | None
    sources: list[Source] = []


class Chat(NamedTuple):
    title: object
    nodes: dict[str, Node]
    leaf: object  # The message that was last shown.


def chat_in(chat: dict[str, Any]) -> Chat:
    """Raises ValueError for anything else."""
    if "mapping" in chat:
        return _chatgpt(chat)
    if "chat_messages" in chat:
        return _claude(chat)
    if chat.keys() & {"chat", "history", "messages"}:
        return _web_ui(chat)
    raise ValueError("it holds no chats")


class _Part(msgspec.Struct):
    type: str = ""
    text: str | None = None


class _Cited(msgspec.Struct):
    url: str | None = None
    title: str | None = None


class _Reference(_Cited):
    matched_text: str | None = None
    items: list[_Cited] | None = None


class _OldCitation(msgspec.Struct):
    start_ix: int = 0
    end_ix: int = 0
    metadata: _Cited | None = None


class _GptContent(msgspec.Struct):
    parts: list[Any] | None = None


class _GptMessage(msgspec.Struct):
    author: dict[str, Any]
    content: _GptContent
    create_time: float | None = None
    recipient: str | None = "all"
    metadata: dict[str, Any] | None = None


class _GptNode(msgspec.Struct):
    message: _GptMessage | None = None
    parent: str | None = None


def _chatgpt(chat: dict[str, Any]) -> Chat:
    nodes = {}
    for key, node in msgspec.convert(chat["mapping"], dict[str, _GptNode]).items():
        said = node.message or _GptMessage({}, _GptContent())
        # What was spoken is an object with its transcript.
        parts = (p.get("text") if isinstance(p, dict) else p for p in said.content.parts or ())
        text = "\n".join(part for part in parts if isinstance(part, str))
        is_to_the_user = said.recipient in ("all", None)
        text, sources = _with_markers(text if is_to_the_user else "", said.metadata or {})
        nodes[key] = Node(
            node.parent, str(said.author.get("role")), text, said.create_time, sources
        )
    return Chat(chat.get("title"), nodes, chat.get("current_node"))


def _with_markers(text: str, about: dict[str, Any]) -> tuple[str, list[Source]]:
    """ChatGPT's two kinds of citation become [1], and its other marks the words that they
    showed.
    """
    cited: dict[str, list[_Cited]] = {}
    with contextlib.suppress(msgspec.ValidationError):  # The chat is worth having without them.
        for old in msgspec.convert(about.get("citations") or [], list[_OldCitation]):
            cited[text[old.start_ix : old.end_ix]] = [old.metadata or _Cited()]
        for new in msgspec.convert(about.get("content_references") or [], list[_Reference]):
            cited[new.matched_text or ""] = new.items or [new]
    sources: dict[str, Source] = {}

    def shown(mark: re.Match[str]) -> str:
        kind, *arguments = mark[0][1:-1].split("\ue202")
        if kind in ("entity", "product_entity"):  # Such as ["city", "Paris", "a note"].
            with contextlib.suppress(ValueError, IndexError):
                return str(msgspec.json.decode(arguments[0], type=list)[1])
        markers = ""
        for page in cited.get(mark[0], ()):
            if page.url:
                source = Source(
                    len(sources) + 1, (page.title or page.url)[:TITLE_CHARS], page.url, []
                )
                markers += f" [{sources.setdefault(page.url, source).n}]"
        return "".join(arguments[:1] if kind in _TITLED else ()) + markers

    return _STRAY_MARKS.sub("", _MARK.sub(shown, _DAGGER.sub(shown, text))), [*sources.values()]


class _ClaudePart(_Part):
    name: str | None = None
    input: Any = None

    @property
    def shown(self) -> str:
        """Its text, or the document that it wrote."""
        if self.type != "tool_use" or not isinstance(self.input, dict):
            return (self.text or "") if self.type == "text" else ""
        written = self.input.get("content") or self.input.get("file_text")
        if self.name not in ("artifacts", "create_file") or not isinstance(written, str):
            return ""
        return fenced(written, "")


class _ClaudeMessage(msgspec.Struct):
    sender: str
    uuid: str = ""
    text: str | None = None
    content: list[_ClaudePart] | None = None
    created_at: datetime | None = None
    parent_message_uuid: str | None = None


def _claude(chat: dict[str, Any]) -> Chat:
    nodes: dict[str, Node] = {}
    for at, said in enumerate(msgspec.convert(chat["chat_messages"], list[_ClaudeMessage])):
        # `text` has thinking and tool calls mixed in.
        text = "\n\n".join(filter(None, (part.shown for part in said.content or ())))
        parent = said.parent_message_uuid or next(reversed(nodes), None)
        role = "user" if said.sender == "human" else said.sender
        time = said.created_at.timestamp() if said.created_at else None
        nodes[said.uuid or str(at)] = Node(parent, role, text or said.text or "", time)
    return Chat(chat.get("name"), nodes, None)


class _WebUiSource(msgspec.Struct):
    document: list[str | None] = []
    metadata: list[dict[str, Any] | None] = []


class _WebUiItem(msgspec.Struct):
    type: str = ""
    content: Any = None


class _WebUiMessage(msgspec.Struct, rename="camel"):
    sources: Any = None
    role: str = ""
    content: Any = ""
    output: list[_WebUiItem] | None = None
    parent_id: str | None = None
    timestamp: float | None = None

    @property
    def text(self) -> str:
        if self.content and isinstance(self.content, str):
            return _FOLDS.sub("", self.content)
        lists = [
            self.content,
            *(item.content for item in self.output or () if item.type == "message"),
        ]
        parts = (
            p for own in lists if isinstance(own, list) for p in msgspec.convert(own, list[_Part])
        )
        return "\n\n".join(part.text for part in parts if part.text)


class _WebUiHistory(msgspec.Struct, rename="camel"):
    messages: dict[str, _WebUiMessage] = {}
    current_id: str | None = None


class _WebUiChat(msgspec.Struct):
    title: str | None = None
    history: _WebUiHistory | None = None
    messages: list[_WebUiMessage] = []


def _web_ui(chat: dict[str, Any]) -> Chat:
    body = msgspec.convert(chat.get("chat", chat), _WebUiChat)
    tree, nodes = body.history or _WebUiHistory(), dict[str, Node]()
    for key, said in (tree.messages or {str(n): m for n, m in enumerate(body.messages)}).items():
        parent = said.parent_id if tree.messages else next(reversed(nodes), None)
        nodes[key] = Node(
            parent, said.role, said.text, said.timestamp, _web_ui_sources(said.sources)
        )
    return Chat(chat.get("title") or body.title, nodes, tree.current_id)


def _web_ui_sources(listed: object) -> list[Source]:
    """Open WebUI numbers its sources by each passage's origin, in the order that they first
    appear.
    """
    found: dict[str, Source] = {}
    with contextlib.suppress(msgspec.ValidationError):  # The chat is worth having without them.
        for item in msgspec.convert(listed or [], list[_WebUiSource]):
            for passage, about in zip(
                item.document, (about or {} for about in item.metadata), strict=False
            ):
                origin = str(about.get("source") or "")
                title, url = (
                    str(about.get("title") or about.get("name") or origin),
                    origin if "://" in origin else "",
                )
                source = found.setdefault(
                    origin, Source(len(found) + 1, title[:TITLE_CHARS], url, [])
                )
                source.passages += [passage[:PASSAGE_CHARS]] if passage else []
    return list(found.values())
