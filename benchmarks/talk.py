"""How often a checked text's talk gets a mark, and how often a real claim gets none.

python -m benchmarks.talk CLAIMS.jsonl.gz [MORE.jsonl.gz]

Each line has a `claim`. talk.txt has the talk, which is model-written. Each sentence is taken to
cite nothing and to be in no source, which is when it can be passed over.
"""

import sys
from pathlib import Path

from benchmarks.sets import rows_of
from breezed.checking import stating
from breezed.checking.claims import claims
from breezed.checking.stating_examples import EXAMPLES
from breezed.models.small.encoder import Encoder
from breezed.models.small.files import JOBS, THREADS
from breezed.models.small.matching import matches


def passed_over(texts: list[str], encoder: Encoder) -> tuple[list[str], list[str]]:
    """Those that get no mark by their form, and those that get none by their meaning."""
    by_form, likely = [], []
    for text in texts:
        stated = [(own, stating.by_form(own)) for own in claims(text)]
        forms = {form for _, form in stated}
        if not forms & {"yes", "likely"}:
            by_form.append(text)
        elif "yes" not in forms:
            likely.append(text)
    rows = matches(encoder, likely, EXAMPLES)
    return by_form, [
        own for own, row in zip(likely, rows, strict=True) if row["talk"] >= stating.SURE
    ]


def main() -> None:
    encoder = Encoder(JOBS["embedder"].default.folder, THREADS)
    sets = {"talk": Path(__file__).with_name("talk.txt").read_text().splitlines()}
    for path in sys.argv[1:]:
        sets[Path(path).name] = list(dict.fromkeys(row["claim"] for row in rows_of(path)))
    for name, texts in sets.items():
        by_form, by_meaning = passed_over(texts, encoder)
        print(f"{name}: of {len(texts)}, {len(by_form)} by form and {len(by_meaning)} by meaning")
        for text in [] if name == "talk" else by_form + by_meaning:
            print("   ", text[:120])


if __name__ == "__main__":
    main()
