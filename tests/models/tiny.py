"""A model hub on loopback, with an encoder of a few thousand random weights."""

import json

import numpy as np
from safetensors.numpy import load, save
from tokenizers import Tokenizer, models, pre_tokenizers

from tests.world import DROP, Answer

WIDTH = 64
VOCABULARY = ["[UNK]", "the", "lighthouse", "tall"]


def files(labels, bias):
    """A BERT that gives every pair the logits `bias`."""
    chance, layer = np.random.default_rng(1), "bert.encoder.layer.0"
    dense = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
    dense += [f"{layer}.{name}.dense" for name in ("attention.output", "intermediate", "output")]
    norms = ["bert.embeddings", f"{layer}.attention.output", f"{layer}.output"]
    shapes = {
        f"bert.embeddings.{name}_embeddings.weight": (512, WIDTH)
        for name in ("word", "position", "token_type")
    }
    shapes |= {f"{name}.weight": (WIDTH, WIDTH) for name in [*dense, "bert.pooler.dense"]}
    shapes |= {f"{name}.bias": (WIDTH,) for name in [*dense, "bert.pooler.dense"]}
    shapes |= {
        f"{name}.LayerNorm.{part}": (WIDTH,) for name in norms for part in ("weight", "bias")
    }
    weights = {name: chance.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    weights["classifier.weight"] = np.zeros((len(labels), WIDTH), np.float32)
    weights["classifier.bias"] = np.array(bias, np.float32)
    tokenizer = Tokenizer(
        models.WordPiece({word: n for n, word in enumerate(VOCABULARY)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "layer_norm_eps": 1e-12,
    }
    config |= {
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "id2label": dict(enumerate(labels)),
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": save(weights),
    }


def reader(*answers):
    """A BERT that picks the first of these answers that a passage has, whatever is asked."""
    ends = [(answer.split()[0], answer.split()[-1]) for answer in answers]
    vocabulary = ["[UNK]", "[CLS]", *dict.fromkeys(" ".join(answers).split())]
    content = files([], [])
    weights = load(content["model.safetensors"])
    for name, value in weights.items():  # Each token then keeps its embedding.
        weights[name] = value / 1000 + name.endswith("LayerNorm.weight")
    words = weights["bert.embeddings.word_embeddings.weight"]
    words[:, 2], words[1, :2] = 1, 0.3  # With nothing to pick, "no answer" wins.
    for place, (first, last) in enumerate(ends):
        words[vocabulary.index(first), 0] = words[vocabulary.index(last), 1] = 9 / (1 + place)
    weights["qa_outputs.weight"] = 3 * np.eye(2, WIDTH, dtype=np.float32)
    weights["qa_outputs.bias"] = np.zeros(2, np.float32)
    numbers = {word: n for n, word in enumerate(vocabulary)}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    marks = {"type": "BertProcessing", "sep": ["[UNK]", 0], "cls": ["[CLS]", 1]}
    described = json.loads(tokenizer.to_str()) | {"post_processor": marks}
    weights = {name: value for name, value in weights.items() if "classifier" not in name}
    changed = {"tokenizer.json": json.dumps(described).encode(), "model.safetensors": save(weights)}
    return content | changed


def embedder(*groups):
    """A BERT to which the words of each group mean the same, and all other words nothing."""
    vocabulary = ["[UNK]", *" ".join(groups).split()]
    content = files([], [])
    weights = {
        name: np.zeros_like(value) + name.endswith("LayerNorm.weight")
        for name, value in load(content["model.safetensors"]).items()
        if "classifier" not in name
    }
    for name in ("intermediate.dense", "output.LayerNorm"):  # So that no vector is all zeros.
        weights[f"bert.encoder.layer.0.{name}.bias"][-1] = 0.01
    for place, group in enumerate(groups):
        for word in group.split():
            weights["bert.embeddings.word_embeddings.weight"][vocabulary.index(word), place] = 1
    numbers = {word: n for n, word in enumerate(vocabulary)}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    changed = {"tokenizer.json": tokenizer.to_str().encode(), "model.safetensors": save(weights)}
    return content | changed


def publish(world, name, content, drops=0):
    """The line breaks after each further quarter of the weights, `drops` times."""
    left = [drops]

    def serving(data):
        def respond(seen):
            start = int(seen.headers.get("range", "bytes=0-")[6:-1])
            body = [data[start:]]
            if len(data) > 10_000 and left[0]:
                left[0], body = left[0] - 1, [data[start : start + len(data) // 4], 0.05, DROP]
            return Answer(body, 206 if start else 200)

        return respond

    world.routes |= {
        f"/{name}/resolve/main/{file}": serving(data) for file, data in content.items()
    }
