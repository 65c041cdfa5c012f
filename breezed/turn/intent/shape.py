"""The parts of a message, by its punctuation alone, which holds in every language."""

from collections.abc import Iterator
from typing import NamedTuple

from breezed.patterns import regex
from breezed.text.sentences import split_sentences
from breezed.text.words import words
from breezed.web.links import starts_with_url, without_urls

START_CHARS, END_CHARS = 10_000, 300  # All that is looked at of a long message.
ORDER_CHARS = 200
TITLE_CHARS = 30
TEXT_WORDS = 3  # Fewer words than these are no text to work on.
QUESTION_MARKS = ("?", "？", "؟")

_COMMAS = str.maketrans(dict.fromkeys("，、،；", ", "))
# The colon of a link or of a time of day is none.
_BREAK = regex(r":(?!//|(?<=\d:)\d)|[：\n]")
_QUOTED = regex(r"[\"“„«「]([^\"“”„«»「」]{10,2000})[\"”“»」]|(?<!\w)['‘](.{10,2000})['’](?!\w)")


class Parts(NamedTuple):
    """One way to read a message as an order and the text that it is about."""

    order: str
    text: str
    is_marked: bool  # A colon, a new line or quotation marks part them, and not just a full stop.
    is_quoted: bool = False

    @property
    def is_a_link(self) -> bool:
        """Whether the order is about a page, as in "Summarise this: https://..."."""
        return starts_with_url(self.text)


def bounded(message: str) -> str:
    """The message, without the middle of a very long one."""
    if len(message) <= START_CHARS + END_CHARS:
        return message.strip()
    return f"{message[:START_CHARS]} {message[-END_CHARS:]}".strip()


def sentences_of(message: str) -> list[str]:
    """Its sentences. The end of a line ends one too."""
    lines = (line for line in message.split("\n") if line.strip())
    return [sentence.strip() for line in lines for sentence in split_sentences(line, is_typed=True)]


def clauses_of(sentence: str) -> list[str]:
    """Its parts between commas and semicolons. The comma in 1,000 parts nothing."""
    return sentence.translate(_COMMAS).replace("; ", ", ").split(", ")


def without_titles(question: str) -> str:
    """A question without what it briefly quotes, such as the name of a song."""
    return _QUOTED.sub(lambda quoted: "it" if len(quoted[0]) < TITLE_CHARS else quoted[0], question)


def before_first_link(message: str) -> str:
    return without_urls(message, "\0").partition("\0")[0]


def partings(message: str) -> list[Parts]:
    """Every way in which a message may be an order that comes with a text."""
    readings = (
        own._replace(order=own.order.strip(), text=own.text.strip()) for own in _cuts(message)
    )
    return [
        parts
        for parts in readings
        if 0 < len(parts.order) <= ORDER_CHARS
        if _size(parts.text) >= TEXT_WORDS or parts.is_a_link
    ]


def _cuts(message: str) -> Iterator[Parts]:
    if mark := _BREAK.search(message, 0, ORDER_CHARS + 1):
        yield Parts(message[: mark.start()], message[mark.end() :], True)
    if quoted := _QUOTED.search(message, 0, START_CHARS // 4):
        around = f"{message[: quoted.start()]}it{message[quoted.end() :]}"
        yield Parts(around, quoted[1] or quoted[2], True, is_quoted=True)
    # Only the two ends matter, and splitting all of a long message would be slow.
    first = sentences_of(message[: 2 * ORDER_CHARS])
    last = first if len(message) <= END_CHARS else sentences_of(message[-END_CHARS:])
    if len(first) > 1:
        yield Parts(first[0], message[len(first[0]) :], False)
    if len(last) > 1:
        text = message[: -len(last[-1])]
        yield Parts(last[-1], text, text.endswith("\n"))


def _size(text: str) -> int:
    """Its words, where a link counts as one."""
    start = text[:ORDER_CHARS]
    return len(words(without_urls(start, " link ")))
