"""How a capable model looks things up: it decides, and writes the queries."""

from itertools import accumulate

from breezed.models.base import Said, Sink
from breezed.models.registry import Model
from breezed.tools import web_search
from breezed.tools.base import Tool
from breezed.tools.fitting import Fit
from breezed.turn.history import tokens
from breezed.turn.lookup import deciding
from breezed.turn.lookup.deciding import Decision, Situation
from breezed.turn.replies import Request
from breezed.turn.roles import Roles

MOST_TOOLS = 8
MOST_UNRANKED = 24  # Where only words could rank them, and the model must find its own way.


async def decide(roles: Roles, model: Model, situation: Situation, sink: Sink) -> Decision:
    """What the model asks for. A link that the message is plainly about is read in any case."""
    task = situation.task
    if situation.server_tools and not model.info.tools:
        chosen = await deciding.by_name(roles, model, task.asked, situation.server_tools, sink)
        if chosen or not situation.may_search:
            return Decision(chosen)
    decision = await deciding.consult(roles, task.briefing, task.asked, task.tools, sink)
    if situation.intent.is_about_its_links and not decision.requests:
        return decision._replace(requests=situation.links)
    return decision


async def write_queries(roles: Roles, order: str, sink: Sink) -> list[Request]:
    """The searches that the model makes when it is told to search."""
    briefing, asked = deciding.web_briefing(), [Said("user", order)]
    return list((await deciding.consult(roles, briefing, asked, [web_search.TOOL], sink)).requests)


def fitting_tools(fits: list[Fit], model: Model) -> list[Tool]:
    """The best few, and without the embedder as many as half of the model's window holds."""
    if all(own.nearness is not None for own in fits):
        return [own.tool for own in fits[:MOST_TOOLS]]
    sizes = accumulate(tokens(str(own.tool.spec)) for own in fits[:MOST_UNRANKED])
    most = max(1, sum(size <= model.window // 2 for size in sizes))
    return [own.tool for own in fits[:most]]
