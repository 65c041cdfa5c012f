"""OpenAI's Responses API."""

import itertools
import time
from typing import Any

import msgspec
from msgspec.structs import replace
from quart import Response

from breezed.api import stateless
from breezed.api.route import Core, Routes
from breezed.api.v1 import asking, replies
from breezed.errors import BreezedError, Invalid
from breezed.store.records import new_id
from breezed.turn.output import unheard
from breezed_protocol import encode, openai
from breezed_protocol import responses as wire
from breezed_protocol.frames import Delta, Thinking
from breezed_protocol.parts import Usage

routes = Routes()


@routes("POST", "/v1/responses")
async def responses(core: Core, asked: wire.ResponseRequest) -> wire.WholeResponse | Response:
    """One turn, in the shape of the Responses API. With `stream`, as its events."""
    items = asked.input if isinstance(asked.input, list) else []
    if asked.previous_response_id or asked.conversation or any(map(_is_a_reference, items)):
        raise Invalid(
            "breezed stores no response, so `previous_response_id`, `conversation` and"
            " `item_reference` lead nowhere. Send the whole conversation as `input`, as most"
            " clients do with `store: false`."
        )
    question, events = await asking.question_in(core, _as_completion(asked)), _Events(asked.model)
    if asked.stream:
        return await replies.streamed(core, question, events)
    return events.whole(replies.whole(await stateless.run(core, question, unheard)))


def _is_a_reference(item: wire.InputItem) -> bool:
    """Its type may be left out."""
    return item.type == "item_reference" or bool(item.id and not (item.type or item.role))


def _as_completion(asked: wire.ResponseRequest) -> openai.CompletionRequest:
    def part(given: wire.InputPart) -> openai.ContentPart:
        image = openai.ImageUrl(given.image_url or "") if given.type == "input_image" else None
        file = openai.FileData(given.filename, given.file_data)
        return openai.ContentPart(
            "", given.text, image, file if given.type == "input_file" else None
        )

    items = [wire.InputItem("user", asked.input)] if isinstance(asked.input, str) else asked.input
    messages = [openai.RequestMessage("system", asked.instructions)] if asked.instructions else []
    for item in items:
        if item.role:  # Any other item is a tool's call or output, or a model's reasoning.
            content = [*map(part, item.content)] if isinstance(item.content, list) else item.content
            messages.append(openai.RequestMessage(item.role, content))
    wants_search = isinstance(asked.tool_choice, dict) and "web_search" in str(
        asked.tool_choice.get("type")
    )
    return openai.CompletionRequest(
        messages,
        asked.model,
        reasoning_effort=asked.reasoning.effort if asked.reasoning else None,
        web_search=asked.web_search,
        tool_choice=None if wants_search else asked.tool_choice,
    )


class _Events:
    def __init__(self, model: str) -> None:
        key, now = new_id(), int(time.time())
        self._head = wire.WholeResponse(f"resp_{key}", now, model, "in_progress", [])
        self._item = wire.OutputMessage(f"msg_{key}", "in_progress", [])
        self._place = {"item_id": self._item.id, "output_index": 0, "content_index": 0}
        self._numbers, self._has_begun = itertools.count(), False

    def whole(self, reply: replies.Reply) -> wire.WholeResponse:
        draft, cited = reply.draft, reply.annotations
        links = [wire.Link(*msgspec.structs.astuple(link.url_citation)) for link in cited]
        status: wire.Status = "incomplete" if draft.cut_off else "completed"
        item = replace(self._item, status=status, content=[wire.OutputText(reply.text, links)])
        whole = replace(self._head, status=status, output=[item])
        if draft.cut_off:
            whole.incomplete_details = {"reason": "max_output_tokens"}
        used = draft.usage or Usage(0, 0)
        total = used.input_tokens + used.output_tokens
        whole.usage = wire.ResponseUsage(used.input_tokens, used.output_tokens, total)
        return whole

    def word(self, frame: Delta | Thinking) -> bytes:
        return self._opening() + self._delta(frame.text) if isinstance(frame, Delta) else b""

    def end(self, reply: replies.Reply) -> bytes:
        whole = self.whole(reply)
        text, place = whole.output[0].content[0], self._place
        events = [self._opening(), self._delta(reply.ending)]
        events += (
            self._event(
                "output_text.annotation.added", annotation_index=at, annotation=link, **place
            )
            for at, link in enumerate(text.annotations)
        )
        events += [
            self._event("output_text.done", text=text.text, logprobs=[], **place),
            self._event("content_part.done", part=text, **place),
            self._event("output_item.done", item=whole.output[0], output_index=0),
            self._event(whole.status, response=whole),
        ]
        return b"".join(events)

    def failure(self, error: BreezedError) -> bytes:
        problem = {"code": "server_error", "message": str(error)}
        failed = replace(self._head, status="failed", error=problem)
        return self._opening() + self._event("failed", response=failed)

    def _opening(self) -> bytes:
        if self._has_begun:
            return b""
        self._has_begun = True
        return (
            self._event("created", response=self._head)
            + self._event("in_progress", response=self._head)
            + self._event("output_item.added", item=self._item, output_index=0)
            + self._event("content_part.added", part=wire.OutputText("", []), **self._place)
        )

    def _delta(self, text: str) -> bytes:
        return (
            self._event("output_text.delta", delta=text, logprobs=[], **self._place)
            if text
            else b""
        )

    def _event(self, name: str, **fields: Any) -> bytes:
        head = {"type": f"response.{name}", "sequence_number": next(self._numbers)}
        return b"event: response.%s\ndata: %s\n\n" % (name.encode(), encode(head | fields))
