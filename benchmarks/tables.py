"""Fills a table from a folder of documents, and scores its cells.

python -m benchmarks.tables FOLDER KEY [--model ID --base-url URL]

KEY is a JSON file: {"question": "…", "cells": {"ROW": {"COLUMN": ["a right value", …]}}}.
With no model, the table is asked for with --quote. Run `breezed models pull all` first.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

from benchmarks.machine import WITH_THE_MODELS
from tests.rig import Home
from tests.world import World


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--base-url", help="of that model's server")
    options = parser.parse_args()
    key = json.loads(options.key.read_text())
    with tempfile.TemporaryDirectory() as top, World().running() as world:
        home = Home(Path(top), world)
        home.tables |= {"evidence": {}, "library": {"folders": [str(options.folder.resolve())]}}
        if options.model:
            home.tables["providers.stub"]["base_url"] = options.base_url
            home.tables["models"] = {"detect": False, "default": f"stub/{options.model}"}
        home.environ |= WITH_THE_MODELS
        http = httpx.Client(base_url=f"http://127.0.0.1:{home.port}/api", timeout=3600)
        with home.process():
            home.command("library", "status", "--wait", timeout=3600)
            began = time.perf_counter()
            asked = {"message": f"/table {key['question']}", "webSearch": False}
            reply = http.post("/chat", json=asked | {"quoteOnly": not options.model})
            seconds = time.perf_counter() - began
    parts = json.loads(reply.text.splitlines()[-1])["message"]["parts"]
    found = next(part["output"] for part in parts if part["type"] == "tool-Sources")
    print(found["table"]["markdown"])
    for citation in (own for own in found["citations"] if own["verdict"] != "supported"):
        print("Not vouched for:", citation["claim"])
    print(f"In {seconds:.0f} s:", end=" ", flush=True)
    print(dict(scored(found, key["cells"])))


def scored(found: dict, right: dict[str, dict[str, list[str]]]) -> Counter[str]:
    table, tally = found["table"], Counter[str]()
    verdicts = {tuple(citation["cell"]): citation["verdict"] for citation in found["citations"]}
    for cell in table["cells"]:
        values = right[table["rows"][cell["row"]]][table["columns"][cell["column"]]]
        if "value" not in cell:
            tally["missed" if values else "rightly empty"] += 1
            continue
        is_right = any(value in cell["value"] for value in values)
        is_vouched_for = verdicts[cell["row"], cell["column"]] == "supported"
        tally[
            f"{'right' if is_right else 'wrong'}, {'' if is_vouched_for else 'not '}vouched for"
        ] += 1
    return tally


if __name__ == "__main__":
    main()
