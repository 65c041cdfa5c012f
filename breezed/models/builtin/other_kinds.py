"""Runs a model that is no plain Llama, on mistralrs, which knows more and needs more memory."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mistralrs import ChatCompletionRequest, Runner, Which

from breezed.models.base import Call
from breezed.models.builtin import engine
from breezed.models.builtin.wire import Event
from breezed_protocol.parts import Usage

# No prefix cache: whatever its size, mistralrs keeps every prompt in it, at over 100 MB each.
_OPTIONS = {"max_seqs": 2, "prefix_cache_n": 0, "token_source": "none"}


def compress(source: Path, target: Path) -> None:
    which = Which.Plain(model_id=str(source), write_uqff=str(target / "model.uqff"))
    Runner(which=which, in_situ_quant="Q4K", **_OPTIONS)


class OtherKind:
    def __init__(self, folder: Path) -> None:
        shards = sorted(map(str, folder.glob("*.uqff"))) or None
        self._runner = Runner(which=Which.Plain(model_id=str(folder), from_uqff=shards), **_OPTIONS)

    def reply(self, call: Call) -> Iterator[Event | None]:
        options: dict[str, Any] = {
            "temperature": engine.TEMPERATURE,
            "repetition_penalty": engine.REPETITION_PENALTY,
        }
        if call.schema:
            grammar = json.dumps(call.schema.schema | {"x-guidance": engine.COMPACT_JSON})
            options = {"temperature": 0.0, "grammar_type": "json_schema", "grammar": grammar}
        asked = ChatCompletionRequest(
            model="default",
            messages=[{"role": said.role, "content": said.text} for said in call.messages],
            max_tokens=call.max_tokens,
            stream=True,
            enable_thinking=call.thinking != "off",
            **options,
        )
        for chunk in self._runner.send_chat_completion_request(asked):
            choice, used = chunk.choices[0], chunk.usage
            if thought := getattr(choice.delta, "reasoning_content", None):
                yield Event("thinking", thought)
            yield Event("text", choice.delta.content) if choice.delta.content else None
            if choice.finish_reason:
                usage = Usage(used.prompt_tokens, used.completion_tokens) if used else None
                yield Event("end", choice.finish_reason, usage=usage)
                return
        yield Event("error", "the model stopped without a reason")
