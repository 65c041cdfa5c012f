"""Fits the weights of `breezed/checking/weighing.py`, and cross-validates them.

python -m benchmarks.checker CLAIMS.jsonl.gz

Each line has a `claim`, its `source`, its `set`, whether it is `supported`, and perhaps the
sentence `before`. Each set and label weighs the same. Run `breezed models pull` first.
"""

import argparse
from collections import Counter
from statistics import mean
from unittest import mock

import numpy as np
import trio

from benchmarks.findings import InProcess
from benchmarks.sets import rows_of
from breezed.checking import weighing
from breezed.checking.checker import ByEntailment
from breezed.checking.citations import marks_of
from breezed.checking.claims import claims
from breezed.checking.reading import Reading
from breezed_protocol.parts import Source

FOLDS, ROUNDS, STEPS, PENALTY = 5, 5, 25, 0.1


class EnglishChecker(InProcess):
    """It stands in the place of every model."""

    is_ready = True

    def __init__(self) -> None:
        super().__init__("checker")
        self.multilingual = self

    def prepare(self) -> None:
        pass

    async def nearness(self, text: str, others: list[str]) -> None:
        return None


async def judge(row: dict, checker: ByEntailment) -> None:
    """Adds whether it `passes`, and what its verdict was `weighed` from, if it was."""
    readings = {1: Reading(Source(1, "Source", "", row["source"].split("\n")))}
    text = f"{row.get('before', '')} {row['claim'].rstrip('. ')} [1]."
    with mock.patch.object(weighing, "margin", wraps=weighing.margin) as margin:
        cited = [claim for claim in claims(text) if claim.cites]
        found = [own for claim in cited for own in await marks_of(claim, readings, checker)]
    row["passes"] = {own.citation.verdict for own in found} == {"supported"}
    row["weighed"] = margin.call_args.args if margin.call_count == len(found) == 1 else None


def group(row: dict) -> tuple[str, bool]:
    return row["set"], row["supported"]


def fitted(rows: list[dict]) -> weighing.Signals:
    """Logistic regression, by Newton's method."""
    sizes = Counter(map(group, rows))
    weighed = [row for row in rows if row["weighed"]]
    x = np.array([weighing.signals(*row["weighed"]) for row in weighed])
    y = np.array([row["supported"] for row in weighed], float)
    counts = np.array([len(rows) / len(sizes) / sizes[group(row)] for row in weighed])
    weights = np.zeros(x.shape[1])
    for _ in range(STEPS):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * counts * p * (1 - p)) @ x + PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (counts * (y - p)) - PENALTY * weights)
    return weighing.Signals(*weights.round(2).tolist())


def cross_validated(rows: list[dict]) -> dict[tuple[str, bool], float]:
    """The share of each group that is judged rightly by weights that never saw it."""
    right: dict[tuple[str, bool], list[bool]] = {}
    for seed in range(ROUNDS):
        folds = np.random.default_rng(seed).permutation(len(rows)) % FOLDS
        for fold in range(FOLDS):
            weights = fitted([row for row, own in zip(rows, folds, strict=True) if own != fold])
            for row in (row for row, own in zip(rows, folds, strict=True) if own == fold):
                weighed = row["weighed"]
                with mock.patch.object(weighing, "WEIGHTS", weights):
                    passes = weighing.margin(*weighed) > 0 if weighed else row["passes"]
                right.setdefault(group(row), []).append(passes == row["supported"])
    return {key: mean(results) for key, results in sorted(right.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims")
    rows = rows_of(parser.parse_args().claims)
    model = EnglishChecker()
    for row in rows:
        trio.run(judge, row, ByEntailment(model, model))
    print(fitted(rows))
    shares = cross_validated(rows)
    for (name, is_supported), share in shares.items():
        print(f"  {name}, {'supported' if is_supported else 'unsupported'}: {share:.3f}")
    print(f"cross-validated: {mean(shares.values()):.3f}")


if __name__ == "__main__":
    main()
