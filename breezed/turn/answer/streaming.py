"""One streaming call, with no tools."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import trio
from msgspec.structs import replace

from breezed.limits import ANSWER_CHARS
from breezed.models.base import Busy, Ending, ModelError, Overflow
from breezed.models.registry import Model
from breezed.models.think import Kind, ThinkSplitter
from breezed.turn.answer.continuing import Continuation
from breezed.turn.history import BYTES_PER_TOKEN
from breezed.turn.output import CUT_OFF, Output
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Prompt
from breezed_protocol.frames import Retry
from breezed_protocol.parts import ErrorPart

T = TypeVar("T")

SHRINKS = 3
LEAST_WINDOW = 512
LONGEST_WAIT_SECONDS = 120
# A server that counts less than this share of the estimate has dropped part of the prompt.
CUT_BY_SERVER = 0.45


class _Runaway(Exception):
    pass


class _Sink:
    def __init__(self, out: Output, retries: int, continues: bool) -> None:
        self._continuation = Continuation(out.draft.text if continues else "")
        self._out, self._splitter, self._start = out, ThinkSplitter(), len(out.draft.text)
        self.status, self._recovered = (
            out.status,
            Retry("end", retries, success=True) if retries else None,
        )
        self.first_word_at: float | None = None

    async def announce_recovery(self) -> None:
        frame, self._recovered = self._recovered, None
        if frame:
            await self._out.emit(frame)

    async def thinking(self, text: str) -> None:
        await self._say([("thinking", text)])
        self._stop_a_runaway()

    async def text(self, text: str) -> None:
        await self._say(self._splitter.feed(text))
        self._stop_a_runaway()

    def _stop_a_runaway(self) -> None:
        if self._out.draft.length > ANSWER_CHARS:
            raise _Runaway

    async def finish(self) -> None:
        await self._say(self._splitter.finish())
        if rest := self._continuation.finish():
            await self._out.text(rest)
        await self._out.end_writing()

    async def _say(self, events: list[tuple[Kind, str]]) -> None:
        self.first_word_at = self.first_word_at or trio.current_time()
        if self._recovered and events:
            await self.announce_recovery()
        for kind, text in events:
            if kind == "retract":
                self._out.draft.retract(self._start, self._continuation.retract())
            elif kind == "thinking":
                await self._out.thinking(text)
            elif text := self._continuation.feed(text):
                await self._out.text(text)


async def answer(
    roles: Roles,
    model: Model,
    build: Callable[[Model], Awaitable[Prompt]],
    out: Output,
    *,
    continues: bool = False,
) -> None:
    """Streams the answer to `build(model)`, which is called again for a smaller window after an
    overflow.
    """
    before = out.draft.length
    out.draft.model = model.key
    models, shrinks, prompt = roles.models, 0, await build(model)
    first_size, written = prompt.tokens, len(out.draft.text)
    while True:
        await out.status("Waiting for the model")
        try:
            ending = await with_retries(
                partial(_stream, roles, model, prompt, out, continues), roles, out
            )
            break
        except Overflow as overflow:
            if (shrinks := shrinks + 1) > SHRINKS or out.draft.length > before:
                raise
            # The estimate can be wrong as well as the window, so the next prompt is smaller in any
            # case.
            if overflow.window and LEAST_WINDOW <= overflow.window < model.window:
                model = models.learn(roles.config, model, usable_window=overflow.window)
            else:
                model = replace(model, window=max(LEAST_WINDOW, prompt.tokens * 3 // 4))
            refused, prompt = prompt, await build(model)
            if prompt.call == refused.call:
                raise
    # A guess is kept only now that it has worked: the refusal may have had another cause.
    if prompt.tokens < first_size:
        models.learn(roles.config, model, usable_window=model.window)

    out.count(ending.usage)
    out.draft.cut_off = out.draft.cut_off or ending.cut_off
    if ending.cause:
        out.notice(f"{CUT_OFF}: {ending.cause}.")
    if not ending.finished:
        out.draft.cut_off = out.draft.length > before
        raise ModelError(
            f"The reply of {model.key} was cut off before its end. Check the server's log,"
            " and try again."
        )
    has_text = out.draft.text[written:].strip() or ending.cut_off
    # A continuation may rightly find that nothing was missing.
    if not continues and (out.draft.length == before or not has_text):
        raise ModelError(f"{model.key} sent an empty answer. Try again, or choose another model.")
    read = ending.usage.input_tokens if ending.usage else 0
    if _was_cut(prompt, read):
        models.learn(roles.config, model, usable_window=read)
        notice = (
            f"The server read only {read:,} of about {prompt.tokens:,} tokens, so this"
            " answer may have missed"
            " something. Later prompts are fitted to that size: ask again, or load the model"
            " with a larger window."
        )
        out.draft.errors.append(ErrorPart(notice, "The prompt was cut"))
        await out.state("message_end", notice)


def _was_cut(prompt: Prompt, read: int) -> bool:
    """A small gap is believed only when the count sits on a power of two."""
    if not LEAST_WINDOW <= read < prompt.tokens * 0.65:
        return False
    # The estimate goes by bytes, which overstates Thai or Hindi threefold, and runs of spaces by
    # more.
    characters = sum(len(" ".join(said.text.split())) for said in prompt.call.messages)
    is_a_full_window = any(abs(read - 2**power) <= 8 for power in range(10, 18))
    return is_a_full_window or read < characters / BYTES_PER_TOKEN * CUT_BY_SERVER


async def with_retries(call: Callable[[int], Awaitable[T]], roles: Roles, out: Output) -> T:
    """Call a busy model again, as long as it has said nothing. `call` is told the attempt."""
    policy, before = roles.config.settings.retry, out.draft.length
    attempt = 0
    while True:
        try:
            return await call(attempt)
        except ModelError as error:
            back_off = min(policy.base_delay_ms / 1000 * 2**attempt, LONGEST_WAIT_SECONDS)
            wait = max(getattr(error, "retry_after", 0), back_off)
            is_silent = out.draft.length == before
            has_tries = policy.enabled and attempt < policy.max_retries
            if (
                not (isinstance(error, Busy) and has_tries and is_silent)
                or wait > LONGEST_WAIT_SECONDS
            ):
                if attempt and is_silent:
                    await out.emit(Retry("end", attempt, success=False, final_error=str(error)))
                raise
            attempt += 1
            delay_ms = round(wait * 1000)
            await out.emit(Retry("start", attempt, policy.max_retries, delay_ms, str(error)))
            await trio.sleep(wait)


async def _stream(
    roles: Roles, model: Model, prompt: Prompt, out: Output, continues: bool, retries: int
) -> Ending:
    sink, began, asked = (
        _Sink(out, retries, continues),
        trio.current_time(),
        prompt.call.messages[-1].text,
    )
    with roles.trace.span("chat.stream_responses", "generation", asked) as span:
        span.model = model.key
        try:
            ending = await roles.stream(model, prompt.call, sink)
        except _Runaway:
            ending = Ending(finished=True, cut_off=True)
        finally:
            await sink.finish()
        span.usage, span.output = ending.usage, out.draft.text
    if sink.first_word_at and prompt.call.thinking == "off":
        # Only the last message counts: a server may have had all before it in its cache.
        roles.models.note_speed(model, len(asked), sink.first_word_at - began)
    await sink.announce_recovery()
    return ending
