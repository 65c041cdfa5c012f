"""How often the citation check flags a real sentence with one number, date, name or negation
changed, and how often its suggestion is the real sentence again.

python -m benchmarks.mutations DOCUMENTS.jsonl.gz [--at-least 0.95] [--models]

Each line of the file has an English `text`. Half of the new values come from elsewhere in the same
source.
"""

import argparse
import random
import re
import sys
from collections import Counter, defaultdict
from statistics import mean

import trio

from benchmarks.sets import rows_of
from breezed.checking.checker import ByEntailment, ByWording, Checker
from breezed.checking.citations import marks_of
from breezed.checking.claims import claims
from breezed.checking.corrections import Corrector
from breezed.checking.reading import Reading
from breezed.text.sentences import split_sentences
from breezed_protocol.parts import Citation, Source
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


def checked(claim: str, reading: Reading, checker: Checker) -> tuple[bool, str | None]:
    """Whether it is supported, and the claim with its suggestions, if it gets any."""

    async def run() -> list[Citation]:
        found, corrector = [], Corrector({1: reading}, checker)
        for own in claims(f"{claim[:-1]} [1]."):
            marks = await marks_of(own, corrector.readings, checker, add=False)
            await corrector.swap(own, marks)
            found += [mark.citation for mark in marks]
        return found

    citations, mended = trio.run(run), claim
    for citation in citations:
        mended = mended.replace(citation.claim, citation.suggestion or citation.claim)
    is_supported = {citation.verdict for citation in citations} == {"supported"}
    return is_supported, mended if any(own.suggestion for own in citations) else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents")
    parser.add_argument("--at-least", type=float, default=0)
    parser.add_argument("--restored-at-least", type=float, default=0)
    parser.add_argument("--models", action="store_true", help="with the English checker")
    parser.add_argument("--documents", type=int, default=DOCUMENTS, dest="count")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, checker = random.Random(options.seed), ByWording()
    if options.models:
        from benchmarks.checker import EnglishChecker

        checker = ByEntailment(model := EnglishChecker(), model)
    suggested, needless = defaultdict(Counter), 0
    texts = [text for row in rows_of(options.documents) if " the " in (text := row["text"][:2000])]
    flagged, unchanged, uncited = defaultdict(list), [], []
    for text in rng.sample(texts, min(options.count, len(texts))):
        source = Source(1, "Page", "", [text])
        reading = Reading(source)
        sentences = [
            sentence.strip() for line in text.split("\n") for sentence in split_sentences(line)
        ]
        usable = [
            sentence
            for sentence in sentences
            if 60 < len(sentence) < 300 and sentence.endswith(".")
        ]
        for sentence in rng.sample(usable, min(2, len(usable))):
            is_supported, suggestion = checked(sentence, reading, checker)
            unchanged.append(is_supported)
            needless += suggestion is not None
            for kind, claim in mutations(sentence, text, rng).items():
                is_supported, suggestion = checked(claim, reading, checker)
                flagged[kind].append(not is_supported)
                outcome = (
                    "restored" if suggestion == sentence else "other" if suggestion else "none"
                )
                suggested[kind][outcome] += 1
                uncited.append(bool(check(claim, [source]).doubts))
    for kind, results in sorted(flagged.items()):
        print(f"{kind}: {mean(results):.3f} of {len(results)} flagged; {dict(suggested[kind])}")
    everything = [result for results in flagged.values() for result in results]
    print(
        f"all: {mean(everything):.3f} of {len(everything)} flagged; unchanged:"
        f" {mean(unchanged):.3f} supported"
    )
    print(f"with no marker: {mean(uncited):.3f} flagged")
    swaps = sum((suggested[kind] for kind in KINDS), Counter())
    restored = swaps["restored"] / swaps.total()
    print(
        f"restored: {restored:.3f} of {swaps.total()} figures, dates and names; another suggestion:"
        f" {swaps['other']}; suggestions for the {len(unchanged)} unchanged: {needless}"
    )
    is_low = min(mean(everything), mean(uncited)) < options.at_least
    return int(is_low or restored < options.restored_at_least or needless > 0)


if __name__ == "__main__":
    sys.exit(main())
