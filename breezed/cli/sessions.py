"""`breezed sessions`. It works on the database itself, with or without a daemon running."""

import argparse
import contextlib
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from breezed.cli import client
from breezed.cli.jsonl import print_json
from breezed.config import effective, file
from breezed.errors import BreezedError, Invalid
from breezed.service.logfile import printable
from breezed.store import exports, index, originals, queries, schema, transfer
from breezed.text.counts import counted
from breezed_protocol.chat import Ok

EVERYTHING = None


def run(options: argparse.Namespace) -> int:
    config = effective.load(file.named_path(options.config))

    def act() -> None:
        if options.action == "list":
            _list(db, " ".join(options.words), options.json)
        elif options.action == "export":
            _export(db, options)
        else:
            _import(db, options.files, str(config.workspace))

    with contextlib.closing(schema.connect(config.config.data_dir)) as db:
        try:
            index.mending(db, act, _warn)
        except sqlite3.Error as error:
            raise schema.explain(error, schema.database_path(config.config.data_dir)) from None
    if options.action == "import" and (daemon := client.running(config.config)):
        with contextlib.suppress(BreezedError):  # An open page also looks again on focus.
            daemon.call("POST", "/api/changes", None, Ok)
    return 0


def _warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _list(db: sqlite3.Connection, words: str, as_json: bool) -> None:
    for record in queries.list_sessions(db, None, words, EVERYTHING, 0):
        name = record.name or record.first_message
        if as_json:
            row = {
                "id": record.id,
                "name": name,
                "modified": record.modified,
                "messageCount": record.message_count,
            }
            print_json(row)
        else:
            print(
                printable(
                    f"{record.id}  {record.modified[:10]}  {record.message_count:4} "
                    f" {' '.join(name.split())[:70]}"
                )
            )


def _export(db: sqlite3.Connection, options: argparse.Namespace) -> None:
    if options.report:
        if not options.id:
            raise Invalid("Name the session to report on: `breezed sessions list` shows their ids.")
        sheet = exports.sheet_of(queries.require(db, options.id), options.report, options.message)
        exports.write_new(Path(options.report), sheet)
        return
    kind = options.format or (exports.format_of(options.output) if options.output else "jsonl")
    if not options.id and kind != "jsonl":
        raise Invalid(
            f"Name the session to export as {kind}: `breezed sessions list` shows their ids."
        )
    ids = (
        [options.id]
        if options.id
        else [record.id for record in queries.list_sessions(db, None, None, EVERYTHING, 0)]
    )
    pieces = (piece for key in ids for piece in _exported(db, key, kind))
    if options.output:
        exports.write_new(Path(options.output), pieces)
    elif not sys.stdout.isatty():
        sys.stdout.buffer.writelines(pieces)
    elif kind == "xlsx":
        raise Invalid("A workbook cannot be shown on a terminal. Name a file with --output.")
    else:
        sys.stdout.buffer.writelines(printable(piece.decode()).encode() for piece in pieces)


def _exported(db: sqlite3.Connection, session_id: str, kind: exports.Format) -> Iterator[bytes]:
    transcript = queries.require(db, session_id)
    if damaged := sum(entry.message.text == queries.DAMAGED for entry in transcript.entries):
        _warn(f"Session {session_id} has {counted(damaged, 'damaged message')}; the rest is whole.")
    return exports.exported(transcript, kind, partial(originals.part, db))


def _import(db: sqlite3.Connection, paths: list[str], cwd: str) -> None:
    for path in paths:
        transcripts, added = transfer.read_file(Path(path), cwd, _warn), []
        # A session keeps its time of creation through every export and import, and a clone gets its
        # own.
        by_creation = defaultdict(list)
        for record in queries.list_sessions(db, None, None, EVERYTHING, 0):
            by_creation[record.created].append(record.id)
        for transcript in transcripts:
            twins = (queries.load(db, key) for key in by_creation[transcript.record.created])
            if any(twin and transfer.holds(twin, transcript) for twin in twins):
                continue
            with db:  # One at a time, so that a running daemon is never kept waiting.
                db.execute("BEGIN IMMEDIATE")
                if queries.add_transcript(db, transcript):
                    added.append(transcript)
        messages = counted(sum(len(transcript.entries) for transcript in added), "message")
        repeated = len(transcripts) - len(added)
        known = f"; {repeated} here already" if repeated else ""
        print(f"Imported {counted(len(added), 'session')} with {messages}{known}.")
