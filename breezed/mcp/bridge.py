"""The process that talks to one MCP server, so that neither it nor the SDK can harm the daemon."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

import trio
from mcp import Client, MCPError, types

from breezed.children.inside import Link
from breezed.limits import SERVER_TOOLS
from breezed.mcp.connecting import Connection
from breezed.mcp.results import result_of
from breezed.mcp.wire import Call, Cancel, Connect, Gone, Listed, Order, Result, Started, Tools

CHANGED = "its description has changed since it was offered, so it was not run; ask again"
BUSY = "its server is busy with another call, and takes only one at a time"
MISFIT = "it ran, but what it gave does not have the form that its server promised"
WAITING_CALLS = 256
LISTING_SECONDS = 10  # A server that takes longer to name its tools is stuck.
RELISTING_SECONDS = 1  # Between two listings, however often a server says that they have changed.


class Bridge:
    def __init__(self, link: Link, orders: Connect) -> None:
        self._link = link
        self.connection = Connection(
            orders,
            middleware=[self._without_broken_tools],
            message_handler=self._hear,
            validate_tool_results=False,  # That would throw away a result that took a real action.
        )
        self._calls, self._waiting = trio.open_memory_channel[Call](WAITING_CALLS)
        self._running: dict[int, trio.CancelScope] = {}
        self._unusable: set[str] = set()
        self._has_changed, self._scope = trio.Event(), trio.CancelScope()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._take_orders)
            with self._scope:
                await self.connection.run(self._serve)
            nursery.cancel_scope.cancel()

    async def _take_orders(self) -> None:
        shape: Any = Order
        while True:
            match await trio.to_thread.run_sync(self._link.receive, shape, abandon_on_cancel=True):
                case Call() as call:
                    self._running[call.id] = trio.CancelScope()
                    await self._calls.send(call)
                case Cancel(call_id):  # The SDK tells the server.
                    self._running.get(call_id, trio.CancelScope()).cancel()
                case _:
                    return self._scope.cancel()

    async def _serve(self, client: Client) -> None:
        await self._listed(client)
        async with trio.open_nursery() as nursery:
            # From here on, to quit is to leave the client in good order.
            self._scope = nursery.cancel_scope
            nursery.start_soon(self._follow_changes, client)
            nursery.start_soon(self._subscribe, client)
            async for call in self._waiting:
                nursery.start_soon(self._answer, client, call)

    async def _answer(self, client: Client, call: Call) -> None:
        with self._running[call.id]:
            self._link.send(await self._called(client, call))
        del self._running[call.id]

    async def _called(self, client: Client, call: Call) -> Result:
        """A connection that has gone stale shows in the listing, before anything is done."""
        with trio.move_on_after(LISTING_SECONDS) as listing:
            if call.tool not in await self._listed(client):
                return Result(call.id, error=CHANGED)
        if listing.cancelled_caught and len(self._running) == 1:
            raise OSError("it has stopped answering")
        if listing.cancelled_caught:
            return Result(call.id, error=BUSY)
        self._link.send(Started(call.id))
        try:
            given = await client.call_tool(call.tool.name, call.arguments)
        except MCPError as error:
            if error.code == types.CONNECTION_CLOSED:
                raise
            return Result(
                call.id, error=str(error), may_be_mended=error.code == types.INVALID_PARAMS
            )
        except (ValueError, RuntimeError):
            return Result(call.id, error="it ran, but its reply could not be read")
        result = result_of(call.id, given)
        if not result.error:
            try:
                await client.session.validate_tool_result(call.tool.name, given)
            except RuntimeError:
                result.notes.append(MISFIT)
        return result

    async def _listed(self, client: Client) -> list[Listed]:
        """The daemon is told too."""
        tools, cursor = list[Listed](), None
        for _ in range(SERVER_TOOLS):  # A server may give empty pages without end.
            page = await client.list_tools(cursor=cursor)
            tools += [Listed(t.name, t.description or "", t.input_schema) for t in page.tools]
            if len(tools) + len(self._unusable) > SERVER_TOOLS:
                raise OSError(f"it has over {SERVER_TOOLS} tools")
            if not (cursor := page.next_cursor):
                break
        self._link.send(Tools(tools, sorted(self._unusable - {own.name for own in tools})))
        return tools

    async def _without_broken_tools(
        self, message: Any, call_next: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        """The SDK would refuse the whole list for one of them."""
        reply = await call_next(message)
        if message.method != "tools/list" or not isinstance(reply.get("tools"), list):
            return reply
        tools = [own for own in reply["tools"] if isinstance(own, dict)]
        self._unusable |= {str(own.get("name")) for own in tools if not _is_valid(own)}
        for own in tools:
            if not _is_an_object(own.get("outputSchema")):
                own.pop("outputSchema", None)  # No model is shown it.
        return reply | {"tools": list(filter(_is_valid, tools))}

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._has_changed.set()

    async def _subscribe(self, client: Client) -> None:
        """The newest form of the protocol tells of changes only when it is asked to."""
        with contextlib.suppress(MCPError, RuntimeError, TimeoutError):
            async with client.listen(tools_list_changed=True) as changes:
                async for _ in changes:
                    self._has_changed.set()

    async def _follow_changes(self, client: Client) -> None:
        while True:
            await self._has_changed.wait()
            self._has_changed = trio.Event()
            await self._listed(client)
            await trio.sleep(RELISTING_SECONDS)


def _is_an_object(schema: object) -> bool:
    if not (isinstance(schema, dict) and schema.get("type") == "object"):
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return isinstance(properties, dict) and isinstance(required, list)


def _is_valid(tool: dict[str, Any]) -> bool:
    try:
        types.Tool.model_validate(tool | {"outputSchema": None})
    except ValueError:
        return False
    return _is_an_object(tool["inputSchema"])


def main() -> None:
    link = Link()
    bridge = Bridge(link, link.receive(Connect))
    try:
        trio.run(bridge.run)
    except Exception as error:  # Whatever the server did, the daemon is told why it is gone.
        link.send(Gone(bridge.connection.explain(error)))


if __name__ == "__main__":
    main()
