"""Makes a message's Intent: from the user's choices, then from wording and the embedder.

It calls no language model. A capable one adds to the Intent later, in the call that decides what
to look up.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast, get_args

from msgspec.structs import replace

from breezed.models.small.host import Scorer
from breezed.store.records import Ask
from breezed.text.language import ENGLISH, language_of
from breezed.turn.intent import (
    checks,
    cues,
    documents,
    facts,
    grids,
    lists,
    meaning,
    own_text,
    questions,
    shape,
)
from breezed.turn.intent.needs import RANKED_CHARS, need_of
from breezed.turn.intent.queries import queries_for
from breezed.turn.intent.questions import QUESTION_CHARS, SHORT_CHARS
from breezed.turn.intent.result import Intent, Kind, Whole
from breezed.web.bounds import operators_in
from breezed.web.links import typed_urls, without_urls


class Setting(NamedTuple):
    """What a message is read in the light of."""

    last_question: str = ""
    last_query: str | None = None  # What the last answer searched for.
    follows_own_text: bool = False  # The last turn worked on a text of the user's.
    titles: Sequence[str] = ()  # Of the chat's attachments.
    new_files: int = 0  # Those of them that came with this message.
    has_pages: bool = False  # That recent answers have read.
    may_be_a_table: bool = (
        False  # Its cells could be looked up, and the user has not asked for less.
    )
    may_be_a_check: bool = False


async def understand(message: str, ask: Ask, setting: Setting, embedder: Scorer) -> Intent:
    """The Intent of a message. Without the embedder, it goes by wording alone."""
    if ask.check or ask.command == "remember":
        return await _understand(message, ask, setting, embedder)
    operators = operators_in(message)
    intent = await _understand(operators.rest or message, ask, setting, embedder)
    if intent.kind in ("check", "own-text") and operators.rest != message:  # They are part of it.
        return await _understand(message, ask, setting, embedder)
    is_used = operators.rest != message or operators.problems
    if not is_used or intent.kind == "own-text":
        return intent
    needs_web = intent.surely_needs_web or bool(operators.scope.only and intent.queries)
    return replace(intent, operators=operators, surely_needs_web=needs_web)


async def _understand(message: str, ask: Ask, setting: Setting, embedder: Scorer) -> Intent:
    whole_message, message = message, shape.bounded(message)
    language, need = language_of(without_urls(message)), need_of(message)
    intent = Intent(kind="question", language=language, need=need, subjects=(need.text,))
    if ask.continues or ask.command == "remember":
        return replace(intent, kind="task", by="choice")
    if ask.mode == "plan":
        return replace(intent, by="choice")
    if ask.check:
        return replace(intent, kind="check", by="choice", text_to_check=whole_message)
    if language != ENGLISH:
        embedder.prepare()
    if setting.may_be_a_check:
        named = frozenset(own for own in setting.titles if documents.is_named(own, message))
        has_a_file = bool(setting.new_files or named)
        text = await checks.text_in(whole_message, has_a_file=has_a_file, embedder=embedder)
        if text is not None:
            return replace(intent, kind="check", text_to_check=text, named_files=named)
    if ask.table and own_text.judged(message)[0] == "no":  # A text of one's own needs no lookup.
        own = {"grid": grids.grid_in(message), "is_personal": grids.may_be_private(message)}
        return replace(intent, kind="table", by="choice", **own)
    if ask.forced_query or ask.look_anyway or ask.command or ask.mode == "harness":
        intent = await _of_request(intent, message, ask, setting, embedder)
        return replace(intent, by="choice", kind="task" if ask.mode == "harness" else intent.kind)
    if questions.is_a_pleasantry(message):
        return replace(intent, kind="talk", subjects=())

    is_own, readings = own_text.judged(message)
    if is_own != "yes" and (settled := await meaning.is_own_text(embedder, readings, is_own)):
        is_own, intent = settled, replace(intent, by="embedder")
    is_a_remark = len(message) < QUESTION_CHARS and not any(own.is_marked for own in readings)
    if is_own != "no" and not (setting.new_files or (setting.titles and is_a_remark)):
        return _of_own_text(intent, message, readings)
    request = await _of_request(intent, message, ask, setting, embedder)
    if is_own != "no":  # What it asks of the chat's files still holds.
        return _of_own_text(request, message, readings)
    is_new = request.links or request.named_files or request.unknown_command or setting.new_files
    may_go_on = setting.follows_own_text and not is_new and request.kind != "whole"
    if may_go_on and own_text.goes_on_with_one(message):
        return _of_own_text(replace(intent, follows_up=True), message, [])
    return request


def _of_own_text(intent: Intent, message: str, readings: list[shape.Parts]) -> Intent:
    """The Intent with nothing that could leave but the links of the order itself."""
    order = next((parts.order for parts in readings if parts.is_marked), "")
    links = typed_urls(order)
    return replace(
        intent,
        kind="own-text",
        fact=None,
        needs_length=True,
        wants_widget=cues.WIDGET.search(order or message[:QUESTION_CHARS]) is not None,
        links=tuple(links),
        has_unopened_links=len(typed_urls(message)) > len(links),
        is_about_its_links=False,
        queries=(),
        surely_needs_web=False,
    )


async def _of_request(
    intent: Intent, message: str, ask: Ask, setting: Setting, embedder: Scorer
) -> Intent:
    """The Intent of a message that brings no text of the user's."""
    request_text = questions.without_courtesy(message)
    asked, links = without_urls(request_text[: 2 * QUESTION_CHARS]).strip(), typed_urls(message)
    named = frozenset(title for title in setting.titles if documents.is_named(title, asked))
    request = documents.request_in(
        asked, several=max(setting.new_files + len(links), len(named)) > 1
    )
    question, is_plain = questions.question_in(request_text) if ask.web_search else ("", "no")
    is_personal = questions.is_personal(asked)
    kind, whole, by = _kind_by_wording(asked), request.whole, intent.by

    # The rules read English well enough, but for the many ways to ask for all of a document.
    is_readable = intent.language == ENGLISH and is_plain != "doubt"
    may_want_all = not whole and bool(setting.titles or links)
    if asked and (not is_readable or (may_want_all and not _is_about_one_point(asked))):
        purpose = await meaning.purpose_of(embedder, asked)
        if may_want_all and purpose in get_args(Whole):
            whole, by = cast(Whole, purpose), "embedder"
        elif not is_readable and kind == "question" and purpose in ("talk", "task"):
            kind, by = cast(Kind, purpose), "embedder"
        if not is_readable and purpose == "personal":
            is_plain, is_personal = "no", True
        elif is_plain == "doubt" and purpose == "question":
            is_plain = "yes"

    is_implied = bool(named) or not request.has_subject or whole != request.whole
    is_implied = is_implied or (whole == "list" and bool(setting.titles))
    is_about_a_file = documents.speaks_of_a_file(asked, is_implied=is_implied)
    has_documents = setting.titles or setting.has_pages
    if whole and (setting.new_files or links or (has_documents and is_about_a_file)):
        kind = "whole"

    may_be_a_table = setting.may_be_a_table and len(asked) < QUESTION_CHARS and not (links or named)
    if may_be_a_table and (grid := grids.table_in(asked)):
        return replace(
            intent, kind="table", by=by, grid=grid, is_personal=grids.may_be_private(asked)
        )

    follows_up = bool(setting.last_question) and questions.leans(asked)
    subjects = [intent.need.text]
    if request.whole:
        subjects = [
            documents.subject_of(asked, request, has_documents=bool(has_documents or links))
        ]
    if follows_up:
        subjects.insert(0, f"{setting.last_question[:RANKED_CHARS]} {intent.need.text}")
    last_query = setting.last_query if follows_up else None
    may_send = is_plain == "yes" and kind == "question" and not questions.is_a_polite_order(message)
    is_sure = may_send and (cues.ASKS_FOR_WEB.search(asked) or questions.surely_needs_web(question))
    needs_length = bool(whole or request.phrase or questions.asks_for_a_reason(asked))
    may_seek_a_fact = kind == "question" and intent.language == ENGLISH and not needs_length
    earlier = (last_query or setting.last_question) if follows_up else ""
    return replace(
        intent,
        kind=kind,
        by=by,
        fact=facts.fact_in(asked, earlier) if may_seek_a_fact else None,
        follows_up=follows_up,
        follows_a_search=last_query is not None,
        subjects=tuple(filter(None, subjects)),
        sides=lists.sides_of(asked) if len(asked) < QUESTION_CHARS else (),
        is_personal=is_personal,
        whole=whole,
        is_about_a_file=is_about_a_file,
        named_files=named,
        needs_length=needs_length,
        wants_widget=cues.WIDGET.search(message[: 2 * RANKED_CHARS]) is not None,
        unknown_command=_command_in(message),
        links=tuple(links),
        is_about_its_links=bool(links) and own_text.is_about_its_links(message),
        queries=queries_for(question, last_query) if may_send else (),
        surely_needs_web=bool(is_sure),
    )


def _kind_by_wording(asked: str) -> Kind:
    if cues.ASKS_FOR_WEB.search(asked[:QUESTION_CHARS]) or questions.is_an_exchange(asked):
        return "question"
    if cues.TASK.search(asked):
        return "task"
    if len(asked) > SHORT_CHARS or ":" in asked:
        return "question"
    is_about_breezed = any(
        not you["anybody"] for you in cues.YOU.finditer(shape.without_titles(asked))
    )
    is_about_the_world = cues.CHANGES.search(asked) or cues.NAME.search(asked)
    return "talk" if is_about_breezed and not is_about_the_world else "question"


def _is_about_one_point(asked: str) -> bool:
    """Whether a question opens as "When" and "How many" do, which "What" need not mean."""
    return questions.asks_for_a_fact(asked) and not asked.lower().startswith(("what", "which"))


def _command_in(message: str) -> str | None:
    """The `/name` that it starts with. A path such as `/etc/hosts` is none."""
    first = message[:SHORT_CHARS].split(maxsplit=1)[0] if message.startswith("/") else ""
    name = first.removeprefix("/")
    is_a_name = name.replace("-", "_").replace(":", "_").isidentifier()
    return name if is_a_name and name not in ("think", "no_think") else None  # Those are Qwen's.
