"""Which model is the default, and where models are kept."""

import contextlib
import os
import re
from pathlib import Path

from breezed.config.file import cache_root
from breezed.models.base import ModelError

SIZES = {"1.7B": "3.4 GB", "360M": "0.7 GB", "135M": "0.3 GB"}
OFFERED = {f"HuggingFaceTB/SmolLM2-{size}-Instruct": download for size, download in SIZES.items()}
LARGE_MODEL_MEMORY = 6 * 10**9  # The 1.7B model and the small ones take about 3.3 GB together.
COMPLETE = (
    "complete"  # A file that marks a finished download, so that later starts need no network.
)
WINDOW = 4096  # The models allow more, but a processor reads a longer prompt too slowly.
GRAPH, WEIGHTS, VECTORS = "graph.onnx", "weights", "vectors.npy"


def default_model() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with contextlib.suppress(OSError, ValueError):  # A container may have less than the machine.
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return list(OFFERED)[0 if memory >= LARGE_MODEL_MEMORY else 1]


def is_folder(model: str) -> bool:
    """Whether it names a folder, and not a model on the hub."""
    return model.startswith(("/", "~", "."))


def cache_folder(model: str) -> Path:
    if not is_folder(model) and not re.fullmatch(r"[\w.-]+/[\w.-]+", model):
        raise ModelError(
            f"builtin/{model} is neither ORG/NAME on the model hub nor a path that starts"
            " with / or ~."
        )
    name = model.replace("/", "--") if "/" in model else f"{model}--"  # `..` must not lead out.
    return cache_root() / "models" / name


def is_here(model: str) -> bool:
    """Whether it can be loaded with no download."""
    return is_folder(model) or (cache_folder(model) / COMPLETE).exists()


def is_missing(key: str) -> bool:
    """Whether a call to this model would begin with its download."""
    return key.startswith("builtin/") and not is_here(key.removeprefix("builtin/"))


def is_weak(key: str) -> bool:
    """Whether it is one of the two that are only better than nothing."""
    return key.removeprefix("builtin/") in list(OFFERED)[1:]


def model_folder(model: str) -> Path:
    """Where its weights are."""
    return Path(os.path.expanduser(model)) if is_folder(model) else cache_folder(model)
