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
from breezed.store.records import Entry
from breezed.text.sentences import split_sentences
from breezed.text.words import content_stems
from breezed.turn import intent
from breezed_protocol import Message
from breezed_protocol.parts import WebSearchPart

CHARS = 300  # Of each message.
PRIVATE_MESSAGE = "(A private message, which is not shown.)"
PRIVATE_ANSWER = "(An answer that is not shown.)"
STOPPED_ANSWER = "(The user stopped this request. It is to be taken up again only if they ask.)"


def is_withdrawn(answer: Message) -> bool:
    """Whether it was stopped before its first word. Its question would then seem to be open."""
    return answer.stop_reason == "aborted" and not answer.text.strip()


class Exchange:
    """A message of the user's and its answer, with what its wording says worked out once."""

    def __init__(self, asked: Entry, answered: Entry | None) -> None:
        self.text, self.answered = asked.model_text, answered
        self._ask, self._has_files = asked.ask, bool(asked.message.attachments)
        self._answer = answered.message if answered else None

    def is_own_text(self, follows_one: bool) -> bool:
        """Whether the message worked on a text of the user's, given whether the one before did."""
        found = self._answer.sources if self._answer else None
        if (self._ask and self._ask.check) or (found and found.checked):
            return True
        if self._answer and self._answer.kept_off_web:
            is_told = self._answer.kept_off_web.reason == "own-text"
            return is_told or (follows_one and self._answer.kept_off_web.reason == "talk")
        if self._queries or (self._ask and self._ask.look_anyway):
            return False
        return self._brings_own_text or (follows_one and self._may_go_on)

    def is_private(self, for_the_web: bool) -> bool:
        """Whether the message may not be shown, even if it is no own text."""
        is_a_command = (self._ask and self._ask.command) or self.text.startswith("/")
        return bool(is_a_command and not self._queries) or (for_the_web and self._was_withheld)

    def drew_on_private_text(self, for_the_web: bool) -> bool:
        """Whether the answer was written from something that the model may not be given."""
        found = self._answer.sources if self._answer else None
        if found and any(source.origin in ("library", "chat") for source in found.sources):
            return True
        if found and found.table and found.table.files:
            return True
        return for_the_web and (self._has_files or bool(self.answered and self.answered.saw_memory))

    def answer_start(self) -> str:
        return without_markers(self._answer.text[: 4 * CHARS]) if self._answer else ""

    def public_part(self, question: str, for_the_web: bool) -> str:
        """The sentences of the answer that have no word but those of this question, of the
        searches, and of what the answer quoted from the web.

        A model that can send nothing out may also see what was quoted from its own tools.
        """
        if self._answer and self._answer.sources and self._answer.sources.checked:
            return ""  # It is the user's own text, whatever words it has.
        public = [question, *self._queries]
        if self._answer and (found := self._answer.sources):
            origins = ("web",) if for_the_web else ("web", "kernel", "tool")
            titles = {s.n: s.title for s in found.sources if s.origin in origins}
            public += [*titles.values(), *(c.quote or "" for c in found.verdicts if c.n in titles)]
        known = set(content_stems(" ".join(public)[: 30 * CHARS]))
        sentences = split_sentences(self.answer_start())
        return "".join(text for text in sentences if known.issuperset(content_stems(text)))

    @cached_property
    def _brings_own_text(self) -> bool:
        return intent.is_own_text(self.text)

    @cached_property
    def _may_go_on(self) -> bool:
        return intent.is_a_pleasantry(self.text) or intent.goes_on_with_one(self.text[: 4 * CHARS])

    @cached_property
    def _queries(self) -> list[str]:
        parts = self._answer.parts if self._answer else []
        return [part.input.query for part in parts if isinstance(part, WebSearchPart)]

    @cached_property
    def _was_withheld(self) -> bool:
        """Whether the message may have been kept from this model in its own turn, with reason."""
        ask, answer = self._ask, self._answer
        if ask is None:  # It came through /v1, or from another program, and nothing is known of it.
            return intent.quotes_a_text(self.text)
        if ask.forced_query or ask.look_anyway:
            return False
        is_decided = answer and not answer.kept_off_web and (answer.text or self._queries)
        return not (ask.web_search and is_decided) and not intent.is_harmless(self.text)


def own_texts(exchanges: Sequence[Exchange]) -> list[bool]:
    """For each exchange, whether it brought a text of the user's own or went on with one."""
    marks = [False]
    for exchange in exchanges:
        marks.append(exchange.is_own_text(follows_one=marks[-1]))
    return marks[1:]


def glimpse(
    exchanges: Sequence[Exchange], most: int, follows_private: bool, for_the_web: bool
) -> list[Said]:
    """The start of the last `most` exchanges. An answer may quote a page, so all is contained.

    `for_the_web` is whether the model has a tool that sends something there.
    """
    shown: list[Said] = []
    for at, (exchange, is_own) in enumerate(zip(exchanges, own_texts(exchanges), strict=True)):
        is_private = is_own or exchange.is_private(for_the_web)
        follows_private |= is_private or exchange.drew_on_private_text(for_the_web)
        if at < len(exchanges) - most:
            continue
        question = PRIVATE_MESSAGE if is_private else exchange.text[:CHARS]
        shown.append(Said("user", question))
        if exchange.answered and is_withdrawn(exchange.answered.message):
            shown.append(Said("assistant", STOPPED_ANSWER))
        elif exchange.answered and follows_private:
            public = exchange.public_part(question, for_the_web)
            shown.append(Said("assistant", public or PRIVATE_ANSWER))
        elif exchange.answered:
            shown.append(Said("assistant", exchange.answer_start()))
    return [Said(said.role, contain_line(said.text, CHARS)) for said in shown]
