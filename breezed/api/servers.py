"""The user's MCP servers."""

import shlex

import msgspec

from breezed.api.route import Core, Nothing, Routes
from breezed.config.file import McpServer, explain
from breezed.errors import Invalid, NotFound
from breezed_protocol.connections import Named, SaveServer, ServerList, ServerRow

routes = Routes()


@routes("GET", "/api/mcp")
async def listing(core: Core, asked: Nothing) -> ServerList:
    """Each server, with its tools once it has run. Its headers are never shown."""
    rows = []
    for name, entry in core.config.mcp_servers.items():
        row = ServerRow(name, entry.url or entry.command or "", name in core.config.config.mcp)
        row.arguments = shlex.join(entry.args) or None
        if (server := core.shared.services.mcp.known(name)) and server.listed.is_set():
            row.tools, row.error = [tool.name for tool in server.tools], server.error or None
            row.left_out = server.unusable
        rows.append(row)
    return ServerList(rows)


@routes("POST", "/api/mcp")
async def save(core: Core, asked: SaveServer) -> ServerList:
    """Save a server, and start it to see that it works."""
    if asked.command or asked.url:
        fields = {
            "env": asked.env,
            "url": asked.url,
            "headers": asked.headers,
            "allow": asked.allow,
        }
        try:
            command, *args = shlex.split(asked.command or "") or [""]
            entry = msgspec.convert(fields | {"command": command or None, "args": args}, McpServer)
        except ValueError as error:
            cause = explain(error) if isinstance(error, msgspec.DecodeError) else error
            raise Invalid(f"Invalid server: {cause}.") from None
        await core.shared.config.save_mcp_server(asked.name, entry)
    if asked.name not in core.config.mcp_servers:
        raise NotFound("There is no such server. A new one needs a `command` or a `url`.")
    await core.shared.services.mcp.started(asked.name, anew=True).listed.wait()
    return await listing(core, Nothing())


@routes("DELETE", "/api/mcp")
async def remove(core: Core, asked: Named) -> ServerList:
    """Stop a server, and forget it."""
    await core.shared.config.save_mcp_server(asked.name, None)
    return await listing(core, Nothing())
