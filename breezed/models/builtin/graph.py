"""Builds an int8 ONNX graph from a Llama's published weights, a tensor at a time.

The graph reads more tokens into a cache of keys and values that its caller owns, and gives the
scores of the token after each of the last few. Its input is the tokens' vectors, whose table is
mapped from a file of its own. Blocks of 4 bits would halve the weights, but the runtime then reads
a prompt at a fifth of the speed, and with eight times the error.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  It teaches numpy the bfloat16 that weights are published in.
import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from breezed.models.builtin.files import GRAPH, VECTORS, WEIGHTS, WINDOW
from breezed.models.graphs import RUNTIME, Array, Port
from breezed.models.int8 import Int8Graph


def build(
    source: Path, target: Path, config: dict[str, Any], tell: Callable[[float], None]
) -> None:
    """`tell` is given the share that is done."""
    with (target / WEIGHTS).open("wb") as file:
        llama = _Llama(file, source, config)
        llama.write(target / GRAPH, tell)
    np.save(target / VECTORS, llama.tensor("model.embed_tokens").astype(np.float16))


class _Llama(Int8Graph):
    rows = (1, -1)

    def __init__(self, file: BinaryIO, source: Path, config: dict[str, Any]) -> None:
        super().__init__(file)
        self._config = config
        self._heads, self._shared_heads = (
            config["num_attention_heads"],
            config["num_key_value_heads"],
        )
        self._head_width = config["hidden_size"] // self._heads
        self._shards: dict[str, Path] = {}
        for path in source.glob("*.safetensors"):
            with safe_open(path, framework="numpy") as shard:
                self._shards |= dict.fromkeys(shard.keys(), path)
        rates = config["rope_theta"] ** -(np.arange(0, self._head_width, 2) / self._head_width)
        angles = np.outer(np.arange(WINDOW), rates)
        self._turns = [self.constant(f(angles).astype(np.float32)) for f in (np.cos, np.sin)]

    def tensor(self, name: str) -> Array:
        # Opened anew each time, or all that was ever read of the file would count as memory.
        with safe_open(self._shards[f"{name}.weight"], framework="numpy") as shard:
            return np.asarray(shard.get_tensor(f"{name}.weight"))

    def write(self, path: Path, tell: Callable[[float], None]) -> None:
        states, layers = "vectors", self._config["num_hidden_layers"]
        for layer in range(layers):
            tell(layer / layers)
            states = self._layer(layer, states, is_last=layer == layers - 1)
        head = "lm_head" if "lm_head.weight" in self._shards else "model.embed_tokens"
        scores = self._linear(self._norm("model.norm", states), head)
        self.node("Identity", scores, named=["scores"])

        def caches(when: str) -> list[Port]:
            shape = [1, self._shared_heads, WINDOW, self._head_width]
            return [(f"{when}{at}", TensorProto.FLOAT, shape) for at in range(2 * layers)]

        inputs: list[Port] = [
            ("vectors", TensorProto.FLOAT, [1, "tokens", self._config["hidden_size"]]),
            ("last", TensorProto.INT32, [1]),  # The place of the last token.
            ("length", TensorProto.INT32, []),
            ("first_scored", TensorProto.INT64, [1]),  # Counted back from the end, as -1.
        ]
        self.save(
            path, inputs + caches("before"), [("scores", TensorProto.FLOAT, None), *caches("after")]
        )

    def _layer(self, layer: int, states: str, *, is_last: bool) -> str:
        name, keys, values = f"model.layers.{layer}", 2 * layer, 2 * layer + 1
        normal = self._norm(f"{name}.input_layernorm", states)
        attended = self.node(
            "GroupQueryAttention",
            *(self._linear(normal, f"{name}.self_attn.{part}_proj") for part in "qkv"),
            *(f"before{keys}", f"before{values}", "last", "length", *self._turns),
            named=["", f"after{keys}", f"after{values}"],
            num_heads=self._heads,
            kv_num_heads=self._shared_heads,
            do_rotary=1,
            domain=RUNTIME,
        )
        if is_last:  # Only the last tokens' scores are wanted.
            span = ("first_scored", self.integers(WINDOW), self.integers(1))
            attended, states = (self.node("Slice", value, *span) for value in (attended, states))
        states = self.node("Add", states, self._linear(attended, f"{name}.self_attn.o_proj"))
        normal = self._norm(f"{name}.post_attention_layernorm", states)
        gate, wide = (self._linear(normal, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        gated = self.node("Mul", self.node("QuickGelu", gate, alpha=1.0, domain=RUNTIME), wide)
        return self.node("Add", states, self._linear(gated, f"{name}.mlp.down_proj"))

    def _norm(self, name: str, value: str) -> str:
        scale, epsilon = (
            self.constant(self.tensor(name).astype(np.float32)),
            self._config["rms_norm_eps"],
        )
        return self.node("SimplifiedLayerNormalization", value, scale, epsilon=epsilon, axis=-1)

    def _linear(self, value: str, name: str) -> str:
        return self.product_by_token(value, self.tensor(name))
