"""Questions that breezed asks again on a schedule."""

from ._base import Wire
from .scope import Scope


class WatchRequest(Wire):
    question: str
    every: str = "1d"  # Such as 6h, 1d or 1w.
    scope: Scope | None = None
    cwd: str | None = None
    model: str | None = None  # Without one, the model that would answer from sources now.
    web_search: bool | None = None
    library: bool | None = None


class WatchRef(Wire):
    id: str


class Watch(Wire):
    id: str
    question: str
    every: str
    session_id: str  # Of the chat in which it speaks.
    next_run: str
    unread: bool  # It has reported a change, or a failure that lasts, which nobody has seen.
    model: str
    looks_in: str  # In words, with its scope.
    last_run: str | None = None
    error: str | None = None  # Why its last look failed.
    paused: str | None = None  # Why it does not look just now.
    looking: bool = False
    notices: list[str] = []  # What its last look could not read.


class WatchReply(Wire):
    watch: Watch


class WatchList(Wire):
    watches: list[Watch]


class Looked(Wire):
    changed: bool
    error: str | None = None  # Why it could not look. Nothing is known of a change then.
