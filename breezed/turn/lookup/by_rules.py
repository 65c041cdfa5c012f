"""How a very small model looks things up: the Intent decides, and the model only breaks a tie.

It never writes a query. Its own drop what matters, add words of their own, and cannot be trusted to
leave out what is private.
"""

from breezed.models.base import Call, Said, Schema, Sink
from breezed.models.builtin.files import is_missing
from breezed.models.registry import Model
from breezed.tools import web_search
from breezed.tools.base import Tool
from breezed.tools.fitting import Fit
from breezed.turn import prompts
from breezed.turn.lookup import deciding
from breezed.turn.lookup.deciding import Decision, Situation
from breezed.turn.replies import Request, request
from breezed.turn.roles import Roles

REPLY_TOKENS = 50
NEAR, PLAIN_WORDS = 0.66, 3  # Of a tool to a message: by the embedder, or by words.
_CHOICE = Schema("choice", {"type": "string", "enum": ["search", "answer"]})


async def decide(roles: Roles, model: Model, situation: Situation, sink: Sink) -> Decision:
    """The searches that the Intent allows, or why there are none."""
    intent = situation.intent
    if situation.server_tools:
        asked = situation.task.asked
        if chosen := await deciding.by_name(roles, model, asked, situation.server_tools, sink):
            return Decision(chosen)
    if not situation.may_search or intent.is_a_pleasantry:
        return Decision()
    if intent.is_about_its_links:
        return Decision(situation.links)
    if intent.kind in ("talk", "task"):
        return Decision(kept_off="talk" if intent.kind == "talk" else "task")
    if situation.has_text and not intent.surely_needs_web:
        return Decision(kept_off="at-hand")
    if not intent.queries:
        return Decision(kept_off="unclear")
    # A first question is searched for at once, rather than after the download of a model to ask.
    is_asked_for = intent.surely_needs_web or intent.follows_a_search or is_missing(model.key)
    if not is_asked_for:
        messages = [*prompts.SEARCH_OR_ANSWER.messages(), Said("user", intent.need.text)]
        call = Call(messages, REPLY_TOKENS, schema=_CHOICE)
        if "search" not in (await roles.complete("acquire", model, call, sink)).text:
            return Decision(kept_off="known")
    searches = [call for query in intent.queries for call in request(web_search.TOOL, query)]
    return Decision(searches, sent_question="; ".join(intent.queries))


async def write_queries(roles: Roles, order: str, sink: Sink) -> list[Request]:
    """None, so that a step of a plan is searched for as it stands."""
    return []


def fitting_tools(fits: list[Fit], model: Model) -> list[Tool]:
    """At most one, which plainly fits: such a model calls whatever it is offered."""
    return [
        own.tool
        for own in fits[:1]
        if (own.nearness or 0) >= NEAR or own.shared_words >= PLAIN_WORDS
    ]
