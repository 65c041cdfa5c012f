"""What torch gives for a tiny model of each body and head, with seeded weights.

The tests read from_torch.jsonl, and need no torch. To write it anew, with `transformers` installed:

    python -m tests.models.from_torch
"""

import json
import zlib
from pathlib import Path

import numpy as np

RECORDED = Path(__file__).with_suffix(".jsonl")
WORDS = ["[CLS]", "[PAD]", "[SEP]", *(f"w{n}" for n in range(97))]
QUESTION = "w5 w9 w2 w40"
# Long enough that DeBERTa's far tokens share their buckets.
PASSAGES = [
    " ".join(f"w{(n * step) % 97}" for n in range(size)) for step, size in ((7, 9), (11, 70))
]
SIZES = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
SIZES |= {"num_hidden_layers": 2, "vocab_size": len(WORDS), "max_position_embeddings": 128}
COMMON = SIZES | {"hidden_act": "gelu", "layer_norm_eps": 1e-7, "pad_token_id": 1}
COMMON |= {"id2label": {"0": "a", "1": "b"}}
BODIES = {
    "bert": {"type_vocab_size": 2},
    "roberta": {"type_vocab_size": 1},
    "xlm-roberta": {"type_vocab_size": 1},
    "deberta-v2": {
        "type_vocab_size": 0,
        "relative_attention": True,
        "position_biased_input": False,
        "share_att_key": True,
        "norm_rel_ebd": "layer_norm",
        "position_buckets": 32,
        "pos_att_type": ["p2c", "c2p"],
        "pooler_hidden_size": 64,
    },
}


def config_of(body):
    return COMMON | BODIES[body] | {"model_type": body}


def weights_of(shapes):
    def seeded(name, shape):
        noise = np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.15, shape)
        return (noise + name.endswith("LayerNorm.weight")).astype(np.float32)

    return {name: seeded(name, shape) for name, shape in shapes.items()}


def record(body, head):
    import torch
    import transformers

    kind = {
        "classify": transformers.AutoModelForSequenceClassification,
        "span": transformers.AutoModelForQuestionAnswering,
        "embed": transformers.AutoModel,
    }[head]
    model = kind.from_config(transformers.AutoConfig.for_model(**config_of(body))).eval()
    shapes = {name: list(value.shape) for name, value in model.state_dict().items()}
    model.load_state_dict({name: torch.tensor(own) for name, own in weights_of(shapes).items()})

    def output(passage):
        first = ["[CLS]", *(passage if head == "embed" else QUESTION).split(), "[SEP]"]
        tokens = first if head == "embed" else [*first, *passage.split(), "[SEP]"]
        types = [int(at >= len(first) and body == "bert") for at in range(len(tokens))]
        ids = [WORDS.index(token) for token in tokens]
        with torch.inference_mode():
            given = model(input_ids=torch.tensor([ids]), token_type_ids=torch.tensor([types]))
        if head == "span":
            starts, ends = given.start_logits[0].tolist(), given.end_logits[0].tolist()
            places = range(len(first), len(tokens) - 1)
            spans = ((starts[a] + ends[b], a, b) for a in places for b in places if 0 <= b - a < 30)
            score, start, end = max(spans)
            return [" ".join(tokens[start : end + 1]), round(score - starts[0] - ends[0], 4)]
        if head == "classify":
            values = given.logits[0]
        else:
            values = torch.nn.functional.normalize(given.last_hidden_state.mean(dim=1))[0]
        return [round(value, 4) for value in values.tolist()]

    return {"body": body, "head": head, "outputs": list(map(output, PASSAGES)), "shapes": shapes}


if __name__ == "__main__":
    rows = (record(body, head) for body in BODIES for head in ("classify", "span", "embed"))
    RECORDED.write_text("".join(json.dumps(row) + "\n" for row in rows))
