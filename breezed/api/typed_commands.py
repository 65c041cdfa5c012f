"""Built-in commands that arrive as messages, as Qredence's page sends those that it does not know.

The reply looks like a turn, and is not stored. No model is told of it.
"""

from pathlib import Path

import trio

from breezed.actors import messages as mail
from breezed.actors import naming
from breezed.actors.broadcaster import Publish
from breezed.actors.compose import TYPED_COMMAND
from breezed.actors.mail import post
from breezed.actors.session import session_file
from breezed.api.commands import COMMANDS, Result
from breezed.api.route import Core
from breezed.errors import Invalid
from breezed.store.records import new_id, timestamp
from breezed.workspace import resources
from breezed_protocol import Message, encode, ndjson_line
from breezed_protocol.chat import ChatRequest, CommandReply, NameReply
from breezed_protocol.frames import Delta, Done, Start, State, Status
from breezed_protocol.parts import TextPart

LISTED_BRANCHES = 30
SHOWN_CHARS = 80
# That page looks at a session again when it settles, but not while it is reading a reply.
SETTLE_SECONDS = 0.5


async def reply_to(core: Core, asked: ChatRequest) -> bytes | None:
    """The frames that answer a built-in command. None for any other message."""
    typed = TYPED_COMMAND.fullmatch(asked.message)
    if not typed or typed[1] not in COMMANDS or asked.check or asked.continues or asked.replaces:
        return None
    name, args = typed[1], typed[2].strip()
    session = naming.named_session(asked)
    view = await core.sessions.call(session, mail.Look) if session else None
    cwd = Path(view.record.cwd) if view else await naming.folder(core.shared, asked.cwd)
    if name in (await trio.to_thread.run_sync(resources.load, cwd, core.config.settings)).prompts:
        return None
    if not (session and view):
        raise Invalid(f"/{name} acts on a chat. Ask something first.")
    if name in ("branch", "tree") and not args:
        text = _branches(view)
    else:
        if name == "compact":
            args = await naming.chosen_model(core.shared, asked.model, asked.model_chosen) or ""
        text = _in_words(name, await COMMANDS[name].run(core, view, args))
        if name in ("branch", "tree"):
            core.nursery.start_soon(_settle, core, session)
    message, run_id = Message(new_id(), "assistant", [TextPart(text)], timestamp()), new_id()
    frames = (
        Start(message.id, run_id, session, session_file(session)),
        Delta(text, message.id),
        Done(run_id, message, session, session_file(session)),
    )
    return b"".join(ndjson_line(encode(frame)) for frame in frames)


async def _settle(core: Core, session: str) -> None:
    await trio.sleep(SETTLE_SECONDS)
    await post(core.shared.broadcaster.mailbox, Publish(session, State(Status("agent_settled"))))


def _branches(view: mail.View) -> str:
    parents = {entry.parent_id for entry in view.entries.values()}
    ends = [own for key, own in view.entries.items() if key not in parents and not own.queued]
    others = [own.message for own in ends if own.message.id != view.record.leaf_id]
    if not others:
        return "This chat has no other branch."
    newest = others[::-1][:LISTED_BRANCHES]
    listed = "\n".join(f"- `/branch {own.id}` {_code(own.text[:SHOWN_CHARS])}" for own in newest)
    cut = f", or of the {LISTED_BRANCHES} newest" if others[LISTED_BRANCHES:] else ""
    return f"Send one of these to go to the end of another branch{cut}:\n\n{listed}"


def _code(text: str) -> str:
    return f"`{' '.join(text.replace('`', ' ').split()) or ' '}`"


def _in_words(name: str, result: Result) -> str:
    match result:
        case NameReply(name=title):
            return f"This chat is named {_code(title)}." if title else "This chat has no name yet."
        case CommandReply(usage=usage) if usage:
            return f"{usage.tokens:,} of {usage.context_window:,} tokens are used."
        case CommandReply(system_prompt=str(prompt)):
            return "\n".join(f"    {line}" for line in prompt.splitlines())
        case CommandReply(path=str(path)):
            return f"Written to {_code(path)}."
        case CommandReply(new_session_id=str(session)):
            return f"The new chat is in the history, with the id {session}."
        case CommandReply(diagnostics=list(problems)):
            return " ".join(["Reloaded.", *map(_code, problems)])
    if name == "compact":
        return "The conversation is summarised for the model. Every message is kept."
    return "The chat goes on from there."
