"""`breezed mcp`, used by the official client."""

import os
import sys

import trio
from mcp import Client, StdioServerParameters

from tests.world import HANG, looks_up, writes

FACT = "The Varnholt bridge toll for cars is 47 crowns, the council said."


def connected(home, *flags):
    env = {"BREEZED_CONFIG": str(home.config_file()), "HOME": str(home.path), "HF_HUB_OFFLINE": "1"}
    args = ["-m", "breezed", "mcp", *flags]
    parameters = StdioServerParameters(command=sys.executable, args=args, env=env, cwd=os.getcwd())
    return Client(parameters)


async def test_its_tools_work_with_no_daemon_and_the_guard_holds(home, world):
    url = world.site("Tolls", FACT, "Gulls nest on the towers, and the paint is renewed each May.")
    world.models |= {"decide": looks_up("toll"), "chat": writes("The toll is 74 crowns [1].")}
    async with connected(home) as client:

        async def use(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        assert "search_library" not in [tool.name for tool in (await client.list_tools()).tools]
        assert (await use("web_search", query="toll"))["results"][0]["url"] == url
        assert FACT in (await use("read_page", url=url, query="toll for cars"))["text"]
        assert (await use("ask", question="Toll?"))["claims"][0]["verdict"] == "contradicted"
        checked = await use("check_claims", text=f"{FACT} [1]", sources=[url])
        assert checked["claims"][0]["verdict"] == "supported"
        wrong = await use("check_claims", text=FACT.replace(" is ", " is 1", 1), sources=[url])
        assert wrong["claims"][0]["suggestion"] == FACT
        other_name = url.replace("127.0.0.1", "localhost")  # The same stub, but not allowed.
        assert (await client.call_tool("read_page", {"url": other_name})).is_error


async def test_a_long_call_reports_progress_and_cancelling_stops_the_model(home, world):
    world.models["chat"] = writes("One", HANG)
    async with home.daemon() as api:
        home.tables["server"]["port"] = api.http.base_url.port
        async with connected(home, "--library") as client:
            assert not (await client.call_tool("search_library", {"query": "a"})).is_error
            with trio.CancelScope() as scope:

                async def stop(*progress):
                    if api.core.shared.traffic.running:
                        scope.cancel()

                await client.call_tool("ask", {"question": "Count."}, progress_callback=stop)
            assert scope.cancelled_caught
            with trio.fail_after(20):
                while (await api.get("debug/actors"))["runningTurns"]:
                    await trio.sleep(0.05)
