"""Searching, reading and asking, for scripts. Nothing of these is stored."""

from ._base import Wire
from .scope import Scope


class SearchRequest(Wire):
    query: str
    scope: Scope | None = None


class ReadRequest(Wire):
    url: str
    query: str | None = None  # With this, only the passages that bear on it.


class PageText(Wire):
    title: str
    url: str
    text: str  # Markdown.
    date: str | None = None
    notices: list[str] = []


class AskRequest(Wire):
    question: str
    quote_only: bool = False  # Give the short answer or a quote, and call no language model.
    scope: Scope | None = None
