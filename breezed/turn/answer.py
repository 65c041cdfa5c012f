"""Step 4: one streaming call, with no tools."""

from collections.abc import Awaitable, Callable

import trio
from msgspec.structs import replace

from breezed.errors import Invalid
from breezed.limits import ANSWER_CHARS
from breezed.models.base import Busy, Ending, ModelError, Overflow
from breezed.models.registry import Model
from breezed.models.think import Kind, ThinkSplitter
from breezed.turn.context import Turn
from breezed.turn.fit import Prompt
from breezed.turn.history import BYTES_PER_TOKEN
from breezed.turn.output import Output
from breezed_protocol.frames import Retry
from breezed_protocol.parts import ErrorPart

SHRINKS = 3
LEAST_WINDOW = 512
LONGEST_WAIT_SECONDS = 120
CUT_BY_SERVER = 0.45  # A server that counts less than this share of the estimate has dropped part of the prompt.


class _Runaway(Exception):
    pass


class _Sink:
    def __init__(self, out: Output, retries: int) -> None:
        self._out, self._splitter, self._start = out, ThinkSplitter(), len(out.draft.text)
        self.status, self._recovered = out.status, Retry("end", retries, success=True) if retries else None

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

    async def _say(self, events: list[tuple[Kind, str]]) -> None:
        if self._recovered and events:
            await self.announce_recovery()
        for kind, text in events:
            if kind == "retract":
                self._out.draft.retract(self._start)
            else:
                await (self._out.text if kind == "text" else self._out.thinking)(text)


async def answer(turn: Turn, model: Model, build: Callable[[Model], Awaitable[Prompt]]) -> Prompt:
    """Streams the answer to `build(model)`, which is called again for a smaller window after an overflow."""
    out, before = turn.out, turn.out.draft.length
    if turn.ask.images and model.info.vision is False:
        raise Invalid(f"{model.key} cannot see images. Choose a model that can, or set the `vision` role.")
    out.draft.model = model.key
    models, shrinks, prompt = turn.services.models, 0, await build(model)
    first_size, written = prompt.tokens, len(out.draft.text)
    while True:
        await out.status("Waiting for the model")
        try:
            ending = await _with_retries(turn, model, prompt)
            break
        except Overflow as overflow:
            if (shrinks := shrinks + 1) > SHRINKS or out.draft.length > before:
                raise
            # The estimate can be wrong as well as the window, so the next prompt is smaller in any case.
            if overflow.window and LEAST_WINDOW <= overflow.window < model.window:
                model = models.learn(turn.config, model, usable_window=overflow.window)
            else:
                model = replace(model, window=max(LEAST_WINDOW, prompt.tokens * 3 // 4))
            refused, prompt = prompt, await build(model)
            if prompt.call == refused.call:
                raise
    # A guess is kept only now that it has worked: the refusal may have had another cause.
    if prompt.tokens < first_size:
        models.learn(turn.config, model, usable_window=model.window)

    out.count(ending.usage)
    out.draft.cut_off = ending.cut_off
    if not ending.finished:
        out.draft.cut_off = out.draft.length > before
        raise ModelError(f"The reply of {model.key} was cut off before its end. Check the server's log, and try again.")
    if out.draft.length == before or not (out.draft.text[written:].strip() or ending.cut_off):
        raise ModelError(f"{model.key} sent an empty answer. Try again, or choose another model.")
    read = ending.usage.input_tokens if ending.usage else 0
    if _was_cut(prompt, read):
        models.learn(turn.config, model, usable_window=read)
        notice = (
            f"The server read only {read:,} of about {prompt.tokens:,} tokens, so this answer may have missed"
            " something. Later prompts are fitted to that size: ask again, or load the model with a larger window."
        )
        out.draft.notices.append(ErrorPart(notice, "The prompt was cut"))
        await out.state("message_end", notice)
    return prompt


def _was_cut(prompt: Prompt, read: int) -> bool:
    """A small gap is believed only when the count sits on a power of two."""
    if not LEAST_WINDOW <= read < prompt.tokens * 0.65:
        return False
    # The estimate goes by bytes, which overstates Thai or Hindi threefold, and runs of spaces by more.
    characters = sum(len(" ".join(said.text.split())) for said in prompt.call.messages)
    is_a_full_window = any(abs(read - 2**power) <= 8 for power in range(10, 18))
    return is_a_full_window or read < characters / BYTES_PER_TOKEN * CUT_BY_SERVER


async def _with_retries(turn: Turn, model: Model, prompt: Prompt) -> Ending:
    out, policy, before = turn.out, turn.config.settings.retry, turn.out.draft.length
    attempt = 0
    while True:
        try:
            return await _stream(turn, model, prompt, attempt)
        except ModelError as error:
            wait = max(
                getattr(error, "retry_after", 0), min(policy.base_delay_ms / 1000 * 2**attempt, LONGEST_WAIT_SECONDS)
            )
            may_retry = policy.enabled and attempt < policy.max_retries and wait <= LONGEST_WAIT_SECONDS
            if not (isinstance(error, Busy) and may_retry and out.draft.length == before):
                if attempt and out.draft.length == before:
                    await out.emit(Retry("end", attempt, success=False, final_error=str(error)))
                raise
            attempt += 1
            await out.emit(Retry("start", attempt, policy.max_retries, round(wait * 1000), str(error)))
            await trio.sleep(wait)


async def _stream(turn: Turn, model: Model, prompt: Prompt, retries: int) -> Ending:
    sink = _Sink(turn.out, retries)
    with turn.trace.span("chat.stream_responses", "generation", prompt.call.messages[-1].text) as span:
        span.model = model.key
        try:
            ending = await model.api.stream(model.info, prompt.call, sink)
        except _Runaway:
            ending = Ending(finished=True, cut_off=True)
        finally:
            await sink.finish()
        span.usage, span.output = ending.usage, turn.out.draft.text
    await sink.announce_recovery()
    return ending
