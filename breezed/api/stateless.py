"""A turn that belongs to no session: it has no library, memory or MCP tools, and is not stored."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from breezed.api.route import Core
from breezed.errors import Invalid, TooLarge
from breezed.service.tracing import Trace
from breezed.store.records import Ask, new_id
from breezed.turn.answer.draft import Draft
from breezed.turn.context import Material, Turn
from breezed.turn.history import History, tokens
from breezed.turn.outcome import attempt
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed.turn.run import run_turn
from breezed_protocol import Frame
from breezed_protocol.parts import Usage


class Question(NamedTuple):
    """The first fields of a Turn."""

    text: str
    ask: Ask
    instructions: str = ""
    material: Material = Material()
    history: History = History([])


def usual_choices(core: Core) -> Ask:
    """As the remembered switches have them."""
    return Ask(web_search=core.config.switches.web_search, depth=core.config.switches.depth)


async def run(core: Core, question: Question, publish: Callable[[Frame], Awaitable[None]]) -> Draft:
    """The whole answer. Its frames go to `publish` as they come."""
    shared, run_id = core.shared, new_id()
    roles = Roles(shared.services.models, core.config, question.ask.model, Trace(f"v1-{run_id}"))
    turn = Turn(*question, roles, shared.services, Output(run_id, publish))
    shared.traffic.admit()
    try:
        if error := await attempt(
            lambda: run_turn(turn), turn.text, run_id, roles.trace, turn.out, shared.exporter
        ):
            # OpenAI's overflow is a 400.
            raise Invalid(str(error)) if isinstance(error, TooLarge) else error
    finally:
        shared.traffic.leave()
    draft = turn.out.draft
    if roles.sent and not draft.usage:  # Some servers count nothing, and some clients need a count.
        sent = sum(tokens(text) for call in roles.sent for text in call.texts)
        draft.usage = Usage(sent, tokens(draft.text))
    return draft
