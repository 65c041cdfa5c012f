"""Takes a Turn apart into what each step needs, the same way for a chat and for research."""

from contextlib import AbstractAsyncContextManager

from breezed.checking.checker import ByEntailment
from breezed.errors import Invalid
from breezed.evidence.rank import Ranker
from breezed.evidence.rerank import ByModel
from breezed.models.builtin.files import is_weak
from breezed.models.registry import Model
from breezed.models.small.host import Scorer
from breezed.tools.base import ToolContext
from breezed.turn import cues, prompts
from breezed.turn.check.live import Check, checking
from breezed.turn.context import Turn
from breezed.turn.history import History
from breezed.turn.lookup.loop import Lookup, LookupTask
from breezed.turn.sources.budget import Framing
from breezed.web.links import Links
from breezed_protocol.settings import Role

WEAK_MODEL = (
    "This very small model often gets things wrong, so trust the quote and the sources over its"
    " words. The larger built-in one is chosen where there are 6 GB of memory, and a model server"
    " does better still."
)


def ranking_model(turn: Turn) -> Scorer:
    return turn.services.small.scorer("ranker", turn.roles.config.config.evidence, turn.out.notice)


def ranker(turn: Turn) -> Ranker:
    """With the cross-encoder, once it is there."""
    return ByModel(ranking_model(turn))


def check(turn: Turn) -> AbstractAsyncContextManager[Check]:
    """With the entailment model, once it is there."""
    config = turn.roles.config.config.evidence
    checker = ByEntailment(turn.services.small.scorer("checker", config, turn.out.notice))
    return checking(turn.out, turn.roles, checker, turn.history.last_sources)


def lookup(turn: Turn, task: LookupTask, most_pages: int | None = None) -> Lookup:
    """The loop, with a context that holds nothing of the conversation but its addresses."""
    config, session = turn.roles.config, turn.session
    pages = config.config.search.read_pages
    context = ToolContext(
        config,
        turn.services.web,
        turn.out,
        turn.roles.trace,
        Links(cues.without_own_text(turn.text), turn.history.known_urls),
        read_pages=pages if most_pages is None else min(pages, most_pages),
        at_hand=turn.material.pages,
        run_python=session.run_python if session else None,
        keep_page=session.keep_page if session else None,
    )
    approve = session.approve if session else None
    return Lookup(task, turn.roles, context, ranker(turn), turn.out, approve)


async def answering_model(turn: Turn, *, has_sources: bool) -> Model:
    """By what this answer needs."""
    continues_from_sources = turn.ask.continues and bool(turn.history.last_sources)
    needs: dict[Role, bool] = {
        "vision": bool(turn.material.images),
        "widgets": prompts.offers_widgets(turn.text, turn.ask),
        "thinking": turn.ask.thinking not in (None, "off"),
        "evidence": has_sources or continues_from_sources,
    }
    model = await turn.roles.answering([role for role, is_needed in needs.items() if is_needed])
    if is_weak(model.key) and not turn.history.branch:
        turn.out.notice(WEAK_MODEL)
    return model


def framing(turn: Turn, model: Model, history: History | None) -> Framing:
    """Raises if the message has an image that the model cannot see."""
    images = turn.material.images
    if images and model.info.vision is False:
        if not turn.material.images_are_earlier:
            raise Invalid(
                f"{model.key} cannot see images. Choose a model that can, or set the `vision` role."
            )
        turn.out.notice(f"{model.key} cannot see images, so it was not shown the earlier ones.")
        images = ()
    max_chars = turn.roles.config.config.evidence.max_chars
    return Framing(turn.instructions, history, images, turn.ask.thinking or "off", max_chars)
