"""Whether an English question seeks a single fact, and what it fixes about the answer.

This goes by grammar, and only in English, which is all that the reader knows. In doubt there is no
Fact: the answer is then written and checked as any other, and nothing is said of how it stands.
"""

import re
from datetime import date

from breezed.evidence.need import Fact
from breezed.patterns import regex
from breezed.text.measures import MEASURES
from breezed.text.words import content_stems
from breezed.turn.intent import cues, shape
from breezed.turn.intent.needs import FIRST_YEAR
from breezed.turn.intent.queries import left_unsaid

MOST_CHARS, MOST_SENTENCES = 320, 3  # A question may follow a sentence or two that set it up.
OPENING_CHARS = 15  # "In which" and "Since when" open a question too.
# How old a page may be, with room for a story that was written before its event.
MOST_DAYS = {"week": 12, "month": 75, "year": 400, "ahead": 400, "present": 730}

_HELPER = r"(?:is|are|was|were|do|does|did|has|have|had|will|can)\b"
_ASKING = regex(
    r"\b(?:(?P<whose>whose)|whom?|what|which|(?P<adverb>when|where)"
    r"|how (?:many|much|long|old|tall|high|far|big|large|deep|wide|heavy|fast|often|hot|cold))\b",
    re.I,
)
# A second question, or one that takes a list, a story, a definition or an opinion.
_NO_SINGLE_FACT = regex(
    r"\?.*\?|\b(?:and|or) (?:\w{2,4} )?(?:who|what|which|when|where|why|how)\b"
    r"|\b(?:what|who) (?:are|were)\b(?!.* (?:called|named|made of)\W*$)"
    r"|\bwhat (?:if|about|else)\b|\bwhat\b.* (?:about|like)\W*$"
    r"|\bwhat(?:['’]s| is| has)? (?:happen|going on|new\b|cause[sd]|makes?\b)"
    r"|^(?:wh\w+|how) to\b|\b(?:vs|versus)\b|[,:] [^,]* or [^,]*$"
    r"|\bthe (?:plot|meaning|purpose|history|story|point|role|significance) of\b"
    # "Which countries border Peru?", unlike "Which sports league is back?".
    rf"|\b(?:what|which) (?:\w+ )?(?!does)(?-i:[a-z]{{2,}}[^\Wsuia])s"
    rf" (?:{_HELPER}|(?-i:[a-z]+ [A-Z]))"
    r"|\bwhat (?:does|do|did)\b.* (?:do|say|mean)\b|^(?:\S+ ){1,3}(?:should|would|could|can i)\b"
    r"|\b(?:you|differences?|compar\w+|better|examples|(?-i:the best )|(?:latest|any) (?:news|on))"
    r"\b|^when(?! \w+ \w+$)[^?]*, (?!\d)",
    re.I,
)
# "What is a quasar?" and "Who was Ada Lovelace?", unlike "Who is the mayor of Oslo?".
_WHAT_IS = regex(r"(?:what|who)(?:['’]?s| is| was) (?P<thing>.*)", re.I)
_WHO_HAS_THE_ROLE = regex(r"[Ww]ho\S* (?:\w+ )?(?:the [a-z]|[a-z]+ed )")
_RELATION = regex(
    r"^(?:the|an?) .*\b(?:of|in|for|to|at|on|from|between|that|who|which)\b|['’]s\b|s['’] "
    r"|\bthe (?:\w+ )?(?:\w{2,}est|most|first|last|next|current) |\b(?:known|worth)\b"
    r"|(?-i:\b[a-z]+ed(?:$| (?:of|by|in|for|to|at|on|as|after)\b))|\b\w+ing (?:the|an?|in|at)\b"
    r"|^(?:my|our|(?-i:[a-z ]+) of)\b",
    re.I,
)
# A date tells these, and no sentence does.
_NOW = regex(
    r",?\s*\b(?:(?:earlier|later) )?(?:(?P<week>(?-i:today|tonight|yesterday|^Today|^Yesterday)"
    r"|last night|this (?:morning|week(?:end)?))|(?P<month>(?:last|next) week(?:end)?|this month)"
    r"|(?P<year>recently|(?:last|next) month|(?P<which>this|last|next) year)"
    r"|(?P<present>currently|right now|nowadays))\b(?:['’]s)?",
    re.I,
)
_NOT_LONG_AGO = regex(
    r"\b(?:(?P<ahead>(?-i:will)|upcoming|the next)|(?P<present>current|latest|newest|now"
    r"|most recent|(?-i:(?:is|are) [a-z]{2,}ing|ha(?:s|ve) (?:been|[a-z]{2,}ed))))\b",
    re.I,
)
_YEAR = regex(r"(?<![\d$€£.,])(\d{4})\b(?![.,]\d)(?: (\w+))?")
# Initials after "the" are as often a thing, such as "the CEO", as a name.
_NAME = regex(
    r"(?<=[\w,] )[\"“']?([A-Z][\w-]*[a-z][\w-]*(?: [A-Z][\w-]*)*"
    r"|(?:(?<= of )|(?<= at )|(?<= by ))[A-Z]{3,}\b|[A-Z]{3,}(?=['’]s))"
)
_PRONOUN = regex(r"\b(?:(?P<own>its|his|their)|it|he|she|her|they|him|them|there)\b", re.I)


def fact_in(asked: str, earlier_question: str = "") -> Fact | None:
    """The Fact that a message seeks. `earlier_question` is the one that it leans on, if any."""
    sentences = shape.sentences_of(asked[: MOST_CHARS + 1])
    if not 0 < len(sentences) <= MOST_SENTENCES or len(asked) > MOST_CHARS:
        return None
    *stated, last = sentences
    if told := cues.ASKS_TO_BE_TOLD.match(last):
        last = last[told.end() :]
    if _NO_SINGLE_FACT.search(shape.without_titles(last)) or any("?" in own for own in stated):
        return None
    if earlier_question and not stated:
        if _may_mean_its_answer(last, earlier_question):
            return None
        last = _with_its_subject(last, earlier_question)
    whole, has_mark = " ".join([*stated, last]), last.endswith("?")
    last = _without_now(last).rstrip("?.! ")
    if not (word := _asking_word(last, has_mark=has_mark)):
        return None
    defined = None if stated else _WHAT_IS.match(last)
    if defined and not (_RELATION.search(defined["thing"]) or _WHO_HAS_THE_ROLE.match(last)):
        return None
    setting = "".join(f"{_without_now(own)} " for own in stated)
    before, after = _around_the_answer(last, word)
    years = _years_in(whole)
    period = _period_of(whole)
    if years and (min(years) < date.today().year or period not in ("week", "month")):
        period = None  # The year says when, and a page of any age may speak of it.
    return Fact(
        question=f"{setting}{last[:1].upper()}{last[1:]}?",
        before=setting + before,
        after=f"{after}.",
        years=years,
        names=tuple(filter(content_stems, _NAME.findall(last))) if not last.istitle() else (),
        picks_one=word[0].lower().startswith("wh") and not word["adverb"],
        is_a_count=word[0].lower() == "how many",
        most_days=MOST_DAYS[period] if period else None,
        needs_a_date=period not in (None, "present"),
    )


def _without_now(sentence: str) -> str:
    return " ".join(_NOW.sub("", sentence).split()).strip(", ")


def _asking_word(sentence: str, *, has_mark: bool) -> re.Match[str] | None:
    """The word that stands for the answer: at the start, or as in "It opens in which city?"."""
    found = list(_ASKING.finditer(sentence))
    if re.match(_HELPER, sentence, re.I):  # It takes a yes or a no.
        return None
    if found and found[0].start() < OPENING_CHARS:
        return found[0]
    in_place = [word for word in found if not word["adverb"]] or found
    return in_place[-1] if in_place and has_mark else None


def _around_the_answer(sentence: str, word: re.Match[str]) -> tuple[str, str]:
    """A rough statement is enough for the checker, which reads past the order of words."""
    before, after = sentence[: word.start()], sentence[word.end() :]
    if word["adverb"]:
        return f"{before}{re.sub(rf'(?i)^ {_HELPER}', '', after)} in ".lstrip(), ""
    return before, f"'s{after}" if word["whose"] else after


def _years_in(question: str) -> frozenset[int]:
    now = date.today().year
    figures = (int(own) for own, after in _YEAR.findall(question) if not _is_a_unit(after))
    named = {year for year in figures if FIRST_YEAR <= year < now + 100}
    is_last_year = any((own["which"] or "").lower() == "last" for own in _NOW.finditer(question))
    return frozenset(named or ({now - 1} if is_last_year else ()))


def _is_a_unit(word: str) -> bool:
    return word.lower() in MEASURES or word.lower().removesuffix("s") in MEASURES


def _period_of(question: str) -> str | None:
    """The narrowest key of MOST_DAYS that the question's words call for."""
    found = [*_NOW.finditer(question), *_NOT_LONG_AGO.finditer(question)]
    return next((key for key in MOST_DAYS if any(own.groupdict().get(key) for own in found)), None)


def _may_mean_its_answer(question: str, earlier_question: str) -> bool:
    """As "she" does after "Who founded it?". Only a language model can tell whom that means."""
    pronoun, asked = _PRONOUN.search(question), _ASKING.search(earlier_question[:MOST_CHARS])
    if not (pronoun and asked):
        return False
    word, is_a_thing = asked[0].lower(), pronoun[0].lower() in ("it", "its", "there")
    if word.startswith("who"):
        return not is_a_thing
    return word in ("what", "which") or (word == "where" and is_a_thing)


def _with_its_subject(question: str, earlier_question: str) -> str:
    """ "When was it built?" with what "it" stands for, as far as the earlier question tells."""
    subject = " ".join(left_unsaid(question, earlier_question[:MOST_CHARS]))
    if not (subject and (pronoun := _PRONOUN.search(question))):
        return question
    named = f"{subject}'s" if pronoun["own"] else subject
    return question[: pronoun.start()] + named + question[pronoun.end() :]
