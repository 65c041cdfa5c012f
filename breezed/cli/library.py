"""`breezed library`."""

import argparse
import os
import sys
import time

from breezed.cli import client
from breezed.cli.jsonl import print_json
from breezed.config import file
from breezed.errors import Unavailable
from breezed.service.logfile import printable
from breezed_protocol.library import LibraryPassages, LibraryQuery, LibraryStatus
from breezed_protocol.workspace import PathRequest

POLL_SECONDS = 0.2
SEARCH_WAIT_SECONDS = 5  # A daemon that has only just started must first look for changes.


def run(options: argparse.Namespace) -> int:
    """With no daemon running, a private one reads files for as long as the command lasts."""
    named = file.named_path(options.config)
    with client.connected(file.load(named), named) as daemon:
        if options.action == "search":
            return _search(daemon, " ".join(options.query), options.json)
        if options.action != "status":
            folder = PathRequest(os.path.abspath(os.path.expanduser(options.folder)))
            method = "POST" if options.action == "add" else "DELETE"
            daemon.call(method, "/api/library", folder, LibraryStatus)
        waits = daemon.is_private if options.action != "status" else options.wait
        for_meaning = options.action == "status" and options.wait
        status = _status(daemon, float("inf") if waits else 2 * daemon.is_private, for_meaning)
    if getattr(options, "json", False):
        print_json(status)
    else:
        print(printable(_report(status)))
    return 0


def _status(daemon: client.Client, patience: float, for_meaning: bool = False) -> LibraryStatus:
    """A file that keeps changing is not waited for, since it may never be current."""
    deadline, is_shown = time.monotonic() + patience, sys.stderr.isatty()
    while True:
        status = daemon.call("GET", "/api/library", None, LibraryStatus)
        unread = status.pending - (status.pending_changing or 0)
        if not (unread or (for_meaning and status.pending_meaning)):
            break
        if stuck := [own for own in status.failed if own.path.endswith("/index.db")]:
            raise Unavailable(f"{stuck[0].path}: {stuck[0].error}.")
        if time.monotonic() >= deadline:
            break
        if is_shown:
            progress = f"Reading: {status.files:,} files done, {unread:,} to go"
            if not unread:
                meaning = f"Reading for meaning: {status.pending_meaning:,} files to go"
                progress = printable(next(iter(status.notices or ()), meaning))
            print(f"\r\x1b[K{progress}", end="", file=sys.stderr, flush=True)
        time.sleep(POLL_SECONDS)
    if is_shown:
        print("\r\x1b[K", end="", file=sys.stderr)
    return status


def _report(status: LibraryStatus) -> str:
    if not status.folders:
        return "The library is empty. Add a folder with: breezed library add FOLDER"
    count = f"{status.files:,} {'file is' if status.files == 1 else 'files are'} read"
    more = "more are being read"
    if status.pending_scans == status.pending:
        more = f"scans and photos are being recognised ({status.pending:,} to go)"
    is_reading = status.pending > (status.pending_changing or 0)
    lines = [f"{count}; {more}." if is_reading else f"{count}."]
    if waiting := status.pending_meaning:
        files = "1 file is" if waiting == 1 else f"{waiting:,} files are"
        lines.append(f"{files} found only by words so far, and not yet by meaning.")
    if is_reading or waiting:
        lines[-1] += " `breezed library status --wait` waits for them."
    failed = [
        f"{'Read late' if own.is_late else 'Not read'}: {own.path}: {own.error}."
        for own in status.failed
    ]
    return "\n".join([*status.folders, *lines, *(status.notices or ()), *failed])


def _search(daemon: client.Client, query: str, as_json: bool) -> int:
    status = _status(daemon, SEARCH_WAIT_SECONDS * daemon.is_private)
    found = daemon.call("POST", "/api/library/search", LibraryQuery(query), LibraryPassages)
    for notice in found.notices if status.folders else [_report(status)]:
        print(printable(notice), file=sys.stderr)
    if status.folders and not found.passages:
        print("breezed: no results", file=sys.stderr)
    for passage in found.passages:
        if as_json:
            print_json(passage)
        else:
            place = ", ".join(filter(None, (passage.path, passage.locator)))
            print(printable(f"{place}\n{passage.text}\n"))
    return 0
