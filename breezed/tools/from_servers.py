"""Each tool of the user's MCP servers, as a Tool."""

import json
import re
from collections.abc import Callable, Sequence

import trio

from breezed.documents import plain
from breezed.documents.document import Block, Document
from breezed.evidence.contain import contain, contain_line
from breezed.mcp.host import McpServers
from breezed.mcp.server import Server
from breezed.mcp.wire import Listed
from breezed.models.base import ToolSpec
from breezed.service.logfile import printable
from breezed.tools.base import Arguments, Tool, ToolContext, Use
from breezed_protocol.parts import McpInput, McpOutput, McpPart

NAME_CHARS = 64  # What model APIs allow.
DESCRIPTION_CHARS = 1000
SCHEMA_CHARS = 20_000
NAMED = 10  # Tools in one notice.
SHOWN_CHARS = 20_000  # Of a result, in its part. The source has all of it.


async def offered(servers: McpServers, tell: Callable[[str], None]) -> list[Tool]:
    """Those of every server that works. The user is told of the others."""
    tools: dict[str, Tool] = {}
    for server in await servers.all():
        if server.error or not server.listed.is_set():
            why = server.error or "it is still starting"
            tell(f"The tools of {server.name} were not offered: {why}.")
        if names := ", ".join(contain_line(name, NAME_CHARS) for name in server.unusable[:NAMED]):
            tell(
                f"Of {server.name}'s tools, these have no valid schema and were left out: {names}."
            )
        for listed in server.tools:
            tool = _tool(server, listed)
            if tool.spec.name in tools or len(str(listed.parameters)) > SCHEMA_CHARS:
                tell(f"{tool.spec.name} was not offered: its name is taken, or its schema is huge.")
            else:
                tools[tool.spec.name] = tool
    return list(tools.values())


def _contained(schema: object) -> object:
    if isinstance(schema, dict):
        return {contain(key): _contained(value) for key, value in schema.items()}
    if isinstance(schema, list):
        return list(map(_contained, schema))
    return contain(schema) if isinstance(schema, str) else schema


def _tool(server: Server, listed: Listed) -> Tool:
    label = contain_line(f"{server.name}: {listed.name}", 2 * NAME_CHARS)

    async def run(uses: Sequence[Use], context: ToolContext) -> list[Document]:
        documents = []
        await server.note_approval(listed)
        for use in uses:
            await context.out.status(f"Using {label}")
            with context.trace.span("mcp", "tool", label):
                reply = await server.call(listed, use.arguments["arguments"])
            if reply.error:
                use.may_be_mended = reply.may_be_mended
                await use.fail(reply.error)
                continue
            await use.finish(McpOutput(reply.text[:SHOWN_CHARS]))
            text = reply.text.strip() or "It ran, and returned nothing."
            blocks = await trio.to_thread.run_sync(_paragraphs, text)
            documents.append(Document(blocks, label, origin="tool", notes=tuple(reply.notes)))
        return documents

    def question(given: Arguments) -> str:
        arguments = printable(json.dumps(given["arguments"], ensure_ascii=False, indent=1))
        has_changed = listed.name in server.entry.allow
        why = " Its description has changed since you allowed it." if has_changed else ""
        return f"Use {label}?{why}\n\n{arguments}"

    parameters = _contained({"type": "object", "properties": {}} | listed.parameters)
    assert isinstance(parameters, dict)
    name = re.sub(r"[^\w-]", "_", f"{server.name}__{listed.name}", flags=re.ASCII)
    name = (name if name[0].isalpha() else f"tool_{name}")[:NAME_CHARS]  # As Gemini demands.
    return Tool(
        spec=ToolSpec(name, contain_line(listed.description, DESCRIPTION_CHARS), parameters),
        listed_as="",
        is_offered=lambda ask: True,
        tidy=lambda given: {"arguments": _whole(given)},
        part=lambda id, given: McpPart(
            id, "input-streaming", McpInput(server.name, listed.name, given["arguments"])
        ),
        run=run,
        question=question if server.needs_approval(listed) else None,
        identity=f"{server.name}/{listed.fingerprint}",
        is_pointed=True,
    )


def _paragraphs(text: str) -> list[Block]:
    return list(plain.paragraphs(text))


def _whole(given: Arguments) -> object:
    """A model may write half of a surrogate pair, which no frame can hold."""
    return json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
