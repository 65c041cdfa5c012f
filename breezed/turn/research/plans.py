"""Research, part one: draft a plan, and show its progress.

Nothing is searched until the user approves.
"""

import re
from collections.abc import Sequence

from breezed.evidence.contain import contain_line
from breezed.limits import QUERY_CHARS
from breezed.models.base import Said, Schema, object_of, strings
from breezed.store.records import Ask, Research, Step
from breezed.turn import prompts
from breezed.turn.context import SessionHost
from breezed.turn.history import History, alternating
from breezed.turn.lookup.deciding import SHOWN_CHARS, json_reply
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.replies import as_list, json_objects
from breezed.turn.roles import Roles
from breezed_protocol import Mode
from breezed_protocol.frames import PlanProgress, PlanState
from breezed_protocol.parts import Plan, PlanInput, PlanWritePart, Todo
from breezed_protocol.scope import Scope


async def draft(
    text: str,
    ask: Ask,
    scopes: Sequence[Scope],
    history: History,
    session: SessionHost,
    roles: Roles,
    out: Output,
) -> None:
    """Write a plan, or change the one that waits. It keeps the message's scopes for its steps."""
    earlier = session.research if ask.plan_action == "refine" else None
    question = asked = earlier.question if earlier else text
    if earlier:
        earlier.steps = edited(earlier.steps, ask.steps)
        shown = question[:SHOWN_CHARS]
        asked = prompts.REFINE.format(question=shown, steps=_numbered(earlier), wish=text)
    await out.status("Drafting a plan")
    model = await roles.model("acquire")
    profile = profile_of(model)
    out.draft.model, most = model.key, profile.plan_steps
    messages = [
        *prompts.PLAN.messages(today=prompts.today(), steps=most),
        *await history.glimpse(2, for_the_web=True),
        Said("user", asked[: 3 * SHOWN_CHARS]),
    ]
    schema = Schema("plan", object_of(steps=strings(most, 120, least=1)))
    reply = await json_reply(roles, model, alternating(messages), schema, out)
    listed = (step for value in json_objects(reply.text) for step in as_list(value.get("steps")))
    written = [profile.finish_step(step, question) for step in listed if isinstance(step, str)]
    if not (steps := edited([], written)):
        kept = "The plan is as it was" if earlier else "The question itself is the only step"
        out.notice(f"{model.key} wrote no plan that could be read. {kept}.")
        steps = earlier.steps if earlier else edited([], [question])
    elif len(steps) > most:
        out.notice(f"Of {len(steps)} steps, only the first {most} were kept.")
        steps = steps[:most]
    research = Research(f"plan-mode-decision-{out.draft.id}", question, steps)
    research.scopes = (*(earlier.scopes if earlier else ()), *scopes)
    await session.save_research(research)
    await show(out, research, "Waiting for your approval")
    await out.text("Here is the plan. Nothing is searched until you approve it.")


def edited(steps: list[Step], texts: Sequence[str]) -> list[Step]:
    """The steps with these texts, if any are given. One that is unchanged keeps what it found."""
    known = {step.text: step for step in steps}
    tidy = dict.fromkeys(filter(None, (contain_line(text, QUERY_CHARS) for text in texts)))
    return [known.get(text, Step(text)) for text in tidy] or steps


def card(research: Research, *, pending: bool) -> PlanWritePart:
    """The plan as a tool part. A step that found nothing is never ticked."""
    numbered = enumerate(research.steps, 1)
    todos = [
        Todo(n, own.text, bool(own.found), own.found == [], own.problem) for n, own in numbered
    ]
    plan = Plan(
        research.card_id,
        contain_line(research.question, 120),
        re.sub(
            r"([\\`*_\[\]<>!])", r"\\\1", _numbered(research)
        ),  # The summary is shown as Markdown.
        "completed"
        if research.reported
        else "approved"
        if research.approved
        else "awaiting_approval",
        todos,
    )
    executing, completed = (
        research.approved and not research.reported,
        sum(todo.completed for todo in todos),
    )
    state = PlanInput(
        "update" if research.approved else "create", pending, executing, completed, len(todos), plan
    )
    card_id = f"{research.card_id}-run" if research.approved else research.card_id
    return PlanWritePart(card_id, "output-available", state)


async def show(out: Output, research: Research, message: str) -> None:
    """Send the plan's card, and its progress."""
    part = card(research, pending=not research.approved)
    now, mode = part.input, _mode(research)
    state = PlanState(
        mode, now.executing, now.pending_decision, now.completed, now.total, now.plan.todos, message
    )
    await out.tool(part)
    await out.emit(PlanProgress(mode, now.executing, now.completed, now.total, state, message))


def _mode(research: Research) -> Mode:
    return "agent" if research.approved else "plan"


def _numbered(research: Research) -> str:
    return "\n".join(f"{n}. {step.text}" for n, step in enumerate(research.steps, 1))
