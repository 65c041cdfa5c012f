"""Builds an int8 ONNX graph from an encoder's published weights, without torch.

A graph is a body (BERT, RoBERTa, XLM-R or DeBERTa) and a head (classify, span or embed). It runs
on one sequence with no padding, so it needs no mask, and a score never depends on what else is
being scored. Its input is the sequence's word vectors: their table is the larger part of a model,
and is mapped from a file of its own, so that only the rows in use take memory.
"""

import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  # It teaches NumPy the bfloat16 that some weights are kept in.
import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from breezed.models.graphs import RUNTIME, Array, Port
from breezed.models.int8 import Int8Graph
from breezed.models.small.files import GRAPH, POOLING, VECTORS, WEIGHTS, Head

LARGE_VOCABULARY = 200_000  # That of a model for many languages. Its table is kept as int8.
ROWS_AT_ONCE = 10_000
_WORDS = "embeddings.word_embeddings.weight"


def build(source: Path, target: Path, head: Head) -> None:
    """Write the graph and the table of words. Raises ValueError for a model of another kind."""
    config = json.loads((source / "config.json").read_text())
    if (source / POOLING).exists():
        config |= json.loads((source / POOLING).read_text())
    body = BODIES.get(config.get("model_type"))
    if body is None or config.get("hidden_act") != "gelu":
        raise ValueError("only BERT, RoBERTa, XLM-R and DeBERTa-v3 models can be used")
    published = safe_open(source / "model.safetensors", framework="numpy")
    with published as weights, (target / WEIGHTS).open("wb") as file:
        network = body(file, weights, config)
        network.write(target / GRAPH, head)
        words = weights.get_tensor(network.prefix + _WORDS)
    is_large = len(words) >= LARGE_VOCABULARY
    np.save(target / VECTORS, _as_int8(words) if is_large else words.astype(np.float16))


def _as_int8(words: Array) -> Array:
    """A table in which each row has a scale of its own."""
    table = np.empty(len(words), [("scale", np.float32, (1,)), ("steps", np.int8, words.shape[1:])])
    for start in range(0, len(words), ROWS_AT_ONCE):
        at = slice(start, start + ROWS_AT_ONCE)
        rows = words[at].astype(np.float32)
        table["scale"][at] = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / 127
        table["steps"][at] = np.rint(rows / table["scale"][at])
    return table


class _Encoder(Int8Graph):
    """The layers and the heads that all kinds share."""

    inputs: tuple[Port, ...] = ()

    def __init__(self, file: BinaryIO, weights: Any, config: dict[str, Any]) -> None:
        super().__init__(file)
        self._weights, self.config = weights, config
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        # Such as "bert.". A model that was published without a head has none.
        names = (name for name in weights.keys() if name.endswith(_WORDS))  # noqa: SIM118
        self.prefix = next(names, _WORDS).removesuffix(_WORDS)

    def embedded(self) -> str:
        raise NotImplementedError

    def scores(self, name: str, states: str) -> tuple[str, str]:
        """How much each token attends to each other one, before the softmax; and the values."""
        raise NotImplementedError

    def classified(self, first: str) -> str:
        raise NotImplementedError

    def write(self, path: Path, head: Head) -> None:
        states = self.norm(f"{self.prefix}embeddings.LayerNorm", self.embedded())
        layers = self.config["num_hidden_layers"]
        reads_first = head == "classify" or self.config.get("pooling_mode_cls_token", False)
        for layer in range(layers):
            only_first = reads_first and layer == layers - 1
            states = self._layer(f"{self.prefix}encoder.layer.{layer}", states, only_first)
        heads = {"classify": self.classified, "span": self._spanned, "embed": self._pooled}
        self.node("Identity", heads[head](states), named=["logits"])
        vectors: Port = ("vectors", TensorProto.FLOAT, ["tokens", self.width])
        self.save(path, [vectors, *self.inputs], [("logits", TensorProto.FLOAT, None)])

    def _spanned(self, states: str) -> str:
        """Each token's score as the start of the answer, and as its end."""
        return self.exact("qa_outputs", states)

    def _pooled(self, states: str) -> str:
        """The mean of the tokens that the last layer gives, scaled to length 1."""
        return self.node("LpNormalization", self.node("ReduceMean", states, axes=[0]), axis=1)

    def _layer(self, name: str, states: str, only_first: bool) -> str:
        scores, values = self.scores(f"{name}.attention.self", states)
        if only_first:  # The head reads only the first token of the last layer.
            scores, states = self.first(scores, axis=1), self.first(states, axis=0)
        mixed = self.node("MatMul", self.node("Softmax", scores, axis=-1), values)
        mixed = self.reshaped(self.node("Transpose", mixed, perm=[1, 0, 2]), -1, self.width)
        attended = self.node("Add", self.linear(f"{name}.attention.output.dense", mixed), states)
        states = self.norm(f"{name}.attention.output.LayerNorm", attended)
        wide = self.node("Gelu", self.linear(f"{name}.intermediate.dense", states), domain=RUNTIME)
        output = self.node("Add", self.linear(f"{name}.output.dense", wide, by_token=True), states)
        return self.norm(f"{name}.output.LayerNorm", output)

    def tensor(self, name: str) -> Array:
        return np.asarray(self._weights.get_tensor(name), np.float32)

    def first(self, value: str, axis: int) -> str:
        return self.node("Slice", value, self.integers(0), self.integers(1), self.integers(axis))

    def by_head(self, value: str, *order: int) -> str:
        """From [tokens, width] to an order of (tokens, heads, the width of a head)."""
        split = self.reshaped(value, -1, self.heads, self.width // self.heads)
        return self.node("Transpose", split, perm=order)

    def norm(self, name: str, value: str) -> str:
        scale, shift = (self.constant(self.tensor(f"{name}.{part}")) for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", value, scale, shift, epsilon=epsilon)

    def exact(self, name: str, value: str) -> str:
        weight, bias = (self.constant(self.tensor(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.node("Gemm", value, weight, bias, transB=1)

    def linear(self, name: str, value: str, factor: float = 1, *, by_token: bool = False) -> str:
        weight, bias = (self.tensor(f"{name}.{part}") * factor for part in ("weight", "bias"))
        if by_token:
            return self.node("Add", self.product_by_token(value, weight), self.constant(bias))
        return self.product(value, weight, bias)


class _Bert(_Encoder):
    inputs: tuple[Port, ...] = (
        ("positions", TensorProto.INT64, ["tokens"]),
        ("types", TensorProto.INT64, ["tokens"]),
    )

    def embedded(self) -> str:
        positions = self.node("Gather", self.constant(self.table("position")), "positions")
        types = self.node("Gather", self.constant(self.table("token_type")), "types")
        return self.node("Sum", "vectors", positions, types)

    def table(self, name: str) -> Array:
        return self.tensor(f"{self.prefix}embeddings.{name}_embeddings.weight")

    def scores(self, name: str, states: str) -> tuple[str, str]:
        scale = 1 / math.sqrt(self.width // self.heads)
        queries = self.by_head(self.linear(f"{name}.query", states, scale), 1, 0, 2)
        keys = self.by_head(self.linear(f"{name}.key", states), 1, 2, 0)
        values = self.by_head(self.linear(f"{name}.value", states), 1, 0, 2)
        return self.node("MatMul", queries, keys), values

    def classified(self, first: str) -> str:
        pooled = self.node("Tanh", self.exact(f"{self.prefix}pooler.dense", first))
        return self.exact("classifier", pooled)


class _Roberta(_Bert):
    """A BERT with one type of token, whose positions start after the padding's. So is XLM-R."""

    inputs = (("positions", TensorProto.INT64, ["tokens"]),)

    def embedded(self) -> str:
        rows = self.table("position")[self.config["pad_token_id"] + 1 :]
        typed = self.constant(rows + self.table("token_type")[0])
        return self.node("Add", "vectors", self.node("Gather", typed, "positions"))

    def classified(self, first: str) -> str:
        pooled = self.node("Tanh", self.exact("classifier.dense", first))
        return self.exact("classifier.out_proj", pooled)


class _Deberta(_Encoder):
    """Its attention adds two terms for the distance between tokens, which falls into buckets.

    `buckets` is the range of those that occur at this length. `distances` has, for each pair of
    tokens, its bucket counted from the start of that range.
    """

    inputs = (
        ("buckets", TensorProto.INT64, ["buckets"]),
        ("distances", TensorProto.INT64, ["heads", "tokens", "tokens"]),
        ("distances_back", TensorProto.INT64, ["heads", "tokens", "tokens"]),
    )

    def __init__(self, file: BinaryIO, weights: Any, config: dict[str, Any]) -> None:
        super().__init__(file, weights, config)
        is_v3 = config.get("share_att_key") and config.get("norm_rel_ebd") == "layer_norm"
        if not is_v3 or config.get("position_biased_input") or config.get("conv_kernel_size"):
            raise ValueError("of DeBERTa, only version 3 can be used")
        table = self.tensor(f"{self.prefix}encoder.rel_embeddings.weight")
        centred = table - table.mean(axis=1, keepdims=True)
        normal = centred / np.sqrt(centred.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        scale, shift = (
            self.tensor(f"{self.prefix}encoder.LayerNorm.{p}") for p in ("weight", "bias")
        )
        self._distances = normal * scale + shift

    def embedded(self) -> str:
        return "vectors"

    def scores(self, name: str, states: str) -> tuple[str, str]:
        scale = 1 / math.sqrt(3 * self.width // self.heads)  # Three terms are added.
        queries = self.by_head(self.linear(f"{name}.query_proj", states, scale), 1, 0, 2)
        keys = self.by_head(self.linear(f"{name}.key_proj", states), 1, 0, 2)
        values = self.by_head(self.linear(f"{name}.value_proj", states), 1, 0, 2)
        content = self.node("FusedMatMul", queries, keys, transB=1, domain=RUNTIME)
        forward = self._by_distance(queries, f"{name}.key_proj", 1, "distances")
        back = self._by_distance(keys, f"{name}.query_proj", scale, "distances_back")
        back = self.node("Transpose", back, perm=[0, 2, 1])
        return self.node("Sum", content, forward, back), values

    def _by_distance(self, tokens: str, projection: str, factor: float, distances: str) -> str:
        """The projected distances depend on no input, so they are worked out here, once."""
        weight, bias = (self.tensor(f"{projection}.{part}") for part in ("weight", "bias"))
        projected = (self._distances @ weight.T + bias) * factor
        by_head = projected.reshape(len(projected), self.heads, -1).transpose(1, 0, 2)
        in_range = self.node("Gather", self.constant(by_head.astype(np.float32)), "buckets", axis=1)
        by_bucket = self.node("FusedMatMul", tokens, in_range, transB=1, domain=RUNTIME)
        return self.node("GatherElements", by_bucket, distances, axis=2)

    def classified(self, first: str) -> str:
        pooled = self.node("Gelu", self.exact("pooler.dense", first), domain=RUNTIME)
        return self.exact("classifier", pooled)


# By `model_type` in a model's config.json.
BODIES: dict[str, type[_Encoder]] = {
    "bert": _Bert,
    "roberta": _Roberta,
    "xlm-roberta": _Roberta,
    "deberta-v2": _Deberta,
}
