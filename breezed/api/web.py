"""Searching, reading and asking, for scripts."""

import trio
from msgspec.structs import replace

from breezed.actors.compose import require_message
from breezed.api import stateless
from breezed.api.route import Core, Routes
from breezed.config import scope
from breezed.documents.scans import doubts_in
from breezed.documents.writing import as_markdown
from breezed.errors import Invalid, UpstreamError
from breezed.evidence.pool import Candidate
from breezed.evidence.rerank import ByModel
from breezed.recognition.host import Recognition
from breezed.store.records import new_id
from breezed.text.addresses import is_web_link
from breezed.tools.web_search import output_of, result_of
from breezed.turn.output import unheard
from breezed.turn.sources.selecting import best_passages
from breezed.web.backends.base import Query
from breezed.web.bounds import Bounds
from breezed_protocol import Message
from breezed_protocol.parts import SearchOutput
from breezed_protocol.web import AskRequest, PageText, ReadRequest, SearchRequest

PASSAGE_CHARS = 6000
routes = Routes()


@routes("POST", "/api/search")
async def search(core: Core, asked: SearchRequest) -> SearchOutput:
    """The results of a search. No page is read."""
    bounds = Bounds().within(*core.config.scopes_of(), scope.given(asked.scope))
    (query, problems), web = Query.of_the_user(asked.query, bounds), core.shared.services.web
    if not query.text:
        raise Invalid("`query` is blank. Write something.")
    found = await web.workers.submit(new_id(), lambda: web.searcher.search(core.config, query))
    rows = [replace(result_of(hit), snippet=hit.snippet) for hit in found.hits]
    return output_of(replace(found, notes=[*problems, *found.notes]), rows)


@routes("POST", "/api/read")
async def read(core: Core, asked: ReadRequest) -> PageText:
    """A page as Markdown, or only its passages that bear on a query."""
    services, config, url = core.shared.services, core.config.config, asked.url.strip()
    if not is_web_link(url):
        raise Invalid("`url` must start with http:// or https://.")
    try:
        fetched = await services.web.workers.submit(
            new_id(), lambda: services.web.pages.read(config.fetch, url)
        )
        page = await Recognition(services.recogniser, config.evidence).finished(*fetched)
    except UpstreamError as error:
        raise UpstreamError(f"Cannot read {url[:200]}: {error}.") from None
    notices = list(page.notices)
    if asked.query and asked.query.strip():
        ranker = ByModel(services.small.scorer("ranker", config.evidence, notices.append))
        best = await best_passages(ranker, asked.query, [Candidate(page)], PASSAGE_CHARS)
        text = "\n\n".join(passage for _, _, passage in best)
    else:
        text = await trio.to_thread.run_sync(as_markdown, page.blocks)
    notices += doubts_in([text]) if page.recognised else []
    return PageText(page.title, url, text, page.date or None, notices)


@routes("POST", "/api/ask")
async def ask(core: Core, asked: AskRequest) -> Message:
    """A checked answer from the web alone. It is not stored, and stops if its client leaves."""
    require_message(asked.question)
    choices = replace(
        stateless.usual_choices(core), quote_only=asked.quote_only, scope=scope.given(asked.scope)
    )
    question = stateless.Question(asked.question, choices)
    return (await stateless.run(core, question, unheard)).message()
