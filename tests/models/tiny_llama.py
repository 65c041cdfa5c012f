"""A Llama of random weights that reads bytes, and its scores as the textbook computes them."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, HEADS, SHARED_HEADS, LAYERS, THETA = 64, 4, 2, 2, 10_000
BYTES = [*range(33, 127), *range(161, 173), *range(174, 324)]  # As a byte-level BPE spells them.
SPECIAL = ["<end>", "<turn>"]
TEMPLATE = "{% for m in messages %}<turn>{{ m.role }}: {{ m.content }}<end>{% endfor %}<turn>"


def write(folder):
    chance, narrow = np.random.default_rng(1), WIDTH // HEADS * SHARED_HEADS
    vocabulary = [*SPECIAL, *map(chr, BYTES)]
    shapes = {"model.embed_tokens": (len(vocabulary), WIDTH), "model.norm": (WIDTH,)}
    for layer in (f"model.layers.{n}" for n in range(LAYERS)):
        shapes |= {f"{layer}.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
        shapes |= {f"{layer}.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"}
        shapes |= {f"{layer}.self_attn.{name}_proj": (narrow, WIDTH) for name in "kv"}
        shapes |= {f"{layer}.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    weights = {
        name: chance.normal(len(shape) == 1, 0.15, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    # Then the end of a reply always scores in the middle, and is never drawn.
    weights["model.embed_tokens"][0] = 0
    save_file(
        {f"{name}.weight": value for name, value in weights.items()}, folder / "model.safetensors"
    )
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False) | {
        "special": True
    }
    by_byte = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": True,
        "use_regex": True,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": n, "content": token} | flags for n, token in enumerate(SPECIAL)],
        "pre_tokenizer": by_byte,
        "decoder": by_byte,
        "model": {
            "type": "BPE",
            "vocab": {token: n for n, token in enumerate(vocabulary)},
            "merges": [],
        },
    }
    config = {"model_type": "llama", "rope_theta": THETA, "rms_norm_eps": 1e-5, "eos_token_id": 0}
    config |= {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": LAYERS}
    config |= {"num_attention_heads": HEADS, "num_key_value_heads": SHARED_HEADS}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    return weights


def scores(weights, tokens):
    count, head = len(tokens), WIDTH // HEADS
    angles = np.outer(np.arange(count), THETA ** -(np.arange(0, head, 2) / head))

    def norm(name, x):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weights[name]

    def by_head(name, x):
        split = (x @ weights[name].T).reshape(count, -1, head).swapaxes(0, 1)
        return split.repeat(HEADS // len(split), axis=0)

    def turned(x):
        (a, b), cos, sin = np.split(x, 2, -1), np.cos(angles), np.sin(angles)
        return np.concatenate([a * cos - b * sin, b * cos + a * sin], -1)

    states = weights["model.embed_tokens"][tokens]
    for layer in (f"model.layers.{n}" for n in range(LAYERS)):
        x = norm(f"{layer}.input_layernorm", states)
        q, k, v = (by_head(f"{layer}.self_attn.{name}_proj", x) for name in "qkv")
        shares = np.tril(np.exp(turned(q) @ turned(k).swapaxes(1, 2) / head**0.5))
        mixed = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, WIDTH)
        states = states + mixed @ weights[f"{layer}.self_attn.o_proj"].T
        x = norm(f"{layer}.post_attention_layernorm", states)
        gate, up = (x @ weights[f"{layer}.mlp.{name}_proj"].T for name in ("gate", "up"))
        states = states + gate / (1 + np.exp(-gate)) * up @ weights[f"{layer}.mlp.down_proj"].T
    return weights["model.embed_tokens"] @ norm("model.norm", states[-1])
