"""What a question needs of its sources, and two things that are asked before a turn begins."""

import re
from datetime import date

from breezed.evidence.need import Need, Place, Sought
from breezed.patterns import regex
from breezed.text.dates import Recency
from breezed.text.words import words
from breezed.turn.intent import cues

RANKED_CHARS = 1000  # Of a message. Its start says what it is about.
FIRST_YEAR = 1500  # A smaller number is seldom a year.
CHORE_CHARS = 1500  # A client's instruction comes before the chat, or after it.

_SOUGHT = regex(
    r"(?P<date>\bwhen\b|\b(?:what|which) (?:year|date|day|month)|何时|哪一?[年天])"
    r"|(?P<amount>\bhow (?:many|much|long|old|far|tall|big|high)|\bpercent|多少|几)"
    r"|(?P<name>\b(?:who|which|where|name)\b)"
    r"|(?P<references>referenc|bibliograph|cite|citation|further reading)",
    re.I,
)
_KINDS: tuple[Sought, ...] = ("date", "amount", "name")  # The first that is asked for counts.
_TOTALS = regex(
    r"\b(?:totals?|sum|add(?:ed|s)? up|altogether|in all|how many|count|number of|average|mean"
    r"|median|m(?:ax|in)(?:imum)?|(?:high|low|larg|small|bigg|cheap)est|most|least|summe|gesamt\w*"
    r"|wie viele|durchschnitt\w*|combien|moyenne|cu[aá]nt[oa]s|promedio|сумма|сколько|всего)\b"
    r"|总|合计|平均|多少|合計",
    re.I,
)
_NUMBERS = r"\d{1,6}(?:\s?(?:[-–,&]|to|through|and|bis|und|à|et|y)\s?\d{1,6}){0,20}"
_NOUNS = {
    "page": r"pages?|pp?\.|seiten?|p[aá]ginas?|pagin[ae]|страниц[аеыу]|стр\.",
    "slide": r"slides?|folien?|diapositiv[ae]s?",
    "line": r"lines?|zeilen?|lignes?|l[ií]neas?",
    "row": r"rows?",
}
# Such as "page 47", "rows 3–9 and 12", or 第47页.
_PLACE = regex(
    rf"\b(?:{'|'.join(f'(?P<{kind}>{noun})' for kind, noun in _NOUNS.items())})\s?"
    rf"(?P<numbers>{_NUMBERS})\b|(?P<han>\d{{1,4}})\s?(?:[页頁]|ページ)",
    re.I,
)
_RANGE = regex(r"(\d+)(?:\s?(?:[-–]|to|through|bis|à)\s?(\d+))?", re.I)
_MARKUP = regex(
    r"\b(?:markup|source code|code|css|javascript|tags?|attributes?|div|script"
    r"|th[ei]s? html)\b(?! page)",
    re.I,
)
_CHORE = regex(
    r"\A\s*### Task:|<chat_history>"
    r"|\b(?:generate|write|create|suggest|provide|give)\b[^.?\n]{0,80}"
    r"\b(?:titles?|tags|follow-up (?:questions|prompts))\b[^?]{0,200}"
    r"\b(?:th[ei]s?|following|above|our) (?:chat|conversation|dialogue)\b"
    r"|\b(?:chat|conversation)\b[^?]{0,200}\b(?:concise|short|brief)\b[^.?\n]{0,30}\btitle\b",
    re.I,
)


def need_of(question: str) -> Need:
    """What a question, a step of a plan or a script's query needs of its sources."""
    text = question[:RANKED_CHARS]
    sought = {found.lastgroup for found in _SOUGHT.finditer(text)}
    places = (
        Place(next((kind for kind in _NOUNS if found[kind]), "page"), int(low), int(high or low))
        for found in _PLACE.finditer(text)
        for low, high in _RANGE.findall(found["numbers"] or found["han"])
    )
    return Need(
        text,
        recency=_recency_of(text),
        seeks=next((kind for kind in _KINDS if kind in sought), None),
        places=tuple(places),
        wants_totals=_TOTALS.search(text) is not None,
        wants_references="references" in sought,
    )


def asks_about_markup(message: str) -> bool:
    """Whether an HTML file is meant as source code, and not as the page that it shows."""
    return _MARKUP.search(message[: 2 * RANKED_CHARS]) is not None


def is_a_clients_chore(message: str, instructions: str) -> bool:
    """Whether it is a chat client's own prompt for a title, tags or suggestions.

    Such a prompt holds the chat, and is no question.
    """
    ends = (message[:CHORE_CHARS], message[-CHORE_CHARS:], instructions[:300])
    return any(map(_CHORE.search, ends))


def _recency_of(question: str) -> Recency | None:
    """How far back the answer may lie. None if the question does not say, or names the past."""
    years = (int(word) for word in words(question) if len(word) == 4 and word.isdecimal())
    if any(FIRST_YEAR <= year < date.today().year for year in years):
        return None
    spans = {
        found.lastgroup
        for found in cues.CHANGES.finditer(question)
        if not _is_in_a_name(question, found.start())
    }
    return next((span for span in cues.RECENCIES if span in spans), None)


def _is_in_a_name(question: str, at: int) -> bool:
    """As the last word of "USA Today" is, unless every word has a capital, or a sentence starts."""
    before, (word, *after) = question[:at].split(), question[at:].split(maxsplit=2)
    if not (word[0].isupper() and any(other.islower() for other in question.split())):
        return False
    starts_a_sentence = not before or before[-1][-1] in ".!?:"
    return not starts_a_sentence or bool(after and after[0].istitle() and word.isalpha())
