"""Which model does what."""

from collections.abc import Collection

from breezed.config.effective import Effective
from breezed.models.registry import Model, Models
from breezed.turn import prompts
from breezed.turn.context import Ask, Turn
from breezed_protocol.settings import Role


def answer_role(ask: Ask, configured: Collection[Role], *, has_evidence: bool) -> Role:
    """The first role that applies and is configured."""
    table: tuple[tuple[Role, bool], ...] = (
        ("vision", bool(ask.images)),
        ("widgets", prompts.offers_widgets(ask)),
        ("thinking", ask.thinking not in (None, "off")),
        ("evidence", has_evidence),
    )
    return next((role for role, applies in table if applies and role in configured), "default")


async def model_for(models: Models, config: Effective, role: Role, chosen: str | None) -> Model:
    """A role that is not configured goes to the model that the user chose, so that no second one is loaded."""
    key = config.roles[role][0] if role != "default" and role in config.roles else chosen
    return await models.get(config, key or await models.default_key(config, using=True))


async def helper_model(turn: Turn, role: Role) -> Model:
    return await model_for(turn.services.models, turn.config, role, turn.ask.model)


async def answer_model(turn: Turn, *, has_evidence: bool) -> Model:
    role = answer_role(turn.ask, turn.config.roles, has_evidence=has_evidence)
    return await helper_model(turn, "default" if turn.ask.model else role)
