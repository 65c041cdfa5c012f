"""The conversation so far, as a model is shown it."""

from collections.abc import Sequence
from itertools import zip_longest

import trio

from breezed.checking.claims import without_markers
from breezed.documents.document import Document
from breezed.models.base import Said
from breezed.store.records import Entry
from breezed.turn.flags import flags_of
from breezed.turn.glimpse import STOPPED_ANSWER, Exchange, glimpse, is_withdrawn, own_texts
from breezed.web.links import typed_urls
from breezed_protocol import Message
from breezed_protocol.parts import Source, WebFetchPart, WebSearchPart

BYTES_PER_TOKEN = (
    3.3  # Cautious for English; for other scripts, bytes track tokens better than characters do.
)
MESSAGE_TOKENS = 4  # What a chat template adds to each message.
LOOKED_BACK = 60  # So many messages are looked through for private text and for typed links.
TYPED_CHARS = 10_000  # How far into a message its links are looked for.
RECENT_ANSWERS = 3  # A follow-up may draw on the sources of so many,
RECENT_MESSAGES = 12  # unless the talk has moved on by more messages than these.
CHECKED_TOKENS = 1500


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

    __slots__ = ("_exchange", "entry", "flags", "marked", "plain", "sources", "tokens")

    def __init__(self, entry: Entry) -> None:
        self.become(entry)

    def become(self, entry: Entry) -> None:
        """Stand for this newer form of the message."""
        message, text = entry.message, entry.model_text
        self.flags = flags_of(message.sources) if message.sources else ""
        if message.sources and message.sources.checked:  # No model wrote it, and it may be long.
            text = clipped(text, CHECKED_TOKENS)
        if is_withdrawn(message):
            text = STOPPED_ANSWER
        self.entry, self.tokens = entry, tokens(text + self.flags)
        self.marked = Said(message.role, text)
        self.plain = (
            self.marked if message.role == "user" else Said(message.role, without_markers(text))
        )
        self.sources = found.sources if (found := message.sources) else []
        self._exchange: Exchange | None = None

    def exchange(self, following: "Past | None") -> Exchange:
        """This message of the user's, with the one that follows if that is its answer."""
        answered = following.entry if following and following.plain.role != "user" else None
        if self._exchange is None or self._exchange.answered is not answered:
            self._exchange = Exchange(self.entry, answered)
        return self._exchange


class History:
    """The branch before a message, from its last summary on."""

    def __init__(self, branch: Sequence[Past], *, has_memory: bool = False) -> None:
        """With `has_memory`, any answer may repeat what the user asked to be remembered."""
        self.branch, self._has_memory = branch, has_memory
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

    @property
    def ends_with_own_text(self) -> bool:
        """Whether the last message brought a text of the user's own, or went on with one."""
        return any(own_texts(self._exchanges(RECENT_MESSAGES))[-1:])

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

    def typed_urls(self) -> set[str]:
        """The addresses that the user has given, but for those within a text of their own."""
        exchanges = self._exchanges(LOOKED_BACK)
        typed = (e.text for e, own in zip(exchanges, own_texts(exchanges), strict=True) if not own)
        return {url for text in typed for url in typed_urls(text[:TYPED_CHARS])}

    def known_urls(self) -> set[str]:
        """What the user typed, or a search returned."""
        urls = self.typed_urls()
        for past in self.branch:
            for part in past.entry.message.parts:
                if isinstance(part, WebSearchPart) and part.output:
                    urls.update(result.url for result in part.output.results or ())
        return urls

    def fitted(self, budget: int, *, keep_markers: bool) -> tuple[list[Said], int]:
        """The newest messages that fit, and their tokens.

        Markers are kept only as far back as the sources that they mean.
        """
        opening = (
            [Said("user", f"(Our conversation so far, in short: {self.summary})")]
            if self.summary
            else []
        )
        used = tokens(opening[0].text) if opening else 0
        if used > budget:
            return [], 0
        kept = []
        for past in reversed(self.recent):
            if used + past.tokens > budget:
                break
            used += past.tokens
            if past.flags:
                kept.append(Said("user", past.flags))
            kept.append(past.marked if keep_markers else past.plain)
            keep_markers = keep_markers and not past.sources
        return opening + kept[::-1], used

    async def glimpse(self, messages: int, *, for_the_web: bool) -> list[Said]:
        """A little of the last few messages, with nothing private, for a model that holds tools."""
        # What came before those that are looked at is taken to have been private.
        is_private = len(self.branch) > LOOKED_BACK or (self._has_memory and for_the_web)
        exchanges = self._exchanges(LOOKED_BACK)
        if not exchanges:
            return []
        shown = await trio.to_thread.run_sync(glimpse, exchanges, messages, is_private, for_the_web)
        return shown[-messages:]

    def _exchanges(self, messages: int) -> list[Exchange]:
        """Each of the user's messages among the last few, with its answer."""
        last = self.branch[-messages:]
        return [
            past.exchange(following)
            for past, following in zip_longest(last, last[1:])
            if past.plain.role == "user"
        ]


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
