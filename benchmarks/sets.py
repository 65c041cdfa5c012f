"""Reads an evaluation set."""

import gzip
import json
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def rows_of(path: str | Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
