"""Turns: starting, watching, answering and stopping them."""

from collections.abc import AsyncIterator

from msgspec.structs import replace
from quart import Response, request

from breezed.actors import messages as mail
from breezed.actors.broadcaster import Subscribe
from breezed.actors.mail import Reply, post
from breezed.actors.outlet import Outlet
from breezed.api import naming, remote
from breezed.api.compose import compose
from breezed.api.route import Core, Routes
from breezed.errors import NotFound
from breezed.store.records import SessionRecord
from breezed_protocol.chat import (
    ChatRequest,
    EventsQuery,
    Ok,
    QuestionReply,
    QuestionRequest,
    SessionRef,
)

NDJSON, SSE = "application/x-ndjson", "text/event-stream"
routes = Routes()


def stream(body: AsyncIterator[bytes], media_type: str) -> Response:
    headers = {"Cache-Control": "no-cache, no-store", "X-Accel-Buffering": "no"}
    if media_type == SSE:
        headers["Connection"] = "keep-alive"
    return Response(body, headers=headers, content_type=f"{media_type}; charset=utf-8")


@routes("POST", "/api/chat", media_type=NDJSON)
async def chat(core: Core, asked: ChatRequest) -> Response:
    """Run one turn, and stream its frames."""
    entry, files = await compose(core, asked)
    assert entry.ask
    entry.ask = replace(entry.ask, is_remote=remote.is_remote())
    if entry.ask.is_remote:  # A repeated or continued message inherits what the first one did.
        remote.require(entry.ask.mode != "harness" and entry.ask.command != "remember")

    async def send(session: str | SessionRecord, reset: bool) -> Response:
        steers = asked.streaming_behavior == "steer"
        outlet: Outlet = await core.sessions.call(
            session, lambda reply: mail.Send(entry, files, steers, asked.replaces, reset, reply)
        )
        return stream(outlet, NDJSON)

    if named := naming.named_session(asked):
        try:
            return await send(named, False)
        except NotFound:
            if asked.replaces:
                raise
    return await send(await naming.new_record(core, asked.cwd), named is not None)


@routes("GET", "/api/chat/events", media_type=SSE)
async def events(core: Core, asked: EventsQuery) -> Response:
    """Every frame of a session, as server-sent events."""
    session, reply = naming.session_id(asked), Reply[Outlet]()
    await core.sessions.call(session, mail.Look)
    cursor = request.headers.get("Last-Event-ID") or asked.last_event_id or "0"
    number = (
        int(cursor) if cursor.isdecimal() and len(cursor) < 30 else 1
    )  # An id that is never issued.
    await post(core.shared.broadcaster.mailbox, Subscribe(session, number, reply))
    return stream(await reply.get(), SSE)


@routes("POST", "/api/chat/abort")
async def abort(core: Core, asked: SessionRef) -> Ok:
    """End the session's turn, its queue and its questions."""
    if session := naming.named_session(asked):
        await core.sessions.call(session, mail.Abort)
    return Ok(True, session)


@routes("POST", "/api/chat/question")
async def question(core: Core, asked: QuestionRequest) -> QuestionReply:
    """Answer a pending question, or decide on a plan."""
    if remote.is_remote():  # Never on code or a tool, even to deny it.
        view = await core.sessions.call(naming.session_id(asked), mail.Look)
        plan = view.record.state.research
        remote.require(plan is not None and asked.tool_call_id.removesuffix("-run") == plan.card_id)
    return await core.sessions.call(
        naming.session_id(asked),
        lambda reply: mail.Respond(asked.tool_call_id, asked.answer, reply),
    )
