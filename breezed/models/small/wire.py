"""What the daemon and the encoders' process exchange."""

import msgspec


class Request(msgspec.Struct):
    folder: str
    pairs: list[tuple[str, str]]  # With none, the model is only loaded.


class Scores(msgspec.Struct):
    labels: list[str] = []
    logits: list[list[float]] = []  # For each pair, one for each label.
    is_damaged: bool = False
