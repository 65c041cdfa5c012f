"""Cited answers for any OpenAI client. It runs the same turn, and stores nothing."""

import base64
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Literal, NamedTuple

import trio
from msgspec.structs import replace
from quart import Response, request

from breezed.actors.broadcaster import HEARTBEAT_SECONDS
from breezed.actors.outlet import Outlet
from breezed.api.chat import SSE, stream
from breezed.api.compose import require_message
from breezed.api.route import Core, Nothing, Routes
from breezed.errors import BreezedError, Invalid, NotFound, TooLarge
from breezed.models.base import Image
from breezed.models.server import RELAY_HEADER
from breezed.render.verdicts import is_alarm
from breezed.service.tracing import Trace
from breezed.store.records import Ask, Entry, new_id
from breezed.turn.cast import Cast
from breezed.turn.context import Material, Turn
from breezed.turn.draft import Draft
from breezed.turn.history import History, Past
from breezed.turn.outcome import attempt
from breezed.turn.output import Output, unheard
from breezed.turn.run import run_turn
from breezed_protocol import Frame, Message, encode
from breezed_protocol import openai as wire
from breezed_protocol.frames import Delta, Thinking
from breezed_protocol.parts import TextPart, WebFetchPart, WebSearchPart

SOURCES_HEADING = "\n\nSources:\n"
_DATA_URL = re.compile(r"data:(image/[\w.+-]+);base64,")
_ERROR_TYPES = {403: "permission_error", 429: "rate_limit_error"}
routes = Routes()


class _Question(NamedTuple):
    """The first fields of a Turn."""

    text: str
    ask: Ask
    instructions: str
    material: Material
    history: History


def error_body(status: int, message: str) -> wire.ErrorBody:
    kind = "server_error" if status >= 500 else _ERROR_TYPES.get(status, "invalid_request_error")
    return wire.ErrorBody(wire.ErrorDetail(message, kind, None, None))


def _refuse_own_requests() -> None:
    if RELAY_HEADER in request.headers:
        raise Invalid(
            "A provider's `base_url` points at breezed itself. Point it at a model server."
        )


@routes("GET", "/v1/models")
async def models(core: Core, asked: Nothing) -> wire.ListedModels:
    """`breezed`, which chooses by role, and every model that can be named instead."""
    _refuse_own_requests()
    listed = (await core.listing.list_models(core.config, enabled_only=True)).models
    rows = [
        ("breezed", "breezed"),
        *((model.key, model.provider) for model in listed if model.available),
    ]
    return wire.ListedModels(
        "list", [wire.ListedModel(key, "model", 0, owner) for key, owner in rows]
    )


@routes("POST", "/v1/chat/completions")
async def completions(core: Core, asked: wire.CompletionRequest) -> wire.Completion | Response:
    """One turn, in OpenAI's shape. With `stream`, as server-sent chunks."""
    _refuse_own_requests()
    question = _question_in(core, asked)
    head = wire.Completion(
        f"chatcmpl-{new_id()}", "chat.completion", int(time.time()), asked.model, []
    )
    if asked.stream:
        return await _streamed(core, asked, question, replace(head, object="chat.completion.chunk"))

    draft = await _run(core, question, unheard)
    listing, annotations = _sources(draft)
    message = wire.ReplyMessage("assistant", draft.text + listing, annotations=annotations)
    return replace(head, choices=[wire.Choice(0, _finish(draft), message)], usage=_usage(draft))


async def _run(
    core: Core, question: _Question, publish: Callable[[Frame], Awaitable[None]]
) -> Draft:
    shared, run_id = core.shared, new_id()
    cast = Cast(shared.services.models, core.config, question.ask.model, Trace(f"v1-{run_id}"))
    turn = Turn(*question, cast, shared.services, Output(run_id, publish))
    shared.traffic.admit()
    try:
        if error := await attempt(
            lambda: run_turn(turn), run_id, cast.trace, turn.out, shared.exporter
        ):
            raise (
                Invalid(str(error)) if isinstance(error, TooLarge) else error
            )  # OpenAI's overflow is a 400.
    finally:
        shared.traffic.leave()
    return turn.out.draft


class _Stream(Outlet):
    """Closing it, as Quart does when the client leaves, stops the turn."""

    def __init__(self) -> None:
        super().__init__()
        self.scope = trio.CancelScope()

    def drop(self) -> None:
        super().drop()
        self.scope.cancel()


async def _streamed(
    core: Core, asked: wire.CompletionRequest, question: _Question, head: wire.Completion
) -> Response:
    outlet, started, waiting = _Stream(), trio.Event(), trio.CancelScope()
    early: list[BreezedError] = []

    def send(payload: object) -> None:
        outlet.put(b"data: %s\n\n" % encode(payload))

    def chunk(delta: wire.ReplyMessage, finish: Literal["stop", "length"] | None = None) -> None:
        delta.role = None if started.is_set() else "assistant"
        send(replace(head, choices=[wire.Choice(0, finish, delta=delta)]))
        started.set()

    async def publish(frame: Frame) -> None:
        if isinstance(frame, Delta | Thinking):
            chunk(
                wire.ReplyMessage(content=frame.text)
                if isinstance(frame, Delta)
                else wire.ReplyMessage(reasoning_content=frame.text)
            )

    async def keep_alive() -> None:
        with waiting:
            while True:
                await trio.sleep(HEARTBEAT_SECONDS)
                outlet.keep_alive(b": heartbeat\n\n")

    async def produce() -> None:
        with outlet.scope:
            try:
                draft = await _run(core, question, publish)
                listing, annotations = _sources(draft)
                chunk(wire.ReplyMessage(content=listing, annotations=annotations))
                chunk(wire.ReplyMessage(), _finish(draft))
                if asked.stream_options and asked.stream_options.include_usage:
                    send(replace(head, usage=_usage(draft)))
                outlet.put(b"data: [DONE]\n\n")
            except BreezedError as error:
                if not started.is_set():
                    early.append(error)
                send(error_body(error.status, str(error)))
        started.set()
        waiting.cancel()
        outlet.end()

    core.nursery.start_soon(produce)
    core.nursery.start_soon(keep_alive)
    try:
        # A failure before the first word gets its own status, unless the client would be kept
        # waiting for headers.
        with trio.move_on_after(HEARTBEAT_SECONDS):
            await started.wait()
    except trio.Cancelled:
        outlet.drop()
        raise
    if early:
        raise early[0]
    body: AsyncIterator[bytes] = outlet
    return stream(body, SSE)


def _question_in(core: Core, asked: wire.CompletionRequest) -> _Question:
    if (
        asked.tools
        or asked.functions
        or any(message.role in ("tool", "function") for message in asked.messages)
    ):
        raise Invalid(
            "breezed takes no `tools`: a model that reads web pages must have none. Remove them."
        )
    if asked.n not in (None, 1):
        raise Invalid("`n` must be 1.")
    dialogue = [message for message in asked.messages if message.role in ("user", "assistant")]
    if not dialogue or dialogue[-1].role != "user":
        raise Invalid("The last of `messages` must be the user's.")
    *earlier, last = dialogue
    require_message(last.text)
    if asked.model != "breezed":
        try:
            core.shared.services.models.check(core.config, asked.model)
        except Invalid as error:
            raise NotFound(f"{error} The model `breezed` chooses for you.") from None
    ask = Ask(
        web_search=core.config.switches.web_search
        if asked.web_search is None
        else asked.web_search,
        thinking="off" if asked.reasoning_effort == "none" else asked.reasoning_effort,
        model=None if asked.model == "breezed" else asked.model,
        depth=core.config.switches.depth,
    )
    instructions = "\n\n".join(m.text for m in asked.messages if m.role in ("system", "developer"))
    parts = [part for part in last.content or () if not isinstance(part, str)]
    images, text = tuple(_image(part.image_url.url) for part in parts if part.image_url), last.text
    if forced := re.fullmatch(r"/search\s+(\S.*)", text, re.S):
        ask, text = replace(ask, forced_query=forced[1]), forced[1]
    said = [
        Message("", "user", [TextPart(m.text)], "")
        if m.role == "user"
        else Message("", "assistant", [TextPart(m.text.partition(SOURCES_HEADING)[0])], "")
        for m in earlier
    ]
    history = History([Past(Entry(message)) for message in said])
    return _Question(text, ask, instructions, Material(images=images), history)


def _image(url: str) -> Image:
    head = _DATA_URL.match(url)
    try:
        if head and base64.b64decode(url[head.end() :], validate=True):
            return Image(head[1], url[head.end() :])
    except ValueError:
        head = None
    raise Invalid("An image must be a base64 `data:` URL: breezed fetches none.")


def _sources(draft: Draft) -> tuple[str, list[wire.Annotation]]:
    """The list that follows the text, and an annotation for each supported sentence and each line
    of the list.
    """
    found, text = draft.message().sources, draft.text
    notices = "".join(f"\n\nNote: {_plain(notice)}" for notice in draft.notices)
    if not found:
        looked = any(isinstance(part, WebSearchPart | WebFetchPart) for part in draft.tools)
        none = "None: the web could not be searched or read for this." if looked else "None."
        return SOURCES_HEADING + none + notices if looked or notices else "", []
    cited = {citation.n for citation in found.verdicts}
    listing, annotations = SOURCES_HEADING, []
    for source in [source for source in found.sources if source.n in cited] or found.sources:
        own = [citation for citation in found.verdicts if citation.n == source.n]
        spans = [
            (at, at + len(c.claim[:-1]))
            for c in own
            if c.verdict == "supported" and (at := text.find(c.claim[:-1])) >= 0
        ]
        doubt = " (not every claim was found in it)" if any(map(is_alarm, own)) else ""
        url = re.sub(r"[\s<>\[\]]", lambda match: f"%{ord(match[0]):02X}", source.url)
        line, start = (
            f"- [{source.n}] {_plain(source.title)}: {url}{doubt}",
            len(text) + len(listing),
        )
        for begin, end in spans or [(start, start + len(line))]:
            annotations.append(
                wire.Annotation(wire.UrlCitation(source.url, source.title, begin, end))
            )
        listing += line + "\n"
    return listing.rstrip("\n") + notices, annotations


def _plain(text: str) -> str:
    return re.sub(r"[\[\]<>`]", "", text)  # Most clients show the list as Markdown.


def _finish(draft: Draft) -> Literal["stop", "length"]:
    return "length" if draft.cut_off else "stop"


def _usage(draft: Draft) -> wire.TokenCounts | None:
    used = draft.usage
    return (
        wire.TokenCounts(
            used.input_tokens, used.output_tokens, used.input_tokens + used.output_tokens
        )
        if used
        else None
    )
