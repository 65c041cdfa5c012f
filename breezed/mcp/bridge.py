"""The process that talks to one MCP server, so that neither it nor the SDK can harm the daemon."""

import json
from typing import Any

import httpx2
import trio
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from breezed.children.inside import Link
from breezed.limits import MIB, SERVER_TOOLS, TOOL_RESULT_BYTES, TOOL_SECONDS
from breezed.mcp.pipes import Pipes
from breezed.mcp.wire import Call, Connect, Listed, Reply

CHANGED = "its description has changed since it was offered, so it was not run; ask again"


async def _listed(client: Client) -> list[Listed]:
    tools, cursor = list[Listed](), None
    for _ in range(SERVER_TOOLS):  # A server may give empty pages without end.
        page = await client.list_tools(cursor=cursor)
        tools += [Listed(t.name, t.description or "", t.input_schema) for t in page.tools]
        if len(tools) > SERVER_TOOLS:
            raise OSError(f"it has over {SERVER_TOOLS} tools")
        if not (cursor := page.next_cursor):
            break
    return tools


async def _called(client: Client, call: Call) -> Reply:
    reply = Reply(await _listed(client))
    if call.tool not in (reply.tools or ()):
        return Reply(reply.tools, error=CHANGED)
    try:
        result = await client.call_tool(call.tool.name, call.arguments)
    except MCPError as error:
        if error.code == types.CONNECTION_CLOSED:
            raise
        return Reply(reply.tools, error=str(error))
    texts = [getattr(getattr(block, "resource", block), "text", None) for block in result.content]
    if None in texts:
        reply.notes.append("what it gave beside text, such as an image, was left out")
    text = "\n\n".join(filter(None, texts))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False, indent=1)
    if len(data := text.encode(errors="replace")) > TOOL_RESULT_BYTES:
        reply.notes.append(f"only its first {TOOL_RESULT_BYTES // MIB} MiB were read")
    text = data[:TOOL_RESULT_BYTES].decode(errors="ignore")
    if result.is_error:
        reply.error = text or "it failed, and gave no reason"
    else:
        reply.text = text
    return reply


async def _serve(link: Link, orders: Connect, pipes: Pipes) -> None:
    transport: Any = pipes.opened()
    if orders.url:
        http = httpx2.AsyncClient(headers=orders.headers, timeout=TOOL_SECONDS)
        transport = streamable_http_client(orders.url, http_client=http)
    async with Client(transport, cache=None) as client:
        link.send(Reply(await _listed(client)))
        while True:
            call = await trio.to_thread.run_sync(link.receive, Call, abandon_on_cancel=True)
            link.send(await _called(client, call))


def main() -> None:
    link = Link()
    orders = link.receive(Connect)
    pipes = Pipes(orders.command, orders.variables)
    try:
        trio.run(_serve, link, orders, pipes)
    except Exception as error:  # Whatever the server did, the daemon is told why it is gone.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        link.send(Reply(error=": ".join(filter(None, (cause, pipes.last_words)))))


if __name__ == "__main__":
    main()
