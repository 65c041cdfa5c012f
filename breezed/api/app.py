"""Builds the Quart app from the routes. Every error becomes a reply here, and nowhere else."""

from collections.abc import Awaitable, Callable

import msgspec
import structlog
from quart import Response, request
from quart.routing import QuartRule
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from breezed.api import (
    chat,
    checks,
    commands,
    devices,
    files,
    library,
    page,
    providers,
    remote,
    scope,
    servers,
    sessions,
    settings,
    status,
    watches,
    web,
    workspace,
)
from breezed.api.route import Core, Route
from breezed.api.v1 import completions, responses
from breezed.api.v1.replies import error_body
from breezed.config.file import explain
from breezed.errors import BreezedError, Invalid, TooLarge, TooMany
from breezed.limits import BODY_BYTES, MIB
from breezed_protocol import encode
from breezed_protocol.chat import Problem

ROUTES = [
    route
    for module in (
        chat,
        checks,
        sessions,
        commands,
        files,
        library,
        providers,
        settings,
        scope,
        workspace,
        status,
        web,
        watches,
        servers,
        devices,
        completions,
        responses,
    )
    for route in module.routes
]
log = structlog.get_logger()


class _OneWayRule(QuartRule):
    """No URL is ever built from a route, and compiling the builders is a twentieth of the start."""

    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        return lambda *_, **__: ("", self.rule)


def create_app(core: Core) -> QuartTrio:
    """The API's routes and the page."""
    app = QuartTrio("breezed", static_folder=None, root_path="/")
    app.url_rule_class = _OneWayRule
    app.config |= {
        "RESPONSE_TIMEOUT": None,
        "MAX_CONTENT_LENGTH": BODY_BYTES,
        "PROVIDE_AUTOMATIC_OPTIONS": False,
    }
    for route in ROUTES:
        rule = route.path.replace("{", "<path:").replace("}", ">")
        app.add_url_rule(
            rule, f"{route.method} {route.path}", _view(core, route), methods=[route.method]
        )
    page.add_routes(app, core)
    app.register_error_handler(Exception, _refusal)
    return app


def _view(core: Core, route: Route) -> Callable[..., Awaitable[Response]]:
    shape = route.request_type

    async def view(**in_path: str) -> Response:
        body = await request.get_data(cache=False)
        try:
            if route.in_query:
                asked = msgspec.convert(request.args.to_dict() | in_path, shape, strict=False)
            else:
                asked = msgspec.json.decode(body if body.strip() else b"{}", type=shape)
        except msgspec.DecodeError as error:
            raise Invalid(f"Invalid request: {explain(error)[:500]}.") from None
        except (UnicodeError, RecursionError):
            raise Invalid(
                "Invalid request: the body must be JSON in UTF-8, and not nested this deeply."
            ) from None
        if remote.is_remote():
            remote.require(remote.ALLOWED[route.method, route.path](asked))
        reply = await route.handler(core, asked)
        return (
            reply
            if isinstance(reply, Response)
            else Response(encode(reply), content_type="application/json")
        )

    return view


async def _refusal(error: Exception) -> Response:
    headers = {}
    if isinstance(error, BreezedError):
        code, message = error.status, str(error)
    elif isinstance(error, HTTPException):
        code, message = (
            error.code or 400,
            f"{error.name}: {request.method} {request.path[:200]}. See docs/api.md.",
        )
        if code == TooLarge.status:
            message = f"The request is over {BODY_BYTES // MIB} MiB. Send less."
        # The body may be unread, and would then be taken for the next request.
        headers = {name: value for name, value in error.get_headers() if name == "Allow"} | {
            "Connection": "close"
        }
    else:
        log.error("request.crashed", actor="api", error=error)
        code, message = (
            500,
            f"breezed hit a fault of its own ({type(error).__name__}). `breezed logs` shows where.",
        )
    if request.path.startswith("/v1/") and not isinstance(error, TooMany):
        # OpenAI's clients repeat whatever got a 5xx, search and all. A busy model was retried here.
        headers["x-should-retry"] = "false"
    if request.headers.get("Sec-Fetch-Mode") == "navigate":  # A person has followed a link.
        return Response(message, code, headers, content_type="text/plain; charset=utf-8")
    body = error_body(code, message) if request.path.startswith("/v1/") else Problem(message, False)
    return Response(encode(body), code, headers, content_type="application/json")
