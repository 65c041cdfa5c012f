"""Checking any text against its links, given sources or the web."""

from ._base import Wire
from .parts import Citation, Source


class GivenSource(Wire):
    """A `url`, a `text`, or a file's `data` with its name as the `title`."""

    url: str | None = None
    title: str | None = None
    text: str | None = None
    data: bytes | None = None


class CheckRequest(Wire):
    text: str
    sources: list[GivenSource] = []
    search: bool = False  # Sentences that cite nothing are sent to the search engine.


class CheckReply(Wire):
    sources: list[Source]  # Their passages are those that were quoted.
    citations: list[Citation]
    text: str  # What was checked, with each link as a marker such as [1].
    doubts: list[Citation] = []  # `n` is 0 where no source comes near.
    queries: list[str] = []
    notices: list[str] = []
