"""How often the citation check flags a real sentence with one number, date, name or negation
changed.

python -m benchmarks.mutations DOCUMENTS.jsonl.gz [--at-least 0.95]

Each line of the file has an English `text`. Half of the new values come from elsewhere in the same
source.
"""

import argparse
import gzip
import json
import random
import re
import sys
from collections import defaultdict
from statistics import mean

from breezed.text.sentences import split_sentences
from breezed_protocol.parts import Source
from tests.checking.offline import check

DOCUMENTS = 500
_DATES = "January February March April June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
KINDS = {
    "number": (r"(?<![\w.,])\d{1,4}(?![\w]|[.,]\d)", [str(n) for n in range(2, 2030, 7)]),
    "date": (rf"\b(?:{'|'.join(_DATES)})\b", _DATES),
    "weekday": (rf"\b(?:{'|'.join(_DAYS)})\b", _DAYS),
    "name": (
        r"(?<=[a-z] )(?![A-Z]\w+day)[A-Z][a-z]{3,}\b",
        ["Okafor", "Lindqvist", "Valparaiso", "Nakamura"],
    ),
}


def mutations(sentence: str, source: str, rng: random.Random) -> dict[str, str]:
    changed = {}
    for kind, (pattern, strangers) in KINDS.items():
        if found := list(re.finditer(pattern, sentence)):
            pool = re.findall(pattern, source) if rng.random() < 0.5 else []
            values = [v for v in pool if v not in sentence] or [
                v for v in strangers if v not in sentence
            ]
            at = rng.choice(found)
            changed[kind] = sentence[: at.start()] + rng.choice(values) + sentence[at.end() :]
    if " not " in sentence:
        changed["negation dropped"] = sentence.replace(" not ", " ", 1)
    elif verb := re.search(r" (?:is|was|are|were|has|have|will|can) ", sentence):
        changed["negation added"] = f"{sentence[: verb.end()]}not {sentence[verb.end() :]}"
    return changed


def is_supported(claim: str, source: Source) -> bool:
    found = check(f"{claim[:-1]} [1].", [source], add=False)
    return {citation.verdict for citation in found.citations} == {"supported"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents")
    parser.add_argument("--at-least", type=float, default=0)
    options, rng = parser.parse_args(), random.Random(1)
    with gzip.open(options.documents, "rt", encoding="utf-8") as lines:
        texts = [text for line in lines if " the " in (text := json.loads(line)["text"][:2000])]
    flagged, unchanged, uncited = defaultdict(list), [], []
    for text in rng.sample(texts, min(DOCUMENTS, len(texts))):
        source = Source(1, "Page", "", [text])
        sentences = [
            sentence.strip() for line in text.split("\n") for sentence in split_sentences(line)
        ]
        usable = [
            sentence
            for sentence in sentences
            if 60 < len(sentence) < 300 and sentence.endswith(".")
        ]
        for sentence in rng.sample(usable, min(2, len(usable))):
            unchanged.append(is_supported(sentence, source))
            for kind, claim in mutations(sentence, text, rng).items():
                flagged[kind].append(not is_supported(claim, source))
                uncited.append(bool(check(claim, [source]).doubts))
    for kind, results in sorted(flagged.items()):
        print(f"{kind}: {mean(results):.3f} of {len(results)} flagged")
    everything = [result for results in flagged.values() for result in results]
    print(
        f"all: {mean(everything):.3f} of {len(everything)} flagged; unchanged:"
        f" {mean(unchanged):.3f} supported"
    )
    print(f"with no marker: {mean(uncited):.3f} flagged")
    return int(min(mean(everything), mean(uncited)) < options.at_least)


if __name__ == "__main__":
    sys.exit(main())
