"""What real MCP servers and model providers do, each in a whole turn."""

import sys

import httpx
import pytest

from tests.library.test_library import until
from tests.mcp import by_hand
from tests.rig import soon
from tests.world import looks_up, one_by_one, refusal, uses, writes

QUESTION = "Which invoices are open?"
NODE = "console.js:9\n  throw err;\nError: Cannot find module 'x'\n    at run (a.js:1)\nNode.js v20"


@pytest.fixture
def books(home):
    server = {"command": sys.executable, "args": [by_hand.__file__], "allow": ["find", "pay"]}
    home.tables["mcp.books"] = server


def finds(which):
    return uses("books__find", {"which": which})


def heard(home):
    return (home.path / "heard").read_text().splitlines() if (home.path / "heard").exists() else []


def offered(seen):
    return [own["function"]["name"] for own in seen.json.get("tools", [])]


async def test_data_links_late_tools_and_a_misfit_output_all_arrive(home, world, books):
    async with home.daemon() as api:
        world.models["decide"] = finds("log in")
        turn = await api.ask(QUESTION)
        prompt = world.prompts("chat")[-1]
        assert "940" in prompt and "file:///invoices/A-17.pdf" in prompt
        assert "untyped" in turn.notices
        await until(lambda: api.get("mcp"), lambda own: "late" in own["servers"][0]["tools"])
        world.models["decide"] = uses("books__pay", {})
        turn = await api.ask("Pay it.")
    assert "books__late" in offered(world.calls_to("decide")[-1])
    assert "Paid A-17" in world.prompts("chat")[-1] and "it ran, but" in turn.notices
    assert heard(home)[-1] == "a clean end"


async def test_a_refused_call_is_corrected_once_by_a_model_with_no_other_tool(home, world, books):
    async with home.daemon() as api:
        world.models["decide"] = one_by_one(finds("wrong"), finds("open"))
        turn = await api.ask(QUESTION)
        second = world.calls_to("decide")[1]
        assert offered(second) == ["books__find"] and "open or paid" in second.prompt
        assert turn.found["sources"] and "gave nothing" not in turn.notices
        world.models["decide"] = finds("wrong")
        assert "open or paid" in (await api.ask(QUESTION)).notices
        world.models["decide"] = uses("books__find", {"which": "open"}, {"which": "wrong"})
        await api.ask(QUESTION)  # With one of them done, a correction could repeat it.
    assert len(world.calls_to("decide")) == 5


@pytest.mark.parametrize(
    "complaint",
    [
        "tools.3.custom.input_schema: input_schema does not support anyOf at the top level",
        "Unknown name \"anyOf\" at 'tools[0].function_declarations[3].parameters'",
    ],
)
async def test_a_schema_that_the_provider_refuses_costs_only_its_tool(
    home, world, books, complaint
):
    home.tables["mcp.1books"] = home.tables.pop("mcp.books")
    world.site("Invoices", "Two invoices are open.")

    def strict(seen):
        is_valid = b"anyOf" not in seen.body and all(name[0].isalpha() for name in offered(seen))
        return looks_up("invoices") if is_valid else refusal(400, complaint)

    world.models["decide"] = strict
    async with home.daemon() as api:
        first, calls = await api.ask(QUESTION), len(world.calls_to("decide"))
        second = await api.ask(QUESTION)
    for turn in (first, second):
        assert turn.found["sources"] and "schema of tool_1books__either, so" in turn.notices
    (last,) = world.calls_to("decide")[calls:]
    assert {"web_search", "tool_1books__find"} <= set(offered(last))


async def test_a_hung_call_holds_up_no_other_chat_and_stop_cancels_it(home, world, books):
    world.models["decide"] = one_by_one(finds("hang"), finds("open"))
    async with home.daemon() as api, api.turn(QUESTION) as reading:
        session = (await reading.until("start")).session
        await soon(lambda: "tools/call hang" in heard(home))
        assert (await api.ask(QUESTION)).found["sources"]
        await api.send("chat/abort", sessionId=session)
        await soon(lambda: "notifications/cancelled" in heard(home))
        assert (await api.ask(QUESTION)).found["sources"]
    assert heard(home).count("initialize") == 1


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_a_server_at_an_address_works_old_or_restarted(home, world, monkeypatch, path):
    monkeypatch.chdir(home.path)
    world.models["decide"] = finds("open")
    with by_hand.serving() as server:
        url = f"http://127.0.0.1:{server.server_port}"
        home.tables["mcp.books"] = {"url": url + path, "allow": ["find"]}
        async with home.daemon() as api:
            turn = await api.ask(QUESTION)
            assert turn.parts("Sources"), turn.notices
            httpx.get(f"{url}/restart", trust_env=False)
            assert (await api.ask(QUESTION)).found["sources"]
        by_hand.Http.events.put(None)
        server.shutdown()
    assert heard(home).count("tools/call open") == 2


async def test_a_server_that_fails_is_told_with_its_cause_and_a_remedy(home, world):
    world.routes["/locked"] = refusal(401)
    (script := home.path / ".local/bin/npx-alike").parent.mkdir(parents=True)
    script.write_text(f'#!/bin/sh\necho "{NODE}" >&2; exit 1')
    script.chmod(0o700)
    home.tables |= {
        "mcp.locked": {"url": f"{world.url}/locked"},
        "mcp.lost": {"url": f"{world.url}/lost"},
        "mcp.bare": {"command": "127.0.0.1:9000/mcp"},
        "mcp.crashes": {"command": "npx-alike"},
    }
    async with home.daemon() as api:
        await api.ask(QUESTION)
        listed = await until(lambda: api.get("mcp"), lambda own: str(own).count("'error'") == 4)
    locked, lost, bare, crashes = (own["error"] for own in listed["servers"])
    assert "401" in locked and "token" in locked and "404" in lost and "/mcp" in lost
    assert "http://127.0.0.1:9000/mcp" in bare
    assert "Cannot find module" in crashes and "Node.js" not in crashes


@pytest.mark.parametrize("has_embedder", [True, False])
async def test_of_many_tools_the_one_that_is_meant_is_offered(home, world, embedder, has_embedder):
    if has_embedder:
        embedder("steht read", "wetter write")
    names = [*(f"write_{n}" for n in range(13)), "read_text"]
    home.tables["mcp.files"] = {"command": sys.executable, "args": [by_hand.__file__, *names]}
    world.models["decide"] = writes("no")
    async with home.daemon() as api:
        await api.ask("Was steht in todo.txt?", webSearch=False)
    tools = offered(world.calls_to("decide")[0])
    assert "files__read_text" in tools and len(tools) == (8 if has_embedder else 14)
