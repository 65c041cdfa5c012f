"""`breezed search` and `breezed read`: the turn's own tools, without a model."""

import argparse
import contextlib
import os
import sys

import structlog
import trio

from breezed.cli.jsonl import print_json
from breezed.cli.scope import scope_of
from breezed.config import effective, file
from breezed.config.effective import Effective
from breezed.documents.scans import doubts_in
from breezed.documents.writing import as_markdown
from breezed.errors import Invalid, UpstreamError
from breezed.recognition.host import Recogniser, Recognition
from breezed.service.logfile import printable
from breezed.web.backends.base import Query
from breezed.web.bounds import Bounds
from breezed.web.pages import Pages
from breezed.web.searcher import REMEDY, Searcher

AT_ONCE = 8


def run(options: argparse.Namespace) -> int:
    structlog.configure(
        logger_factory=structlog.ReturnLoggerFactory()
    )  # Failures are printed as results.
    config = effective.load(file.named_path(options.config))
    if options.command == "search":
        bounds = Bounds().within(*config.scopes_of(), scope_of(options))
        return trio.run(_search, config, " ".join(options.query), bounds, options.json)
    return trio.run(_read, config, options.urls, options.json)


def _print(row: dict[str, str], plain: str, as_json: bool) -> None:
    if as_json:
        print_json(row)
    else:
        print(printable(plain), file=sys.stderr if "error" in row else sys.stdout)


async def _search(config: Effective, typed: str, bounds: Bounds, as_json: bool) -> int:
    if not typed.strip():
        raise Invalid("The query is blank.")
    query, problems = Query.of_the_user(typed, bounds)
    async with contextlib.aclosing(Searcher()) as searcher:
        results = await searcher.search(config, query)
    notes = [*problems, *results.notes, *([REMEDY] if results.needs_a_service else [])]
    if results.left_out:
        notes.append(f"results outside your scope, which were left out: {results.left_out}")
    for note in notes if results.hits else [*notes, "no results"]:
        print(f"breezed: {printable(note)}", file=sys.stderr)
    for hit in results.hits:
        row = {"title": hit.title, "url": hit.url, "snippet": hit.snippet}
        _print(row, f"{hit.title}\n{hit.url}\n{hit.snippet}\n", as_json)
    return 0


async def _read(config: Effective, urls: list[str], as_json: bool) -> int:
    reader, slots, rows = Pages(), trio.Semaphore(AT_ONCE), dict[str, dict[str, str]]()
    recogniser = Recogniser()

    async def read(url: str) -> None:
        async with slots:
            try:
                if "://" not in url and await trio.to_thread.run_sync(os.path.isfile, url):
                    raise UpstreamError(
                        "it is a file, and not an address; attach it with `breezed ask --file`"
                    )
                fetched = await reader.read(
                    config.config.fetch, url if "://" in url else f"https://{url}"
                )
                page = await Recognition(recogniser, config.config.evidence).finished(*fetched)
                text = as_markdown(page.blocks)
                rows[url] = {"url": url, "title": page.title, "text": text}
                for note in (*page.notices, *doubts_in([text] if page.recognised else [])):
                    print(printable(f"breezed: {url}: {note}"), file=sys.stderr)
            except UpstreamError as error:
                rows[url] = {"url": url, "error": str(error)}

    async with trio.open_nursery() as helpers:
        helpers.start_soon(reader.run)
        helpers.start_soon(recogniser.run)
        async with trio.open_nursery() as nursery:
            for url in urls:
                nursery.start_soon(read, url)
        helpers.cancel_scope.cancel()
    for row in map(rows.__getitem__, urls):
        plain = (
            f"breezed: cannot read {row['url']}: {row['error']}"
            if "error" in row
            else f"{row['title']}\n{row['url']}\n\n{row['text']}\n"
        )
        _print(row, plain, as_json)
    return int(any("error" in row for row in rows.values()))
