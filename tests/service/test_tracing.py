import pytest

from tests.rig import soon
from tests.world import HANG, data, looks_up

PATH = "/api/public/otel/v1/traces"


@pytest.fixture(autouse=True)
def _langfuse(world, monkeypatch):
    for name, value in {"PUBLIC_KEY": "pk", "SECRET_KEY": "sk", "HOST": world.url}.items():
        monkeypatch.setenv(f"LANGFUSE_{name}", value)


async def test_tools_and_the_model_are_children_of_acquiring_and_no_text_is_sent(api, world):
    world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    world.models["decide"], world.routes[PATH] = looks_up("zorvath"), data({})

    await api.ask("How tall is Zorvath?")

    await soon(lambda: world.at(PATH))
    spans = world.at(PATH)[0].json["resourceSpans"][0]["scopeSpans"][0]["spans"]
    names = {span["spanId"]: span["name"] for span in spans}
    assert {span["name"]: names.get(span.get("parentSpanId")) for span in spans} == (
        {"turn": None}
        | dict.fromkeys(("tools.acquire", "pack", "chat.stream_responses", "check"), "turn")
        | dict.fromkeys(("acquire.model", "web_search", "fetch_url"), "tools.acquire")
    )
    assert b"zorvath" not in world.at(PATH)[0].body.lower()


async def test_turns_go_on_while_the_collector_hangs(api, world):
    world.routes[PATH] = HANG
    await api.ask("One")
    await soon(lambda: world.at(PATH))

    assert (await api.ask("Two")).text == "Hello there." and not world.at(PATH)[0].left
