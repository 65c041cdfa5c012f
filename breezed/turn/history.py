"""The conversation so far, as a model is shown it."""

from collections.abc import Sequence

from breezed.checking.claims import without_markers
from breezed.documents.document import Document
from breezed.evidence.contain import contain_line
from breezed.models.base import Said
from breezed.store.records import Entry
from breezed.turn import cues
from breezed_protocol import Message
from breezed_protocol.parts import Source, WebFetchPart, WebSearchPart

BYTES_PER_TOKEN = (
    3.3  # Cautious for English; for other scripts, bytes track tokens better than characters do.
)
MESSAGE_TOKENS = 4  # What a chat template adds to each message.
RECENT_ANSWERS = 3  # A follow-up may draw on the sources of so many,
RECENT_MESSAGES = 12  # unless the talk has moved on by more messages than these.
PRIVATE_ANSWER = "(An answer from the user's own files.)"


def tokens(text: str) -> int:
    """An estimate for one message, on the high side."""
    return (
        int((len(text) if text.isascii() else len(text.encode())) / BYTES_PER_TOKEN)
        + MESSAGE_TOKENS
    )


def identity(source: Source | Document) -> str:
    """What tells that two are the same page or file."""
    return source.url or source.path or source.title


def clipped(text: str, most_tokens: int) -> str:
    return text.encode()[: max(0, int(most_tokens * BYTES_PER_TOKEN))].decode(errors="ignore")


class Past:
    """One message, with what every later turn needs of it worked out once."""

    __slots__ = ("entry", "marked", "plain", "sources", "tokens")

    def __init__(self, entry: Entry) -> None:
        message = entry.message
        text = entry.prompt or message.text
        self.entry, self.tokens = entry, tokens(text)
        self.marked = Said(message.role, text)
        self.plain = (
            self.marked if message.role == "user" else Said(message.role, without_markers(text))
        )
        self.sources = found.sources if (found := message.sources) else []


class History:
    """The branch before a message, from its last summary on."""

    def __init__(self, branch: Sequence[Past]) -> None:
        self.branch = branch
        start = next(
            (at + 1 for at in range(len(branch) - 1, -1, -1) if branch[at].entry.summary), 0
        )
        self.summary = branch[start - 1].entry.summary if start else None
        self.recent = branch[start:]

    @property
    def tokens(self) -> int:
        return sum(past.tokens for past in self.recent) + (
            tokens(self.summary) if self.summary else 0
        )

    @property
    def last_sources(self) -> list[Source]:
        return next((past.sources for past in reversed(self.branch) if past.sources), [])

    @property
    def last_query(self) -> str | None:
        parts = self.branch[-1].entry.message.parts if self.branch else []
        return next((part.input.query for part in parts if isinstance(part, WebSearchPart)), None)

    @property
    def last_question(self) -> str:
        asked = (past.plain.text for past in reversed(self.branch) if past.plain.role == "user")
        return next(asked, "")

    def recent_sources(self) -> list[Source]:
        """Of the last few answers that had any, the newest first."""
        return [
            s for answer in self._recent_answers() if answer.sources for s in answer.sources.sources
        ]

    def recent_urls(self) -> list[str]:
        """The pages that those answers read, whether or not they became sources."""
        parts = (part for answer in self._recent_answers() for part in answer.parts)
        fetched = (
            part.output.url for part in parts if isinstance(part, WebFetchPart) and part.output
        )
        urls = [*(source.url for source in self.recent_sources()), *fetched]
        return list(dict.fromkeys(filter(None, urls)))

    def cited(self) -> dict[str, tuple[int, tuple[str, ...]]]:
        """By `identity`: each recent source's number, and what the last answer quoted of it."""
        found: dict[str, tuple[int, tuple[str, ...]]] = {}
        taken: set[int] = set()
        for age, answer in enumerate(self._recent_answers()):
            assert answer.sources
            citations = answer.sources.citations if age == 0 else []
            for source in answer.sources.sources:
                key = identity(source)
                quotes = [c.quote for c in citations if c.n == source.n and c.quote]
                if key not in found and source.n not in taken:
                    found[key] = source.n, tuple(s for quote in quotes for s in quote.split(" … "))
                    taken.add(source.n)
        return found

    def _recent_answers(self) -> list[Message]:
        last = reversed(self.branch[-RECENT_MESSAGES:])
        return [past.entry.message for past in last if past.sources][:RECENT_ANSWERS]

    def known_urls(self) -> set[str]:
        """What the user typed, or a search returned."""
        urls: set[str] = set()
        for past in self.branch:
            if past.marked.role == "user":
                urls.update(cues.links_to_read(past.marked.text))
            for part in past.entry.message.parts:
                if isinstance(part, WebSearchPart) and part.output:
                    urls.update(result.url for result in part.output.results or ())
        return urls

    def fitted(self, budget: int, *, keep_markers: bool) -> list[Said]:
        """The newest messages that fit.

        Markers are kept only as far back as the sources that they mean.
        """
        opening = (
            [Said("user", f"(Our conversation so far, in short: {self.summary})")]
            if self.summary
            else []
        )
        if opening and (budget := budget - tokens(opening[0].text)) < 0:
            return []
        kept = []
        for past in reversed(self.recent):
            if (budget := budget - past.tokens) < 0:
                break
            kept.append(past.marked if keep_markers else past.plain)
            keep_markers = keep_markers and not past.sources
        return opening + kept[::-1]

    def glimpse(self, messages: int, chars: int) -> list[Said]:
        """A little, for a model that holds tools.

        An answer may quote a page, so it is contained. From the first one that drew on the user's
        folders or other chats, any answer may repeat those, and so none is shown.
        """
        shown, is_private = list[Said](), False
        for past in self.branch:
            is_private = is_private or any(s.origin in ("library", "chat") for s in past.sources)
            is_hidden = is_private and past.plain.role == "assistant"
            shown.append(Said("assistant", PRIVATE_ANSWER) if is_hidden else past.plain)
        return [Said(said.role, contain_line(said.text, chars)) for said in shown[-messages:]]


def alternating(messages: Sequence[Said]) -> list[Said]:
    """Some chat templates demand that the user starts, and that roles alternate."""
    merged: list[Said] = []
    for said in messages:
        previous = merged[-1].role if merged else "system"
        if (
            not said.text
            or said.text.isspace()
            or (said.role == "assistant" and previous == "system")
        ):
            continue
        if merged and said.role == previous:
            merged[-1] = Said(
                said.role, f"{merged[-1].text}\n\n{said.text}", merged[-1].images + said.images
            )
        else:
            merged.append(said)
    return merged
