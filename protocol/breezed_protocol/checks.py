"""Checking any text against its links, given sources or the web."""

from ._base import Wire
from .parts import Citation, Source


class GivenSource(Wire):
    """A `url`, a `text`, or a file's `data` with its name as the `title`."""

    url: str | None = None
    title: str | None = None
    text: str | None = None
    data: bytes | None = None


class CheckChoices(Wire):
    """What a text is checked against besides its links, and how it is corrected."""

    sources: list[GivenSource] = []
    search: bool = False  # Sentences that cite nothing are sent to the search engine.
    # They are looked up in the user's folders. If this does not say, then only where the text has
    # no other source, and the folders are switched on.
    library: bool | None = None
    # Whether a language model may be asked for a correction. If this does not say, then only the
    # `verify` model is, or one on this machine.
    reword: bool | None = None
    name: str = ""  # Of the text's file, which is no evidence for itself if it is in the library.


class CheckRequest(Wire):
    """Its choices are those of CheckChoices."""

    text: str  # Or the address of an article.
    sources: list[GivenSource] = []
    search: bool = False
    library: bool | None = None
    reword: bool | None = None
    name: str = ""
    save: bool = False  # Keep it in the history.


class DraftRequest(Wire):
    """A file whose text is to be checked."""

    name: str
    data: bytes
    is_pasted: bool = False  # It is HTML from the clipboard, and none of it is a menu.


class DraftReply(Wire):
    text: str  # Markdown, with the file's links and footnotes.
    notices: list[str] = []


class CheckReply(Wire):
    sources: list[Source]  # Their passages are those that were quoted.
    citations: list[Citation]
    text: str  # What was checked, with each link as a marker such as [1].
    doubts: list[Citation] = []  # `n` is 0 where no source comes near.
    queries: list[str] = []
    notices: list[str] = []
    corrected: str | None = None  # The text as it was given, with every suggestion, if any.
    session_id: str | None = None  # Of a check that was saved.
