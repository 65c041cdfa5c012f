"""The command line.

Each command's module is imported only when it runs, so that `--help` and `ask` start at once.
"""

import argparse
import contextlib
import importlib
import io
import os
import sys
from typing import NoReturn

from breezed import __version__
from breezed.errors import BreezedError, first_of

INTERRUPTED = 130


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--config",
        metavar="FILE",
        default=argparse.SUPPRESS,
        help="the config file; none is needed",
    )
    root = argparse.ArgumentParser(
        prog="breezed", description="Ask anything. Check every citation.", parents=[common]
    )
    root.add_argument("--version", action="version", version=f"breezed {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, parents=[common])
        added.set_defaults(module=module)
        return added

    serve = command("serve", "serve", "run the daemon and its web page in the foreground")
    serve.add_argument("--port", type=_port, help="in place of server.port")
    serve.add_argument("--open", action="store_true", help="open the page in a browser")

    ask = command("ask", "ask", "stream an answer, then its sources; piped input is attached")
    ask.add_argument("question", nargs="+", metavar="QUESTION")
    web = ask.add_mutually_exclusive_group()
    web.add_argument("--no-web", action="store_true", help="search nothing and read no page")
    web.add_argument(
        "--research",
        action="store_true",
        help="draft a plan, ask for approval, then write a report",
    )
    ask.add_argument(
        "--quote", action="store_true", help="show only the short answer, with no language model"
    )
    ask.add_argument("--table", action="store_true", help="fill a table, looking up each cell")
    ask.add_argument("--save", metavar="FILE", help="write that table to a new .csv or .xlsx file")
    ask.add_argument("--no-library", action="store_true", help="do not look in your folders")
    ask.add_argument("--json", action="store_true", help="print the frames, one a line")
    ask.add_argument("--model", metavar="KEY", help="provider/id")
    depths = ("quick", "auto", "deep")
    ask.add_argument(
        "--depth", choices=depths, help="one round of searching, as needed, or up to three"
    )
    ask.add_argument("--session", metavar="ID", help="go on in this session")
    ask.add_argument(
        "--file", metavar="PATH", action="append", default=[], help="attach a file; may be repeated"
    )
    ask.add_argument("--yes", action="store_true", help="approve the research plan without asking")

    check = command("check", "check", "check any text against its links, given sources or the web")
    check.add_argument("file", nargs="?", metavar="FILE_OR_URL", help="else standard input")
    check.add_argument(
        "--source",
        metavar="FILE_OR_URL",
        action="append",
        default=[],
        help="[1] in the text means the first of these; may be repeated",
    )
    check.add_argument(
        "--search", action="store_true", help="send uncited sentences to the search engine"
    )
    either = argparse.BooleanOptionalAction
    check.add_argument(
        "--library", action=either, help="look in your folders for what no source bears out"
    )
    check.add_argument(
        "--reword", action=either, help="ask a model for corrections, even one that is not local"
    )
    printed = check.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the reply of POST /api/check")
    printed.add_argument("--fix", action="store_true", help="print the text, corrected")
    check.add_argument("--save", action="store_true", help="keep it in the history")
    check.add_argument(
        "--again", metavar="ID", help="check a saved text again, to see what changed"
    )

    models = command(
        "models", "models", "download, list or remove the models that breezed runs itself"
    )
    downloads = models.add_subparsers(dest="action", required=True)
    pull = downloads.add_parser(
        "pull", help="with no name, the three that rank, read and check", parents=[common]
    )
    pull.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a job or a name from `list`, or all for every small model and the recogniser",
    )
    downloads.add_parser("list", help="what is on this machine", parents=[common])
    downloads.add_parser("remove", help="free the disk of one", parents=[common]).add_argument(
        "name", metavar="NAME"
    )

    library = command("library", "library", "name the folders that answers may draw on")
    shelves = library.add_subparsers(dest="action", required=True)
    for action, summary in (("add", "read a folder"), ("remove", "forget a folder")):
        shelves.add_parser(action, help=summary, parents=[common]).add_argument(
            "folder", metavar="FOLDER"
        )
    progress = shelves.add_parser("status", help="what is read, and what failed", parents=[common])
    progress.add_argument("--wait", action="store_true", help="until every file is read")
    passages = shelves.add_parser("search", help="the best passages", parents=[common])
    passages.add_argument("query", nargs="+", metavar="QUERY")

    watch = command("watch", "watch", "ask again on a schedule, and tell only what has changed")
    watches = watch.add_subparsers(dest="action", required=True)
    watched = watches.add_parser("add", help="watch a question", parents=[common])
    watched.add_argument("question", nargs="+", metavar="QUESTION")
    watched.add_argument("--every", default="1d", metavar="SPAN", help="such as 6h, 1d or 1w")
    watched.add_argument("--model", metavar="KEY", help="provider/id")
    watched.add_argument("--web", action=either, help="search the web for it, or only your folders")
    watched.add_argument("--no-library", action="store_true", help="do not look in your folders")
    all_watches = watches.add_parser("list", help="the watches and their ids", parents=[common])
    for action, summary in (("run", "look now"), ("remove", "stop watching; its chat stays")):
        watches.add_parser(action, help=summary, parents=[common]).add_argument("id", metavar="ID")

    mcp = command("mcp", "mcp", "serve search, pages, answers and checks to an MCP client")
    mcp.add_argument("--library", action="store_true", help="let it search your folders too")

    pair = command("pair", "pair", "let a phone in, or list or revoke the devices")
    devices = pair.add_subparsers(dest="action")
    devices.add_parser("list", help="the paired devices", parents=[common])
    revoke = devices.add_parser("revoke", help="lock a device out", parents=[common])
    revoke.add_argument("name", metavar="NAME")

    search = command("search", "web", "list the results of a search; no page is read")
    search.add_argument("query", nargs="+", metavar="QUERY")
    read = command("read", "web", "show what breezed reads on a page")
    read.add_argument("urls", nargs="+", metavar="URL")

    actions = command("sessions", "sessions", "list, export or import history").add_subparsers(
        dest="action", required=True
    )
    listing = actions.add_parser("list", help="newest first", parents=[common])
    listing.add_argument(
        "words", nargs="*", metavar="WORD", help="only sessions that hold these words"
    )
    export = actions.add_parser(
        "export", help="one session, or all of them as JSON Lines", parents=[common]
    )
    export.add_argument("id", nargs="?", metavar="ID")
    export.add_argument(
        "--format",
        choices=("jsonl", "md", "html", "csv", "xlsx"),
        help="else by the file's ending, else jsonl",
    )
    export.add_argument("--output", "-o", metavar="FILE", help="else standard output")
    importing = actions.add_parser(
        "import", help="exports of breezed, Open WebUI, ChatGPT or Claude", parents=[common]
    )
    importing.add_argument("files", nargs="+", metavar="FILE")
    export.add_argument("--message", metavar="ID", help="the answer for --report; else the last")
    for reported in (ask, check, export):
        reported.add_argument(
            "--report", metavar="FILE", help="write the evidence sheet: .csv, .docx, .html or .md"
        )
    for scoped in (ask, search, watched):
        _add_scope(scoped)
    for lines in (search, read, listing, progress, passages, all_watches):
        lines.add_argument("--json", action="store_true", help="print JSON Lines")

    command(
        "doctor", "doctor", "try the config, storage, models and search, and say how to mend each"
    )
    logs = command("logs", "logs", "show the log")
    logs.add_argument("--run", metavar="ID", help="one turn as a timeline; `last` for the latest")
    logs.add_argument("--prompts", action="store_true", help="with --run: what each model was sent")
    logs.add_argument("--follow", "-f", action="store_true", help="keep showing new lines")
    service = command("service", "service", "manage the systemd user units")
    service.add_argument("action", choices=("install", "uninstall", "status"))
    return root


def _add_scope(command: argparse.ArgumentParser) -> None:
    for flag, summary in (("--site", "use only this site"), ("--not-site", "never use this site")):
        command.add_argument(
            flag, metavar="HOST", action="append", default=[], help=f"{summary}; may be repeated"
        )
    command.add_argument("--after", metavar="DATE", help="pages from this day on, or such as 30d")
    command.add_argument("--before", metavar="DATE", help="pages up to this day")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number up to 65535")
    return int(text)


def main() -> NoReturn:
    options = parser().parse_args(namespace=argparse.Namespace(config=None))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="replace"
        )  # A page may hold any character, and a terminal may not.
    try:
        status = importlib.import_module(f"breezed.cli.{options.module}").run(options)
        sys.stdout.flush()
    except* BreezedError as group:
        from breezed.service.logfile import printable

        print(f"breezed: {printable(str(first_of(group)))}", file=sys.stderr)
        status = 1
    except* KeyboardInterrupt:
        status = INTERRUPTED
    except* OSError as group:
        if not isinstance(error := first_of(group), BrokenPipeError):  # As after `| head`.
            print(f"breezed: {error}. Check the disk, and the path.", file=sys.stderr)
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = 1
    sys.exit(status)
