"""Downloads, loads and runs one model on mistralrs."""

import fcntl
import json
import sys
from typing import Any

from breezed.children.inside import Link
from breezed.models.base import Call
from breezed.models.builtin import files
from breezed.models.builtin.download import download
from breezed.models.builtin.wire import Event, Request
from breezed_protocol.parts import Usage

QUANTISE_ABOVE = 2 * 10**9  # Bytes of weights. Smaller models lose too much, and gain little.


class Worker:
    def __init__(self, model: str, link: Link) -> None:
        self._model, self._name = model, model.rstrip("/").rpartition("/")[2]
        self._link, self.send = link, link.send

    def load(self) -> Any:
        from mistralrs import Runner, Which

        folder, cache = files.model_folder(self._model), files.cache_folder(self._model)
        cache.mkdir(parents=True, exist_ok=True)
        # No prefix cache: whatever its size, mistralrs keeps every prompt in it, at over 100 MB
        # each.
        options = {"max_seqs": 2, "prefix_cache_n": 0, "token_source": "none"}
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Two commands at once share one download.
            download(self._model, lambda text: self.send(Event("status", text)))
            if not (folder / "config.json").exists():
                raise FileNotFoundError(f"{folder} holds no config.json")
            quantised = cache / "q4k"
            large = (
                sum(path.stat().st_size for path in folder.glob("*.safetensors")) > QUANTISE_ABOVE
            )
            if large and not (quantised / files.COMPLETE).exists():
                self.send(
                    Event("status", f"Compressing {self._name}, once: this takes a minute or two")
                )
                quantised.mkdir(exist_ok=True)
                which = Which.Plain(model_id=str(folder), write_uqff=str(quantised / "model.uqff"))
                Runner(which=which, in_situ_quant="Q4K", **options)
                (quantised / files.COMPLETE).touch()
                self._link.restart()  # Gives back the gigabytes that quantising took.
        self.send(Event("status", f"Loading {self._name}"))
        if large:
            shards = sorted(map(str, quantised.glob("*.uqff")))
            return Runner(which=Which.Plain(model_id=str(quantised), from_uqff=shards), **options)
        return Runner(which=Which.Plain(model_id=str(folder)), **options)

    def serve(self, runner: Any) -> None:
        while True:
            request = self._link.receive(Request)
            try:
                if request.call and not self._link.has_mail:
                    self._generate(runner, request.id, request.call)
            except (ValueError, RuntimeError) as error:
                self.send(Event("error", str(error), request.id))

    def _generate(self, runner: Any, request: int, call: Call) -> None:
        from mistralrs import ChatCompletionRequest

        options: dict[str, Any] = {"temperature": 0.2, "repetition_penalty": 1.05}
        if call.schema:
            schema = call.schema.schema | {
                "x-guidance": {
                    "whitespace_flexible": False,
                    "item_separator": ", ",
                    "key_separator": ": ",
                }
            }
            options = {
                "temperature": 0.0,
                "grammar_type": "json_schema",
                "grammar": json.dumps(schema),
            }
        messages = [{"role": said.role, "content": said.text} for said in call.messages]
        asked = ChatCompletionRequest(
            model="default",
            messages=messages,
            max_tokens=call.max_tokens,
            stream=True,
            enable_thinking=call.thinking != "off",
            **options,
        )
        for chunk in runner.send_chat_completion_request(asked):
            if self._link.has_mail:
                return
            choice = chunk.choices[0]
            if thought := getattr(choice.delta, "reasoning_content", None):
                self.send(Event("thinking", thought, request))
            if choice.delta.content:
                self.send(Event("text", choice.delta.content, request))
            if choice.finish_reason:
                usage = (
                    Usage(chunk.usage.prompt_tokens, chunk.usage.completion_tokens)
                    if chunk.usage
                    else None
                )
                self.send(Event("end", choice.finish_reason, request, usage))
                return
        self.send(Event("error", "the model stopped without a reason", request))


def main() -> None:
    worker = Worker(sys.argv[1], Link())
    try:
        runner = worker.load()
    except Exception as error:  # Whatever the hub or the loader raises is the reason to show.
        worker.send(Event("error", f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"))
        return
    worker.send(Event("ready"))
    worker.serve(runner)


if __name__ == "__main__":
    main()
