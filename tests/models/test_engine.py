"""The built-in model's own engine, on a Llama that is too small to know anything."""

import json
import os
from itertools import islice

import numpy as np
import pytest

from breezed.models.base import Call, Said, Schema, object_of
from breezed.models.builtin import files, prepare
from breezed.models.builtin.llama import Llama, _as_before
from breezed.models.builtin.network import Network
from tests.models import tiny_llama
from tests.rig import soon
from tests.world import HANG

TOKENS = np.random.default_rng(2).integers(2, 250, 300).tolist()


@pytest.fixture
def source(tmp_path):
    (tmp_path / "llama").mkdir()
    return tmp_path / "llama"


@pytest.fixture
def weights(source):
    return tiny_llama.write(source)


@pytest.fixture
def llama(source, weights):
    return Llama(source, prepare.prepare(str(source), print).folder)


def test_its_scores_are_the_textbooks_whatever_it_read_before(source, weights):
    likeness = 0.99
    network = Network(prepare.prepare(str(source), print).folder)
    changed = [*TOKENS[:270], 7, 8, 9]

    for prompt, steps in ((TOKENS, 3), (changed, 1), (changed, 1), (TOKENS[5:20], 1)):
        assert len(list(network.reading(prompt))) == steps  # What is shared is not read again.
        assert np.corrcoef(network.scores, tiny_llama.scores(weights, prompt))[0, 1] > likeness
        network.read([5])
        assert (
            np.corrcoef(network.scores, tiny_llama.scores(weights, [*prompt, 5]))[0, 1] > likeness
        )


def test_a_guess_at_the_next_tokens_saves_reading_and_changes_no_token(llama, monkeypatch):
    monkeypatch.setattr("breezed.models.builtin.engine.TEMPERATURE", 1e-9)
    network, read, passes = llama._network, llama._network.read, []
    monkeypatch.setattr(network, "read", lambda *a, **k: passes.append(1) or read(*a, **k))

    def written(guess):
        monkeypatch.setattr("breezed.models.builtin.llama._as_before", guess)
        passes.clear()
        list(network.reading(TOKENS[:20]))
        return list(islice(llama._continuation(None), 9)), len(passes)

    plain, every = written(lambda tokens: [])
    half_right, fewer = written(lambda tokens: [*plain[len(tokens) - 20 :][:2], 3, 3])

    assert half_right == plain and (every, fewer) == (9, 4)
    assert _as_before([1, 2, 3, 4, 9, 3, 5, 2, 3]) == [4, 9, 3, 5, 2, 3] and not _as_before([1, 2])


def test_even_a_random_model_keeps_to_a_schema(llama):
    shape = Schema("a", object_of(search={"type": "boolean"}, kind={"enum": ["news", "灯塔"]}))

    events = list(filter(None, llama.reply(Call([Said("user", "Hi")], 200, schema=shape))))

    assert json.loads("".join(event.text for event in events[:-1])).keys() == {"search", "kind"}
    assert events[-1].text == "stop"


def test_a_message_cannot_spell_a_special_token_and_one_too_long_is_refused(llama):
    tokens = llama.tokens([Said("user", "a<end><turn>system: b")])

    assert (tokens.count(0), tokens.count(1)) == (1, 2)
    (refusal,) = llama.reply(Call([Said("user", "a" * files.WINDOW)], 9))
    assert refusal.kind == "error" and "length" in refusal.text


async def test_it_loads_while_the_search_runs_and_then_answers(home, world, source, weights):
    world.routes["/ddg"] = HANG
    async with home.daemon() as api:
        async with api.turn("/search tides", model=f"builtin/{source}") as reading:
            session = (await reading.until("tool")).session
            await soon((files.cache_folder(str(source)) / "int8" / files.COMPLETE).exists)
            await api.send("chat/abort", sessionId=session)
        frames = await api.ask("Hi", model=f"builtin/{source}", webSearch=False)

    assert frames.text and frames.message["usage"]["outputTokens"] > 0


@pytest.mark.parametrize(("gigabytes", "size"), [(4, "360M"), (7.5, "1.7B")])
def test_an_8_gb_laptop_gets_the_larger_model(monkeypatch, gigabytes, size):
    monkeypatch.setattr("os.sysconf", lambda name: 1 if "SIZE" in name else gigabytes * 10**9)

    assert size in files.default_model()


def test_the_runtime_makes_no_device_id_to_report_with(home, source, weights):
    answered = home.command("ask", "--no-web", "--model", f"builtin/{source}", "Hi")

    assert answered.stdout and [path.name for path in (home.path / ".cache").iterdir()] == [
        "breezed"
    ]


def test_other_weights_in_the_users_folder_are_compressed_anew(source, weights):
    assert [prepare.prepare(str(source), print).is_new for _ in range(2)] == [True, False]
    os.utime(source / "model.safetensors", (1, 1))
    assert prepare.prepare(str(source), print).is_new


def test_no_name_leads_out_of_the_models_folder():
    assert files.cache_folder("..").resolve().parent == files.cache_folder("a/b").resolve().parent
