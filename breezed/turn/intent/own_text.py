"""Whether a message brings a text of the user's own, which no model that writes queries may see.

Each way to part the message into an order and a text is judged by its order. Every doubt counts for
the text being the user's.
"""

from breezed.text.language import has_english_words, is_english
from breezed.turn.intent import cues, questions, shape
from breezed.turn.intent.questions import (
    QUESTION_CHARS,
    Verdict,
    is_personal,
    only_asks,
    opens_a_question,
    without_courtesy,
)
from breezed.turn.intent.shape import Parts

READ_CHARS = 2500  # Of a text. Its start shows whose it is.
PASTED_CHARS = 300  # A longer text was not typed as part of a question.
FILLER_WORDS = 3  # Before an order, as in "ok so" or "one more thing".
REMARK_WORDS = 6  # As in "What should I reply?".
TOKEN_CHARS = 16  # A run of so many letters and digits in an address is no word.


def judged(message: str) -> tuple[Verdict, list[Parts]]:
    """Whether a message brings a text of the user's, by wording alone.

    With that come the readings that led to a yes or a doubt, or that a no leaves open.
    """
    if cues.ASKS_FOR_WEB.match(without_courtesy(message)):
        return "no", []
    partings = shape.partings(message)
    opening = [parts for parts in partings if message.startswith(parts.order)]
    if any(map(_asks_if_true, opening)) and not cues.SALUTATION.search(message[:READ_CHARS]):
        return "no", []  # However else what follows could be parted.
    verdicts = [(_judge(parts), parts) for parts in partings]
    if readings := [parts for verdict, parts in verdicts if verdict == "yes"]:
        return "yes", readings
    if _is_a_bare_text(message[:READ_CHARS]):
        return "yes", []
    if readings := [parts for verdict, parts in verdicts if verdict == "doubt"]:
        return "doubt", readings
    return "no", [parts for verdict, parts in verdicts if verdict is None]


def is_own_text(message: str) -> bool:
    """Whether a message is, or may be, an order to work on a text of the user's."""
    return judged(shape.bounded(message))[0] != "no"


def quotes_a_text(message: str) -> bool:
    """Whether a message sets a text apart, whatever it wants done with that."""
    readings = shape.partings(shape.bounded(message))
    return any(own.is_marked and not (own.is_a_link or only_asks(own.text)) for own in readings)


def is_about_its_links(message: str) -> bool:
    """Whether a message's links are what it asks about, and no part of something that it quotes."""
    before = shape.before_first_link(message)[:READ_CHARS]
    return len(shape.sentences_of(before)) <= 1 and not quotes_a_text(message)


def is_harmless(message: str) -> bool:
    """Whether all of a message is small talk, or one question that tells nothing of its writer."""
    if len(message) > QUESTION_CHARS or is_own_text(message):
        return False
    asked = without_courtesy(message.strip())
    return questions.is_a_pleasantry(message) or questions.is_plain(asked) == "yes"


def goes_on_with_one(message: str) -> bool:
    """Whether a message after an own text asks for a change to it, as "A bit warmer" does.

    All do but those that are clearly on a new subject.
    """
    asked = without_courtesy(message)
    if cues.ASKS_FOR_WEB.search(asked[:QUESTION_CHARS]) or cues.PROGRAM_ERROR.search(asked):
        return False
    if questions.leans(asked) or cues.REWORKS_A_TEXT.search(asked[:QUESTION_CHARS]):
        return True
    opening = cues.QUESTION_WORD.match(asked)
    if opening and (opening["fact"] or opening["reason"]):
        return False
    if opening and asked[opening.end() :].lower().startswith(" i "):  # "Can I have another?"
        return True
    has_mark = message.endswith(shape.QUESTION_MARKS) and not questions.is_a_polite_order(message)
    asks = opening or has_mark or cues.ASKS_TO_BE_TOLD.match(asked)
    return not (asks and questions.is_plain(asked) == "yes")


def _judge(parts: Parts) -> Verdict | None:
    """Whether this order is one to work on this text. None where no word speaks for or against."""
    order, text = without_courtesy(parts.order), parts.text[:READ_CHARS]
    if cues.ASKS_FOR_WEB.search(order) or questions.is_a_pleasantry(parts.order):
        return "no"
    if parts.is_a_link:
        return _judge_link(order, text.split()[0])
    if not parts.is_marked and _is_a_request(text):  # "Explain tides. Use a friendly tone."
        return "no"
    points = cues.POINTS_AT_A_TEXT.search(order) is not None
    if cues.REWORKS_A_TEXT.search(order) and (parts.is_marked or points or _is_a_remark(order)):
        return "yes" if points or cues.DICTATES_A_TEXT.match(order) or not only_asks(text) else "no"
    is_a_problem = cues.ABOUT_THE_WORLD.search(order) or cues.PROGRAM_ERROR.search(
        f"{order} {text}"
    )
    if is_a_problem or only_asks(text):
        return "no"
    # What somebody said to the writer, or the writer means to say. "Who said" asks of a famous one.
    is_speech = parts.is_quoted and len(text) > shape.TITLE_CHARS and is_personal(text)
    if cues.MAY_REWORK.match(order) or (is_speech and not order.lower().startswith("who")):
        return "yes"
    # A question may bring anything, such as a title or a passage to be explained.
    asks = only_asks(order) or cues.ASKS_TO_BE_TOLD.match(order)
    is_private = is_personal(text) or (len(text) > PASTED_CHARS and not asks)
    if has_english_words(order):
        # "Jazz this up:" is an order, whatever its verb.
        return "yes" if points and (is_private or (parts.is_marked and not asks)) else None
    # An order that these rules cannot read. It may be "Translate" in any language.
    is_foreign = not (is_english(f"{order} {text}") and order.isascii())
    is_sign_enough = parts.is_marked and not asks
    is_doubtful = (is_private or is_foreign) if is_sign_enough else (is_private and is_foreign)
    return "doubt" if is_doubtful else None


def _asks_if_true(parts: Parts) -> bool:
    """Whether its order is like "Is this true?" or "Check this claim:", and speaks of no text."""
    order = parts.order
    is_of_the_world = cues.ABOUT_THE_WORLD.search(order) and cues.POINTS_AT_A_TEXT.search(order)
    return bool(is_of_the_world) and not cues.REWORKS_A_TEXT.search(order)


def _judge_link(order: str, link: str) -> Verdict:
    """A link by itself is there to be read, unless opening it may confirm or use up something."""
    has_token = any(len(part) >= TOKEN_CHARS and part.isalnum() for part in link.split("/"))
    if not (has_token or "?" in link) or cues.WHOLE.search(order):
        return "no"
    if cues.REWORKS_A_TEXT.search(order) and not order.lower().startswith("translate"):
        return "yes"
    return "no" if is_english(order) and order.isascii() else "doubt"


def _is_a_request(text: str) -> bool:
    """Whether a text is itself one impersonal question or order, to which the rest only adds."""
    asked = without_courtesy(text)
    if len(asked) > QUESTION_CHARS or len(shape.sentences_of(asked)) > 1 or is_personal(asked):
        return False
    orders = (cues.ASKS_TO_BE_TOLD, cues.WHOLE, cues.TASK)
    return only_asks(asked) or any(order.match(asked) for order in orders)


def _is_a_remark(order: str) -> bool:
    """Whether it is about what stands beside it, as "Too harsh?" is, and no question in full."""
    is_brief = len(order.split()) <= REMARK_WORDS
    return is_brief or not opens_a_question(order) or questions.leans(order)


def _is_a_bare_text(message: str) -> bool:
    """Whether it is the user's text though nothing parts that from an order: a letter by itself, or
    one that is dictated, as in "Write a note to my boss that I am ill".
    """
    letter = cues.SALUTATION.search(message)
    if letter and questions.is_plain(message[letter.end() :].strip()) != "yes":
        return True
    text = without_courtesy(message)
    if opens_a_question(text) or cues.ASKS_FOR_WEB.search(text) or not is_personal(text):
        return False
    openings = (text.split(" ", skipped)[-1] for skipped in range(FILLER_WORDS + 1))
    return any(map(cues.DICTATES_A_TEXT.match, openings)) or _is_written_to_someone(text)


def _is_written_to_someone(text: str) -> bool:
    """Whether a text speaks to someone other than the assistant, and asks nothing of the world."""
    if not any(found["someone"] for found in cues.YOU.finditer(text)):
        return False
    clauses = (clause for own in shape.sentences_of(text) for clause in shape.clauses_of(own))
    asks = any(opens_a_question(without_courtesy(clause)) for clause in clauses)
    is_a_request = asks or cues.ASKS_TO_BE_TOLD.match(text) or cues.ABOUT_THE_WORLD.search(text)
    return len(text.split()) > 2 * REMARK_WORDS and not is_a_request
