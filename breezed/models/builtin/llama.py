"""Turns a call into tokens for a Llama's network, and that network's scores into a reply."""

import functools
import json
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NoReturn

import llguidance
import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from numpy.typing import NDArray
from tokenizers import Tokenizer

from breezed.models.base import Call, Said
from breezed.models.builtin import engine
from breezed.models.builtin.files import WINDOW
from breezed.models.builtin.network import Network
from breezed.models.builtin.wire import Event
from breezed_protocol.parts import Usage

LIKELIEST = 40  # The tokens that one is drawn from.
LEAST_REPLY_TOKENS = 128  # A prompt that leaves less is refused, and is then made shorter.
GUESSED = 6  # Tokens. Reading this many more takes little longer than reading one.


class Llama:
    """`source` has the model as it was published, and `prepared` its graph."""

    def __init__(self, source: Path, prepared: Path) -> None:
        self._vocabulary = (source / "tokenizer.json").read_text()
        tokenizer = Tokenizer.from_str(self._vocabulary)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        added = json.loads(self._vocabulary)["added_tokens"]
        self._special = [token["content"] for token in added if token["special"]]
        about = _json(source / "tokenizer_config.json")
        self._marks = {
            name: mark["content"] if isinstance(mark, dict) else mark
            for name in ("bos_token", "eos_token")
            if (mark := about.get(name))
        }
        config = _json(source / "config.json") | _json(source / "generation_config.json")
        ends = config["eos_token_id"]
        self._window = min(WINDOW, config.get("max_position_embeddings", WINDOW))
        self._ends = ends if isinstance(ends, list) else [ends]
        apart = source / "chat_template.jinja"
        templates = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = templates.from_string(
            apart.read_text() if apart.exists() else about["chat_template"]
        )
        self._network, self._chance = Network(prepared), np.random.default_rng()

    def reply(self, call: Call) -> Iterator[Event | None]:
        prompt, network = self.tokens(call.messages), self._network
        if len(prompt) > (most := self._window - min(call.max_tokens, LEAST_REPLY_TOKENS)):
            yield Event("error", f"the prompt's length, {len(prompt)} tokens, is over {most}")
            return
        yield from network.reading(prompt)
        grammar = self._grammar(call.schema.schema) if call.schema else None
        written, reason, decoder = 0, "length", self._tokenizer.decode_stream()
        room = min(call.max_tokens, self._window - len(prompt))
        for token in islice(self._continuation(grammar), room):
            if token in self._ends:
                reason = "stop"
                break
            written += 1
            text = decoder.step(token)
            yield Event("text", text) if text else None
        yield Event("end", reason, usage=Usage(len(prompt), written))

    def _continuation(self, grammar: llguidance.LLMatcher | None) -> Iterator[int]:
        """An answer often copies from its sources, so a guess at what follows is read as well.

        Each token is still chosen by its own scores. A right guess only saves computing them.
        """
        network, written, guess = self._network, list[int](), list[int]()
        start, rows = len(network.tokens), network.scores[None]
        while True:
            for scores, guessed in zip_longest(rows, guess):
                token = _allowed(scores, grammar) if grammar else self._drawn(scores, written)
                yield token
                written.append(token)
                if token != guessed:
                    break
            del network.tokens[start + len(written) - 1 :]
            guess = _as_before([*network.tokens, token])[: self._window - start - len(written)]
            rows = network.read([token, *guess], scored=1 + len(guess))

    def tokens(self, messages: list[Said]) -> list[int]:
        """A special token that a message spells out stays text."""

        def defused(text: str) -> str:
            for token in self._special:
                text = text.replace(token, f"{token[0]} {token[1:]}")
            return text

        text = self._template.render(
            messages=[{"role": said.role, "content": defused(said.text)} for said in messages],
            add_generation_prompt=True,
            raise_exception=_refuse,
            **self._marks,
        )
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _drawn(self, scores: NDArray[np.float32], written: list[int]) -> int:
        scores = scores.copy()
        penalty = np.where(
            scores[written] > 0, 1 / engine.REPETITION_PENALTY, engine.REPETITION_PENALTY
        )
        scores[written] *= penalty
        likeliest = np.argpartition(scores, -LIKELIEST)[-LIKELIEST:]
        # The largest of scores with Gumbel noise is a draw from their softmax.
        noise = self._chance.gumbel(size=LIKELIEST)
        return int(likeliest[np.argmax(scores[likeliest] / engine.TEMPERATURE + noise)])

    def _grammar(self, schema: dict[str, Any]) -> llguidance.LLMatcher:
        rules = llguidance.LLMatcher.grammar_from_json_schema(
            schema | {"x-guidance": engine.COMPACT_JSON}
        )
        return llguidance.LLMatcher(self._token_tree, rules)

    @functools.cached_property
    def _token_tree(self) -> llguidance.LLTokenizer:
        return llguidance.LLTokenizer(self._vocabulary, len(self._network.scores), self._ends[0])


def _as_before(tokens: list[int]) -> list[int]:
    """What followed its last few tokens when they last stood together."""
    for size in (4, 3, 2):
        ending = tokens[-size:]
        for end in range(len(tokens) - 1, size - 1, -1):
            if tokens[end - size : end] == ending:
                return tokens[end : end + GUESSED]
    return []


def _allowed(scores: NDArray[np.float32], grammar: llguidance.LLMatcher) -> int:
    """The likeliest token that keeps to the schema."""
    is_allowed = np.frombuffer(grammar.compute_logit_bias(), np.uint8)[: len(scores)]
    token = int(np.argmax(np.where(is_allowed, scores, -np.inf)))
    if not grammar.consume_token(token):
        raise ValueError(grammar.get_error())
    return token


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _refuse(reason: str) -> NoReturn:
    raise ValueError(reason)
