"""Which small models there are, and where each is kept."""

import hashlib
import os
from pathlib import Path
from typing import Literal

import msgspec

from breezed.config.file import Evidence, cache_root
from breezed.models.builtin.files import is_folder

Job = Literal["ranker", "checker"]

GRAPH, WEIGHTS, VECTORS = "graph.onnx", "graph.weights", "vectors.npy"
PREPARED = (GRAPH, WEIGHTS, VECTORS, "config.json", "tokenizer.json")
# Holds their checksums, and is written last. Its number goes up when the graph is built otherwise.
READY = "ready-1.json"


class Small(msgspec.Struct, frozen=True):
    """A model on the hub, or in a folder of the user's."""

    name: str
    revision: str = "main"
    digest: str = ""  # The SHA-256 of its weights.
    megabytes: int = 0

    @property
    def folder(self) -> Path:
        """Where it is kept once it is prepared."""
        name = self.name.replace("/", "--")
        if is_folder(self.name):  # A path may be longer than a file's name may be.
            name = "folder-" + hashlib.sha256(os.fsencode(self.name)).hexdigest()[:16]
        return root() / f"{name}@{self.revision[:12]}"

    @property
    def is_ready(self) -> bool:
        return (self.folder / READY).exists()


DEFAULTS: dict[Job, Small] = {
    "ranker": Small(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        91,
    ),
    "checker": Small(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        377,
    ),
}


def root() -> Path:
    """The folder of all small models."""
    return cache_root() / "encoders"


def named(name: str) -> Small:
    """A default model is pinned by whichever name it is asked for."""
    return next((m for job, m in DEFAULTS.items() if name in (job, m.name)), Small(name))


def chosen(config: Evidence) -> dict[Job, Small]:
    """The model of each job that is not left to wording."""
    names: dict[Job, str] = {"ranker": config.ranker, "checker": config.checker}
    return {
        job: named(job if name == "auto" else name)
        for job, name in names.items()
        if name != "wording"
    }


def is_offline() -> bool:
    """Whether the user has forbidden requests to the model hub."""
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
