import importlib.util
import json
import zipfile
from pathlib import Path

import pytest

SMALLEST = "builtin/HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.model
def test_the_built_in_model_answers_from_a_page_and_then_needs_no_network(home, world, hub):
    url = world.site("Zorvath lighthouse", "The Zorvath lighthouse is 47 metres tall.")
    home.tables["models"] = {"detect": False, "default": SMALLEST}
    for elsewhere in ({}, {"HF_ENDPOINT": f"{world.url}/hub"}):
        home.environ |= elsewhere
        result = home.command("ask", "How tall is the Zorvath lighthouse?", timeout=600)
        assert result.returncode == 0, result.stderr
        answer, _, sources = result.stdout.partition("\nSources\n")
        assert "47" in answer and url in sources and "very small model" in answer
    assert not world.at("/hub")


async def test_a_folder_without_a_model_is_named(api, tmp_path):
    assert (
        "holds no config.json"
        in (await api.ask("Hi", model=f"builtin/{tmp_path}", webSearch=False))[-1]["message"]
    )


@pytest.mark.skipif(bool(importlib.util.find_spec("mistralrs")), reason="0.1.0 installed it")
def test_the_second_engine_is_fetched_once_and_a_failure_is_named(home, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "mistral"}')
    home.environ = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}

    failed = home.command("models", "pull", f"builtin/{tmp_path}")
    assert failed.returncode == 1 and "needs mistralrs. It was not installed" in failed.stderr

    with zipfile.ZipFile(tmp_path / "mistralrs-0.9.5-py3-none-any.whl", "w") as wheel:
        info = "mistralrs-0.9.5.dist-info"
        wheel.writestr("mistralrs.py", "")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: mistralrs\nVersion: 0.9.5")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")
    for is_first in (True, False):
        pulled = home.command("models", "pull", f"builtin/{tmp_path}")
        assert pulled.returncode == 0 and ("Installing mistralrs" in pulled.stderr) == is_first


@pytest.mark.model
def test_a_model_of_another_kind_still_runs(home, hub, tmp_path):
    assert home.command("models", "pull", SMALLEST, timeout=600).returncode == 0
    name = SMALLEST.removeprefix("builtin/").replace("/", "--")
    published, other = (
        Path(home.environ["XDG_CACHE_HOME"], "breezed/models", name),
        tmp_path / "other",
    )
    other.mkdir()
    for file in ("model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        (other / file).symlink_to(published / file)
    # A Mistral with no sliding window is a Llama by another name.
    kind = {"model_type": "mistral", "architectures": ["MistralForCausalLM"]}
    (other / "config.json").write_text(
        json.dumps(json.loads((published / "config.json").read_text()) | kind)
    )

    result = home.command(
        "ask",
        "--no-web",
        "--model",
        f"builtin/{other}",
        "What is the capital of France?",
        timeout=600,
    )

    assert "Paris" in result.stdout, result.stderr
