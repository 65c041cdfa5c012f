"""The web UI's files, and the page that a login comes back to."""

import zlib
from pathlib import Path

import trio
from quart import Response, request
from quart_trio import QuartTrio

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
}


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
        return await asset("index.html")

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
    app.add_url_rule("/ui/<name>", view_func=asset)
    app.add_url_rule(f"{oauth.CALLBACK_PATH}/<login>", view_func=callback)
