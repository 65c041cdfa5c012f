"""What of a message must stay on the machine, and what may be sent as it stands.

A mistake one way costs the user a click, and the other way cannot be taken back. So every doubt
counts for staying.
"""

from typing import Literal

from breezed.text.language import ENGLISH, has_english_words, language_of
from breezed.text.words import is_unspaced
from breezed.turn.intent import cues, shape
from breezed.turn.intent.shape import QUESTION_MARKS, Parts

Verdict = Literal["yes", "doubt", "no"]

QUESTION_CHARS = 250  # A longer message is seldom just a question.
KEYWORDS, KEYWORD_CHARS = 8, 30  # The most that is typed into a search box, and without spaces.
PASTED_CHARS = 300
FILLER_WORDS = 3
TOKEN_CHARS = 16
REMARK_WORDS = 6  # As in "What should I reply?".
_STOPS = ".!。！"


def without_courtesy(message: str) -> str:
    """The message without the greeting and the politeness before it, and the thanks after it."""
    *_, last = shape.sentences_of(message[-shape.END_CHARS :]) or [""]
    if last != message and cues.SMALL_TALK.fullmatch(last):
        message = message.removesuffix(last).strip() or message
    found = cues.COURTESY.match(message)
    return message[found.end() :] if found and found.end() < len(message) else message


def is_personal(text: str) -> bool:
    """Whether a text tells something of its writer."""
    if cues.ABOUT_THE_WRITER.search(text):
        return True
    found = cues.ABOUT_THE_WRITER_ELSEWHERE.finditer(text)
    return any(not (word["shared"] and has_english_words(text)) for word in found)


def own_text_in(message: str) -> tuple[Verdict, list[Parts]]:
    """Whether a message brings a text of the user's to be worked on, by wording alone.

    With it come the readings that led to a yes or a doubt, or that a no leaves open.
    """
    if cues.ASKS_FOR_WEB.match(without_courtesy(message)):
        return "no", []
    judged = [(_judge(parts), parts) for parts in shape.partings(message)]
    if readings := [parts for own, parts in judged if own == "yes"]:
        return "yes", readings
    if _has_no_order(message):
        return "yes", []
    if readings := [parts for own, parts in judged if own == "doubt"]:
        return "doubt", readings
    return "no", [parts for own, parts in judged if own is None]


def is_own_text(message: str) -> bool:
    """Whether a message is, or may be, an order to work on a text of the user's."""
    return own_text_in(shape.bounded(message))[0] != "no"


def quotes_a_text(message: str) -> bool:
    """Whether a message sets a text apart, whatever it wants done with that."""
    readings = shape.partings(shape.bounded(message))
    return any(p.is_marked and not (p.is_a_link or _only_asks(p.text)) for p in readings)


def is_about_its_links(message: str) -> bool:
    """Whether a message's links are what it asks about, and no part of something that it quotes."""
    before = shape.before_first_link(message)
    return len(shape.sentences_of(before)) <= 1 and not quotes_a_text(message)


def is_harmless(message: str) -> bool:
    """Whether all of a message is small talk, or one question that tells nothing of its writer."""
    if len(message) > QUESTION_CHARS:
        return False
    if cues.SMALL_TALK.fullmatch(message):
        return True
    return is_a_question(without_courtesy(message.strip())) == "yes" and not is_own_text(message)


def is_a_question(text: str) -> Verdict:
    """Whether a text is recognisably one question that tells nothing of its writer.

    A doubt is about a language that the rules cannot read, and the embedder may settle it.
    """
    told = cues.ASKS_TO_BE_TOLD.match(text)
    asked = text[told.end() :] if told else text
    if len(text) > QUESTION_CHARS or len(shape.sentences_of(text)) != 1:
        return "no"
    is_english, has_mark = language_of(text) == ENGLISH, text.endswith(QUESTION_MARKS)
    if is_personal(shape.without_titles(asked) if _asks(text) else asked):
        return "no"
    label, colon, after = text.replace("：", ": ").partition(": ")
    if colon and label.isascii() and " " not in label.strip():  # "Python: how to read a file"
        return is_a_question(after) if _only_asks(after) else "no"
    # A colon may stand in a title. Otherwise what follows it was brought, and is not asked.
    if colon and not (has_mark and _asks(label) and not cues.POINTS_AT_A_TEXT.search(label)):
        return "no"
    lead, *rest = shape.clauses_of(text)
    if told or _asks(lead) or text.startswith("¿"):
        return "yes"
    if has_mark and not rest:
        return "yes"
    if has_mark and is_english and has_english_words(text):
        # "Anna has cancer, what now?" states something first.
        asks_later = any(map(_asks, rest))
        return "yes" if cues.LEADS_IN.match(lead) or not asks_later else "no"
    return "doubt" if has_mark else _are_keywords(text, is_english)


def _are_keywords(text: str, is_english: bool) -> Verdict:
    """Whether it is a question as people type it into a search box, and no statement."""
    typed = text.split()
    is_long = len(typed) > KEYWORDS or (any(map(is_unspaced, text)) and len(text) > KEYWORD_CHARS)
    if is_long or text[-1] in _STOPS or ":" in text or cues.FINITE_VERB.search(text):
        return "no"
    return "yes" if is_english else "doubt"


def _has_no_order(message: str) -> bool:
    """Whether it is the user's text though nothing parts that from an order: a letter by itself, or
    one that is dictated, as in "Write a note to my boss that I am ill".
    """
    start = without_courtesy(message[: shape.START_CHARS // 4])
    letter = cues.SALUTATION.search(message[: shape.START_CHARS // 4])
    if letter and is_a_question(message[letter.end() :].strip() or ".") != "yes":
        return True
    if not is_personal(start) or cues.ASKS_FOR_WEB.search(start):
        return False
    # An order may come a few words in, after "ok so" or "one more thing".
    openings = (start.split(" ", skipped)[-1] for skipped in range(FILLER_WORDS + 1))
    is_dictated = any(map(cues.DICTATES_A_TEXT.match, openings)) and not _asks(start)
    return is_dictated or _is_written_to_someone(start)


def _is_written_to_someone(text: str) -> bool:
    """Whether a text speaks to someone other than the assistant, and asks nothing of the world."""
    if not any(found["someone"] for found in cues.ADDRESSES_SOMEONE.finditer(text)):
        return False
    clauses = (part for own in shape.sentences_of(text) for part in shape.clauses_of(own))
    asks = any(_asks(without_courtesy(clause)) for clause in clauses)
    is_a_request = asks or cues.ASKS_TO_BE_TOLD.match(text) or cues.ABOUT_THE_WORLD.search(text)
    return len(text.split()) > 2 * REMARK_WORDS and not is_a_request


def _judge_link(order: str, link: str) -> Verdict:
    """A link by itself is to be read, unless opening it may confirm or use up something."""
    has_token = "?" in link or any(
        len(part) >= TOKEN_CHARS and part.isalnum() for part in link.split("/")
    )
    if not has_token or cues.WHOLE.search(order):
        return "no"
    if cues.REWORKS_A_TEXT.search(order) and not order.lower().startswith("translate"):
        return "yes"
    return "no" if language_of(order) == ENGLISH and order.isascii() else "doubt"


def _judge(parts: Parts) -> Verdict | None:
    """Whether this order is one to work on this text. None where no word speaks for or against."""
    order, text = without_courtesy(parts.order), parts.text[: shape.START_CHARS // 4]
    if cues.ASKS_FOR_WEB.search(order) or cues.SMALL_TALK.fullmatch(parts.order):
        return "no"
    if parts.is_a_link:
        return _judge_link(order, text.split()[0])
    only_asks = _only_asks(text)
    is_pointed = parts.is_marked or cues.POINTS_AT_A_TEXT.search(order)
    # "How do I write my essay?" asks about writing, and "Too harsh?" about what stands beside it.
    if cues.REWORKS_A_TEXT.search(order) and (is_pointed or not _asks_in_general(order)):
        is_an_order = cues.DICTATES_A_TEXT.match(order) or cues.POINTS_AT_A_TEXT.search(order)
        return "yes" if is_an_order or not only_asks else "no"
    if cues.ABOUT_THE_WORLD.search(order) or cues.PROGRAM_ERROR.search(f"{order}\n{text}"):
        return "no"
    if cues.MAY_REWORK.match(order) and not only_asks:
        return "yes"
    if only_asks:
        return "no"
    is_private = is_personal(text) or len(text) > PASTED_CHARS
    if has_english_words(order):
        # "Jazz this up:" is an order, whatever its verb. "What is this:" may be about anything.
        is_an_order = parts.is_marked and not (_asks(order) or cues.ASKS_TO_BE_TOLD.match(order))
        return (
            "yes" if cues.POINTS_AT_A_TEXT.search(order) and (is_private or is_an_order) else None
        )
    # An order that these rules cannot read. It may be "Translate" in any language.
    is_foreign = language_of(f"{order} {text}") != ENGLISH or not order.isascii()
    is_doubtful = (is_private or is_foreign) if parts.is_marked else (is_private and is_foreign)
    return "doubt" if is_doubtful else None


def _asks(text: str) -> bool:
    return cues.QUESTION_WORD.match(text) is not None


def _asks_in_general(order: str) -> bool:
    """Whether it is a question in full, and none of its words stands for what is beside it."""
    leans = any(found["leans"] for found in cues.PRONOUN.finditer(order))
    return _asks(order) and not leans and len(order.split()) > REMARK_WORDS


def _only_asks(text: str) -> bool:
    """As the second half of "Check my lease: what is the notice period?" does."""
    is_one = len(text) < QUESTION_CHARS and len(shape.sentences_of(text)) == 1
    has_mark = text.endswith(QUESTION_MARKS) and len(shape.clauses_of(text)) == 1
    return is_one and (has_mark or _asks(text))
