"""Fetches a built-in model's files, once."""

import contextlib
import json

from breezed.errors import NotFound
from breezed.models import hub
from breezed.models.builtin import files

REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
OPTIONAL = ("generation_config.json", "special_tokens_map.json", "chat_template.jinja")
SHARD_LIST = "model.safetensors.index.json"


def download(model: str, tell: hub.Tell) -> None:
    """Nothing is requested for a model that is there, or that is a folder of the user's."""
    folder = files.cache_folder(model)
    if files.is_folder(model) or (folder / files.COMPLETE).exists():
        return

    def fetch(name: str) -> None:
        hub.download(model, "main", folder / name, tell)

    size = f" ({files.OFFERED[model]})" if model in files.OFFERED else ""
    tell(f"Downloading {model}{size} from huggingface.co, once")
    for name in REQUIRED:
        fetch(name)
    for name in OPTIONAL:
        with contextlib.suppress(NotFound):
            fetch(name)
    try:
        fetch("model.safetensors")
    except NotFound:
        fetch(SHARD_LIST)
        shards = json.loads((folder / SHARD_LIST).read_text())["weight_map"].values()
        for shard in sorted({name.rpartition("/")[2] for name in shards}):
            fetch(shard)
    (folder / files.COMPLETE).touch()
