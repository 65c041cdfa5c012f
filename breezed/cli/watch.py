"""`breezed watch`."""

import argparse
import os
import sys
import time
from datetime import datetime

from breezed.cli import client
from breezed.cli.display import PlainDisplay
from breezed.cli.jsonl import print_json
from breezed.cli.scope import scope_of
from breezed.config import file
from breezed.errors import UpstreamError
from breezed.limits import WATCH_LOOK_SECONDS
from breezed.service.logfile import printable
from breezed_protocol.chat import Snapshot
from breezed_protocol.frames import Delta, Done, Tool
from breezed_protocol.parts import SourcesPart
from breezed_protocol.watches import Looked, Watch, WatchList, WatchRef, WatchReply, WatchRequest

POLL_SECONDS = 0.2
NOT_RUNNING = (
    "breezed is not running, so no watch looks by itself. `breezed service install` keeps it"
    " running."
)


def run(options: argparse.Namespace) -> int:
    named = file.named_path(options.config)
    request = _request(options) if options.action == "add" else None
    with client.connected(file.load(named), named) as daemon:
        if request:
            _add(daemon, request)
        elif options.action == "run":
            _look(daemon, options.id)
        elif options.action == "remove":
            daemon.call("DELETE", "/api/watches", WatchRef(options.id), WatchList)
            print("It is no longer watched. Its chat stays.")
        else:
            _list(_watches(daemon), options.json)
        if daemon.is_private and options.action in ("add", "list") and _watches(daemon):
            print(f"breezed: {NOT_RUNNING}", file=sys.stderr)
    return 0


def _request(options: argparse.Namespace) -> WatchRequest:
    return WatchRequest(
        os.fsencode(" ".join(options.question)).decode(errors="replace"),
        options.every,
        scope_of(options),
        model=options.model,
        web_search=options.web,
        library=False if options.no_library else None,
    )


def _add(daemon: client.Client, request: WatchRequest) -> None:
    watch = daemon.call("POST", "/api/watches", request, WatchReply).watch
    _list([watch], as_json=False)
    sys.stdout.flush()
    if watch.paused:
        return
    if daemon.is_private:
        _look_now(daemon, watch.id)
    while (now := _find(daemon, watch.id)) and not (now.last_run or now.paused):
        time.sleep(POLL_SECONDS)
    if now and now.error:
        raise UpstreamError(f"The watch is kept, but its first look failed. {now.error}")
    if now and now.last_run:
        _show_answer(daemon, now)


def _look(daemon: client.Client, watch_id: str) -> None:
    looked, watch = _look_now(daemon, watch_id), _find(daemon, watch_id)
    if looked.error:
        raise UpstreamError(looked.error)
    if looked.changed and watch:
        _show_answer(daemon, watch)
        daemon.call("POST", "/api/watches/read", WatchRef(watch_id), WatchList)
    else:
        print("Nothing has changed.")
        for notice in watch.notices if watch else ():
            print(printable(f"Note: {notice}"), file=sys.stderr)


def _look_now(daemon: client.Client, watch_id: str) -> Looked:
    patience = 2 * WATCH_LOOK_SECONDS
    return daemon.call("POST", "/api/watches/run", WatchRef(watch_id), Looked, timeout=patience)


def _show_answer(daemon: client.Client, watch: Watch) -> None:
    chat = daemon.call("GET", f"/api/chat/session?sessionId={watch.session_id}", None, Snapshot)
    with PlainDisplay() as display:
        for answer in chat.messages[-1:]:
            for part in (own for own in answer.parts if isinstance(own, SourcesPart)):
                display.show(Tool(part, answer.id))
            display.show(Delta(answer.text, answer.id))
            display.show(Done("", answer, watch.session_id, chat.session.session_file))


def _watches(daemon: client.Client) -> list[Watch]:
    return daemon.call("GET", "/api/watches", None, WatchList).watches


def _find(daemon: client.Client, watch_id: str) -> Watch | None:
    return next((own for own in _watches(daemon) if own.id == watch_id), None)


def _list(watches: list[Watch], as_json: bool) -> None:
    if not (watches or as_json):
        print("Nothing is watched. `breezed watch add QUESTION` starts a watch.")
    for watch in watches:
        if as_json:
            print_json(watch)
            continue
        due = datetime.fromisoformat(watch.next_run).astimezone().strftime("%Y-%m-%d %H:%M")
        lines = [
            f"{watch.id}  {watch.question}" + ("  (unread)" if watch.unread else ""),
            f"Every {watch.every}, in {watch.looks_in}, answered by {watch.model}.",
            watch.paused or (f"The next look is at {due}." if watch.last_run else ""),
            f"The last look failed. {watch.error}" if watch.error else "",
        ]
        print(printable("\n    ".join(filter(None, lines))))
