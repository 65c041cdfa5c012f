"""Downloads a small model and builds its graph, once. Run as a module, it is a child process."""

import contextlib
import fcntl
import json
import os
import shutil
from pathlib import Path

import msgspec

from breezed.children.inside import Link
from breezed.errors import BreezedError, Invalid, NotFound, Unavailable
from breezed.models import hub
from breezed.models.builtin.files import is_folder
from breezed.models.small.files import (
    DAMAGED,
    POOLING,
    READY,
    Small,
    checksums,
    is_whole,
    mark_as_damaged,
)


class Progress(msgspec.Struct):
    """The last one is `done`, or has an `error`."""

    text: str = ""
    done: bool = False
    error: str = ""


def prepare(model: Small, tell: hub.Tell) -> None:
    """Nothing is fetched or built if the model is there and whole."""
    folder = model.folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Two commands at once share one download.
            if not is_whole(folder):
                mark_as_damaged(folder)
                _build(model, folder, tell)
    except OSError as error:
        raise Unavailable(
            f"Cannot prepare {model.name} in {folder}: {error.strerror or error}."
            " Check the free disk space, and try again."
        ) from None


def _build(model: Small, folder: Path, tell: hub.Tell) -> None:
    from breezed.models.small import graph, tokens

    source = Path(os.path.expanduser(model.name)) if is_folder(model.name) else folder / "download"
    if not is_folder(model.name):
        _download(model, source, tell)
    tell(f"Preparing {model.name}")
    try:
        graph.build(source, folder, model.head)
        shutil.copyfile(source / "config.json", folder / "config.json")
        if (source / "merges.txt").exists() and not (source / "tokenizer.json").exists():
            (folder / "tokenizer.json").write_text(json.dumps(_roberta_tokenizer(source)))
        else:
            shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
        tokens.convert(folder / "tokenizer.json")
    except OSError:
        raise  # The download is kept for the next try.
    except Exception as error:  # safetensors and onnx have no common base class for a bad file.
        shutil.rmtree(folder / "download", ignore_errors=True)
        raise Invalid(f"{model.name} cannot be used: {error}.") from None
    (folder / READY).write_text(json.dumps(checksums(folder)))
    (folder / DAMAGED).unlink(missing_ok=True)
    shutil.rmtree(folder / "download", ignore_errors=True)


def _download(model: Small, target: Path, tell: hub.Tell) -> None:
    def fetch(name: str, digest: str = "") -> None:
        hub.download(model.name, model.revision, target / name, tell, digest, name)

    fetch("config.json")
    try:
        fetch("tokenizer.json")
    except NotFound:  # An older RoBERTa has these in its place.
        fetch("vocab.json")
        fetch("merges.txt")
    if model.head == "embed":
        with contextlib.suppress(NotFound):
            fetch(POOLING)
    fetch("model.safetensors", model.digest)


def _roberta_tokenizer(source: Path) -> dict[str, object]:
    """The tokenizer.json that a vocabulary and its merges stand for."""
    vocabulary = json.loads((source / "vocab.json").read_bytes())
    merges = (source / "merges.txt").read_text(encoding="utf-8").splitlines()
    merges = [line for line in merges if line and not line.startswith("#version")]
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    marks = {"cls": ["<s>", vocabulary["<s>"]], "sep": ["</s>", vocabulary["</s>"]]}
    return {
        "version": "1.0",
        "added_tokens": [],
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
        "pre_tokenizer": as_bytes,
        "post_processor": as_bytes | {"type": "RobertaProcessing", **marks},
        "decoder": as_bytes,
    }


if __name__ == "__main__":
    link = Link()
    try:
        prepare(link.receive(Small), lambda text: link.send(Progress(text)))
        link.send(Progress(done=True))
    except BreezedError as error:
        link.send(Progress(error=str(error)))
