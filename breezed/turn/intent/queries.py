"""Queries that are made of a question's own words, for a model that would spoil them."""

from itertools import takewhile

from breezed.text.words import content_stems
from breezed.turn.intent import cues
from breezed.turn.intent.lists import two_things_in

LEANING_WORDS = 3  # A question with more words of its own than these stands alone.


def queries_for(question: str, last_query: str | None) -> tuple[str, ...]:
    """The question as it is searched for. `last_query` is given if it leans on that search."""
    if last_query:
        return (_standing_alone(question, last_query),)
    return two_things_in(question) or (question,)


def simpler(query: str) -> list[str]:
    """Other ways to search for something that found nothing."""
    keywords = [word for word in query.split() if content_stems(word)]
    others = [query, " ".join(keywords), " ".join(keywords[:-1]), f"{query} overview"]
    return list(filter(None, others))


def with_subject(step: str, question: str) -> str:
    """A plan's step with the question's names, since without one it finds pages about anything."""
    names = list(cues.NAME.finditer(question))[:3]
    if not names or any(name[0].lower() in step.lower() for name in names):
        return step
    # "The Zorvath dockers' strike": the words after a name say what about it is meant.
    after = "".join(takewhile(lambda mark: mark not in ",.:;?!", question[names[0].end() :]))
    subject = [names[0][0], *takewhile(content_stems, after.split()[:2])]
    return f"{' '.join(dict.fromkeys([*subject, *(name[0] for name in names[1:])]))}: {step}"


def _standing_alone(question: str, last_query: str) -> str:
    """A follow-up with the subject of the search before it, which has left the machine already."""
    have, has_name = set(content_stems(question)), cues.NAME.search(question)
    goes_on = (opening := cues.LEANS.match(question)) and opening["goes_on"]
    if not goes_on and has_name and len(have) > LEANING_WORDS:
        return question
    return " ".join([question.rstrip("?"), *left_unsaid(question, last_query)])


def left_unsaid(question: str, earlier_question: str) -> list[str]:
    """The words of an earlier question that a follow-up is about, and does not repeat."""
    have, opening = set(content_stems(question)), cues.LEANS.match(question)
    earlier = [word.strip("?.,!") for word in earlier_question.split()]
    missing = [word for word in earlier if set(content_stems(word)) - have]
    names = [word for word in missing if word[0].isupper()]
    if opening and opening["goes_on"] and cues.NAME.search(question):
        return [word for word in missing if word not in names]  # It is asked of a new subject.
    # "The Zorvath lighthouse": the word after a name often completes it.
    subject = [
        word
        for at, word in enumerate(missing)
        if word in names or (at and missing[at - 1] in names)
    ]
    return subject or missing
