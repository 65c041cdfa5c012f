"""Research, part one: draft a plan, and show its progress. Nothing is searched until the user approves."""

import re

from breezed.evidence.contain import contain_line
from breezed.limits import PLAN_STEPS, QUERY_CHARS
from breezed.models.base import Said, Schema
from breezed.store.records import Research, Step
from breezed.turn import cues, prompts
from breezed.turn.acquire import SHOWN_CHARS, complete_json, object_of, strings
from breezed.turn.context import SessionHost, Turn
from breezed.turn.roles import helper_model
from breezed.turn.wants import as_list, json_objects
from breezed_protocol import Mode
from breezed_protocol.frames import PlanProgress, PlanState
from breezed_protocol.parts import Plan, PlanInput, PlanWritePart, Todo

BUILTIN_STEPS = 4  # Past this it repeats itself.


async def draft(turn: Turn, session: SessionHost) -> None:
    earlier = session.research if turn.ask.plan_action == "refine" else None
    question = asked = earlier.question if earlier else turn.ask.text
    if earlier:
        asked = prompts.REFINE.format(question=question[:SHOWN_CHARS], steps=_numbered(earlier), wish=turn.ask.text)
    await turn.out.status("Drafting a plan")
    model = await helper_model(turn, "acquire")
    turn.out.draft.model, most = model.key, BUILTIN_STEPS if model.is_builtin else PLAN_STEPS
    messages = [
        *prompts.PLAN.messages(today=prompts.today(), steps=most),
        *turn.history.glimpse(2, 300),
        Said("user", asked[: 3 * SHOWN_CHARS]),
    ]
    reply = await complete_json(turn, model, messages, Schema("plan", object_of(steps=strings(most, 120, least=1))))
    written = [
        step for value in json_objects(reply.text) for step in as_list(value.get("steps")) if isinstance(step, str)
    ]
    if model.is_builtin:
        written = [cues.with_subject(step, question) for step in written]
    steps = list(dict.fromkeys(filter(None, (contain_line(step, QUERY_CHARS) for step in written))))
    steps = steps or [contain_line(question, QUERY_CHARS)]
    research = Research(f"plan-mode-decision-{turn.out.draft.id}", question, [Step(text) for text in steps[:most]])
    await session.save_research(research)
    await show(turn, research, "Waiting for your approval")
    await turn.out.text("Here is the plan. Nothing is searched until you approve it.")


def card(research: Research, *, pending: bool) -> PlanWritePart:
    todos = [Todo(n, step.text, step.found is not None) for n, step in enumerate(research.steps, 1)]
    plan = Plan(
        research.card_id,
        contain_line(research.question, 120),
        re.sub(r"([\\`*_\[\]<>!])", r"\\\1", _numbered(research)),  # The summary is shown as Markdown.
        "completed" if research.reported else "approved" if research.approved else "awaiting_approval",
        todos,
    )
    executing, completed = research.approved and not research.reported, sum(todo.completed for todo in todos)
    state = PlanInput("update" if research.approved else "create", pending, executing, completed, len(todos), plan)
    return PlanWritePart(research.card_id + "-run" * research.approved, "output-available", state)


async def show(turn: Turn, research: Research, message: str) -> None:
    part = card(research, pending=not research.approved)
    now, mode = part.input, _mode(research)
    state = PlanState(mode, now.executing, now.pending_decision, now.completed, now.total, now.plan.todos, message)
    await turn.out.tool(part)
    await turn.out.emit(PlanProgress(mode, now.executing, now.completed, now.total, state, message))


def _mode(research: Research) -> Mode:
    return "agent" if research.approved else "plan"


def _numbered(research: Research) -> str:
    return "\n".join(f"{n}. {step.text}" for n, step in enumerate(research.steps, 1))
