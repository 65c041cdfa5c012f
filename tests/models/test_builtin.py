import pytest

from breezed.models.builtin import host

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
        assert "47" in answer and url in sources
    assert not world.at("/hub")


async def test_a_machine_without_the_wheel_is_told_to_use_a_server(api, monkeypatch):
    monkeypatch.setattr(host, "is_installed", lambda: False)
    assert (
        "Start a model server"
        in (await api.ask("Hi", model=SMALLEST, webSearch=False))[-1]["message"]
    )


@pytest.mark.skipif(not host.is_installed(), reason="mistralrs has no wheel for this machine")
async def test_a_folder_without_a_model_is_named(api, tmp_path):
    assert (
        "holds no config.json"
        in (await api.ask("Hi", model=f"builtin/{tmp_path}", webSearch=False))[-1]["message"]
    )
