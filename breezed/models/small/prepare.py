"""Downloads a small model and builds its graph, once. Run as a module, it is a child process."""

import fcntl
import json
import os
import shutil
import zlib
from pathlib import Path

import msgspec

from breezed.children.inside import Link
from breezed.errors import BreezedError, Invalid, Unavailable
from breezed.models import hub
from breezed.models.builtin.files import is_folder
from breezed.models.small.files import PREPARED, READY, Small

CHUNK_BYTES = 1 << 20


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
                (folder / READY).unlink(missing_ok=True)
                _build(model, folder, tell)
    except OSError as error:
        raise Unavailable(
            f"Cannot prepare {model.name} in {folder}: {error.strerror or error}."
            " Check the free disk space, and try again."
        ) from None


def is_whole(folder: Path) -> bool:
    """Whether its files are as they were when it was prepared."""
    try:
        return bool(json.loads((folder / READY).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def _build(model: Small, folder: Path, tell: hub.Tell) -> None:
    from breezed.models.small import graph

    source = Path(os.path.expanduser(model.name)) if is_folder(model.name) else folder / "download"
    if not is_folder(model.name):
        for name, digest in (
            ("config.json", ""),
            ("tokenizer.json", ""),
            ("model.safetensors", model.digest),
        ):
            hub.download(model.name, model.revision, source / name, tell, digest)
    tell(f"Preparing {model.name}")
    try:
        graph.build(source, folder)
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(source / name, folder / name)
    except OSError:
        raise  # The download is kept for the next try.
    except Exception as error:  # safetensors and onnx have no common base class for a bad file.
        shutil.rmtree(folder / "download", ignore_errors=True)
        raise Invalid(f"{model.name} cannot be used: {error}.") from None
    (folder / READY).write_text(json.dumps(_checksums(folder)))
    shutil.rmtree(folder / "download", ignore_errors=True)


def _checksums(folder: Path) -> dict[str, int]:
    sums = dict.fromkeys(PREPARED, 0)
    for name in PREPARED:
        with (folder / name).open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                sums[name] = zlib.crc32(chunk, sums[name])
    return sums


if __name__ == "__main__":
    link = Link()
    try:
        prepare(link.receive(Small), lambda text: link.send(Progress(text)))
        link.send(Progress(done=True))
    except BreezedError as error:
        link.send(Progress(error=str(error)))
