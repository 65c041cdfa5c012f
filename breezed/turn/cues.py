"""What the wording of a message alone says about what it needs."""

import re
from itertools import takewhile
from typing import Literal

from breezed.patterns import regex
from breezed.text.words import content_stems
from breezed.web.links import typed_urls, without_urls

SHORT = 250  # A longer message is seldom just a question.
TYPED_CHARS = 10_000  # How far into a message its links are looked for.
OWN_TEXT_WORDS = 3  # Fewer words than these beside a link are no text to work on.

# The user brought the text to work on. It must not reach a model that writes queries.
_POLITELY = (
    r"(?:(?:please|pls|kindly|can|could|would|will|you|help|me|i|i'd|like|want|need|to|now"
    r"|next|and|also|then|just"
    r"|ok|okay|great|thanks|hi|hey|quickly|briefly)[ ,.!]+){0,7}"
)
_REWORK = (
    r"(?:shorten|rewrite|reword|rephrase|paraphrase|proofread|translate|summari[sz]e|correct"
    r"|edit|fix|polish|improve"
    r"|tidy|condense|reformat|simplify|expand|clean up|reply to|(?:make|turn"
    r"|check)(?= (?:this|my|the following)\b))\b"
)
# "Shorten this note to my doctor: ...". The colon of a link is none.
_TEXT_FOLLOWS = regex(
    rf"\s*{_POLITELY}{_REWORK}(?P<what>(?:[^\n:]|:(?=//|\d)){{0,200}}+)(?::"
    rf"|\n)(?=\s*\S[\s\S]{{15}})",
    re.I,
)
_IS_THE_TEXT = regex(
    r"\b(?:this|these|that|my|our|following|below|text|e-?mail|message|letter|note|draft|essay"
    r"|paragraph|sentence|post|code|grammar|spelling|typos)\b",
    re.I,
)
# "Check this claim: ..." and "Summarise this week's news: ..." are about the world.
_IS_THE_WORLD = regex(
    r"\b(?:claims?|facts?|rumou?rs?|assertion|headline|news|latest|true|accura\w+)\b"
    r"|^\s*this (?:statement|statistic|figure|quote)\s*$",
    re.I,
)
_TEXT_CAME_FIRST = regex(
    rf"[.!?\"”\n]\s*{_POLITELY}{_REWORK} (?:this|the above)\b[^\n]{{0,80}}\s*$", re.I
)
_ASKS_FOR_WEB = regex(
    r"\b(?:search (?:the web|online|for)|look (?:it |this |that )?up|on the web)\b|^google ", re.I
)
_TASK = regex(
    r"(?:^|[.!?]\s+)(?:(?:please|can you|could you|help me) )*(?:write|compose|draft|imagine"
    r"|pretend|act as|implement"
    r"|create|craft|generate|solve|calculate|compute|convert|prove|translate|spell|rewrite"
    r"|suppose|explain|describe)\b"
    r"|\b(?:spell|spelling|spelled|spelt|square root|divided by|multiplied by)\b"
    r"|\bhow (?:do|would|can) (?:i|you|they) say\b"
    r"|\d\s*(?:[+*×^=]|plus|minus|times| [-/x] )\s*\d|```",
    re.I,
)
_FRESH = regex(
    r"\b(?:latest|newest|current(?:ly)?|recent(?:ly)?|right now|news|tonight|tomorrow"
    r"|yesterday|weather|forecast"
    r"|temperature|exchange rate|price|(?:this|last|next) (?:year|month|week|weekend|season)"
    r"|20[2-9]\d)\b"
    r"|20[2-9]\d年|最新|最近|今天|目前",
    re.I,
)
_CURRENCY = regex(
    r"\b(dollar|euro|yen|yuan|peso|rupee|franc|ruble|krona|krone|pound|usd|eur|gbp|jpy)s?\b"
)
_PERSONAL = regex(r"\b(?:i|i'm|my|we|our|you|your|yours|yourself|you're|u)\b|[你我]", re.I)
_ABOUT_ASSISTANT = regex(
    r"(?<!can )(?<!could )\byou\b(?! know| tell| find| check)|\b(?:your|yourself|you're)\b", re.I
)
_GREETING = regex(
    r"\W*(?:hi|hello|hey|thanks?|thank you|ok(?:ay)?|good ?(?:bye|morning|night)|bye|yes|no)\b",
    re.I,
)
_QUESTION = regex(
    r"(?:^|[,.] )(?:(?:in|on|at|to|for|from) )?(?:who|whose|what|which|when|where"
    r"|how (?:many|much|old|long|tall))\b",
    re.I,
)
# "The festival opens in which city?" tells of an event, though it names nothing.
_QUESTION_COMES_LAST = regex(
    r"[^\W\d] (?:in|on|at|to|for|from|by|of|with) (?:which|what)(?: [\w'’-]+){1,3}\?$"
)
_NAMES_SOMETHING = regex(r"[a-z,] [\"“']?[A-Z][\w-]")
_NAME = regex(r"(?<=[\w,] )[A-Z][\w-]+")
_LEANS_ON_HISTORY = regex(
    r"^(?:and|what about|how about|also)\b|\b(?:it|its|he|she|they|him|her|his|their|them"
    r"|there|that|those|one"
    r"|er|sie|es|ihr\w{0,2}|sein\w{0,2}|dort|il|elle|ils|él|ella|он|она|они|его|её|там)\b"
    r"|[它他她]|それ|その",
    re.I,
)
_WHOLE = regex(
    r"\b(?:summar(?:y|i[sz]e|ies)|sum (?:it |this )?up|overview|outline|gist|tl;?dr|recap"
    r"|(?:main|key) (?:points|ideas|findings|takeaways|themes)|what(?:'s"
    r"| is) (?:\w+ ){1,3}about\W*$"
    r"|zusammenfass\w+|fasse|r[ée]sum[eé]\w*|riassu\w+|samenvat\w+|резюм\w+|кратко|перескажи)"
    r"|总结|總結|摘要|概括|要約|まとめ|요약",
    re.I,
)
_LIST = regex(
    r"\b(?:list|enumerate|extract|find|name|give me|show me|what are|which are) (?:\w+ )?"
    r"(?:all|every|each)\b|\bliste\w* (?:alle|tou[st])|列出所有",
    re.I,
)
_COMPARES = regex(
    r"\b(?:compar\w+|differ(?:s|ences?)?|what(?:'s| has)? changed|versus|vs|vergleich\w*"
    r"|unterschied\w*)\b|比较|区别",
    re.I,
)
_A_FILE = regex(
    r"\b(?:this|it|these|both|two|files?|doc(?:ument)?s?|pdfs?|attach\w+|reports?|papers?|versions?"
    r"|contracts?|tables?|sheets?|pages?|every|datei\w*|dokument\w*)\b|文件|文档|^\W*\w+\W*$",
    re.I,
)
_THE_TALK = regex(r"\b(?:conversation|chat|discussion|(?:your|last|that) answer)\b", re.I)
_HOW_TO = regex(r"\bhow (?:to|do(?:es)?|can|should)\b|\b(?:steps|explain|why)\b", re.I)
# "How do Lisbon and Porto compare for rent?", "the difference between X and Y", "X vs Y".
_THING = r"[\w+#.'-]+(?: [\w+#.'-]+){0,3}?"
_TWO_THINGS = regex(
    r"(?:^compare|^how do(?=.* compare)|\bdifferences? between|^(?=.* (?:vs\.?"
    rf"|versus) )) ?({_THING})"
    rf" (?:and|with|to|vs\.?|versus) ({_THING})(?: compare)?((?: (?:for|in|on|by) [^?]*)?)\W*$",
    re.I,
)


def without_own_text(message: str) -> str:
    """The order alone, where the user brought a text to be worked on. Else the whole message."""
    message = message if len(message) < TYPED_CHARS else f"{message[:TYPED_CHARS]} {message[-300:]}"
    if order := _TEXT_FOLLOWS.match(message):
        what = without_urls(order["what"])
        # "Translate into German:" names no text, and "Summarise the history of Rome:" another.
        is_bare = not what.strip().lower().startswith("the ") and len(what.split()) <= 4
        is_own = (is_bare or _IS_THE_TEXT.search(what)) and not _IS_THE_WORLD.search(what)
        text, rest = message[order.end() :], message[: order.end()]
    elif order := _TEXT_CAME_FIRST.search(message, max(0, len(message) - 300)):
        is_own = not _IS_THE_WORLD.search(order[0])
        text, rest = message[: order.start()], message[order.start() :]
    else:
        return message
    is_only_a_link = typed_urls(text) and len(without_urls(text).split()) < OWN_TEXT_WORDS
    return rest if is_own and not is_only_a_link and not _ASKS_FOR_WEB.search(rest) else message


def brings_own_text(message: str) -> bool:
    """Whether it is an order to rework a text that it holds."""
    return len(without_own_text(message)) < min(len(message), TYPED_CHARS)


def links_to_read(message: str) -> list[str]:
    """Never those within a text that is to be reworked: opening one may use it up."""
    return typed_urls(without_own_text(message))


def wants_everything(message: str) -> bool:
    """Whether it takes all of a document to answer: a summary, a full list or a comparison."""
    order = without_own_text(message)[: 2 * SHORT]
    return bool(_WHOLE.search(order) or _LIST.search(order) or _COMPARES.search(order))


def wants_a_list(message: str) -> bool:
    """As "List every deadline" does."""
    return _LIST.search(message[: 2 * SHORT]) is not None


def compares(message: str) -> bool:
    """As "What changed between the two?" does."""
    return _COMPARES.search(message[: 2 * SHORT]) is not None


def names_a_file(message: str) -> bool:
    """Whether it speaks of a document, if only as "this"."""
    start = message[: 2 * SHORT]
    return bool(_A_FILE.search(start)) and not (_THE_TALK.search(start) or brings_own_text(message))


def needs_length(message: str) -> bool:
    """Whether a sentence or three would be too few."""
    return wants_everything(message) or _HOW_TO.search(message[:SHORT]) is not None


def compared(question: str) -> list[str]:
    """A query for each of two things that it compares. Empty for any other question."""
    found = _TWO_THINGS.search(question) if len(question) <= SHORT else None
    return [f"{thing}{found[3]}" for thing in (found[1], found[2])] if found else []


def simpler(query: str) -> list[str]:
    """Other ways to search for something that found nothing."""
    keywords = [word for word in query.split() if content_stems(word)]
    others = [query, " ".join(keywords), " ".join(keywords[:-1]), f"{query} overview"]
    return list(filter(None, others))


def is_small_talk(message: str) -> bool:
    """As "Thanks, that helps" is."""
    return len(message) < 40 and "?" not in message and _GREETING.match(message) is not None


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
    asks_about_a_name = _QUESTION.search(text) and _NAMES_SOMETHING.search(text)
    asks_for_a_fact = asks_about_a_name or _QUESTION_COMES_LAST.search(text)
    return "search" if asks_for_a_fact and not _PERSONAL.search(text) else "unsure"


def is_fit_to_send(message: str) -> bool:
    """Whether it can be the query as it stands."""
    return (
        len(message) <= SHORT
        and not _PERSONAL.search(message)
        and not _ASKS_FOR_WEB.search(message)
    )


def is_follow_up(message: str) -> bool:
    """Whether it leans on what was said before, as a pronoun does."""
    is_short = len(message) < SHORT and not is_small_talk(message)
    return is_short and _LEANS_ON_HISTORY.search(message) is not None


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
    """A follow-up's query, with the subject of the search before it.

    That one has left the machine already.
    """
    have = set(content_stems(query))
    earlier = [word.strip("?.,!") for word in last_query.split()]
    missing = [word for word in earlier if set(content_stems(word)) - have]
    names = [word for word in missing if word[0].isupper()]
    # "The Zorvath lighthouse": the word after a name often completes it.
    subject = [
        word
        for at, word in enumerate(missing)
        if word in names or (at and missing[at - 1] in names)
    ]
    if re.match(r"(?:and|what about|how about)\b", query, re.I) and _NAMES_SOMETHING.search(query):
        return " ".join(
            [query.rstrip("?"), *(word for word in missing if word not in names)]
        )  # A new subject.
    return " ".join([query.rstrip("?"), *(subject or missing)])


def command_in(message: str) -> str | None:
    """The `/name` that it starts with. A path such as `/etc/hosts` is none."""
    found = re.match(r"\s*/([^\W\d][\w:-]{0,60})(?:\s|$)", message)
    return found[1] if found and found[1] not in ("think", "no_think") else None  # Qwen's own.
