"""How each kind of model is best used: its prompts, and its ways of deciding what to look up."""

from collections.abc import Awaitable, Callable

import msgspec

from breezed.checking.claims import without_markers
from breezed.limits import PLAN_STEPS
from breezed.models.base import ProfileName, Sink
from breezed.models.registry import Model
from breezed.tools.base import Tool
from breezed.tools.fitting import Fit
from breezed.turn import prompts
from breezed.turn.intent import with_subject
from breezed.turn.lookup import by_model, by_rules
from breezed.turn.lookup.deciding import Decision, Situation
from breezed.turn.replies import Request
from breezed.turn.roles import Roles


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """All that a turn does differently for one kind of model."""

    # Its prompts, which `prompts` describes.
    system: str
    system_beside_sources: str
    from_sources: str
    at_length: str
    from_notes: str
    notes: str
    section: str
    conclusion: str
    widgets_unasked: str  # What it is told when only the message's wording calls for a widget.

    # What it is shown and given.
    sees_locators: bool
    findings: Callable[[str], str]  # A report's section, as it is shown for the conclusion.
    evidence_chars: int | None  # Where its speed, and not its window, is the limit.
    # Where the reader is sure of an answer, the room for its sentences and all the rest.
    chars_for_a_fact: int | None
    admits_ignorance: bool  # If not, it is not asked what the sources cannot answer.
    thinking_tokens: int  # On top of a note.
    plan_steps: int
    fills_cells: bool  # Of a table, which it also plans. If not, the reader does.

    # How it looks things up.
    decide: Callable[[Roles, Model, Situation, Sink], Awaitable[Decision]]
    write_queries: Callable[[Roles, str, Sink], Awaitable[list[Request]]]
    fitting_tools: Callable[[list[Fit], Model], list[Tool]]
    tools_at_once: int  # Up to so many of the user's are all offered, without being ranked.
    finish_step: Callable[[str, str], str]  # Of a plan's step and its question.
    knows_when_done: bool  # If not, it sees its code's output only to mend an error.


CAPABLE = Profile(
    system=prompts.ANSWER,
    system_beside_sources=prompts.ANSWER,
    from_sources=prompts.WITH_SOURCES,
    at_length=prompts.WITH_SOURCES,
    from_notes=prompts.FROM_NOTES,
    notes=prompts.NOTES,
    section=prompts.SECTION,
    conclusion=prompts.CONCLUSION,
    widgets_unasked=prompts.WIDGETS,
    sees_locators=True,
    findings=lambda section: section,
    evidence_chars=None,
    chars_for_a_fact=None,
    admits_ignorance=True,
    thinking_tokens=1024,
    plan_steps=PLAN_STEPS,
    fills_cells=True,
    decide=by_model.decide,
    write_queries=by_model.write_queries,
    fitting_tools=by_model.fitting_tools,
    tools_at_once=by_model.MOST_TOOLS,
    finish_step=lambda step, question: step,
    knows_when_done=True,
)
# A very small model follows examples better than instructions, and judges poorly.
SMALL = Profile(
    system=prompts.ANSWER_BRIEFLY,
    # It takes today's date for that of whatever it is retelling.
    system_beside_sources=prompts.ANSWER_BRIEFLY.replace("{today}", ""),
    from_sources=prompts.WITH_SOURCES_BRIEFLY,
    at_length=prompts.AT_LENGTH_BRIEFLY,
    from_notes=prompts.AT_LENGTH_BRIEFLY,
    notes=prompts.NOTES_BRIEFLY,
    section="{step}",
    conclusion=prompts.CONCLUSION_BRIEFLY,
    widgets_unasked="",
    sees_locators=False,
    findings=without_markers,
    evidence_chars=2000,  # A processor reads a few hundred characters a second.
    chars_for_a_fact=850,
    admits_ignorance=False,
    thinking_tokens=0,
    plan_steps=4,  # Past this it repeats itself.
    fills_cells=False,
    decide=by_rules.decide,
    write_queries=by_rules.write_queries,
    fitting_tools=by_rules.fitting_tools,
    tools_at_once=0,
    finish_step=with_subject,
    knows_when_done=False,
)
PROFILES: dict[ProfileName, Profile] = {"capable": CAPABLE, "small": SMALL}


def profile_of(model: Model) -> Profile:
    return PROFILES[model.profile]
