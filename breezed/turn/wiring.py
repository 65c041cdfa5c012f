"""Builds the parts that a turn's steps work with, each from what the Turn holds."""

from contextlib import AbstractAsyncContextManager

from breezed.checking.checker import ByEntailment
from breezed.evidence.rerank import ByModel
from breezed.models.small.files import Job
from breezed.models.small.host import Scorer
from breezed.tools.base import ToolContext
from breezed.turn.check import live
from breezed.turn.context import Turn
from breezed.turn.intent import Intent
from breezed.turn.lookup.deciding import LookupTask
from breezed.turn.lookup.library import Shelf
from breezed.turn.lookup.loop import Lookup
from breezed.turn.sources import candidates
from breezed.turn.sources.finding import Found, Readers
from breezed.web.links import Links


def scorer(turn: Turn, job: Job) -> Scorer:
    return turn.services.small.scorer(job, turn.roles.config.config.evidence, turn.out.notice)


def readers(turn: Turn) -> Readers:
    jobs: tuple[Job, ...] = ("ranker", "reader", "checker", "embedder")
    return Readers(*(scorer(turn, job) for job in jobs))


def checking(turn: Turn, found: Found | None = None) -> AbstractAsyncContextManager[live.Check]:
    checker = ByEntailment(scorer(turn, "checker"), scorer(turn, "embedder"))
    question = "" if turn.ask.continues else turn.text
    held_to = (found, readers(turn)) if found else None
    earlier = turn.history.last_sources
    banned = candidates.banned(earlier, turn.material, turn.bounds)
    earlier = [source for source in earlier if source not in banned]
    return live.checking(turn.out, turn.roles, checker, earlier, question, held_to)


def shelf(turn: Turn) -> Shelf | None:
    library, small = turn.services.library, readers(turn)
    if not (turn.ask.library and turn.cwd and library.folders):
        return None
    scope = library.scope_of(turn.cwd)
    return Shelf(library, scope, small.ranker, small.embedder, turn.out)


def lookup(
    turn: Turn,
    intent: Intent,
    task: LookupTask,
    most_pages: int | None = None,
    *,
    anew: bool = False,
) -> Lookup:
    """The loop, with tools that are given nothing of the conversation but its addresses."""
    config, session = turn.roles.config, turn.session
    pages = config.config.search.read_pages
    typed = intent.operators.rest if intent.operators else turn.text
    typed = " ".join(intent.links) if intent.kind == "own-text" else typed
    context = ToolContext(
        config,
        turn.services.web,
        turn.out,
        turn.roles.trace,
        Links(typed, turn.history.known_urls),
        read_pages=min(pages, most_pages or pages),
        bounds=turn.bounds,
        at_hand=candidates.within(turn.material.pages, turn.history, turn.bounds),
        run_python=session.run_python if session else None,
        recognition=turn.recognition,
        keep_page=session.keep_page if session else None,
        anew=anew,
    )
    ranker, approve = ByModel(scorer(turn, "ranker")), session.approve if session else None
    return Lookup(task, turn.roles, context, ranker, turn.out, approve)
