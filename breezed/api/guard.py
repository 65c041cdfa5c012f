"""Stands before every route.

The API has no tokens, so other web sites and other users must not reach it.
"""

import sys
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, Scope

from breezed import net
from breezed.api import openai
from breezed.config.file import Server
from breezed.config.live import LiveConfig
from breezed.service import peer
from breezed_protocol import encode
from breezed_protocol.chat import Problem

POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    b" connect-src 'self';"
    b" base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_ALWAYS = [(b"x-content-type-options", b"nosniff")]
_PAGES = [
    (b"content-security-policy", POLICY),
    (b"referrer-policy", b"no-referrer"),
    (b"x-dns-prefetch-control", b"off"),
]
_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, POST, PATCH, DELETE"),
    (b"access-control-allow-private-network", b"true"),
    (b"access-control-max-age", b"600"),
]
Headers = Sequence[tuple[bytes, bytes]]


class Guard:
    """ASGI middleware: it refuses, or adds the protective headers."""

    def __init__(self, app: Any, config: LiveConfig, uid: int) -> None:
        self._app, self._config, self._uid = app, config, uid

    async def __call__(
        self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008, "reason": None})
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return None
        sent, server = dict(scope["headers"]), self._config.current.config.server
        origin = sent.get(b"origin")
        problem = refusal(
            server,
            sent.get(b"host", b"").decode("latin-1"),
            origin.decode("latin-1") if origin is not None else None,
        )
        if not problem and server.same_user_only and sys.platform == "linux":
            problem = self._other_user(scope["client"], scope["server"])
        if problem:
            body = (
                openai.error_body(403, problem)
                if scope["path"].startswith("/v1/")
                else Problem(problem)
            )
            return await _reply(send, 403, [(b"content-type", b"application/json")], encode(body))

        added = _ALWAYS if scope["path"] == "/api/chat" else _ALWAYS + _PAGES
        if origin:
            added = [*added, (b"access-control-allow-origin", origin), (b"vary", b"Origin")]
            if scope["method"] == "OPTIONS":
                asked = sent.get(b"access-control-request-headers", b"content-type")
                return await _reply(
                    send, 204, [*added, *_PREFLIGHT, (b"access-control-allow-headers", asked)], b""
                )

        def with_headers(event: Any) -> Any:
            if event["type"] == "http.response.start":
                event["headers"] += added
            return send(event)

        await self._app(scope, receive, with_headers)
        return None

    def _other_user(self, client: Any, server: Any) -> str | None:
        try:
            if peer.owner(client, server) == self._uid:
                return None
        except (OSError, TypeError):
            return (
                "This system does not tell which user is connecting. Set `server.same_user_only"
                " = false` to go without."
            )
        return "This breezed belongs to another user of the machine (`server.same_user_only`)."


def refusal(server: Server, host: str, origin: str | None) -> str | None:
    allowed = [entry.rstrip("/").lower() for entry in server.allowed_origins]
    name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]").lower()
    if not net.is_loopback(name) and name not in (urlsplit(entry).hostname for entry in allowed):
        return (
            "That Host is not allowed. Use 127.0.0.1, or add the site to `server.allowed_origins`."
        )
    if origin is not None and origin.lower() not in (f"http://{host.lower()}", *allowed):
        return "That Origin is not allowed. Add it to `server.allowed_origins`."
    return None


async def _reply(send: ASGISendCallable, status: int, headers: Headers, body: bytes) -> None:
    closing = [*headers, (b"connection", b"close")]  # The request's body was not read.
    await send({"type": "http.response.start", "status": status, "headers": closing})
    await send({"type": "http.response.body", "body": body, "more_body": False})
