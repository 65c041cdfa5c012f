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
        status = _status(daemon, float("inf") if waits else 2 * daemon.is_private)
    if getattr(options, "json", False):
        print_json(status)
    else:
        print(printable(_report(status)))
    return 0


def _status(daemon: client.Client, patience: float) -> LibraryStatus:
    deadline, is_shown = time.monotonic() + patience, sys.stderr.isatty()
    while (status := daemon.call("GET", "/api/library", None, LibraryStatus)).pending:
        if stuck := [own for own in status.failed if own.path.endswith("/index.db")]:
            raise Unavailable(f"{stuck[0].path}: {stuck[0].error}.")
        if time.monotonic() >= deadline:
            break
        if is_shown:
            progress = f"Reading: {status.files:,} files done, {status.pending:,} to go"
            print(f"\r\x1b[K{progress}", end="", file=sys.stderr, flush=True)
        time.sleep(POLL_SECONDS)
    print("\r\x1b[K" * is_shown, end="", file=sys.stderr)
    return status


def _report(status: LibraryStatus) -> str:
    if not status.folders:
        return "The library is empty. Add a folder with: breezed library add FOLDER"
    count = f"{status.files:,} {'file is' if status.files == 1 else 'files are'} read"
    more = "more are being read"
    if status.pending_scans == status.pending:
        more = f"scans and photos are being recognised ({status.pending:,} to go)"
    rest = f"; {more}. `breezed library status --wait` waits for them."
    failed = [f"Not read: {failure.path}: {failure.error}." for failure in status.failed]
    return "\n".join([*status.folders, count + (rest if status.pending else "."), *failed])


def _search(daemon: client.Client, query: str, as_json: bool) -> int:
    status = _status(daemon, SEARCH_WAIT_SECONDS * daemon.is_private)
    found = daemon.call("POST", "/api/library/search", LibraryQuery(query), LibraryPassages)
    if status.pending or not status.folders:
        print(printable(_report(status)), file=sys.stderr)
    elif not found.passages:
        print("breezed: no results", file=sys.stderr)
    for passage in found.passages:
        if as_json:
            print_json(passage)
        else:
            place = ", ".join(filter(None, (passage.path, passage.locator)))
            print(printable(f"{place}\n{passage.text}\n"))
    return 0
