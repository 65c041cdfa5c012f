"""Whether a message is one plain question, which alone may be sent to a search engine as it stands.

A mistake one way costs the user a click, and the other way cannot be taken back. So every doubt
counts against sending.
"""

from typing import Literal

from breezed.text.language import has_english_words, is_english
from breezed.text.words import is_unspaced
from breezed.turn.intent import cues, shape
from breezed.turn.intent.shape import QUESTION_MARKS

# A doubt is about a language that the rules cannot read, and the embedder may settle it.
Verdict = Literal["yes", "doubt", "no"]

QUESTION_CHARS = 250  # A longer message is seldom just a question.
SHORT_CHARS = 80
KEYWORDS, KEYWORD_CHARS = 8, 30  # The most that is typed into a search box, and without spaces.
_STOPS = ".!。！"


def is_a_pleasantry(text: str) -> bool:
    """Whether a text has no word but a greeting or thanks."""
    return len(text) < SHORT_CHARS and cues.SMALL_TALK.fullmatch(text) is not None


def without_courtesy(message: str) -> str:
    """The message without the greeting and the politeness before it, and the thanks after it."""
    *before, last = shape.sentences_of(message[-shape.END_CHARS :]) or [""]
    if before and is_a_pleasantry(last):
        message = message.removesuffix(last).strip()
    found = cues.COURTESY.match(message)
    return message[found.end() :] if found and found.end() < len(message) else message


def is_personal(text: str) -> bool:
    """Whether a text tells something of its writer."""
    told = cues.ASKS_TO_BE_TOLD.match(text)  # The "me" of "Tell me" tells nothing.
    for word in cues.ABOUT_THE_WRITER.finditer(text, told.end() if told else 0):
        # "Im" is English and German, and "ben" is Turkish and a name.
        is_another_word = (word["english"] and word[0] != "I" and not is_english(text)) or (
            word["shared"] and has_english_words(text)
        )
        if not is_another_word:
            return True
    return False


def opens_a_question(text: str) -> bool:
    return cues.QUESTION_WORD.match(text) is not None


def asks_for_a_fact(text: str) -> bool:
    """Whether a text opens as "Who", "When" and "How many" do, and unlike "Why" and "Is"."""
    opening = cues.QUESTION_WORD.match(text)
    return bool(opening and opening["fact"])


def asks_for_a_reason(text: str) -> bool:
    """Whether a text asks why or how, which a sentence or three cannot answer."""
    openers = (cues.QUESTION_WORD, cues.ASKS_TO_BE_TOLD)
    openings = (own.match(part) for part in shape.clauses_of(text) for own in openers)
    return any(opening and opening["reason"] for opening in openings)


def only_asks(text: str) -> bool:
    """Whether a text is one question, as the end of "Check my lease: when is it up?" is."""
    is_one = len(text) < QUESTION_CHARS and len(shape.sentences_of(text)) == 1
    has_mark = text.endswith(QUESTION_MARKS) and len(shape.clauses_of(text)) == 1
    return is_one and (has_mark or opens_a_question(text))


def leans(text: str) -> bool:
    """Whether a text leans on what was said before it, as "When was it built?" does."""
    if len(text) > QUESTION_CHARS:
        return False
    signs = ("goes_on", "english") if is_english(text) else ("foreign",)
    return any(found.lastgroup in signs for found in cues.LEANS.finditer(text))


def question_in(asked: str) -> tuple[str, Verdict]:
    """The words of a message that could be a query, and whether they are fit to be one."""
    if order := cues.ASKS_FOR_WEB.match(asked):  # The user has said what is to be sent.
        wanted = shape.sentences_of(asked[order.end() :].lstrip(" :")[:QUESTION_CHARS])
        return (wanted[0], "yes") if wanted and not is_personal(wanted[0]) else ("", "no")
    if len(asked) > 2 * QUESTION_CHARS:
        return "", "no"
    if is_an_exchange(asked):
        return asked, "yes"
    *stated, last = shape.sentences_of(asked) or [""]
    # Of a statement and a question, only the question can go, and only if it is complete.
    question = last if stated and _stands_alone(last, " ".join(stated)) else asked
    return question, is_plain(question)


def is_plain(text: str) -> Verdict:
    """Whether a text is recognisably one question, and tells nothing of its writer."""
    if len(text) > QUESTION_CHARS or len(shape.sentences_of(text)) != 1:
        return "no"
    if is_personal(shape.without_titles(text) if opens_a_question(text) else text):
        return "no"
    has_mark = text.endswith(QUESTION_MARKS)
    label, colon, after = text.replace("：", ": ").partition(": ")
    if colon and label.isascii() and " " not in label.strip():  # "Python: how to read a file"
        return is_plain(after) if only_asks(after) else "no"
    # A colon may stand in a title. Otherwise what follows it was brought, and is not asked.
    is_in_a_title = has_mark and opens_a_question(label) and not cues.POINTS_AT_A_TEXT.search(label)
    if colon and not is_in_a_title:
        return "no"
    lead, *rest = shape.clauses_of(text)
    opens = cues.ASKS_TO_BE_TOLD.match(text) or opens_a_question(lead) or text.startswith("¿")
    if opens or (has_mark and not rest):
        return "yes"
    if not has_mark:
        return _are_keywords(text)
    if not has_english_words(text):
        return "doubt"
    states_first = any(map(opens_a_question, rest)) and cues.FINITE_VERB.search(lead)
    return "no" if states_first else "yes"  # As "Anna has cancer, what now?" does.


def is_a_polite_order(message: str) -> bool:
    """Whether its question mark is only politeness, as in "Could you add the date?"."""
    found = cues.COURTESY.match(message)
    if not (
        found and found[0].lower().rstrip(" ,").removesuffix(" please").endswith(("you", " u"))
    ):
        return False
    order = message[found.end() :]
    asking = (cues.QUESTION_WORD, cues.ASKS_TO_BE_TOLD, cues.ASKS_FOR_WEB, cues.WHOLE)
    return not any(opener.match(order) for opener in asking)


def is_an_exchange(text: str) -> bool:
    """Whether all that is asked is what one currency is worth in another, which changes daily."""
    if len(text) > SHORT_CHARS or len(set(cues.CURRENCY.findall(text.lower()))) < 2:
        return False
    return is_plain(f"{text.rstrip('.?')}?") == "yes"


def surely_needs_web(question: str) -> bool:
    """Whether it is a clear case, which a very small model gets wrong more often than rules do."""
    if cues.CHANGES.search(question) or is_an_exchange(question):
        return True
    if cues.NAME.search(question) and any(map(asks_for_a_fact, shape.clauses_of(question))):
        return True
    # "The festival opens in which city?" tells of an event, though it names nothing.
    return question.endswith("?") and not {"which", "what"}.isdisjoint(question.split()[3:])


def _are_keywords(text: str) -> Verdict:
    """Whether a text is a question as people type it into a search box, and no statement."""
    has_spaces = not any(map(is_unspaced, text))
    is_short = len(text.split()) <= KEYWORDS and (has_spaces or len(text) <= KEYWORD_CHARS)
    if not is_short or text[-1] in _STOPS or ":" in text or cues.FINITE_VERB.search(text):
        return "no"
    return "yes" if is_english(text) else "doubt"


def _stands_alone(question: str, stated: str) -> bool:
    """Whether a question for a fact is about something that the statement before it is not."""
    if not (asks_for_a_fact(question) and question.endswith("?")) or leans(question):
        return False
    names = [name.strip("\"“'") for name in cues.NAME.findall(question)]
    return bool(names) and not any(name in stated for name in names)
