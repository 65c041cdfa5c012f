"""The OpenAPI file, from the routes and their structs.

python -m breezed.api.openapi > protocol/openapi.json
"""

import json
from typing import Any, get_args

import msgspec
from quart import Response

from breezed import __version__
from breezed.api.app import ROUTES
from breezed.api.chat import NDJSON, SSE
from breezed.api.route import Route
from breezed_protocol import Frame
from breezed_protocol.chat import Problem
from breezed_protocol.openai import ErrorBody

REFERENCE = "#/components/schemas/{name}"


def _replies(route: Route) -> list[Any]:
    returned = route.handler.__annotations__["return"]
    return [shape for shape in get_args(returned) or [returned] if shape is not Response]


def document() -> str:
    shapes = [
        Frame,
        Problem,
        ErrorBody,
        *(shape for route in ROUTES for shape in (route.request_type, *_replies(route))),
    ]
    schemas, components = msgspec.json.schema_components(shapes, ref_template=REFERENCE)
    schema_of = dict(zip(shapes, schemas, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        replies = [schema_of[shape] for shape in _replies(route)]
        content: dict[str, Any] = {
            route.media_type: {"schema": replies[0] if len(replies) == 1 else {"anyOf": replies}}
        }
        if not replies:
            content = {
                route.media_type: {"x-frame": schema_of[Frame]}
                if route.media_type in (NDJSON, SSE)
                else {}
            }
        is_openai = route.path.startswith("/v1/")
        if is_openai and route.method == "POST":
            content["text/event-stream"] = {}
        failure = {"application/json": {"schema": schema_of[ErrorBody if is_openai else Problem]}}
        responses = {
            "200": {"description": "Success", "content": content},
            "default": {"description": "An error", "content": failure},
        }
        request = components[schema_of[route.request_type]["$ref"].rpartition("/")[2]]
        if route.in_query:
            fields = (
                (name, field.get("anyOf", [field])[0])
                for name, field in request["properties"].items()
            )
            asked: dict[str, Any] = {
                "parameters": [
                    {
                        "name": name,
                        "in": "path" if f"{{{name}}}" in route.path else "query",
                        "required": name in request["required"],
                        "schema": field,
                    }
                    for name, field in fields
                ]
            }
        else:
            asked = {
                "requestBody": {
                    "content": {"application/json": {"schema": schema_of[route.request_type]}}
                }
            }
        operation = {"summary": route.handler.__doc__, **asked, "responses": responses}
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    info = {"title": "breezed", "version": __version__}
    return json.dumps(
        {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": components}},
        indent=1,
        sort_keys=True,
    )


if __name__ == "__main__":
    print(document())
