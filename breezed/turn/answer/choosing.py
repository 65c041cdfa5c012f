"""Which model writes an answer, and what it is told besides the question."""

from msgspec.structs import replace

from breezed.errors import Invalid
from breezed.models.builtin.files import is_weak
from breezed.models.registry import Model
from breezed.store.records import Ask
from breezed.turn import prompts
from breezed.turn.context import Material
from breezed.turn.history import History
from breezed.turn.intent import Intent
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Framing
from breezed_protocol.settings import Role

WEAK_MODEL = (
    "This very small model often gets things wrong, so trust the sources over its"
    " words. The larger built-in one is chosen where there are 6 GB of memory, and a model server"
    " does better still."
)


async def answering_model(
    intent: Intent,
    ask: Ask,
    material: Material,
    history: History,
    roles: Roles,
    out: Output,
    *,
    has_sources: bool,
) -> Model:
    """The model of the first role that this answer needs."""
    needs: dict[Role, bool] = {
        "vision": bool(material.images),
        "widgets": ask.widgets == "on" or (ask.widgets == "auto" and intent.wants_widget),
        "thinking": ask.thinking not in (None, "off"),
        "evidence": has_sources or (ask.continues and bool(history.last_sources)),
    }
    model = await roles.answering([role for role, is_needed in needs.items() if is_needed])
    if is_weak(model.key) and not history.branch:
        out.notice(WEAK_MODEL)
    return model


def with_images(framing: Framing, model: Model, material: Material, out: Output) -> Framing:
    """The framing with the chat's images. Raises if the model can make nothing of new ones."""
    if not material.images or model.info.vision is not False:
        return replace(framing, images=material.images)
    if not material.images_are_earlier and any(file.recognised for file in material.files):
        out.notice(f"{model.key} cannot see images, so it was given only the text in them.")
        return framing
    if not material.images_are_earlier:
        raise Invalid(
            f"{model.key} cannot see images. Choose a model that can, or set the `vision` role."
        )
    out.notice(f"{model.key} cannot see images, so it was not shown the earlier ones.")
    return framing


def widgets_for(intent: Intent, ask: Ask, model: Model) -> str:
    """What follows the question, to tell the model of widgets."""
    if ask.widgets == "on":
        return prompts.WIDGETS
    return (
        profile_of(model).widgets_unasked if ask.widgets == "auto" and intent.wants_widget else ""
    )
