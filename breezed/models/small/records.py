"""Vectors as they are stored, in int8, and the search among them.

The search is exact, and reads them a block at a time: nothing is kept, so nothing grows with them.
"""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from breezed.evidence.gists import OTHER_LANGUAGE
from breezed.models.small.encoder import Array
from breezed.models.small.wire import DIGEST_BYTES, Stored

MAPPED_BYTES = 1 << 31
BLOCK_BYTES = 1 << 18  # As floats, it still fits a processor's cache.


def of_vectors(vectors: Array, digests: Sequence[bytes]) -> list[bytes]:
    """A record for each, with the digest of its text and with no key yet."""
    records = np.zeros(len(vectors), _layout(vectors.shape[1]))
    records["digest"] = digests
    records["scale"] = np.abs(vectors).max(axis=1) / 127
    records["steps"] = np.rint(vectors / records["scale"][:, None])
    return [record.tobytes() for record in records]


def joined(records: Sequence[bytes], keys: Sequence[int], languages: Sequence[str]) -> bytes:
    """The records in one piece, each under its key and with the language of its text."""
    layout = _layout(len(records[0]) - _layout(0).itemsize)
    together = np.frombuffer(bytearray().join(records), layout)
    together["key"], together["language"] = keys, languages
    return together.tobytes()


def nearest(vector: Array, language: str, stored: Stored, most: int) -> dict[int, float]:
    """The cosines of the nearest keys, the best first. A key may have several vectors."""
    keys, cosines = np.empty(0, np.int64), np.empty(0, np.float32)
    layout, floor = _layout(len(vector)), -1.0
    for block in _blocks(stored):
        records = np.frombuffer(block, layout)
        own = records["steps"].astype(np.float32) @ vector * records["scale"]
        own += OTHER_LANGUAGE * (records["language"] != language[:2].encode())
        own[1:] -= stored.handicap * (records["key"][1:] == records["key"][:-1])
        if (is_near := own > floor).any():
            keys = np.concatenate([keys, records["key"][is_near]])
            cosines = np.concatenate([cosines, own[is_near]])
            order = np.argsort(-cosines, kind="stable")
            best = order[np.sort(np.unique(keys[order], return_index=True)[1])[:most]]
            keys, cosines = keys[best], cosines[best]
            floor = cosines[-1] if len(best) == most else floor
    return dict(zip(keys.tolist(), cosines.tolist(), strict=True))


def _blocks(stored: Stored) -> Iterator[bytearray]:
    address = f"{Path(stored.database).as_uri()}?mode=ro"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as db:
        db.execute(f"PRAGMA mmap_size = {MAPPED_BYTES}")  # A third quicker than reading each page.
        block = bytearray()
        for (records,) in db.execute(stored.query, stored.values):
            block += records
            if len(block) > BLOCK_BYTES:
                yield block
                block = bytearray()
        yield block


def _layout(width: int) -> np.dtype[Any]:
    fields = [("digest", f"V{DIGEST_BYTES}"), ("scale", "<f4"), ("steps", "i1", (width,))]
    return np.dtype([*fields, ("language", "S2"), ("key", "<i8")])
