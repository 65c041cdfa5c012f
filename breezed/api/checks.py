"""Checking any text, and working through the flags of a check or of an answer."""

from functools import partial

import trio
from msgspec.structs import replace

from breezed.actors import messages as mail
from breezed.actors import naming
from breezed.actors.compose import start_turn
from breezed.api.route import Core, Routes
from breezed.documents.document import Document, Raw
from breezed.errors import NotFound, Unavailable, UpstreamError
from breezed.evidence.passages import ORIGINAL_ROUTE
from breezed.service.tracing import Trace
from breezed.store import pages, queries
from breezed.store.records import CheckAsk, new_id
from breezed.turn.check import decisions, intake
from breezed.turn.check.text_sources import Fetching, Wanted
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output, unheard
from breezed.turn.roles import Roles
from breezed.web.bounds import Bounds
from breezed_protocol import Message, decode_frame
from breezed_protocol.chat import AnswerRef, ChatRequest, DecisionRequest, Desk, EditRequest, Ok
from breezed_protocol.checks import CheckChoices, CheckReply, CheckRequest, DraftReply, DraftRequest
from breezed_protocol.frames import Done, Error
from breezed_protocol.parts import Source

routes = Routes()


@routes("POST", "/api/check")
async def check(core: Core, asked: CheckRequest) -> CheckReply:
    """Check a text against the links that it cites, the sources given, the library or the web."""
    from breezed.checking.drafts.reply import reply_of

    answer, session_id = (
        await _saved(core, asked) if asked.save else (await _unsaved(core, asked), None)
    )
    return replace(await trio.to_thread.run_sync(reply_of, answer), session_id=session_id)


async def _unsaved(core: Core, asked: CheckRequest) -> Message:
    from breezed.turn.check.any_text import TextCheck
    from breezed.turn.check.preparing import prepared

    shared, run_id, original = core.shared, new_id(), asked.text
    services, out = shared.services, Output(run_id, unheard)
    roles = Roles(services.models, core.config, None, Trace(f"check-{run_id}"))
    given = [
        Wanted(own.url or "", own.title or "", intake.file_of(own))
        for own in intake.given_sources(asked.sources)
    ]
    shelf, library = None, services.library
    if library.folders and (asked.library or core.config.switches.library):
        scorer = partial(services.small.scorer, config=core.config.config.evidence, tell=out.notice)
        shelf = Shelf(library, library.scope_of(None), scorer("ranker"), scorer("embedder"), out)
    shared.traffic.admit()
    try:
        if intake.is_an_address(original):
            article = await intake.article_at(original, roles, services)
            original, out.draft.notices = article.text, article.notices
        choices = CheckAsk((), asked.search, asked.library, asked.reword, asked.name)
        text = await prepared(original, given)
        fetching = Fetching(bounds=Bounds().within(*core.config.scopes_of()))
        await TextCheck(text, choices, roles, services, out, fetching=fetching, shelf=shelf).run()
    finally:
        shared.traffic.leave()
    return out.draft.message()


async def _saved(core: Core, asked: CheckRequest) -> tuple[Message, str]:
    choices = CheckChoices(asked.sources, asked.search, asked.library, asked.reword, asked.name)
    stream = await start_turn(core.shared, core.sessions, ChatRequest(asked.text, check=choices))
    last = b""
    try:
        async for lines in stream:
            last = lines.rstrip().rpartition(b"\n")[2] or last
    finally:
        stream.drop()
    match decode_frame(last) if last else None:
        case Done(message=answer, session_id=session_id) if answer.sources:
            return answer, session_id
        case Error(message=problem):
            raise UpstreamError(problem)
    raise Unavailable("The check was stopped. What it had found is in the history.")


@routes("POST", "/api/check/draft")
async def draft(core: Core, asked: DraftRequest) -> DraftReply:
    """A file's text as Markdown, with its links and footnotes, ready to be checked."""
    raw = Raw(asked.data, asked.name, with_links=True, is_fragment=asked.is_pasted)
    if asked.is_pasted:  # Whatever a tag in it says.
        raw = replace(raw, media_type="text/html; charset=utf-8")
    return await intake.draft_of(raw, core.shared.services)


@routes("GET", "/api/chat/desk")
async def desk(core: Core, asked: AnswerRef) -> Desk:
    """An answer or a checked text, sentence by sentence. It may still be under way."""
    from breezed.render.desk import desk_of

    answer, _ = await _answer(core, asked)
    return await trio.to_thread.run_sync(desk_of, answer.text, decisions.found_in(answer))


@routes("POST", "/api/chat/decision")
async def decision(core: Core, asked: DecisionRequest) -> Ok:
    """Accept or dismiss a flag, or take that back. The answer's text stays as it is."""
    revision = partial(decisions.decided, index=asked.index, decision=asked.decision)
    return await _revise(core, asked, revision)


@routes("POST", "/api/chat/edit")
async def edit(core: Core, asked: EditRequest) -> Ok:
    """Word one sentence anew, and have only that checked, against its sources as they were read."""
    answer, view = await _answer(core, asked)
    sentence = await trio.to_thread.run_sync(decisions.sentence_at, answer, asked.index)
    found = decisions.found_in(answer)
    cited = {found.verdicts[index].n for index in sentence.indexes}
    kept = await _whole(core, view, [own for own in found.sources if own.n in cited])
    revision = await decisions.edit(answer, sentence, asked.text, kept, core.shared.checker())
    return await _revise(core, asked, revision)


async def _answer(core: Core, asked: AnswerRef) -> tuple[Message, mail.View]:
    view = await core.sessions.call(naming.session_id(asked), mail.Look)
    known = [*view.messages, *(entry.message for entry in view.entries.values())]
    if answer := next((own for own in known if own.id == asked.message_id), None):
        return answer, view
    raise NotFound(f"This session has no message {asked.message_id[:100]}.")


async def _revise(core: Core, asked: AnswerRef, revision: decisions.Revision) -> Ok:
    await core.sessions.call(
        naming.session_id(asked), lambda reply: mail.Revise(asked.message_id, revision, reply)
    )
    return Ok(True)


async def _whole(core: Core, view: mail.View, sources: list[Source]) -> dict[int, Document]:
    """Those of these pages and attachments that the session still has."""
    store, session = core.shared.store, view.record.id
    read = await store.read(pages.kept, session, [own.url for own in sources if own.url])
    with_files = [key for key, entry in view.entries.items() if entry.message.attachments]
    for files in (await store.read(queries.attachments, session, with_files)).values():
        read |= {ORIGINAL_ROUTE + file.original: file.read() for file in files if file.document}
    found = {own.n: read.get(own.file or own.url) for own in sources}
    return {n: document for n, document in found.items() if document}
