"""Writes a SmolLM2 as a GGUF file, for llama.cpp. It needs `gguf` and `ml_dtypes`.

python benchmarks/to_gguf.py MODEL_FOLDER OUT.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  It teaches numpy bfloat16.
import numpy as np
from safetensors import safe_open


def write(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_vocabulary(writer, source)
    names, half = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers),
        config["hidden_size"] // heads // 2,
    )
    with safe_open(source / "model.safetensors", framework="numpy") as weights:
        for name in weights.keys():  # noqa: SIM118  It is no dict.
            tensor = weights.get_tensor(name)
            tensor = tensor.astype(np.float16 if tensor.ndim > 1 else np.float32)
            if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, not halves.
                tensor = (
                    tensor.reshape(-1, 2, half, tensor.shape[1])
                    .swapaxes(1, 2)
                    .reshape(tensor.shape)
                )
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


if __name__ == "__main__":
    write(*map(Path, sys.argv[1:]))
