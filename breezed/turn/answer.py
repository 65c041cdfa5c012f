"""Step 4: one streaming call, with no tools."""

from collections.abc import Awaitable, Callable

import trio

from breezed.errors import Invalid
from breezed.limits import ANSWER_CHARS
from breezed.models.base import Busy, Ending, ModelError, Overflow
from breezed.models.registry import Model
from breezed.models.think import Kind, ThinkSplitter
from breezed.turn.context import Turn
from breezed.turn.fit import Prompt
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
    def __init__(self, out: Output) -> None:
        self._out, self._splitter, self._start = out, ThinkSplitter(), len(out.draft.text)
        self.thinking, self.status = out.thinking, out.status

    async def text(self, text: str) -> None:
        await self._say(self._splitter.feed(text))
        if self._out.draft.length > ANSWER_CHARS:
            raise _Runaway

    async def finish(self) -> None:
        await self._say(self._splitter.finish())

    async def _say(self, events: list[tuple[Kind, str]]) -> None:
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
    shrinks = 0
    while True:
        prompt = await build(model)
        await out.status("Waiting for the model")
        try:
            ending = await _with_retries(turn, model, prompt)
            break
        except Overflow as overflow:
            if (shrinks := shrinks + 1) > SHRINKS or out.draft.length > before:
                raise
            # The estimate can be wrong as well as the window, so the next prompt is smaller in any case.
            window = overflow.window if overflow.window and overflow.window < model.window else prompt.tokens * 3 // 4
            model = turn.services.models.learn(turn.config, model, window=max(LEAST_WINDOW, min(window, model.window)))

    out.count(ending.usage)
    out.draft.cut_off = ending.cut_off
    if not ending.finished:
        out.draft.cut_off = out.draft.length > before
        raise ModelError(f"The reply of {model.key} was cut off before its end. Check the server's log, and try again.")
    if out.draft.length == before:
        raise ModelError(f"{model.key} sent an empty answer. Try again, or choose another model.")
    read = ending.usage.input_tokens if ending.usage else 0
    if LEAST_WINDOW <= read < prompt.tokens * CUT_BY_SERVER or _is_a_full_window(read, prompt.tokens):
        turn.services.models.learn(turn.config, model, window=read)
        notice = (
            f"The server read only {read:,} of about {prompt.tokens:,} tokens, so this answer may have missed something."
            " Later prompts are fitted to that size: ask again, or load the model with a larger window."
        )
        out.draft.notices.append(ErrorPart(notice, "The prompt was cut"))
        await out.state("message_end", notice)
    return prompt


def _is_a_full_window(read: int, estimate: int) -> bool:
    """A smaller gap is believed only when the count sits on a power of two."""
    return read < estimate * 0.65 and any(abs(read - 2**power) <= 8 for power in range(10, 18))


async def _with_retries(turn: Turn, model: Model, prompt: Prompt) -> Ending:
    out, policy, before = turn.out, turn.config.settings.retry, turn.out.draft.length
    attempt = 0
    while True:
        try:
            ending = await _stream(turn, model, prompt)
        except ModelError as error:
            wait = max(
                getattr(error, "retry_after", 0), min(policy.base_delay_ms / 1000 * 2**attempt, LONGEST_WAIT_SECONDS)
            )
            may_retry = policy.enabled and attempt < policy.max_retries and wait <= LONGEST_WAIT_SECONDS
            if not (isinstance(error, Busy) and may_retry and out.draft.length == before):
                if attempt:
                    await out.emit(Retry("end", attempt, success=False, final_error=str(error)))
                raise
            attempt += 1
            await out.emit(Retry("start", attempt, policy.max_retries, round(wait * 1000), str(error)))
            await trio.sleep(wait)
        else:
            if attempt:
                await out.emit(Retry("end", attempt, success=True))
            return ending


async def _stream(turn: Turn, model: Model, prompt: Prompt) -> Ending:
    sink = _Sink(turn.out)
    with turn.trace.span("chat.stream_responses", "generation", prompt.call.messages[-1].text) as span:
        span.model = model.key
        try:
            ending = await model.api.stream(model.info, prompt.call, sink)
        except _Runaway:
            ending = Ending(finished=True, cut_off=True)
        finally:
            await sink.finish()
        span.usage, span.output = ending.usage, turn.out.draft.text
    return ending
