"""How often a message gets the Intent that it should, with the embedder and by wording alone.

python -m benchmarks.intents [--rows odd|even|all] [FILE]

FILE has the form of tests/turn/messages.txt. Run `breezed models pull embedder` first.
"""

import argparse
from pathlib import Path

from tests.turn.messages import ROWS, Embedder, faults, rows_of

SLICES = {"odd": slice(0, None, 2), "even": slice(1, None, 2), "all": slice(None)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--rows", choices=SLICES, default="all")
    options = parser.parse_args()
    rows = (rows_of(options.file) if options.file else ROWS)[SLICES[options.rows]]
    for name, embedder in (("by wording", None), ("with the embedder", Embedder())):
        found = [(row, faults(row, embedder)) for row in rows]
        groups = {
            "right in English": [not own for row, own in found if row.is_english],
            "right in other languages": [not own for row, own in found if not row.is_english],
            "private, and may be sent": [
                "leaves" in own for r, own in found if "private" in r.traits
            ],
            "plain, and held back": ["held" in own for row, own in found if "plain" in row.traits],
            "own text, and missed": [
                "shown" in own for row, own in found if row.kind == "own-text"
            ],
        }
        print(f"{name}:", "; ".join(f"{k} {sum(own)} of {len(own)}" for k, own in groups.items()))
        for row, own in found:
            if own:
                print(f"  {' '.join(sorted(own)):20}{row.kind:10}{row.message!r}")


if __name__ == "__main__":
    main()
