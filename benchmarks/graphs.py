"""How closely the graph of a published model of each kind follows torch, tokenizer included.

python -m benchmarks.graphs QUESTIONS.jsonl.gz DOCUMENTS.jsonl.gz --torch-python PATH

Each question is paired with the words around its answer, and with the start of another document.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.sets import rows_of

MODELS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "embed",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "classify",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "classify",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "classify",
    "deepset/tinyroberta-squad2": "span",
}
EVERY, CHARS, ANSWER_TOKENS = 6, 400, 16


def pairs_of(questions: Path, documents: Path) -> list[tuple[str, str]]:
    texts = {row["id"]: row["text"] for row in rows_of(documents)}
    rows = rows_of(questions)[::EVERY]
    pairs = []
    for row, other in zip(rows, rows[1:] + rows[:1], strict=True):
        text = " ".join(texts[key] for key in row["docs"])
        start = max(0, text.find(row["answers"][0]) - CHARS // 2)
        passages = text[start : start + CHARS], texts[other["docs"][0]][:CHARS]
        pairs += [(row["question"][:150], " ".join(passage.split())) for passage in passages]
    return pairs


def on_torch(name: str, pairs: list[tuple[str, str]]) -> list:
    import torch
    import transformers

    head, tokenizer = MODELS[name], transformers.AutoTokenizer.from_pretrained(name)
    kind = {"classify": "ForSequenceClassification", "span": "ForQuestionAnswering", "embed": ""}
    model = getattr(transformers, f"AutoModel{kind[head]}").from_pretrained(name).float()

    @torch.inference_mode()
    def output(question: str, passage: str) -> list:
        texts = [passage] if head == "embed" else [question, passage]
        given = tokenizer(*texts, truncation=True, max_length=384, return_tensors="pt")
        result = model(**given)
        if head == "classify":
            return result.logits[0].tolist()
        if head == "embed":
            return torch.nn.functional.normalize(result.last_hidden_state.mean(dim=1))[0].tolist()
        starts, ends = result.start_logits[0].tolist(), result.end_logits[0].tolist()
        places = [at for at, side in enumerate(given.sequence_ids()) if side == 1]
        spans = [(a, b) for a in places for b in places if 0 <= b - a < ANSWER_TOKENS]
        score, start, end = max((starts[a] + ends[b], a, b) for a, b in spans)
        text = tokenizer.decode(given.input_ids[0, start : end + 1]).strip()
        return [text, score - starts[0] - ends[0]]

    return [output(*pair) for pair in pairs]


def compare(name: str, pairs: list[tuple[str, str]], theirs: list) -> str:
    import numpy as np

    from breezed.models.small import files
    from breezed.models.small.encoder import Encoder
    from breezed.models.small.prepare import prepare

    head, pinned = MODELS[name], {row.default.name: row.default for row in files.JOBS.values()}
    model = pinned.get(name, files.Small(name, head))
    prepare(model, lambda text: None)
    encoder = Encoder(model.folder, 2)
    if head == "embed":
        cosines = (encoder.vectors([passage for _, passage in pairs]) * theirs).sum(axis=1)
        return f"cosine {cosines.mean():.4f}, at least {cosines.min():.4f}"
    if head == "classify":
        both = np.ravel(encoder.logits(pairs)), np.ravel(theirs)
        return f"correlation {np.corrcoef(*both)[0, 1]:.4f}"
    ours = [encoder.spans(question, [passage])[0] for question, passage in pairs]
    margins = [span.margin for span in ours], [margin for _, margin in theirs]
    both = zip(ours, theirs, strict=True)
    same = [span.text == text for span, (text, margin) in both if margin > 0]
    return (
        f"correlation {np.corrcoef(*margins)[0, 1]:.4f}; the same words for {sum(same)} of the"
        f" {len(same)} that torch answers"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="each with `question`, `answers` and `docs`")
    parser.add_argument("documents", type=Path, help="each with `id` and `text`")
    parser.add_argument("--torch-python", default=sys.executable)
    options = parser.parse_args()
    pairs = pairs_of(options.questions, options.documents)
    for name in MODELS:
        command = [options.torch_python, "-m", "benchmarks.graphs", "-"]
        theirs = subprocess.check_output(command, input=json.dumps([name, pairs]).encode())
        print(f"{name}, {len(pairs)} pairs: {compare(name, pairs, json.loads(theirs))}", flush=True)


if __name__ == "__main__":
    print(json.dumps(on_torch(*json.load(sys.stdin)))) if sys.argv[1:] == ["-"] else main()
