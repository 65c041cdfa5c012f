"""OpenAI's list of models, and its chat completions."""

import time
from typing import Literal

from msgspec.structs import replace
from quart import Response

from breezed.api import stateless
from breezed.api.route import Core, Nothing, Routes
from breezed.api.v1 import asking, replies
from breezed.errors import BreezedError, NotFound
from breezed.store.records import new_id
from breezed.turn.answer.draft import Draft
from breezed.turn.output import unheard
from breezed_protocol import encode
from breezed_protocol import openai as wire
from breezed_protocol.frames import Delta, Thinking
from breezed_protocol.parts import Usage

routes = Routes()


@routes("GET", "/v1/models")
async def models(core: Core, asked: Nothing) -> wire.ListedModels:
    """`breezed`, which chooses by role, and every model that can be named instead."""
    asking.refuse_own_requests()
    listed = (await core.listing.list_models(core.config, enabled_only=True)).models
    rows = [
        ("breezed", "breezed"),
        *((model.key, model.provider) for model in listed if model.available),
    ]
    return wire.ListedModels(
        "list", [wire.ListedModel(key, "model", 0, owner) for key, owner in rows]
    )


@routes("GET", "/v1/models/{id}")
async def model(core: Core, asked: wire.ModelId) -> wire.ListedModel:
    """One of those."""
    for listed in (await models(core, Nothing())).data:
        if listed.id == asked.id:
            return listed
    raise NotFound(f"There is no model {asked.id[:200]}. The model `breezed` chooses for you.")


@routes("POST", "/v1/chat/completions")
async def completions(core: Core, asked: wire.CompletionRequest) -> wire.Completion | Response:
    """One turn, in OpenAI's shape. With `stream`, as server-sent chunks."""
    question = await asking.question_in(core, asked)
    head = wire.Completion(
        f"chatcmpl-{new_id()}", "chat.completion", int(time.time()), asked.model, []
    )
    if asked.stream:
        wants_usage = bool(asked.stream_options and asked.stream_options.include_usage)
        return await replies.streamed(core, question, _Chunks(head, wants_usage))

    draft = await stateless.run(core, question, unheard)
    reply = replies.whole(draft)
    message = wire.ReplyMessage("assistant", reply.text, annotations=reply.annotations)
    return replace(head, choices=[wire.Choice(0, _finish(draft), message)], usage=_usage(draft))


class _Chunks:
    def __init__(self, head: wire.Completion, wants_usage: bool) -> None:
        self._head, self._wants_usage = replace(head, object="chat.completion.chunk"), wants_usage
        self._has_begun = False

    def word(self, frame: Delta | Thinking) -> bytes:
        if isinstance(frame, Delta):
            return self._chunk(wire.ReplyMessage(content=frame.text))
        return self._chunk(wire.ReplyMessage(reasoning_content=frame.text))

    def end(self, reply: replies.Reply) -> bytes:
        _, draft, ending, annotations = reply
        written = self._chunk(wire.ReplyMessage(content=ending, annotations=annotations))
        written += self._chunk(wire.ReplyMessage(), _finish(draft))
        if self._wants_usage:
            written += _data(replace(self._head, usage=_usage(draft)))
        return written + b"data: [DONE]\n\n"

    def failure(self, error: BreezedError) -> bytes:
        return _data(replies.error_body(error.status, str(error)))

    def _chunk(
        self, delta: wire.ReplyMessage, finish: Literal["stop", "length"] | None = None
    ) -> bytes:
        delta.role, self._has_begun = None if self._has_begun else "assistant", True
        return _data(replace(self._head, choices=[wire.Choice(0, finish, delta=delta)]))


def _data(payload: object) -> bytes:
    return b"data: %s\n\n" % encode(payload)


def _finish(draft: Draft) -> Literal["stop", "length"]:
    return "length" if draft.cut_off else "stop"


def _usage(draft: Draft) -> wire.TokenCounts:
    used = draft.usage or Usage(0, 0)
    total = used.input_tokens + used.output_tokens
    return wire.TokenCounts(used.input_tokens, used.output_tokens, total)
