"""What the wording of a message alone says about its need for the web."""

import re
from itertools import takewhile
from typing import Literal

from breezed.evidence.words import content_stems

SHORT = 250

# The user brought the text to work on. It must not reach a model that writes queries.
_POLITELY = (
    r"(?:(?:please|pls|kindly|can|could|would|will|you|help|me|i|i'd|like|want|need|to|now|next|and|also|then|just"
    r"|ok|okay|great|thanks|hi|hey|quickly|briefly)[ ,.!]+){0,7}"
)
_REWORK = (
    r"(?:shorten|rewrite|reword|rephrase|paraphrase|proofread|translate|summari[sz]e|correct|edit|fix|polish|improve"
    r"|tidy|condense|reformat|simplify|expand|clean up|reply to|(?:make|turn|check)(?= (?:this|my|the following)\b))\b"
)
_TEXT_FOLLOWS = re.compile(rf"{_POLITELY}{_REWORK}[^\n:]{{0,120}}(?::|\n)\s*\S[\s\S]{{15}}", re.I)
_TEXT_CAME_FIRST = re.compile(rf"[.!?\"”\n]\s*{_POLITELY}{_REWORK} (?:this|the above)\b[^\n]{{0,80}}$", re.I)
_ASKS_FOR_WEB = re.compile(
    r"\b(?:search (?:the web|online|for)|look (?:it |this |that )?up|on the web)\b|^google ", re.I
)
_TASK = re.compile(
    r"(?:^|[.!?]\s+)(?:(?:please|can you|could you|help me) )*(?:write|compose|draft|imagine|pretend|act as|implement"
    r"|create|craft|generate|solve|calculate|compute|convert|prove|translate|spell|rewrite|suppose|explain|describe)\b"
    r"|\b(?:spell|spelling|spelled|spelt|square root|divided by|multiplied by)\b"
    r"|\bhow (?:do|would|can) (?:i|you|they) say\b"
    r"|\d\s*(?:[+*×^=]|plus|minus|times| [-/x] )\s*\d|```",
    re.I,
)
_FRESH = re.compile(
    r"\b(?:latest|newest|current(?:ly)?|recent(?:ly)?|right now|news|tonight|tomorrow|yesterday|weather|forecast"
    r"|temperature|exchange rate|price|(?:this|last|next) (?:year|month|week|weekend|season)|20[2-9]\d)\b"
    r"|20[2-9]\d年|最新|最近|今天|目前",
    re.I,
)
_CURRENCY = re.compile(r"\b(dollar|euro|yen|yuan|peso|rupee|franc|ruble|krona|krone|pound|usd|eur|gbp|jpy)s?\b")
_PERSONAL = re.compile(r"\b(?:i|i'm|my|we|our|you|your|yours|yourself|you're|u)\b|[你我]", re.I)
_ABOUT_ASSISTANT = re.compile(
    r"(?<!can )(?<!could )\byou\b(?! know| tell| find| check)|\b(?:your|yourself|you're)\b", re.I
)
_GREETING = re.compile(
    r"\W*(?:hi|hello|hey|thanks?|thank you|ok(?:ay)?|good ?(?:bye|morning|night)|bye|yes|no)\b", re.I
)
_QUESTION = re.compile(
    r"(?:^|[,.] )(?:(?:in|on|at|to|for|from) )?(?:who|whose|what|which|when|where|how (?:many|much|old|long|tall))\b",
    re.I,
)
_NAMES_SOMETHING = re.compile(r"[a-z,] [\"“']?[A-Z][\w-]")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]+")
_LEANS_ON_HISTORY = re.compile(
    r"^(?:and|what about|how about|also)\b|\b(?:it|its|he|she|they|him|her|his|their|them|there|that|those|one)\b", re.I
)


def brings_own_text(message: str) -> bool:
    asks = _TEXT_FOLLOWS.match(message[:1000].lstrip()) or _TEXT_CAME_FIRST.search(message[-300:].rstrip())
    return asks is not None and not _ASKS_FOR_WEB.search(message[:200])


def reading(message: str) -> Literal["search", "no", "unsure"]:
    """The clear cases, which a very small model gets wrong more often than these rules do."""
    text = message[:1000].strip()
    if _ASKS_FOR_WEB.search(text[:SHORT]):
        return "search"
    if len(text) < SHORT and len(set(_CURRENCY.findall(text.lower()))) > 1:
        return "unsure"
    numbers = len(re.findall(r"\d[\d,.]*", re.sub(r"\b(?:19|20)\d\d(?!\d)", "", text, flags=re.A)))
    is_puzzle = numbers >= 2 and len(re.findall(r"[.?!。？，](?:\s|$|(?<=[。？，]))", text)) >= 2
    if len(text) > SHORT or "\n" in text or is_puzzle or _TASK.search(text):
        return "no"
    if _FRESH.search(text):
        return "unsure" if _PERSONAL.search(text) else "search"
    if _ABOUT_ASSISTANT.search(text) or (_GREETING.match(text) and len(text) < 40):
        return "no"
    impersonal_question = _QUESTION.search(text) and not _PERSONAL.search(text)
    return "search" if impersonal_question and _NAMES_SOMETHING.search(text) else "unsure"


def is_fit_to_send(message: str) -> bool:
    """Whether it can be the query as it stands."""
    return len(message) <= SHORT and not _PERSONAL.search(message) and not _ASKS_FOR_WEB.search(message)


def is_follow_up(message: str) -> bool:
    return len(message) < SHORT and _LEANS_ON_HISTORY.search(message) is not None


def with_subject(step: str, question: str) -> str:
    """A plan's step that names nothing of its question would find pages about anything."""
    names = list(_NAME.finditer(question))[:3]
    if not names or any(name[0].lower() in step.lower() for name in names):
        return step
    # "The Zorvath dockers' strike": the words after a name say what about it is meant.
    after = re.split("[,.:;?!]", question[names[0].end() :], maxsplit=1)[0].split()[:2]
    subject = [names[0][0], *takewhile(content_stems, after), *(name[0] for name in names[1:])]
    return f"{' '.join(dict.fromkeys(subject))}: {step}"


def standing_alone(query: str, last_query: str) -> str:
    """A follow-up's query, with the subject of the search before it. That one has left the machine already."""
    have = set(content_stems(query))
    earlier = [word.strip("?.,!") for word in last_query.split()]
    missing = [word for word in earlier if set(content_stems(word)) - have]
    names = [word for word in missing if word[0].isupper()]
    # "The Zorvath lighthouse": the word after a name often completes it.
    subject = [word for at, word in enumerate(missing) if word in names or (at and missing[at - 1] in names)]
    if re.match(r"(?:and|what about|how about)\b", query, re.I) and _NAMES_SOMETHING.search(query):
        return " ".join([query.rstrip("?"), *(word for word in missing if word not in names)])  # A new subject.
    return " ".join([query.rstrip("?"), *(subject or missing)])
