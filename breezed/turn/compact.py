"""Summaries of long conversations, and titles. The transcript itself is never shortened."""

from collections.abc import Awaitable, Callable

from breezed.evidence.contain import contain, contain_line
from breezed.models.base import Call, ModelError, Said, Sink
from breezed.models.registry import Model
from breezed.models.think import without_thinking
from breezed.turn import prompts
from breezed.turn.context import SessionHost
from breezed.turn.history import History, clipped, tokens
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed_protocol import Frame
from breezed_protocol.frames import Compaction

# The settings suit large windows. On a small one they are held to these shares of it.
RESERVE_SHARE = 0.4
KEEP_SHARE = 0.25
SUMMARY_SHARE = 0.1
ROUNDS = 6
MAX_ROUNDS = 3 * ROUNDS
LEAST_SHARE = 16  # Tokens of a message.
TITLE_CHARS = 60


async def when_due(
    history: History, model: Model, roles: Roles, out: Output, session: SessionHost | None
) -> History:
    """The history, summarised first if it would leave this model too little room."""
    settings = roles.config.settings.compaction
    reserve = min(settings.reserve_tokens, model.window * RESERVE_SHARE)
    if not (session and settings.enabled and history.tokens > model.window - reserve):
        return history

    async def emit(frame: Frame) -> None:
        if isinstance(frame, Compaction) and frame.error_message:
            out.notice(
                "Older messages could not be summarised, and may be left out:"
                f" {frame.error_message}"
            )
        await out.emit(frame)

    with roles.trace.span("compact"):
        keep = settings.keep_recent_tokens
        made = await compact(history, roles, model.window, keep, "threshold", out, emit)
    if made:
        await session.save_summary(*made)
    return History(history.branch)


async def compact(
    history: History,
    roles: Roles,
    window: int,
    keep_tokens: int,
    reason: str,
    sink: Sink,
    emit: Callable[[Frame], Awaitable[None]],
) -> tuple[str, str] | None:
    """The id of the last message that was summarised, and the summary.

    A failure is told, and costs nothing else.
    """
    older, keep = list(history.recent), min(keep_tokens, window * KEEP_SHARE)
    while older and (keep := keep - older[-1].tokens) >= 0:
        older.pop()
    if older and older[-1].plain.role == "user" and len(older) < len(history.recent):
        older.append(history.recent[len(older)])  # A question and its answer stay together.
    if not older:
        return None
    model = await roles.model("summary")
    await emit(Compaction("start", reason))
    room, size = model.window // 2, int(min(window, model.window, 16_000) * SUMMARY_SHARE)
    rounds, used, share = [list[str]()], 0, room // 2
    # When there is too much, every message gives up its end, so that none is left out.
    while share > LEAST_SHARE and sum(min(past.tokens, share) for past in older) > room * ROUNDS:
        share = share * 3 // 4
    for past in older:
        flags = clipped(f"\n{past.flags}", share // 2).rstrip()
        line = clipped(f"{past.plain.role}: {past.plain.text}", share - len(flags) // 3) + flags
        if (used := used + tokens(line)) > room:
            rounds.append([])
            used = tokens(line)
        rounds[-1].append(line)
    summary = history.summary or ""
    try:
        for lines in rounds[-MAX_ROUNDS:]:
            text = prompts.SUMMARISE.format(
                conversation="\n\n".join([summary, *lines]).strip(), words=size // 2
            )
            summary = clipped(
                contain(await _write(roles, "summary", model, text, size * 2, sink)), size
            )
            if not summary:
                raise ModelError(f"{model.key} wrote an empty summary.")
    except ModelError as error:
        await emit(
            Compaction("end", reason, aborted=True, will_retry=False, error_message=str(error))
        )
        return None
    await emit(Compaction("end", reason, aborted=False, will_retry=False))
    return older[-1].entry.message.id, summary


async def title(roles: Roles, question: str, sink: Sink) -> str:
    """A name for the session that opens with this question. Failing a model, its first words."""
    model, written = await roles.model("summary"), ""
    if model.can_be_interrupted:
        prompt = prompts.TITLE.format(text=question[:600])
        written = await _write(roles, "title", model, prompt, 200, sink)
    first_line = written.partition("\n")[0].removeprefix("Title:").strip(" \"'“”*#.")
    name = contain_line(first_line or question, TITLE_CHARS + 1)
    return (
        name if len(name) <= TITLE_CHARS else (name.rpartition(" ")[0] or name[:TITLE_CHARS]) + "…"
    )


async def _write(
    roles: Roles, purpose: str, model: Model, prompt: str, most: int, sink: Sink
) -> str:
    reply = await roles.complete(purpose, model, Call([Said("user", prompt)], most), sink)
    return without_thinking(reply.text).strip()
