"""What a model that holds tools is shown of the conversation. It may put any of that in a query.

A message that was kept from it once is kept from it for good. And from the first private thing on,
any answer may repeat that thing, so only those of its sentences are shown that add no word to what
is public.
"""

from collections.abc import Sequence
from functools import cached_property

from breezed.checking.claims import without_markers
from breezed.evidence.contain import contain_line
from breezed.models.base import Said
from breezed.store.records import Ask
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed.turn import intent
from breezed_protocol import Message
from breezed_protocol.parts import WebSearchPart

CHARS = 300  # Of each message.
PRIVATE_MESSAGE = "(A private message, which is not shown.)"
PRIVATE_ANSWER = "(An answer that is not shown.)"


class Exchange:
    """A message of the user's and its answer, with what its wording says worked out once."""

    def __init__(self, text: str, ask: Ask | None, answer: Message | None) -> None:
        self.text, self._ask, self.answer = text, ask, answer

    @cached_property
    def is_own_text(self) -> bool:
        """Whether the message was an order to work on a text of the user's."""
        if self.answer and self.answer.kept_off_web:
            return self.answer.kept_off_web.reason == "own-text"
        if self._queries or (self._ask and self._ask.look_anyway):
            return False
        return intent.is_own_text(self.text)

    def is_private(self, for_the_web: bool) -> bool:
        """Whether the message may not be shown."""
        if self._ask and self._ask.command:
            return True
        return self.is_own_text or (for_the_web and self._was_withheld)

    def draws_on_own_files(self, for_the_web: bool) -> bool:
        """Whether the answer was written from something that the model may not be given."""
        own = ("library", "chat", "attachment") if for_the_web else ("library", "chat")
        found = self.answer.sources if self.answer else None
        return found is not None and any(source.origin in own for source in found.sources)

    def public_part(self, question: str) -> str:
        """The sentences of the answer that have no word but those of this question, of the
        searches, and of what the answer quoted from the web or from its own tools.
        """
        assert self.answer
        public = [question, *self._queries]
        if found := self.answer.sources:
            origins = ("web", "kernel", "tool")
            titles = {s.n: s.title for s in found.sources if s.origin in origins}
            public += [*titles.values(), *(c.quote or "" for c in found.verdicts if c.n in titles)]
        known = set(content_stems(" ".join(public)[: 30 * CHARS]))
        sentences = split_sentences(without_markers(self.answer.text[: 2 * CHARS]))
        return "".join(text for text in sentences if known.issuperset(content_stems(text)))

    @cached_property
    def _queries(self) -> list[str]:
        parts = self.answer.parts if self.answer else []
        return [part.input.query for part in parts if isinstance(part, WebSearchPart)]

    @cached_property
    def _was_withheld(self) -> bool:
        """Whether the message may have been kept from this model in its own turn, with reason."""
        ask, answer = self._ask, self.answer
        if ask is None:  # It came through /v1, or from another program, and nothing is known of it.
            return intent.quotes_a_text(self.text)
        if ask.mode != "agent" or ask.forced_query or ask.look_anyway:
            return False
        is_decided = answer and not answer.kept_off_web and (answer.text or self._queries)
        return not (ask.web_search and is_decided) and not intent.is_harmless(self.text)


def glimpse(
    exchanges: Sequence[Exchange], most: int, follows_private: bool, for_the_web: bool
) -> list[Said]:
    """The start of the last `most` exchanges. An answer may quote a page, so all is contained.

    `for_the_web` is whether the model has a tool that sends something there.
    """
    shown: list[Said] = []
    for at, exchange in enumerate(exchanges):
        is_private = exchange.is_private(for_the_web)
        follows_private = follows_private or is_private or exchange.draws_on_own_files(for_the_web)
        if at < len(exchanges) - most:
            continue
        question = PRIVATE_MESSAGE if is_private else exchange.text[:CHARS]
        shown.append(Said("user", question))
        if exchange.answer and follows_private:
            shown.append(Said("assistant", exchange.public_part(question) or PRIVATE_ANSWER))
        elif exchange.answer:
            shown.append(Said("assistant", without_markers(exchange.answer.text[: 4 * CHARS])))
    return [Said(said.role, contain_line(said.text, CHARS)) for said in shown]
