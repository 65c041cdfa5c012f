"""Turns: starting, watching, answering and stopping them."""

from collections.abc import AsyncIterator

from quart import Response, request

from breezed.actors import messages as mail
from breezed.actors import naming
from breezed.actors.broadcaster import Subscribe
from breezed.actors.compose import start_turn
from breezed.actors.mail import Reply, post
from breezed.actors.outlet import Outlet
from breezed.api import in_text, remote, typed_commands
from breezed.api.route import AT_THE_END, Core, Nothing, Routes
from breezed_protocol import Message
from breezed_protocol.chat import (
    ChatRequest,
    EventsQuery,
    Ok,
    QuestionReply,
    QuestionRequest,
    SessionRef,
    WithdrawRequest,
)

NDJSON, SSE = "application/x-ndjson", "text/event-stream"
NEVER_ISSUED = 1  # As an event id, it asks for a resync.
routes = Routes()


def stream(body: AsyncIterator[bytes] | bytes, media_type: str) -> Response:
    headers = {"Cache-Control": "no-cache, no-store", "X-Accel-Buffering": "no"}
    if media_type == SSE:
        headers["Connection"] = "keep-alive"
    return Response(body, headers=headers, content_type=f"{media_type}; charset=utf-8")


@routes("POST", "/api/chat", media_type=NDJSON)
async def chat(core: Core, asked: ChatRequest) -> Response:
    """Run one turn, and stream its frames."""
    if frames := await typed_commands.reply_to(core, asked):
        return stream(frames, NDJSON)
    outlet = await start_turn(core.shared, core.sessions, asked, remote.device())
    return stream(in_text.Frames(outlet) if in_text.is_wanted(core) else outlet, NDJSON)


@routes("GET", "/api/chat/events", media_type=SSE)
async def events(core: Core, asked: EventsQuery) -> Response:
    """Every frame of a session, as server-sent events."""
    session = naming.session_id(asked)
    await core.sessions.call(session, mail.Look)
    cursor = request.headers.get("Last-Event-ID") or asked.last_event_id or "0"
    is_a_number = cursor.isdecimal() and len(cursor) < 30
    return await _subscribe(core, session, int(cursor) if is_a_number else NEVER_ISSUED)


@routes("GET", "/api/changes", media_type=SSE)
async def changes(core: Core, asked: Nothing) -> Response:
    """An event whenever the settings, the models or the list of sessions have changed."""
    return await _subscribe(core, None, 0)


@routes("POST", "/api/changes")
async def announce(core: Core, asked: Nothing) -> Ok:
    """Have open pages look at the history again, since another program has written to it."""
    core.shared.broadcaster.announce("history")
    return Ok(True)


async def _subscribe(core: Core, session: str | None, cursor: int) -> Response:
    outlet, reply = Outlet(), Reply[None]()
    request.scope[AT_THE_END].callback(outlet.drop)  # type: ignore[literal-required]
    await post(core.shared.broadcaster.mailbox, Subscribe(session, cursor, outlet, reply))
    await reply.get()
    return stream(outlet, SSE)


@routes("POST", "/api/chat/withdraw")
async def withdraw(core: Core, asked: WithdrawRequest) -> Message:
    """Take back a message that is waiting for its turn."""
    return await core.sessions.call(
        naming.session_id(asked), lambda reply: mail.Withdraw(asked.message_id, reply)
    )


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
