"""The conversation so far, as a model is shown it."""

import re
from collections.abc import Sequence

from breezed.evidence.claims import without_markers
from breezed.evidence.contain import contain_line
from breezed.models.base import Said
from breezed.store.records import Entry
from breezed_protocol.parts import Source, WebSearchPart

BYTES_PER_TOKEN = 3.3  # Cautious for English; for other scripts, bytes track tokens better than characters do.
MESSAGE_TOKENS = 4  # What a chat template adds to each message.
_URL = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"“”，。]+", re.I)


def tokens(text: str) -> int:
    return int((len(text) if text.isascii() else len(text.encode())) / BYTES_PER_TOKEN) + MESSAGE_TOKENS


def clipped(text: str, most_tokens: int) -> str:
    return text.encode()[: max(0, int(most_tokens * BYTES_PER_TOKEN))].decode(errors="ignore")


def typed_urls(text: str) -> list[str]:
    """Without the punctuation of the sentence around them."""
    found = []
    for url in _URL.findall(text):
        url = url[:4000].split("](")[0]
        while url[-1] in ".,;:!?'’*`]" or (url[-1] == ")" and url.count(")") > url.count("(")):
            url = url[:-1]
        found.append(url if "://" in url else f"https://{url}")
    return list(dict.fromkeys(found))


class Past:
    """One message, with what every later turn needs of it worked out once."""

    __slots__ = ("entry", "marked", "plain", "sources", "tokens")

    def __init__(self, entry: Entry) -> None:
        message = entry.message
        text = entry.prompt or message.text
        self.entry, self.tokens = entry, tokens(text)
        self.marked = Said(message.role, text)
        self.plain = self.marked if message.role == "user" else Said(message.role, without_markers(text))
        self.sources = found.sources if (found := message.sources) else []


class History:
    def __init__(self, branch: Sequence[Past]) -> None:
        self.branch = branch
        start = next((at + 1 for at in range(len(branch) - 1, -1, -1) if branch[at].entry.summary), 0)
        self.summary = branch[start - 1].entry.summary if start else None
        self.recent = branch[start:]

    @property
    def tokens(self) -> int:
        return sum(past.tokens for past in self.recent) + (tokens(self.summary) if self.summary else 0)

    @property
    def last_sources(self) -> list[Source]:
        return next((past.sources for past in reversed(self.branch) if past.sources), [])

    @property
    def last_query(self) -> str | None:
        parts = self.branch[-1].entry.message.parts if self.branch else []
        return next((part.input.query for part in parts if isinstance(part, WebSearchPart)), None)

    def known_urls(self) -> set[str]:
        """What the user typed, or a search returned."""
        urls: set[str] = set()
        for past in self.branch:
            if past.marked.role == "user":
                urls.update(typed_urls(past.marked.text))
            for part in past.entry.message.parts:
                if isinstance(part, WebSearchPart) and part.output:
                    urls.update(result.url for result in part.output.results or ())
        return urls

    def fitted(self, budget: int, *, keep_markers: bool) -> list[Said]:
        """The newest messages that fit. Markers are kept only as far back as the sources that they mean."""
        opening = [Said("user", f"(Our conversation so far, in short: {self.summary})")] if self.summary else []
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
        """A little, for a model that holds tools. An answer may quote a page, so it is contained."""
        return [Said(past.plain.role, contain_line(past.plain.text, chars)) for past in self.branch[-messages:]]


def alternating(messages: Sequence[Said]) -> list[Said]:
    """Some chat templates demand that the user starts, and that roles alternate."""
    merged: list[Said] = []
    for said in messages:
        previous = merged[-1].role if merged else "system"
        if not said.text or said.text.isspace() or (said.role == "assistant" and previous == "system"):
            continue
        if merged and said.role == previous:
            merged[-1] = Said(said.role, f"{merged[-1].text}\n\n{said.text}", merged[-1].images + said.images)
        else:
            merged.append(said)
    return merged
