import contextlib

import pytest

from breezed.config.catalog import CATALOG
from breezed.models.registry import Models
from tests.world import HANG, data


@pytest.fixture
def ollama(home, world, monkeypatch):
    """Detection is on, and the only address that it may try is the stub's."""
    for name, known in CATALOG.items():
        monkeypatch.setitem(
            CATALOG, name, known._replace(probe=(world.url,) if name == "ollama" else ())
        )
    home.data.mkdir()
    home.tables["models"] = {"detect": True}
    del home.tables["providers.stub"]

    def serve(*rows):
        world.routes["/api/tags"] = data({"models": list(rows)})
        world.routes["/api/show"] = lambda seen: data(
            {"capabilities": ["embedding" if seen.json["model"] == "vectors" else "completion"]}
        )

    return serve


async def default(home):
    async with contextlib.aclosing(Models(home.data)) as models:
        return await models.default_key(home.config(), using=True)


async def test_a_local_model_that_can_chat_is_found_and_never_a_cloud_one(
    home, ollama, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    unfit = [
        {"name": "vectors"},
        {"name": "big:cloud"},
        {"name": "far", "remote_host": "https://far.example"},
    ]

    ollama(*unfit)
    assert (await default(home)).startswith("builtin/")
    ollama(*unfit, {"name": "small"})
    assert await default(home) == "ollama/small"


async def test_a_server_that_was_used_being_down_is_no_reason_to_download(home, world, ollama):
    ollama({"name": "small"})
    await default(home)
    del world.routes["/api/tags"]

    assert await default(home) == "ollama/small"


async def test_a_dead_provider_is_marked_and_the_others_are_listed(home, world):
    world.routes["/dead/models"] = HANG
    home.tables["providers.dead"] = {"base_url": f"{world.url}/dead", "models": ["gone"]}
    async with home.daemon() as api:
        listed = await api.get("chat/models")
        await api.send("chat/settings", "PATCH", settings={"enabledModels": ["*/bri*"]})
        enabled = await api.get("chat/models")

    available = {model["key"]: model["available"] for model in listed["models"]}
    assert (available["stub/chat"], available["dead/gone"]) == (True, False)
    assert [note.partition(":")[0] for note in listed["diagnostics"]] == ["dead"]
    assert [model["key"] for model in enabled["models"]] == ["stub/chat", "stub/brief"]
