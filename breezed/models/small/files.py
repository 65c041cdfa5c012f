"""Which small models there are, and where each is kept."""

import contextlib
import hashlib
import json
import os
import zlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from breezed.config.file import Evidence, cache_root
from breezed.models.builtin.files import is_folder

Job = Literal[
    "ranker", "checker", "reader", "embedder", "multilingual_ranker", "multilingual_checker"
]
# What a graph gives: scores for a pair of texts, scores for where an answer starts and ends in a
# passage, or a vector for a text.
Head = Literal["classify", "span", "embed"]

GRAPH, WEIGHTS, VECTORS = "graph.onnx", "graph.weights", "vectors.npy"
POOLING = "1_Pooling/config.json"  # Says whether an embedder takes its first token, or the mean.
PREPARED = (GRAPH, WEIGHTS, VECTORS, "config.json", "tokenizer.json")
# Holds their checksums, and is written last. Its number goes up when the graph is built otherwise.
READY = "ready-1.json"
DAMAGED = "damaged"  # What that file is renamed to when they no longer fit.
CHUNK_BYTES = 1 << 20
NO_MODEL = ("wording", "off")
THREADS = min(4, os.cpu_count() or 1)  # More would compete with the model that is answering.


class Small(msgspec.Struct, frozen=True):
    """A model on the hub, or in a folder of the user's."""

    name: str
    head: Head = "classify"
    revision: str = "main"
    digest: str = ""  # The SHA-256 of its weights.
    megabytes: int = 0

    @property
    def folder(self) -> Path:
        """Where it is kept once it is prepared."""
        name = self.name.replace("/", "--")
        if is_folder(self.name):  # A path may be longer than a file's name may be.
            name = "folder-" + hashlib.sha256(os.fsencode(self.name)).hexdigest()[:16]
        head = "" if self.head == "classify" else f"+{self.head}"
        return root() / f"{name}@{self.revision[:12]}{head}"

    @property
    def is_ready(self) -> bool:
        return (self.folder / READY).exists()

    @property
    def was_damaged(self) -> bool:
        """Whether it was ready once, and has to be fetched again."""
        return not self.is_ready and (self.folder / DAMAGED).exists()


class Row(NamedTuple):
    """A job of the small models. Its key under `[evidence]` has the job's name."""

    default: Small
    purpose: str  # Completes "a small model that ...".
    at_once: bool  # It is fetched with the first answer from sources. Else when it is first needed.


JOBS: dict[Job, Row] = {
    "ranker": Row(
        Small(
            "cross-encoder/ms-marco-MiniLM-L6-v2",
            "classify",
            "233902d25c440f23af6f7d6e94d2946bac0bee0a",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
            91,
        ),
        "ranks passages",
        at_once=True,
    ),
    "checker": Row(
        Small(
            "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
            "classify",
            "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
            377,
        ),
        "checks sentences",
        at_once=True,
    ),
    "reader": Row(
        Small(
            "deepset/tinyroberta-squad2",
            "span",
            "12b287c9df677e28b07f0a023850dba68c997dbf",
            "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
            328,
        ),
        "finds the words that answer a question",
        at_once=True,
    ),
    "embedder": Row(
        Small(
            "ibm-granite/granite-embedding-107m-multilingual",
            "embed",
            "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
            "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
            223,
        ),
        "finds by meaning and understands other languages",
        at_once=False,
    ),
    "multilingual_ranker": Row(
        Small(
            "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
            "classify",
            "1427fd652930e4ba29e8149678df786c240d8825",
            "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
            488,
        ),
        "ranks passages in other languages",
        at_once=False,
    ),
    "multilingual_checker": Row(
        Small(
            "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
            "classify",
            "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
            "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
            574,
        ),
        "checks sentences in other languages",
        at_once=False,
    ),
}
# The job that takes over from an English one in any other language.
MULTILINGUAL: dict[Job, Job] = {"ranker": "multilingual_ranker", "checker": "multilingual_checker"}


def root() -> Path:
    """The folder of all small models."""
    return cache_root() / "encoders"


def for_job(job: Job, name: str) -> Small:
    """The model of this name, with the job's head. The job's default one is pinned."""
    default = JOBS[job].default
    return default if name in ("auto", default.name) else Small(name, default.head)


@lru_cache(maxsize=1)  # Every step of every turn asks.
def chosen(config: Evidence) -> Mapping[Job, Small]:
    """The model of each job that is not turned off.

    An English one takes its "auto" twin along, and the ranker the reader, which needs its scores.
    """
    names: dict[Job, str] = {job: getattr(config, job) for job in JOBS}
    for english, other in MULTILINGUAL.items():
        if names[english] in NO_MODEL and names[other] == "auto":
            names[other] = "off"
    if names["ranker"] in NO_MODEL:
        names["reader"] = "off"
    return {job: for_job(job, name) for job, name in names.items() if name not in NO_MODEL}


def wants_downloads(config: Evidence) -> bool:
    """Whether a model that is left at "auto" may be downloaded unasked.

    Whoever turned off all of those that come at once wants no download, and need not say so again
    for each model that a later release adds.
    """
    return any(JOBS[job].at_once for job in chosen(config))


def may_fetch(job: Job, config: Evidence) -> bool:
    """Whether a job's model may be downloaded unasked."""
    return wants_downloads(config) or getattr(config, job) != "auto"


def is_offline() -> bool:
    """Whether the user has forbidden requests to the model hub."""
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")


def is_whole(folder: Path) -> bool:
    """Whether its files are as they were when it was prepared."""
    try:
        return bool(json.loads((folder / READY).read_bytes()) == checksums(folder))
    except (OSError, ValueError):
        return False


def mark_as_damaged(folder: Path) -> None:
    """It is no longer ready. One that never was stays as it is."""
    with contextlib.suppress(FileNotFoundError):
        (folder / READY).replace(folder / DAMAGED)


def checksums(folder: Path) -> dict[str, int]:
    """Of the files of a prepared model."""
    sums = dict.fromkeys(PREPARED, 0)
    for name in PREPARED:
        with (folder / name).open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                sums[name] = zlib.crc32(chunk, sums[name])
    return sums
