"""A seeded schemathesis run against protocol/openapi.json.

    python -m tests.api.fuzz [SEED [EXAMPLES]]

The daemon is confined to a temporary folder and the stub: every path and address in a request is
moved into them.
"""

import re
import sys
import tempfile
from pathlib import Path

import httpx
import hypothesis
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from breezed.config.catalog import CATALOG
from tests.rig import Home
from tests.world import World

SCHEMA = Path(__file__).parents[2] / "protocol/openapi.json"
PATH_KEYS = {"path", "cwd", "args", "sessionFile", "prompts", "skills"}
COMMANDS = "session name context system-prompt compact export reload tree branch fork clone".split()
REAL = {
    "/api/chat/model": {"model": {"provider": "stub", "id": "chat"}},
    "/api/chat/providers/oauth": {"providerId": "openrouter"},
    "/api/workspace/file": {"path": "note.md"},
    "/api/library": {"path": "."},
    "/api/watches": {"question": "How tall is the lighthouse?", "every": "1d", "scope": None},
    "/api/workspace/root": {"path": "."},
    "/v1/chat/completions": {"messages": [{"role": "user", "content": "Hi"}], "n": 1},
}
ENDLESS = "/api/chat/events"
LEFT_OUT = ("/api/changes", "/api/kernel/install")  # One never ends, and one would download.


def confined(value, stub, key=""):
    if isinstance(value, dict):
        return {name: confined(item, stub, name) for name, item in value.items()}
    if isinstance(value, list):
        return [confined(item, stub, key) for item in value]
    if isinstance(value, str) and key in PATH_KEYS:
        return re.sub(r"^[\s\"'/~]+|\.\.", "_", value)
    if isinstance(value, str) and key == "command" and value:
        return "/nonexistent"  # As an MCP server's, it would be run.
    if isinstance(value, str) and key == "baseUrl" and "://" in value:
        return f"{stub}/v1"
    if isinstance(value, str):  # A link in a message, or in a text to be checked, would be read.
        return re.sub(r"(?i)://|www\.", "_", value.replace("builtin", "stub"))
    return value


def fuzz(operation, url, stub, seed, examples):
    modes = schemathesis.GenerationMode
    cases = operation.as_strategy(generation_mode=modes.POSITIVE) | operation.as_strategy(
        generation_mode=modes.NEGATIVE
    )
    session = httpx.post(f"{url}/api/chat", json={"message": "Hi"}, trust_env=False).text.split(
        '"sessionId":"'
    )[1][:24]
    statuses = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases, hypothesis.strategies.sampled_from([None, *COMMANDS]))
    def run(case, command):
        case.query, case.body = confined(case.query, stub), confined(case.body, stub)
        # Random names reach only the 404s, so most requests are given real ones.
        real = {
            "sessionId": session,
            "command": command,
            "providerId": "stub",
            "cwd": ".",
            "model": "stub/chat",
        }
        real |= {"attachments": [], "replaces": None, "tools": None} | REAL.get(operation.path, {})
        if command and operation.path not in (ENDLESS, "/api/mcp"):
            for fields in (case.query, case.body):
                if isinstance(fields, dict):
                    fields.update(
                        {name: real[name] for name in real if name in fields or name == "sessionId"}
                    )
        response = case.call(base_url=url)
        statuses.append(response.status_code)
        # 502 is the documented reply when a provider has failed.
        checks = [content_type_conformance, response_schema_conformance]
        case.validate_response(
            response, checks=checks + [not_a_server_error] * (response.status_code != 502)
        )

    run()
    print(f"{operation.label:36}{len(statuses):4} requests, {statuses.count(200):4} accepted")


def main(seed="1", examples="50"):
    with tempfile.TemporaryDirectory() as folder, World().running() as world:
        home = Home(Path(folder), world)
        home.tables |= {
            f"providers.{name}": {"base_url": f"{world.url}/v1"}
            for name, at in CATALOG.items()
            if at.kind == "model"
        }
        (home.workspace / "note.md").write_text("A note.")
        with home.process():
            operations = [
                result.ok()
                for result in schemathesis.openapi.from_path(SCHEMA).get_all_operations()
                if result.ok().path not in LEFT_OUT
            ]
            # Changed settings and providers come last, so that they do not spoil the turns.
            for operation in sorted(
                operations, key=lambda op: "settings" in op.path or "providers" in op.path
            ):
                fuzz(
                    operation, f"http://127.0.0.1:{home.port}", world.url, int(seed), int(examples)
                )
        assert "crashed" not in (home.data / "breezed.log").read_text()


if __name__ == "__main__":
    main(*sys.argv[1:])
