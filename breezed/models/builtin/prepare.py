"""Makes a built-in model ready to be loaded: downloads it and compresses it, once."""

import contextlib
import fcntl
import json
import shutil
import time
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from breezed.models import hub
from breezed.models.builtin import files, second_engine
from breezed.models.builtin.download import download

# Bytes of weights. A smaller model of another kind loses too much in 4 bits.
QUANTISE_ABOVE = 2 * 10**9
# What `graph.py` takes for granted. A model whose config says otherwise is of another kind.
_PLAIN: dict[str, object] = {"hidden_act": "silu", "rope_scaling": None, "attention_bias": False}
_PLAIN |= {"mlp_bias": False, "quantization_config": None}


class Prepared(NamedTuple):
    folder: Path
    is_llama: bool
    is_new: bool


def prepare(model: str, tell: hub.Tell) -> Prepared:
    """Nothing is fetched or built if it is there."""
    source, cache = files.model_folder(model), files.cache_folder(model)
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        _take(lock, tell)
        download(model, tell)
        if not (source / "config.json").exists():
            raise FileNotFoundError(f"{source} holds no config.json")
        config = json.loads((source / "config.json").read_bytes())
        is_llama = _is_a_plain_llama(config, source)
        if not is_llama:
            second_engine.make_importable(tell)
            if sum(path.stat().st_size for path in source.glob("*.safetensors")) <= QUANTISE_ABOVE:
                return Prepared(source, False, False)
        target = cache / ("int8" if is_llama else "q4k")
        mark = target / files.COMPLETE
        made_from = _fingerprint(source) if files.is_folder(model) else ""
        if mark.exists() and mark.read_text() in (made_from, ""):
            return Prepared(target, is_llama, False)
        mark.unlink(missing_ok=True)
        target.mkdir(exist_ok=True)
        doing = f"Compressing {source.name.rpartition('--')[2]}, once"
        if is_llama:
            from breezed.models.builtin import graph

            shutil.rmtree(cache / "q4k", ignore_errors=True)  # An earlier release's.
            graph.build(source, target, config, lambda done: tell(f"{doing}: {done:.0%}"))
        else:
            from breezed.models.builtin import other_kinds

            tell(f"{doing}: this takes a minute or two")
            other_kinds.compress(source, target)
        for path in filter(Path.is_file, target.iterdir()):
            hub.make_durable(path)
        mark.write_text(made_from)
        return Prepared(target, is_llama, True)


def _take(lock: TextIO, tell: hub.Tell) -> None:
    """Two commands at once share one download."""
    while True:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        tell("Waiting for another breezed command, which is fetching this model")
        time.sleep(hub.TELL_SECONDS)


def _fingerprint(source: Path) -> str:
    """Changes when the user puts other weights in their folder."""
    weights = sorted(source.glob("*.safetensors"))
    return repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in weights])


def _is_a_plain_llama(config: dict[str, Any], source: Path) -> bool:
    needed = {"rope_theta", "num_key_value_heads", "eos_token_id"}
    if config.get("model_type") != "llama" or not needed <= config.keys():
        return False
    head_width = config["hidden_size"] // config["num_attention_heads"]
    plain = _PLAIN | {"head_dim": head_width}
    # 64 is `int8.MIXED`. Importing that would load onnx at every start of the model.
    return (
        all(config.get(key, usual) == usual for key, usual in plain.items())
        and head_width % 16 == config["hidden_size"] % 64 == config["intermediate_size"] % 64 == 0
        and any(source.glob("*.safetensors"))
    )
