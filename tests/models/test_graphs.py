"""Each body with each head, beside what torch gave for the same weights."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from breezed.errors import Invalid
from breezed.models.small import graph
from breezed.models.small.encoder import Encoder
from breezed.models.small.files import VECTORS, Small
from breezed.models.small.prepare import prepare
from tests.models.from_torch import PASSAGES, QUESTION, RECORDED, WORDS, config_of, weights_of

ROWS = {(row["body"], row["head"]): row for row in map(json.loads, RECORDED.open())}


def publish(folder, body, head):
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[PAD]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    single = [{"ids": [0]}, {"seq": "A"}, {"ids": [2]}]
    second = [{"seq": "B", "type_id": 1}, {"ids": [2], "type_id": 1}]
    tokenizer.post_processor = processors.TemplateProcessing(single, single + second)
    (folder / "tokenizer.json").write_text(tokenizer.to_str())
    (folder / "config.json").write_text(json.dumps(config_of(body)))
    save_file(weights_of(ROWS[body, head]["shapes"]), folder / "model.safetensors")


def prepared(folder, head):
    model = Small(str(folder), head)
    prepare(model, lambda text: None)
    return Encoder(model.folder, 1)


@pytest.mark.parametrize(("body", "head"), ROWS)
def test_a_graph_gives_what_torch_gives(tmp_path, monkeypatch, body, head):
    if body == "xlm-roberta":
        monkeypatch.setattr(graph, "LARGE_VOCABULARY", len(WORDS))
    publish(tmp_path, body, head)

    encoder, expected = prepared(tmp_path, head), ROWS[body, head]["outputs"]

    if head == "classify":
        logits = encoder.logits([(QUESTION, passage) for passage in PASSAGES])
        assert np.allclose(logits, expected, atol=0.06)
    elif head == "embed":
        assert np.allclose(encoder.vectors(PASSAGES), expected, atol=0.02)
    else:
        wanted = [(text, pytest.approx(margin, abs=0.15)) for text, margin in expected]
        assert [span[:2] for span in encoder.spans(QUESTION, PASSAGES)] == wanted
    is_int8 = np.load(encoder.folder / VECTORS).dtype.names is not None
    assert is_int8 == (body == "xlm-roberta")


def test_a_roberta_that_has_only_a_vocabulary_and_merges_reads_a_span(tmp_path):
    publish(tmp_path, "roberta", "span")
    (tmp_path / "tokenizer.json").unlink()
    tokens = ["<s>", "<pad>", "</s>", "Ġ", "a", "b", "ab", "Ġab"]
    (tmp_path / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\na b\nĠ ab\n", encoding="utf-8")

    one_token, nothing = prepared(tmp_path, "span").spans("b a", [" ab", ""])

    assert (one_token.text, nothing.text) == ("ab", "")


def test_a_model_without_the_head_of_its_job_is_refused(tmp_path):
    publish(tmp_path, "bert", "embed")

    with pytest.raises(Invalid, match="cannot be used"):
        prepared(tmp_path, "classify")
