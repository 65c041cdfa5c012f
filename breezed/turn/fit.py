"""Step 3: fit the evidence and the history into the model's real window, so that the server has nothing to cut."""

from collections.abc import Sequence

import msgspec
import trio

from breezed.config import file
from breezed.errors import TooLarge
from breezed.evidence.document import Evidence
from breezed.evidence.pack import Block, pack
from breezed.models.base import Call, Said
from breezed.models.registry import Model
from breezed.turn import prompts
from breezed.turn.context import Turn
from breezed.turn.history import BYTES_PER_TOKEN, alternating, tokens

MOST_REPLY_TOKENS = 32_000
LEAST_REPLY_TOKENS = 128
IMAGE_TOKENS = 800
BUILTIN_CHARS = 2000  # A processor reads about a hundred characters a second.
LEAST_CHARS = 150
EVIDENCE_SHARE = 0.75  # Of the room, when history wants some too.


class Prompt(msgspec.Struct, frozen=True):
    call: Call
    block: Block | None
    tokens: int


def reply_room(window: int) -> int:
    return min(window // 4, 4096)


def evidence_chars(turn: Turn, model: Model) -> int:
    evidence = turn.config.config.evidence
    return BUILTIN_CHARS if model.is_builtin and evidence == file.Evidence() else evidence.max_chars


def spare_tokens(turn: Turn, model: Model, question: str) -> int:
    """What is left for evidence and history. Raises when the message alone is too much."""
    fixed = tokens(prompts.system(turn.ask.instructions)) + tokens(question) + IMAGE_TOKENS * len(turn.ask.images)
    if fixed + LEAST_REPLY_TOKENS > model.window:
        raise TooLarge(
            f"This message is about {fixed:,} tokens with its instructions, and the window of {model.key} is"
            f" {model.window:,}. Attach the text as a file, so that the parts that matter are picked out, or choose a"
            " model with a larger window."
        )
    return max(0, model.window - fixed - reply_room(model.window))


async def pack_within(
    turn: Turn, query: str, evidence: Sequence[Evidence], most_tokens: int, most_chars: int
) -> Block | None:
    def attempt() -> Block | None:
        budget = min(most_chars, int(most_tokens * BYTES_PER_TOKEN * 0.9))
        while budget >= LEAST_CHARS:
            block = pack(query, evidence, budget)
            if (used := tokens(block.text)) <= most_tokens:
                return block if block.sources else None
            budget = int(min(budget, len(block.text)) * most_tokens / used * 0.9)  # Titles, or a denser script.
        raise TooLarge(
            "The model's window leaves no room for the sources. Shorten the message, or use a larger window."
        )

    with turn.trace.span("pack"):
        return await trio.to_thread.run_sync(attempt, abandon_on_cancel=True)


async def fit(turn: Turn, model: Model, question: str, evidence: Sequence[Evidence], query: str) -> Prompt:
    widgets = (
        f"\n\n{prompts.WIDGETS}"
        if prompts.offers_widgets(turn.ask) and (turn.ask.widgets == "on" or not model.is_builtin)
        else ""
    )
    block = None
    if evidence:
        spare = spare_tokens(turn, model, prompts.WITH_SOURCES + question + widgets)
        share = max(int(spare * EVIDENCE_SHARE), spare - turn.history.tokens)
        block = await pack_within(turn, query, evidence, share, evidence_chars(turn, model))
    return assemble(turn, model, question + widgets, block)


def assemble(turn: Turn, model: Model, question: str, block: Block | None, *, with_history: bool = True) -> Prompt:
    template = prompts.WITH_SOURCES_BRIEFLY if model.is_builtin else prompts.WITH_SOURCES
    text = template.format(block=block.text, question=question) if block else question
    spare = spare_tokens(turn, model, text)
    earlier = turn.history.fitted(spare, keep_markers=block is None) if with_history else []
    # The built-in model takes today's date for that of whatever it is retelling.
    retells = block is not None or not with_history
    system = prompts.system(turn.ask.instructions, dated=not (model.is_builtin and retells))
    used = tokens(system) + tokens(text) + sum(tokens(said.text) for said in earlier)
    most = min(MOST_REPLY_TOKENS, max(LEAST_REPLY_TOKENS, model.window - used - IMAGE_TOKENS * len(turn.ask.images)))
    messages = alternating([Said("system", system), *earlier, Said("user", text, turn.ask.images)])
    return Prompt(Call(messages, most, thinking=turn.ask.thinking or "off"), block, used)
