"""A newcomer's search, with no key, and the services that refuse it."""

import pytest

from tests.world import Answer, data, looks_up

FOUND = data({"results": [{"title": "Light", "url": "https://z.example/", "content": "47 m."}]})
USED_UP = {"code": "hourly_cap_reached", "message": "Cap reached.", "retry_after_seconds": 1800}
ENCYCLOPAEDIA = {"7": {"title": "Light", "fullurl": "https://z.example/", "extract": "47 m."}}


@pytest.fixture(autouse=True)
def newcomer(home, world):
    del home.tables["search"]["backends"]
    home.tables["search"]["read_pages"] = 0
    world.routes |= {"/ddg": Answer(status=202), "/tavily/search": FOUND, "/wikipedia": data({})}
    world.models["decide"] = looks_up("Zorvath light")


async def test_keyless_search_carries_nothing_that_names_the_user(home, world, monkeypatch):
    for name in ("TAVILY_API_KEY", "TAVILY_PROJECT", "TAVILY_ORG_ID"):
        monkeypatch.setenv(name, "SECRET")
    home.tables["search"]["backends"] = ["duckduckgo", "tavily-keyless"]
    async with home.daemon() as api:
        assert (await api.send("search", query="light"))["backend"] == "tavily-keyless"
    (seen,) = world.at("/tavily")
    assert seen.headers["x-tavily-access-mode"] == "keyless" and "SECRET" not in str(seen)


async def test_a_saved_list_stays_and_a_released_client_is_sent_no_new_name(api, world):
    settings = await api.get("chat/settings")
    assert "tavily-keyless" in set(settings["allSearchBackends"]) - set(settings["searchBackends"])
    assert "Tavily without a key" in (await api.get("chat/privacy"))["searchServices"]
    await api.send("chat/settings", "PATCH", searchBackends=["duckduckgo", "wikipedia"])
    await api.ask("How tall is the Zorvath light?")
    assert not world.at("/tavily")
    assert (await api.get("chat/privacy"))["searchServices"] == ["DuckDuckGo", "Wikipedia"]


@pytest.mark.parametrize("pages", [{}, ENCYCLOPAEDIA])
async def test_when_all_refuse_each_cause_and_the_way_out_are_told(home, world, clock, pages):
    world.routes["/tavily/search"] = data({"error": USED_UP}, 429)
    world.routes["/wikipedia"] = data({"query": {"pages": pages}})
    async with home.daemon() as api:
        turn = await api.ask("How tall is the Zorvath light?")
        for wait, requests in ((1700, 1), (200, 2)):
            clock.jump(wait)
            await api.ask("How tall is the Zorvath light?")
            assert len(world.at("/tavily")) == requests
    assert all(own in turn.notices for own in ("robot", "Cap reached", "free key", "SearXNG"))
    assert ("Only Wikipedia" in turn.notices) == bool(pages)
    assert turn.parts("WebSearch")[0]["output"]["needsAService"]


@pytest.mark.parametrize(
    ("error", "told", "requests"),
    [
        ({"code": "SUBSCRIPTION_TOKEN_INVALID"}, "refused the key", 1),
        (
            {
                "code": "VALIDATION",
                "meta": {"errors": [{"loc": ["query", "q"], "msg": "Too long"}]},
            },
            "this query (q: Too long)",
            2,
        ),
    ],
)
async def test_only_a_422_for_its_key_rests_brave(
    home, world, monkeypatch, clock, error, told, requests
):
    monkeypatch.setenv("BRAVE_API_KEY", "b")
    world.routes["/brave"] = data({"type": "ErrorResponse", "error": error}, 422)
    async with home.daemon() as api:
        for query in ("one", "two"):
            assert told in (await api.send("search", query=query))["notes"][0]
            clock.jump(2)
    assert len(world.at("/brave")) == requests
