"""How a capable model looks things up: it decides, and writes the queries."""

from breezed.models.base import Said, Sink
from breezed.models.registry import Model
from breezed.tools import from_servers, web_search
from breezed.tools.base import Tool
from breezed.turn.intent import Intent
from breezed.turn.lookup import deciding
from breezed.turn.lookup.deciding import Decision, Situation
from breezed.turn.replies import Request
from breezed.turn.roles import Roles

MOST_TOOLS = 8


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


def fitting_tools(tools: list[Tool], intent: Intent) -> list[Tool]:
    """All of the user's tools, or of many the few that share words with the message."""
    subject = next(iter(intent.subjects), intent.need.text)
    least_shared = 1 if len(tools) > MOST_TOOLS else 0
    return from_servers.fitting(tools, subject, MOST_TOOLS, least_shared)
