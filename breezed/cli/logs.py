"""`breezed logs`."""

import argparse
import contextlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from breezed.config import file
from breezed.errors import NotFound
from breezed.limits import KEPT_PROMPTS
from breezed.service.logfile import log_path, printable, readable, rotated

TAIL = 200
BAR = 40


def run(options: argparse.Namespace) -> int:
    data_dir = file.load(file.named_path(options.config)).data_dir
    if options.prompts:
        print(printable(_prompts(data_dir, options.run or "last")))
        return 0
    path = log_path(data_dir)
    events = [
        event
        for part in (rotated(path), path)
        if part.exists()
        for event in _events(part.read_bytes().splitlines())
    ]
    if options.run:
        print(timeline(events, options.run))
    else:
        print(
            "\n".join(map(readable, events[-TAIL:])) or f"Nothing has been logged to {path} yet.",
            flush=True,
        )
    if options.follow:
        for event in _events(_follow(path)):
            if not options.run or event.get("run_id") == options.run:
                print(readable(event), flush=True)
    return 0


def _prompts(data_dir: Path, run_id: str) -> str:
    from breezed.store import prompts, schema

    with contextlib.closing(schema.connect(data_dir)) as db:
        run_id = (prompts.last_run(db) or run_id) if run_id == "last" else run_id
        calls = prompts.load(db, run_id)
    if not calls:
        raise NotFound(
            f"No prompts are stored for the run {run_id}. A chat keeps those of its last"
            f" {KEPT_PROMPTS} calls until it is deleted, and requests to /v1 keep none."
        )
    lines = [f"run {run_id}"]
    for number, sent in enumerate(calls, 1):
        lines += ["", f"=== call {number} of {len(calls)}: {sent.purpose}, to {sent.model}"]
        lines += [
            f"{name}: {json.dumps(value, ensure_ascii=False)}"
            for name, value in sent.options.items()
        ]
        lines += [f"--- {role}\n{text}" for role, text in zip(sent.roles, sent.texts, strict=True)]
    return "\n".join(lines)


def _events(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        with contextlib.suppress(ValueError):  # A crash can leave half a line.
            yield json.loads(line)


def _follow(path: Path) -> Iterator[bytes]:
    position = path.stat().st_size if path.exists() else 0
    while True:
        time.sleep(0.3)
        with contextlib.suppress(FileNotFoundError), path.open("rb") as log:
            log.seek(
                position if position <= os.fstat(log.fileno()).st_size else 0
            )  # Shorter: it was rotated.
            yield from log
            position = log.tell()


def timeline(events: list[dict[str, Any]], run_id: str) -> str:
    if run_id == "last":
        run_id = next((event["run_id"] for event in reversed(events) if "run_id" in event), run_id)
    own = [event for event in events if event.get("run_id") == run_id]
    if not own:
        raise NotFound(
            f"The log has no run {run_id}. Older lines are dropped; `--run last` shows the"
            " latest turn."
        )

    def at(event: dict[str, Any]) -> float:
        return (
            datetime.fromisoformat(event["timestamp"]) - datetime.fromisoformat(own[0]["timestamp"])
        ).total_seconds() * 1000

    total = max(at(own[-1]), 1)
    lines = [f"run {run_id} of session {own[0].get('session_id')}, at {own[0]['timestamp'][:19]}"]
    lines += [_intent(event) for event in own if event["event"] == "turn.intent"]
    for event in sorted((e for e in own if e["event"] == "stage"), key=lambda e: at(e) - e["ms"]):
        start = max(0, at(event) - event["ms"])
        bar = " " * int(start / total * BAR) + "█" * max(1, round(event["ms"] / total * BAR))
        notes = " ".join(
            str(note)
            for note in (event.get("model"), event.get("failed") and "failed", event.get("input"))
            if note
        )
        drawn = f"{event['stage']:22}{start:9.0f} ms {bar:{BAR + 1}}{event['ms']:9.1f} ms"
        lines.append(f"{drawn}  {' '.join(notes.split())}".rstrip())
    lines += [readable(event) for event in own if event["level"] != "info"]
    lines.append(
        f"outcome: {next((e['outcome'] for e in own if e['event'] == 'turn.end'), 'not finished')}"
    )
    return printable("\n".join(lines))


def _intent(event: dict[str, Any]) -> str:
    """How the message was understood, on one line."""
    names = ("language", "time", "whole", "follows_up", "links", "kept_off_web", "question")
    facts = (f", {name.replace('_', ' ')}: {event[name]}" for name in names if name in event)
    return " ".join(f"intent: {event.get('kind')}, by {event.get('by')}{''.join(facts)}".split())
