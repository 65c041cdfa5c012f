"""Stands before every route.

The API has no tokens, so other web sites and other users must not reach it. On the remote port,
only a paired device may.
"""

import contextlib
import re
import sys
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, HTTPScope, Scope
from werkzeug.http import parse_cookie

from breezed import net
from breezed.api import remote
from breezed.api.route import AT_THE_END, Core
from breezed.api.v1.replies import error_body
from breezed.config.file import Server
from breezed.errors import BreezedError, Forbidden, Unauthorized
from breezed.service import peer
from breezed_protocol import encode
from breezed_protocol.chat import Problem

POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    b" connect-src 'self'; manifest-src 'self';"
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

    def __init__(self, app: Any, core: Core, uid: int, own_port: int) -> None:
        self._app, self._core, self._uid, self._own_port = app, core, uid, own_port

    async def __call__(
        self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008, "reason": None})
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return None
        sent, device = dict(scope["headers"]), None
        origin, host = sent.get(b"origin"), sent.get(b"host", b"").decode("latin-1")
        site = None if origin is None else origin.decode("latin-1")
        try:
            if scope["server"] and scope["server"][1] == self._own_port:
                self._admit_local(scope, host, site)
            else:
                device = self._admit_remote(scope, host, site)
        except BreezedError as error:
            is_openai, kind = (
                scope["path"].startswith("/v1/"),
                (b"content-type", b"application/json"),
            )
            body = error_body(error.status, str(error)) if is_openai else Problem(str(error))
            return await _reply(send, error.status, [kind], encode(body))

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

        with contextlib.ExitStack() as at_the_end:
            scope[AT_THE_END] = at_the_end  # type: ignore[literal-required]
            if device:
                at_the_end.enter_context(self._core.devices.serving(device))
            await self._app(scope, receive, with_headers)
        return None

    def _admit_local(self, scope: HTTPScope, host: str, origin: str | None) -> None:
        server = self._core.config.config.server
        problem = refusal(server, host, origin)
        if not problem and server.same_user_only and sys.platform == "linux":
            problem = self._other_user(scope["client"], scope["server"])
        if problem:
            raise Forbidden(problem)

    def _admit_remote(self, scope: HTTPScope, host: str, origin: str | None) -> str | None:
        """The device's name, unless it asks for something that needs no pairing."""
        own, asked = self._core.config.config.remote.url or "", (scope["method"], scope["path"])
        own = re.sub(r"(?::443)?/?$", "", own.lower())
        is_elsewhere = host.lower().removesuffix(":443") != urlsplit(own).netloc
        if is_elsewhere or (origin is not None and origin.lower() != own):
            raise Forbidden("That Host or Origin is not `remote.url`. Check the proxy's settings.")
        scope[remote.MARK] = None  # type: ignore[literal-required]
        if asked == remote.PAIRING or (asked[0] == "GET" and remote.PAGE.fullmatch(asked[1])):
            return None
        jar = "; ".join(v.decode("latin-1") for name, v in scope["headers"] if name == b"cookie")
        device = self._core.devices.holder_of(parse_cookie(jar).get(remote.COOKIE, ""))
        if device is None:
            raise Unauthorized("This device is not paired. Run `breezed pair` on the machine.")
        remote.require(asked in remote.ALLOWED)
        scope[remote.MARK] = device  # type: ignore[literal-required]
        return device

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
