"""Makes a message's Intent: from the user's choices, then from wording and the embedder.

It calls no language model. A capable one adds to the Intent later, in the call that decides what
to look up.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from breezed.models.small.host import Scorer
from breezed.store.records import Ask
from breezed.text.language import ENGLISH, language_of
from breezed.text.words import content_stems
from breezed.turn.intent import cues, meaning, privacy, shape
from breezed.turn.intent.needs import RANKED_CHARS, need_of
from breezed.turn.intent.privacy import QUESTION_CHARS
from breezed.turn.intent.queries import queries_for
from breezed.turn.intent.result import Intent, Kind, Whole
from breezed.web.links import typed_urls, without_urls

NAMING_CHARS = 4  # A shorter name of a file, without its suffix, may be any word.


class Setting(NamedTuple):
    """What a message is read in the light of."""

    last_question: str = ""
    last_query: str | None = None  # What the last answer searched for.
    follows_own_text: bool = False  # The last turn worked on a text of the user's.
    titles: Sequence[str] = ()  # Of the chat's attachments.
    new_files: int = 0  # Those of them that came with this message.
    has_pages: bool = False  # That recent answers have read.


async def understand(message: str, ask: Ask, setting: Setting, embedder: Scorer) -> Intent:
    """The Intent of a message. Without the embedder, it goes by wording alone."""
    message = shape.bounded(message)
    language, need = language_of(without_urls(message)), need_of(message)
    plain = Intent(kind="question", language=language, need=need, subjects=(need.text,))
    if ask.continues:
        return replace(plain, kind="task", by="choice", needs_length=True)
    if ask.mode == "plan" or ask.command == "remember":
        return replace(plain, kind="question" if ask.mode == "plan" else "task", by="choice")
    if cues.SMALL_TALK.fullmatch(message[:QUESTION_CHARS]) and not _is_chosen(ask):
        return replace(plain, kind="talk", subjects=())
    if language != ENGLISH:
        embedder.prepare()

    own, readings = ("no", []) if _is_chosen(ask) else privacy.own_text_in(message)
    by = plain.by
    if own != "yes" and readings:
        judged = await meaning.is_own_text(embedder, readings, own)
        if judged is not None:
            own, by = ("yes" if judged else "no"), "embedder"
    if own != "no":
        return _of_own_text(replace(plain, by=by), message, readings)

    intent = await _of_request(replace(plain, by=by), message, setting, embedder)
    if _is_chosen(ask):
        return replace(intent, by="choice", kind="task" if ask.mode == "harness" else intent.kind)
    if setting.follows_own_text and _goes_on_with_it(intent, message, setting):
        return _of_own_text(replace(plain, follows_up=True), message, [])
    return intent


def _is_chosen(ask: Ask) -> bool:
    """Whether the user has said what is to be done with the message."""
    return bool(ask.forced_query or ask.look_anyway or ask.command or ask.mode == "harness")


def _of_own_text(intent: Intent, message: str, readings: list[shape.Parts]) -> Intent:
    order = readings[0].order if readings else ""
    links = typed_urls(order)
    return replace(
        intent,
        kind="own-text",
        need=replace(intent.need, recency=None, places=(), wants_totals=False),
        needs_length=True,
        wants_widget=cues.WIDGET.search(order or message[:QUESTION_CHARS]) is not None,
        links=tuple(links),
        has_unopened_links=len(typed_urls(message)) > len(links),
    )


def _goes_on_with_it(intent: Intent, message: str, setting: Setting) -> bool:
    """Whether a message after an own text asks for a change to it, as "A bit warmer" does."""
    asked = privacy.without_courtesy(message)
    opening = cues.QUESTION_WORD.match(asked)
    is_open = opening and (opening["fact"] or opening["reason"])
    is_marked = asked == message and message.endswith(shape.QUESTION_MARKS)
    asks = opening or is_marked or cues.ASKS_TO_BE_TOLD.match(asked) or intent.surely_needs_web
    is_a_new_question = (is_open or (asks and intent.queries)) and not (
        intent.follows_up or cues.REWORKS_A_TEXT.search(asked[:QUESTION_CHARS])
    )
    has_more = intent.links or setting.new_files or intent.named_files or intent.unknown_command
    is_an_errand = cues.ASKS_FOR_WEB.search(asked[:QUESTION_CHARS]) or cues.PROGRAM_ERROR.search(
        asked
    )
    return not (is_a_new_question or has_more or is_an_errand)


async def _of_request(intent: Intent, message: str, setting: Setting, embedder: Scorer) -> Intent:
    """The Intent of a message that brings no text of the user's."""
    links = typed_urls(message)
    start = privacy.without_courtesy(without_urls(message[: 2 * QUESTION_CHARS]).strip())
    is_english = intent.language == ENGLISH
    question, is_a_question = _question_in(message)
    named = frozenset(title for title in setting.titles if _is_named(title, start))
    has_documents = bool(setting.titles or setting.has_pages or links)
    whole, request = _whole_in(start, several=setting.new_files + len(links) > 1 or len(named) > 1)
    kind, by = _kind_by_wording(start), intent.by

    # The rules read English well enough, but for the many ways to ask for all of a document.
    is_readable = is_english and is_a_question != "doubt"
    if start and (not is_readable or (has_documents and not whole)):
        purpose = await meaning.purpose_of(embedder, start)
        if purpose in ("summary", "list", "comparison") and has_documents and not whole:
            whole, by = cast(Whole, purpose), "embedder"
        elif purpose in ("talk", "task") and not is_readable and kind == "question":
            kind, by = cast(Kind, purpose), "embedder"
        if purpose and not is_readable:
            is_vetoed = purpose == "personal" or is_a_question == "no"
            is_clear = is_a_question == "yes" or purpose == "question"
            is_a_question = "yes" if is_clear and not is_vetoed else "no"

    follows_up = bool(setting.last_question) and _leans(start, is_english)
    has_subject = bool(content_stems(cues.A_FILE.sub("", start.replace(request, "", 1))))
    is_implied = not has_subject or (whole and not request) or (whole == "list" and setting.titles)
    is_about_a_file = not cues.THE_CHAT.search(start) and bool(
        named or cues.A_FILE.search(start) or is_implied
    )
    subjects = [intent.need.text] if has_subject or not whole else []
    if follows_up:
        subjects.insert(0, f"{setting.last_question[:RANKED_CHARS]} {intent.need.text}")
    may_send = is_a_question == "yes" and kind == "question"
    if whole and has_documents and (is_about_a_file or setting.new_files or links):
        kind, may_send = "whole", False
    return replace(
        intent,
        kind=kind,
        by=by,
        follows_up=follows_up,
        follows_a_search=follows_up and setting.last_query is not None,
        subjects=tuple(subjects),
        whole=whole,
        is_about_a_file=is_about_a_file,
        named_files=named,
        needs_length=bool(whole or request or cues.HOW_TO.search(start[:QUESTION_CHARS])),
        wants_widget=cues.WIDGET.search(message[: 2 * RANKED_CHARS]) is not None,
        unknown_command=_command_in(message),
        links=tuple(links),
        is_about_its_links=bool(links) and privacy.is_about_its_links(message),
        queries=queries_for(question, setting.last_query if follows_up else None)
        if may_send
        else (),
        surely_needs_web=may_send and _surely_needs_web(message, question),
    )


def _question_in(message: str) -> tuple[str, privacy.Verdict]:
    """The words of a message that could be a query, and whether they are fit to be one."""
    asked = privacy.without_courtesy(message)
    if order := cues.ASKS_FOR_WEB.match(asked):  # The user has said what is to be sent.
        wanted = shape.sentences_of(asked[order.end() :].lstrip(" :")[: 2 * QUESTION_CHARS])
        return (wanted[0], "yes") if wanted and not privacy.is_personal(wanted[0]) else ("", "no")
    if _is_an_exchange(asked):
        return asked, "yes"
    *stated, last = shape.sentences_of(asked[: 2 * QUESTION_CHARS]) or [""]
    if stated and len(asked) < 2 * QUESTION_CHARS and _stands_alone(last, " ".join(stated)):
        return last, privacy.is_a_question(last)  # What was stated stays here.
    return asked, privacy.is_a_question(asked)


def _stands_alone(question: str, stated: str) -> bool:
    """Whether a question for a fact is about something that the statement before it is not."""
    opening = cues.QUESTION_WORD.match(question)
    if not (opening and opening["fact"] and question.endswith("?")) or _leans(question, True):
        return False
    names = [name.strip("\"“'") for name in cues.NAME.findall(question)]
    return bool(names) and not any(name in stated for name in names)


def _kind_by_wording(start: str) -> Kind:
    if cues.ASKS_FOR_WEB.search(start[:QUESTION_CHARS]) or _is_an_exchange(start):
        return "question"
    if cues.TASK.search(start):
        return "task"
    told = cues.ASKS_TO_BE_TOLD.match(start)
    asked = shape.without_titles(start[told.end() if told else 0 :])
    is_about_breezed = cues.ABOUT_THE_ASSISTANT.search(asked)
    is_short = len(start) < QUESTION_CHARS // 3 and ":" not in start
    is_about_the_world = cues.CHANGES.search(start) or cues.NAME.search(start)
    return "talk" if is_about_breezed and is_short and not is_about_the_world else "question"


def _is_an_exchange(text: str) -> bool:
    """Whether all it asks is what one currency is worth in another, which changes daily."""
    if len(text) > QUESTION_CHARS // 3 or len(set(cues.CURRENCY.findall(text.lower()))) < 2:
        return False
    return privacy.is_a_question(f"{text.rstrip('.?')}?") == "yes"


def _surely_needs_web(message: str, question: str) -> bool:
    """The clear cases, which a very small model gets wrong more often than these rules do."""
    if cues.ASKS_FOR_WEB.search(message) or cues.CHANGES.search(question):
        return True
    clauses = (cues.QUESTION_WORD.match(clause) for clause in question.split(", "))
    asks_for_a_fact = any(found and found["fact"] for found in clauses)
    # "The festival opens in which city?" tells of an event, though it names nothing.
    asks_last = question.endswith("?") and not {"which", "what"}.isdisjoint(question.split()[3:])
    return (
        bool(asks_for_a_fact and cues.NAME.search(question))
        or asks_last
        or _is_an_exchange(question)
    )


def _whole_in(start: str, *, several: bool) -> tuple[Whole | None, str]:
    """Whether it takes all of a document to answer, and the words that say so."""
    found = cues.WHOLE.search(start)
    if not found:
        return None, ""
    rest = start[: found.start()] + start[found.end() :]
    if found.lastgroup == "comparison":
        # "The difference between the gross and the net price" stands in one place of one file.
        is_of_files = several or cues.A_FILE.search(rest) or not content_stems(rest)
        return ("comparison" if is_of_files else None), found[0]
    if found.lastgroup == "noun":
        before, after = start[: found.start()], start[found.end() :].split()
        is_a_question = cues.QUESTION_WORD.match(start) or start.startswith("¿")
        is_asked_for = cues.ASKS_FOR_IT.fullmatch(before) and not content_stems(" ".join(after[:1]))
        return ("summary", found[0]) if is_asked_for or not is_a_question else (None, "")
    return cast(Whole, found.lastgroup), found[0]


def _leans(start: str, is_english: bool) -> bool:
    """Whether a message leans on what was said before."""
    if len(start) > QUESTION_CHARS:
        return False
    if not is_english:
        return cues.PRONOUN_ELSEWHERE.search(start) is not None
    pronouns = (found["leans"] for found in cues.PRONOUN.finditer(start))
    return cues.GOES_ON.match(start) is not None or any(pronouns)


def _is_named(title: str, start: str) -> bool:
    """Whether a message has a file's name, with or without its suffix."""
    stem = title.rpartition(".")[0]
    names = "|".join(map(re.escape, [title, stem] if len(stem) >= NAMING_CHARS else [title]))
    is_there = (stem or title).lower() in start.lower()  # Far quicker than compiling a pattern.
    return is_there and bool(re.search(rf"(?<![a-z0-9_-])(?:{names})(?![a-z0-9_-])", start, re.I))


def _command_in(message: str) -> str | None:
    """The `/name` that it starts with. A path such as `/etc/hosts` is none."""
    found = re.match(r"/([^\W\d][\w:-]{0,60})(?:\s|$)", message)
    return found[1] if found and found[1] not in ("think", "no_think") else None  # Qwen's own.
