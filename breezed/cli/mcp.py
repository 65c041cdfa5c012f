"""`breezed mcp`: search, pages, checked answers and claim checking, for any MCP client."""

import argparse
import contextlib
import re
from collections.abc import Callable
from typing import Any, TypeVar

import httpx
import msgspec
import trio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from breezed import __version__
from breezed.cli import client
from breezed.config import file
from breezed.service import listen
from breezed_protocol import Message, encode
from breezed_protocol.chat import Problem
from breezed_protocol.checks import CheckReply, CheckRequest, GivenSource
from breezed_protocol.library import LibraryPassages, LibraryQuery
from breezed_protocol.parts import Citation, SearchOutput, Source
from breezed_protocol.web import AskRequest, PageText, ReadRequest, SearchRequest

T = TypeVar("T")
Result = dict[str, Any]

PROGRESS_SECONDS = 2
PAGE_CHARS = 20_000  # Of one call. A client's model must read all that it is given.
QUOTE_CHARS = 300
_URL = re.compile(r"https?://\S+", re.I)


def run(options: argparse.Namespace) -> int:
    """Serve on standard input and output until the client leaves."""
    named = file.named_path(options.config)
    config = file.load(named)
    with client.connected(config, named) as daemon:

        def port() -> int:
            """A private daemon hands over to the real one, for as long as that runs."""
            return (client.running_with(config, named) or daemon).port

        trio.run(_server(port, has_library=options.library).run_stdio_async)
    return 0


def _server(find_port: Callable[[], int], *, has_library: bool) -> MCPServer:
    server = MCPServer("breezed", version=__version__, log_level="WARNING")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True))

    async def post(context: Context, route: str, body: object, shape: type[T]) -> T:
        """Cancelling this hangs up, and that stops the daemon's work."""

        async def report() -> None:
            for seconds in range(PROGRESS_SECONDS, 10**9, PROGRESS_SECONDS):
                await trio.sleep(PROGRESS_SECONDS)
                await context.report_progress(seconds, message=f"Working for {seconds} s")

        port = await trio.to_thread.run_sync(find_port, abandon_on_cancel=True)
        response, url = None, f"http://{listen.HOST}:{port}/api/{route}"
        async with trio.open_nursery() as nursery:
            nursery.start_soon(report)
            transport = httpx.AsyncHTTPTransport(verify=False)  # Plain HTTP needs no certificates.
            async with httpx.AsyncClient(transport=transport, timeout=None) as http:
                with contextlib.suppress(httpx.HTTPError):
                    response = await http.post(url, content=encode(body))
            nursery.cancel_scope.cancel()
        if response is None:
            raise ToolError("breezed's daemon has stopped. Start it, or restart this server.")
        if response.is_error:
            raise ToolError(msgspec.json.decode(response.content, type=Problem).message)
        return msgspec.json.decode(response.content, type=shape)

    @tool
    async def web_search(query: str, context: Context) -> Result:
        """Search the web. The query may hold `site:example.org` and `past:day|week|month|year`."""
        found = await post(context, "search", SearchRequest(query), SearchOutput)
        rows = [
            _filled(title=row.title, url=row.url, snippet=row.snippet, date=row.date)
            for row in found.results or ()
        ]
        return {"results": rows} | _filled(notes=found.notes)

    @tool
    async def read_page(url: str, context: Context, query: str = "", start: int = 0) -> Result:
        """Read a web page or a document as Markdown. With `query`, only the passages that bear on
        it. A long page comes in parts: pass the reply's `next` as `start` for the next one.
        """
        page = await post(context, "read", ReadRequest(url, query or None), PageText)
        end = max(0, start) + PAGE_CHARS
        text, rest = page.text[end - PAGE_CHARS : end], end if end < len(page.text) else None
        return _filled(title=page.title, text=text, date=page.date, next=rest, notes=page.notices)

    @tool
    async def ask(question: str, context: Context, quote_only: bool = False) -> Result:
        """Answer a question from the web. Each sentence is checked against its source. Where a
        single fact is sought, `finding` says whether the sources answer it, and with which words.
        With `quote_only`, no language model writes an answer, which is much quicker.
        """
        message = await post(context, "ask", AskRequest(question, quote_only), Message)
        found = message.sources
        lead = _filled(finding=found.finding, quote=found.quote) if found else {}
        checked = _checked(found.sources, found.verdicts) if found else {}
        answer = {"answer": message.text} | checked | _filled(notes=message.notices)
        return dict(msgspec.to_builtins(lead)) | answer

    @tool
    async def check_claims(text: str, context: Context, sources: list[str] | None = None) -> Result:
        """Check each sentence of a text against the pages that it links to, and against `sources`.
        A source is a URL or the source's own text, and [1] in the text means the first of them.
        A `suggestion` is the sentence as it would be right, and has passed the check itself.
        """
        given = [
            GivenSource(source) if _URL.fullmatch(source) else GivenSource(text=source)
            for source in sources or ()
        ]
        reply = await post(
            context,
            "check",
            CheckRequest(text, given, library=None if has_library else False),
            CheckReply,
        )
        return _checked(reply.sources, reply.citations + reply.doubts) | _filled(
            notes=reply.notices
        )

    async def search_library(query: str, context: Context) -> Result:
        """Find the passages of the user's own files that best answer a question."""
        found = await post(context, "library/search", LibraryQuery(query), LibraryPassages)
        return {"passages": msgspec.to_builtins(found.passages)} | _filled(notes=found.notices)

    if has_library:
        tool(search_library)
    return server


def _checked(sources: list[Source], verdicts: list[Citation]) -> Result:
    claims = [
        _filled(
            claim=citation.claim,
            source=citation.n,
            verdict=citation.reason or citation.verdict,
            quote=(citation.quote or "")[:QUOTE_CHARS],
            cause=citation.cause,
            suggestion=citation.suggestion,
            disputed_by=[other.n for other in citation.disputed or ()],
        )
        for citation in verdicts
    ]
    return {
        "claims": claims,
        "sources": [_filled(n=s.n, title=s.title, url=s.url) for s in sources],
    }


def _filled(**fields: object) -> Result:
    return {name: value for name, value in fields.items() if value}
