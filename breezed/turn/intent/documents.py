"""Which documents a message is about, and whether answering it takes all of one."""

from typing import NamedTuple, cast

from breezed.text.words import content_stems, words
from breezed.turn.intent import cues
from breezed.turn.intent.questions import opens_a_question
from breezed.turn.intent.result import Whole
from breezed.turn.intent.shape import clauses_of

_WHAT_IS = ("what is", "what are", "what were", "what's", "whats")
OPENING_WORDS = 4  # As in "What are the main".
NAMING_CHARS = 4  # A shorter name of a file, without its suffix, may be any word.


class Request(NamedTuple):
    """What a message's wording asks of a document."""

    whole: Whole | None
    phrase: str  # That asks for it. A comparison within one file has one, and is not whole.
    has_subject: bool  # It speaks of more than "this document".


def request_in(asked: str, *, several: bool) -> Request:
    """The request in a message. `several` is whether it comes with more than one document."""
    found = cues.WHOLE.search(asked)
    before, after = (asked[: found.start()], asked[found.end() :]) if found else (asked, "")
    has_subject = bool(content_stems(cues.A_FILE.sub("", before + after)))
    if not found:
        return Request(None, "", has_subject)
    if found.lastgroup == "comparison":
        # "The difference between the gross and the net price" stands in one place of one file.
        is_of_files = several or not has_subject or cues.A_FILE.search(before + after)
        return Request("comparison" if is_of_files else None, found[0], has_subject)
    if found.lastgroup != "noun":
        return Request(cast(Whole, found.lastgroup), found[0], has_subject)
    # "What are the highlights?", but not "Who wrote the summary?" or "What is the outline fee?".
    ends_the_phrase = not content_stems("".join(after.split()[:1]))
    opens_the_phrase = before.lower().startswith(_WHAT_IS) and len(before.split()) <= OPENING_WORDS
    is_asked_for = opens_the_phrase and ends_the_phrase
    if is_asked_for or not (any(map(opens_a_question, clauses_of(asked))) or "¿" in asked):
        return Request("summary", found[0], has_subject)
    return Request(None, "", True)


def subject_of(asked: str, request: Request, *, has_documents: bool) -> str:
    """What a request for a whole document asks the library for. Empty for "Summarise this".

    "The contract" is the one at hand if there is one, and otherwise it is to be found.
    """
    rest = asked.replace(request.phrase, "", 1)
    names_a_kind = any(found["telling"] for found in cues.A_FILE.finditer(rest))
    return rest if request.has_subject or (names_a_kind and not has_documents) else ""


def speaks_of_a_file(asked: str, *, is_implied: bool) -> bool:
    """Whether a message is about a file, if only as "this", and not about the chat itself."""
    return (is_implied or bool(cues.A_FILE.search(asked))) and not cues.THE_CHAT.search(asked)


def is_named(title: str, asked: str) -> bool:
    """Whether a message has a file's name, with or without its suffix."""
    stem = title.rpartition(".")[0]
    name = " ".join(words(stem if len(stem) >= NAMING_CHARS else title))
    return bool(name) and f" {name} " in f" {' '.join(words(asked))} "
