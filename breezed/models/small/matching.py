"""Sorts texts into groups that are known only by examples, with any embedder.

The nearest example is most often one on the same subject, and not one with the same purpose. So a
kernel ridge regression is fitted to the examples, which learns what tells the groups apart.
"""

import contextlib
import hashlib
import json
from collections.abc import Sequence

import numpy as np

from breezed.models.small.encoder import Array, Encoder

# Leaving out each example in turn, half or three times either value scores about the same.
SHARPNESS = 2.0  # How quickly likeness falls with the angle between two vectors.
RIDGE = 0.1


def matches(
    encoder: Encoder, texts: Sequence[str], examples: dict[str, list[str]]
) -> list[dict[str, float]]:
    """Each text's score for each group: about 1 for its own, and about 0 for the others."""
    if (as_json := json.dumps(examples)) not in encoder.fitted:
        encoder.fitted[as_json] = _fitted(encoder, as_json)
    known, weights = encoder.fitted[as_json]
    scores = _likeness(encoder.vectors(texts), known) @ weights
    return [dict(zip(examples, row.tolist(), strict=True)) for row in scores]


def _fitted(encoder: Encoder, as_json: str) -> tuple[Array, Array]:
    """The examples' vectors, and what each example adds to each group's score."""
    groups = list(json.loads(as_json).values())
    # Embedding them takes over a second, and this process is started anew after each pause.
    kept = encoder.folder / f"examples-{hashlib.sha256(as_json.encode()).hexdigest()[:16]}.npy"
    try:
        known = np.load(kept)
    except (OSError, ValueError, EOFError):
        known = encoder.vectors([text for group in groups for text in group])
        with contextlib.suppress(OSError):
            np.save(kept, known)
    wanted = np.repeat(np.eye(len(groups)), [len(group) for group in groups], axis=0)
    return known, np.linalg.solve(_likeness(known, known) + RIDGE * np.eye(len(known)), wanted)


def _likeness(some: Array, others: Array) -> Array:
    return np.asarray(np.exp(SHARPNESS * (some @ others.T - 1)))
