"""Turns a text into a model's ids. A "[SEP]" in it is text, and no separator.

`tokenizers` takes 280 MB for a vocabulary of 250,000 pieces, and a turn in another language than
English uses three of those. They go to SentencePiece, which made them, and needs far less.
"""

import base64
import contextlib
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

CONVERTED = "pieces.msgpack"
_SPACING = {"Strip", "Replace"}  # What SentencePiece does to spaces of itself.


class _Converted(msgspec.Struct):
    model: bytes
    checksum: int
    templates: dict[str, Any]  # Where the marks go in a text and in a pair.


class Encoded(NamedTuple):
    """A text or a pair, as a graph takes it."""

    ids: Sequence[int]
    type_ids: Sequence[int]


class Tokenizer:
    """Any tokenizer.json."""

    def __init__(self, path: Path, most_tokens: int) -> None:
        import tokenizers

        described = tokenizers.Tokenizer.from_file(path)
        described.padding, described.truncation = None, tokenizers.Truncation(most_tokens)
        self._compiled = described.compile()

    def encode(self, given: str | tuple[str, str]) -> Encoded:
        encoding = self._compiled.encode(given, encode_special_tokens=True)
        return Encoded(encoding.ids, encoding.type_ids)

    def decode(self, ids: Sequence[int]) -> str:
        return self._compiled.decode(ids)


class Pieces:
    """Gives the same ids as the tokenizer.json that it was made from."""

    def __init__(self, processor: Any, templates: dict[str, Any], most_tokens: int) -> None:
        self._processor, self._templates, self._most_tokens = processor, templates, most_tokens

    def encode(self, given: str | tuple[str, str]) -> Encoded:
        """A text or a pair, of which the longer one is cut to fit."""
        texts = [given] if isinstance(given, str) else list(given)
        template = self._templates["single" if len(texts) == 1 else "pair"]
        room = self._most_tokens - (len(template) - len(texts))
        pieces = self._processor.encode(texts, num_threads=1)
        shortest = min(*map(len, pieces), room // 2) if len(pieces) > 1 else 0
        limits = [shortest, room - shortest]
        if len(pieces) == 1 or len(pieces[0]) > len(pieces[1]):
            limits.reverse()
        kept = {name: own[:most] for name, own, most in zip("AB", pieces, limits, strict=False)}
        ids, types = list[int](), list[int]()
        for ((kind, slot),) in map(dict.items, template):
            own = kept[slot["id"]] if kind == "Sequence" else self._marks(slot["id"])
            ids += own
            types += [slot["type_id"]] * len(own)
        return Encoded(ids, types)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._processor.decode(list(ids)))

    def _marks(self, name: str) -> list[int]:
        return list(self._templates["special_tokens"][name]["ids"])


def tokenizer_of(path: Path, most_tokens: int) -> Tokenizer | Pieces:
    """For a tokenizer.json."""
    try:
        kept = msgspec.msgpack.decode(path.with_name(CONVERTED).read_bytes(), type=_Converted)
        is_whole = zlib.crc32(kept.model) == kept.checksum
    except (OSError, msgspec.DecodeError):
        is_whole = False
    if not (converted := kept if is_whole else convert(path)):
        return Tokenizer(path, most_tokens)
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=converted.model)
    return Pieces(processor, converted.templates, most_tokens)


def convert(tokenizer: Path) -> _Converted | None:
    """Keeps a tokenizer as SentencePiece takes it, since converting is slow and large.

    None for one that is of another kind, or does more than SentencePiece would.
    """
    described = json.loads(tokenizer.read_bytes())
    model, normalizer = described["model"], described.get("normalizer") or {}
    steps = normalizer.get("normalizers", [normalizer])
    steps = [step for step in steps if step.get("type") not in _SPACING]
    templates = described.get("post_processor") or {}
    is_plain = [step.get("type") for step in steps] == ["Precompiled"] and "pair" in templates
    if not is_plain or model["type"] != "Unigram":
        return None
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    proto, kinds = ModelProto(), ModelProto.SentencePiece
    proto.normalizer_spec.precompiled_charsmap = base64.b64decode(steps[0]["precompiled_charsmap"])
    marks = {own["id"]: kinds.CONTROL for own in described["added_tokens"] if own["special"]}
    marks[model["unk_id"]] = kinds.UNKNOWN
    for at, (piece, score) in enumerate(model.pop("vocab")):
        proto.pieces.add(piece=piece, score=score, type=marks.get(at, kinds.NORMAL))
    written = proto.SerializeToString()
    converted = _Converted(written, zlib.crc32(written), templates)
    with contextlib.suppress(OSError):  # Then it is converted again at the next load.
        tokenizer.with_name(CONVERTED).write_bytes(msgspec.msgpack.encode(converted))
    return converted
