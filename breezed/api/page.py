"""The web UI's files, and the page that a login comes back to."""

import html
import zlib
from pathlib import Path

import trio
from quart import Response, request
from quart_trio import QuartTrio

from breezed.api import remote
from breezed.api.route import Core
from breezed.errors import NotFound
from breezed.models import oauth
from breezed_protocol.providers import LoginRequest

UI = Path(__file__).parent.parent / "ui"
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
_SEARCH_ENGINE = """<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>breezed</ShortName>
  <Description>Ask anything. Check every citation.</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{origin}/ui/icon.svg</Image>
  <Url type="text/html" method="get" template="{origin}/?q={{searchTerms}}"/>
</OpenSearchDescription>
"""


def _was_typed() -> bool:
    """Whether the user opened this address, and not another site or a browser that guesses."""
    is_a_guess = "Sec-Purpose" in request.headers
    return request.headers.get("Sec-Fetch-Site") == "none" and not is_a_guess


def add_routes(app: QuartTrio, core: Core) -> None:
    async def asset(name: str) -> Response:
        file = trio.Path(UI / name)
        if (
            file.suffix not in _TYPES
            or not name.replace("-", "").replace(".", "").isalnum()
            or len(name) > 99
            or not await file.is_file()
        ):
            raise NotFound("The page has no such file.")
        content = await file.read_bytes()
        headers = {"ETag": f'"{zlib.crc32(content):x}"', "Cache-Control": "no-cache"}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return Response(b"", 304, headers)
        return Response(
            content, headers=headers, content_type=f"{_TYPES[file.suffix]}; charset=utf-8"
        )

    async def index(session: str = "") -> Response:
        facts = {"remote": remote.is_remote(), "typed": _was_typed()}
        marks = "".join(f" data-{name}" for name, holds in facts.items() if holds)
        page = (await trio.Path(UI / "index.html").read_text("utf-8")).replace(
            "<body", f"<body{marks}"
        )
        headers = {"Cache-Control": "no-store"}
        return Response(page, headers=headers, content_type="text/html; charset=utf-8")

    async def search_engine() -> Response:
        own = core.config.config.remote.url if remote.is_remote() else f"http://{request.host}"
        described = _SEARCH_ENGINE.format(origin=html.escape((own or "").rstrip("/")))
        return Response(described, content_type="application/opensearchdescription+xml")

    async def manifest() -> Response:
        return await asset("manifest.webmanifest")

    async def callback(login: str) -> Response:
        state = await core.logins.step(
            LoginRequest(oauth.PROVIDER, login, request.args.get("code")), ""
        )
        text = (
            "You are logged in. Close this tab."
            if state.status == "success"
            else state.error or "No code was sent."
        )
        return Response(
            text,
            200 if state.status == "success" else 400,
            content_type="text/plain; charset=utf-8",
        )

    app.add_url_rule("/", view_func=index)
    app.add_url_rule("/s/<session>", view_func=index)
    app.add_url_rule("/check", view_func=index)
    app.add_url_rule("/pair", view_func=index)
    app.add_url_rule("/opensearch.xml", view_func=search_engine)
    app.add_url_rule("/manifest.webmanifest", view_func=manifest)
    app.add_url_rule("/ui/<name>", view_func=asset)
    app.add_url_rule(f"{oauth.CALLBACK_PATH}/<login>", view_func=callback)
