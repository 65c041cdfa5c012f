"""Requests and replies about the library, the memory and projects."""

from typing import Annotated

from msgspec import Meta

from ._base import Wire


class FailedFile(Wire):
    path: str
    error: str
    is_late: bool | None = None  # True where it is read, and only its changes come late.


class LibraryStatus(Wire):
    folders: list[str]
    files: int
    pending: int  # 0 only when the index is current.
    failed: list[FailedFile]
    pending_scans: int | None = None  # Those of `pending` that only wait for the recogniser.
    pending_changing: int | None = None  # Those of `pending` that keep changing, as a log does.
    # Files that are found by their words, and not yet by their meaning. 0 with no embedder.
    pending_meaning: int | None = None
    notices: list[str] | None = None  # Such as that the embedder is being fetched.


class LibraryQuery(Wire):
    query: Annotated[str, Meta(max_length=10_000)]
    cwd: str | None = None
    max_chars: Annotated[int, Meta(ge=50, le=200_000)] = 6000


class LibraryPassage(Wire):
    path: str
    locator: str
    text: str


class LibraryPassages(Wire):
    passages: list[LibraryPassage]
    notices: list[str] = []


class Note(Wire):
    """A Markdown file that goes into the system prompt."""

    text: str
    path: str


class SaveNote(Wire):
    text: str
    cwd: str | None = None  # Of a project.
    replaces: str | None = None  # The text that was edited. What has changed in it since is kept.
