"""The commands that act on a session."""

from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
import trio
from quart import Response

from breezed.actors import messages as mail
from breezed.actors import naming
from breezed.api.files import original_reader
from breezed.api.route import Core, Routes
from breezed.errors import Invalid, NotFound
from breezed.limits import NAME_CHARS
from breezed.store import exports, forks, queries, transfer
from breezed.store.records import Entry
from breezed.turn import prompts
from breezed.turn.history import tokens
from breezed.workspace import resources
from breezed_protocol import encode
from breezed_protocol.chat import CommandReply, CommandRequest, ContextUsage, NameReply

Result = CommandReply | NameReply | Response
routes = Routes()


@routes("POST", "/api/chat/command")
async def command(core: Core, asked: CommandRequest) -> CommandReply | NameReply | Response:
    """Run a built-in command on a session."""
    name = asked.command.removeprefix("/")
    if name not in COMMANDS:
        raise NotFound(f"There is no command `{name[:100]}`. These exist: {', '.join(COMMANDS)}.")
    if name == "reload" and not naming.named_session(asked):
        return await _reload_for(core, core.config.workspace)
    view = await core.sessions.call(naming.session_id(asked), mail.Look)
    args = (asked.model or "") if name == "compact" else asked.args.strip()
    return await COMMANDS[name].run(core, view, args)


async def _name(core: Core, view: mail.View, args: str) -> Result:
    if name := " ".join(args.split()):
        if len(name) > NAME_CHARS:
            raise Invalid(f"A name takes at most {NAME_CHARS} characters.")
        await core.sessions.call(view.record.id, lambda reply: mail.Rename(name, True, reply))
    return NameReply(True, name or view.record.name)


async def _session(core: Core, view: mail.View, args: str) -> Result:
    return NameReply(True, view.record.name)


async def _system(core: Core, view: mail.View) -> str:
    instructions, _ = await resources.instructions(Path(view.record.cwd), core.config)
    return prompts.system(prompts.ANSWER, instructions)


async def _system_prompt(core: Core, view: mail.View, args: str) -> Result:
    return CommandReply(True, system_prompt=await _system(core, view))


async def _window(core: Core, view: mail.View, model: str | None = None) -> int:
    models = core.shared.services.models
    return (
        await models.get(
            core.config, view.record.state.model or model or await models.default_key(core.config)
        )
    ).window


async def _context(core: Core, view: mail.View, args: str) -> Result:
    used, window = (
        tokens(await _system(core, view)) + view.history.tokens,
        await _window(core, view, args or None),
    )
    return CommandReply(True, usage=ContextUsage(used, window, round(100 * used / window, 1)))


async def _reload(core: Core, view: mail.View, args: str) -> Result:
    return await _reload_for(core, Path(view.record.cwd))


async def _reload_for(core: Core, cwd: Path) -> Result:
    await core.shared.config.reload()
    core.shared.services.models.forget_default()
    core.shared.services.web.searcher.end_rests()
    found = await trio.to_thread.run_sync(resources.load, cwd, core.config.settings)
    return CommandReply(True, diagnostics=found.diagnostics)


async def _compact(core: Core, view: mail.View, model: str) -> Result:
    await core.sessions.call(view.record.id, lambda reply: mail.Compact(model or None, reply))
    return CommandReply(True)


async def _export(core: Core, view: mail.View, args: str) -> Result:
    transcript = await core.shared.store.read(queries.require, view.record.id)
    if args.lower().lstrip(".") in exports.MEDIA_TYPES:  # A format, and no file's name.
        args = exports.file_name(transcript.record, exports.format_of(f"a.{args.lstrip('.')}"))
    cwd, kind = await naming.living_folder(core.shared, view.record.cwd), exports.format_of(args)
    written = await trio.to_thread.run_sync(
        exports.save, transcript, cwd, args, kind, original_reader(core)
    )
    return CommandReply(True, path=str(written), format=kind)


async def _branch(core: Core, view: mail.View, args: str) -> Result:
    await core.sessions.call(view.record.id, lambda reply: mail.Move(args, True, reply))
    return CommandReply(True)


async def _tree(core: Core, view: mail.View, args: str) -> Result:
    if args:
        await core.sessions.call(view.record.id, lambda reply: mail.Move(args, False, reply))
    transcript = await core.shared.store.read(queries.require, view.record.id)
    tree = {"leafId": transcript.record.leaf_id, "tree": msgspec.Raw(_nested(transcript.entries))}
    return Response(encode({"ok": True, "tree": tree}), content_type="application/json")


def _nested(entries: list[Entry]) -> bytes:
    """Written without recursion: a long conversation is a tree thousands of levels deep."""
    children: dict[str | None, list[Entry]] = {}
    for entry in entries:
        if not entry.queued:
            children.setdefault(entry.parent_id, []).append(entry)
    pieces, stack = [b"["], [iter(children.get(None, []))]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
            pieces.append(b"]}" if stack else b"]")
            continue
        said = {"role": node.message.role, "content": node.message.text[: transfer.PREVIEW_CHARS]}
        head = encode({"id": node.message.id, "type": "message", "message": said})
        comma = b"," if pieces[-1] == b"]}" else b""
        pieces.append(b'%s{"entry":%s,"children":[' % (comma, head))
        stack.append(iter(children.get(node.message.id, [])))
    return b"".join(pieces)


async def _fork(core: Core, view: mail.View, args: str) -> Result:
    new_id, text = await core.shared.store.write(forks.fork, view.record.id, args)
    core.shared.broadcaster.announce("history")
    return CommandReply(True, new_session_id=new_id, selected_text=text)


async def _clone(core: Core, view: mail.View, args: str) -> Result:
    new_id = await core.shared.store.write(forks.clone, view.record.id)
    core.shared.broadcaster.announce("history")
    return CommandReply(True, new_session_id=new_id)


class Builtin(msgspec.Struct, frozen=True):
    run: Callable[[Core, mail.View, str], Awaitable[Result]]
    description: str
    hint: str | None = None


COMMANDS = {
    "session": Builtin(_session, "Show this session's name"),
    "name": Builtin(_name, "Rename this session", "NAME"),
    "context": Builtin(_context, "Show how much of the model's window is used"),
    "system-prompt": Builtin(_system_prompt, "Show the system prompt"),
    "compact": Builtin(_compact, "Summarise the conversation so far, to free the window"),
    "export": Builtin(
        _export,
        "Write this session as .html, .md or .jsonl, or its table as .csv or .xlsx",
        "[PATH]",
    ),
    "reload": Builtin(_reload, "Read the config file, prompts and skills again"),
    "tree": Builtin(_tree, "Show every branch, or go back to a message", "[MESSAGE_ID]"),
    "branch": Builtin(_branch, "Go to the end of the branch that holds a message", "MESSAGE_ID"),
    "fork": Builtin(_fork, "Start a new session from before one of your messages", "MESSAGE_ID"),
    "clone": Builtin(_clone, "Copy this session"),
}
