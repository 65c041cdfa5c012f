"""Settings, and the resources that they point to."""

import trio

from breezed.actors import naming
from breezed.api.commands import COMMANDS
from breezed.api.route import Core, Nothing, Routes
from breezed.config.effective import Effective
from breezed.workspace import resources
from breezed_protocol.settings import Settings, SettingsPatch, SettingsReply, UpdateImpact
from breezed_protocol.workspace import Command, CommandList, CwdQuery, ResourceList

_MODES = [
    Command("search", "builtin", "Search the web for exactly this", "QUERY"),
    Command("plan", "builtin", "Research a question in steps that you approve", "QUESTION"),
    Command("run", "builtin", "Work something out in Python, asking before each run", "TASK"),
]
# A prompt of the user's that has one of these names keeps it.
_YIELDING = [
    Command("table", "builtin", "Fill a table, looking up each cell by itself", "QUESTION"),
    Command("check", "builtin", "Check a text or an attached draft against its links", "TEXT"),
    Command(
        "watch", "builtin", "Ask again on a schedule, and tell what changes", "[every 1d] QUESTION"
    ),
    Command("remember", "builtin", "Add a line to what every answer is told about you", "TEXT"),
    Command("recall", "builtin", "Answer from your earlier chats", "QUESTION"),
]
_STORED_ONLY = {
    "transport": "breezed always streams over HTTP",
    "extensions": "breezed runs no extensions",
    "themes": "the page follows the system's light or dark theme",
    "packages": "breezed installs no packages",
}
routes = Routes()


def _unused(config: Effective) -> list[str]:
    changed = (
        key for key in _STORED_ONLY if getattr(config.settings, key) != getattr(Settings(), key)
    )
    return [f"`{key}` is stored but has no effect: {_STORED_ONLY[key]}." for key in changed]


@routes("GET", "/api/chat/settings")
async def get(core: Core, asked: Nothing) -> SettingsReply:
    """The settings in force, and those of them that were set."""
    config = core.config
    path, impact = (
        str(config.config.data_dir / "settings.json"),
        UpdateImpact(False, False),
    )  # All apply at once.
    diagnostics = _unused(config)
    return SettingsReply(
        config.settings,
        config.saved.settings,
        path,
        diagnostics,
        impact,
        config.switches,
        [name for name in config.backends if name != "tavily-keyless"],
        list(config.backends),
    )


@routes("PATCH", "/api/chat/settings")
async def patch(core: Core, asked: SettingsPatch) -> SettingsReply:
    """Change settings, switches, roles or the order of the search backends."""
    await core.shared.config.patch(asked)
    return await get(core, Nothing())


async def _load(core: Core, asked: CwdQuery) -> resources.Resources:
    return await trio.to_thread.run_sync(
        resources.load, await naming.folder(core.shared, asked.cwd), core.config.settings
    )


@routes("GET", "/api/chat/resources")
async def list_resources(core: Core, asked: CwdQuery) -> ResourceList:
    """AGENTS.md files, prompt templates and skills."""
    found = await _load(core, asked)
    skills, prompts, agents = (
        [f.about for f in files]
        for files in (found.skills.values(), found.prompts.values(), found.agents)
    )
    return ResourceList(
        skills, prompts, [], [], [], agents, found.diagnostics + _unused(core.config)
    )


@routes("GET", "/api/chat/commands")
async def list_commands(core: Core, asked: CwdQuery) -> CommandList:
    """Everything that may follow a slash."""
    found = await _load(core, asked)
    commands = [
        *_MODES,
        *(command for command in _YIELDING if command.name not in found.prompts),
        *(
            Command(name, "builtin", built.description, built.hint)
            for name, built in COMMANDS.items()
        ),
    ]
    taken = {command.name for command in commands}
    for name, file in found.prompts.items():
        if name in taken:
            found.diagnostics.append(
                f"{file.about.path} has the name of a built-in command. Rename it."
            )
        else:
            commands.append(
                Command(name, "prompt", file.about.description, file.about.argument_hint)
            )
    if core.config.settings.enable_skill_commands:
        commands += [
            Command(f"skill:{name}", "skill", file.about.description)
            for name, file in found.skills.items()
        ]
    return CommandList(commands, found.diagnostics)
