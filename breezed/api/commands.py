"""The commands that act on a session."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
import trio
from msgspec.structs import replace
from quart import Response

from breezed.actors import messages as mail
from breezed.actors.session import BUSY
from breezed.api import naming
from breezed.api.route import Core, Routes
from breezed.errors import Conflict, Invalid, NotFound, UpstreamError
from breezed.store import queries, transfer
from breezed.store.records import Entry, Transcript, branch_to, new_id, timestamp
from breezed.turn import compact, prompts
from breezed.turn.exports import MEDIA_TYPES, exported, file_name, format_of
from breezed.turn.history import tokens
from breezed.turn.output import Silence
from breezed.turn.roles import model_for
from breezed.workspace import resources
from breezed_protocol import Frame, encode
from breezed_protocol.chat import CommandReply, CommandRequest, ContextUsage, ExportQuery, NameReply
from breezed_protocol.frames import Compaction

NAME_CHARS = 200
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
    return await COMMANDS[name].run(
        core, await core.sessions.call(naming.session_id(asked), mail.Look), asked.args.strip()
    )


@routes("GET", "/api/chat/export", media_type="*/*")
async def download(core: Core, asked: ExportQuery) -> Response:
    """A session as a file to download."""
    transcript = await _transcript(core, naming.session_id(asked))
    content = await trio.to_thread.run_sync(exported, transcript, asked.format)
    headers = {"Content-Disposition": f'attachment; filename="{file_name(transcript.record, asked.format)}"'}
    return Response(content, headers=headers, content_type=MEDIA_TYPES[asked.format])


async def _transcript(core: Core, session_id: str) -> Transcript:
    transcript = await core.shared.store.read(queries.load, session_id, True)
    if transcript is None:
        raise NotFound(f"There is no session {session_id[:100]}.")
    return transcript


async def _name(core: Core, view: mail.View, args: str) -> Result:
    if name := " ".join(args.split()):
        if len(name) > NAME_CHARS:
            raise Invalid(f"A name takes at most {NAME_CHARS} characters.")
        await core.sessions.call(view.record.id, lambda reply: mail.Rename(name, True, reply))
    return NameReply(True, name or view.record.name)


async def _session(core: Core, view: mail.View, args: str) -> Result:
    return NameReply(True, view.record.name)


async def _system(core: Core, view: mail.View) -> str:
    return prompts.system(await resources.instructions(Path(view.record.cwd), core.config.settings))


async def _system_prompt(core: Core, view: mail.View, args: str) -> Result:
    return CommandReply(True, system_prompt=await _system(core, view))


async def _window(core: Core, view: mail.View, model: str | None = None) -> int:
    models = core.shared.services.models
    return (
        await models.get(core.config, view.record.state.model or model or await models.default_key(core.config))
    ).window


async def _context(core: Core, view: mail.View, args: str) -> Result:
    used, window = tokens(await _system(core, view)) + view.history.tokens, await _window(core, view, args or None)
    return CommandReply(True, usage=ContextUsage(used, window, round(100 * used / window, 1)))


async def _reload(core: Core, view: mail.View, args: str) -> Result:
    return await _reload_for(core, Path(view.record.cwd))


async def _reload_for(core: Core, cwd: Path) -> Result:
    await core.shared.config.reload()
    core.shared.services.models.forget_default()
    found = await trio.to_thread.run_sync(resources.load, cwd, core.config.settings)
    return CommandReply(True, diagnostics=found.diagnostics)


async def _compact(core: Core, view: mail.View, args: str) -> Result:
    if view.queue:
        raise Conflict(BUSY)

    async def announce(frame: Frame) -> None:
        await core.sessions.call(view.record.id, lambda reply: mail.Announce(frame, reply))
        if isinstance(frame, Compaction) and frame.error_message:
            raise UpstreamError(frame.error_message)

    model = await model_for(core.shared.services.models, core.config, "summary", view.record.state.model)
    if made := await compact.compact(view.history, model, await _window(core, view), 0, "manual", Silence(), announce):
        await core.sessions.call(view.record.id, lambda reply: mail.Summarise(made[0], made[1], reply))
    return CommandReply(True)


async def _export(core: Core, view: mail.View, args: str) -> Result:
    transcript, cwd = await _transcript(core, view.record.id), await naming.living_folder(core, view.record.cwd)
    kind = format_of(args)

    def write() -> Path:
        path = Path(cwd, os.path.expanduser(args.strip("\"'")))
        if os.path.isdir(path):
            names = (path / file_name(transcript.record, kind, copy) for copy in range(1, 10_000))
            path = next(name for name in names if not os.path.lexists(name))
        content = exported(transcript, kind)
        with path.open("xb") as file:
            file.write(content)
        return path

    try:
        return CommandReply(True, path=str(await trio.to_thread.run_sync(write)), format=kind)
    except FileExistsError:
        raise Conflict(f"{args} exists, and is never overwritten. Choose another name.") from None
    except (OSError, ValueError) as error:
        raise Invalid(f"Cannot write {args[:500] or cwd}: {getattr(error, 'strerror', error)}.") from None


async def _branch(core: Core, view: mail.View, args: str) -> Result:
    await core.sessions.call(view.record.id, lambda reply: mail.Move(args, True, reply))
    return CommandReply(True)


async def _tree(core: Core, view: mail.View, args: str) -> Result:
    if args:
        await core.sessions.call(view.record.id, lambda reply: mail.Move(args, False, reply))
    transcript = await _transcript(core, view.record.id)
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
        pieces.append(b'%s{"entry":%s,"children":[' % (b"," * (pieces[-1] == b"]}"), head))
        stack.append(iter(children.get(node.message.id, [])))
    return b"".join(pieces)


async def _copy(core: Core, source: Transcript, leaf_id: str | None) -> str:
    branch = branch_to({entry.message.id: entry for entry in source.entries}, leaf_id)
    record = replace(source.record, id=new_id(), created=timestamp(), modified=timestamp())
    if leaf_id != source.record.leaf_id:
        record.name, record.state.research = None, None
    elif record.name:
        record.name = f"Copy of {record.name}"[:NAME_CHARS]
    transfer.describe(record, branch)
    files = {key: source.attached[key] for entry in branch if (key := entry.message.id) in source.attached}
    await core.shared.store.write(queries.save_transcript, Transcript(record, branch, files))
    return record.id


async def _fork(core: Core, view: mail.View, args: str) -> Result:
    source = await _transcript(core, view.record.id)
    entry = next((entry for entry in source.entries if entry.message.id == args and entry.message.role == "user"), None)
    if entry is None:
        raise NotFound("`fork` needs the id of one of this session's user messages; `tree` lists them.")
    return CommandReply(
        True, new_session_id=await _copy(core, source, entry.parent_id), selected_text=entry.message.text
    )


async def _clone(core: Core, view: mail.View, args: str) -> Result:
    source = await _transcript(core, view.record.id)
    return CommandReply(True, new_session_id=await _copy(core, source, source.record.leaf_id))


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
    "export": Builtin(_export, "Write this session to a file: .html, .md or .jsonl", "[PATH]"),
    "reload": Builtin(_reload, "Read the config file, prompts and skills again"),
    "tree": Builtin(_tree, "Show every branch, or go back to a message", "[MESSAGE_ID]"),
    "branch": Builtin(_branch, "Go to the end of the branch that holds a message", "MESSAGE_ID"),
    "fork": Builtin(_fork, "Start a new session from before one of your messages", "MESSAGE_ID"),
    "clone": Builtin(_clone, "Copy this session"),
}
