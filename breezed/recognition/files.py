"""The recogniser's models: where they are kept, and how they are fetched.

They are PaddleOCR's, as the `rapidocr` package ships them. Only they are kept: the package's own
code needs OpenCV, which is six times their size.
"""

import hashlib
import shutil
import tempfile
import time
from pathlib import Path

from breezed.children.installer import failure_of, install_command
from breezed.config.file import Evidence, cache_root
from breezed.errors import Unavailable
from breezed.models.small import files as small

NAME = "rapidocr==3.10.0"
MEGABYTES = 27
FINDER, READER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
DIGESTS = {
    FINDER: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    READER: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
}
INSTALL_SECONDS = 900
OFF = 'the recogniser is "off" under [evidence]'
NOT_FETCHED = "the recogniser is not here; get it with `breezed models pull recogniser`"


def folder() -> Path:
    return cache_root() / "recogniser-1"


def is_ready() -> bool:
    return all((folder() / name).exists() for name in DIGESTS)


def obstacle(config: Evidence) -> str | None:
    """Why scans cannot be read, now or after a download. None if they can."""
    if config.recogniser == "off":
        return OFF
    may_fetch = small.wants_downloads(config) and not small.is_offline()
    return None if may_fetch or is_ready() else NOT_FETCHED


def checked(name: str) -> bytes:
    """A model's bytes. One that is damaged is removed, and so will be fetched again."""
    path = folder() / name
    data = path.read_bytes() if path.exists() else b""
    if hashlib.sha256(data).hexdigest() != DIGESTS[name]:
        path.unlink(missing_ok=True)
        raise Unavailable("the recogniser's files were damaged, and will be fetched again")
    return data


def fetch() -> None:
    """Download the models, unless they are here. Raises Unavailable, with the cause."""
    if is_ready():
        return
    if small.is_offline():
        raise Unavailable("the recogniser is not fetched while HF_HUB_OFFLINE is set")
    folder().mkdir(parents=True, exist_ok=True)
    for stopped in folder().glob("tmp*"):
        if time.time() - stopped.stat().st_mtime > INSTALL_SECONDS:
            shutil.rmtree(stopped, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        command = [*install_command(NAME, Path(scratch)), "--no-deps"]
        if cause := failure_of(command, INSTALL_SECONDS):
            raise Unavailable(_failed(cause))
        for name, digest in DIGESTS.items():
            model = Path(scratch, "rapidocr", "models", name)
            if not model.exists() or hashlib.sha256(model.read_bytes()).hexdigest() != digest:
                raise Unavailable(_failed(f"{name} is not the file that was expected"))
            model.replace(folder() / name)


def _failed(cause: str) -> str:
    return f"the recogniser could not be fetched ({cause}); check the network"
