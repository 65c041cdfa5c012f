"""Where breezed looks always, and in a project."""

from breezed.actors import naming
from breezed.api.route import Core, Routes
from breezed.config.saved import ALWAYS
from breezed.config.scope import sites_in, tidy
from breezed.errors import Conflict
from breezed_protocol.scope import SaveScope, Scope, ScopeQuery, Scopes, SiteRequest

routes = Routes()


@routes("GET", "/api/scope")
async def get(core: Core, asked: ScopeQuery) -> Scopes:
    """The scopes that hold for every message of a chat in this folder."""
    folder, saved = await naming.folder(core.shared, asked.cwd), core.config.saved.scopes
    is_a_project = folder != core.config.workspace or str(folder) in saved
    project = saved.get(str(folder), Scope()) if is_a_project else None
    return Scopes(core.config.file_scope, saved.get(ALWAYS, Scope()), project)


@routes("POST", "/api/scope")
async def save(core: Core, asked: SaveScope) -> Scopes:
    """Save the scope of a project, or the one that holds always. An empty one clears it."""
    key = str(await naming.folder(core.shared, asked.cwd)) if asked.cwd else ALWAYS

    def replaced(old: Scope) -> Scope:
        if asked.replaces not in (None, old):
            raise Conflict("These choices were changed elsewhere meanwhile. Open them again.")
        return tidy(asked.scope)

    await core.shared.config.change_scope(key, replaced)
    return await get(core, ScopeQuery(asked.cwd))


@routes("POST", "/api/scope/never")
async def never(core: Core, asked: SiteRequest) -> Scopes:
    """Add a site to those that are never used."""

    def added(old: Scope) -> Scope:
        return Scope(old.only, sites_in([*old.never, asked.site]), old.after, old.before)

    await core.shared.config.change_scope(ALWAYS, added)
    return await get(core, ScopeQuery())


@routes("POST", "/api/scope/tidy")
async def tidied(core: Core, asked: Scope) -> Scope:
    """A scope as breezed understands it, or the reason why it cannot."""
    return tidy(asked)
