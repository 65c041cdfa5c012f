"""Models and providers."""

from msgspec.structs import replace
from quart import request

from breezed.api.route import Core, Nothing, Routes
from breezed.errors import Conflict
from breezed.text.counts import counted
from breezed_protocol import providers as wire

SHOWN_MODELS = 12
routes = Routes()


@routes("GET", "/api/chat/models")
async def models(core: Core, asked: wire.ModelsQuery) -> wire.ModelList:
    """The models of every provider, and which of them has which role."""
    return await core.listing.list_models(core.config, enabled_only=asked.scope == "enabled")


@routes("POST", "/api/chat/models/discover")
async def discover(core: Core, asked: wire.ProviderRef) -> wire.Discovered:
    """Ask a provider for its models now."""
    return wire.Discovered(
        asked.provider_id, await core.listing.discover(core.config, asked.provider_id)
    )


@routes("GET", "/api/chat/providers")
async def providers(core: Core, asked: Nothing) -> wire.ProviderList:
    """Model and search providers. Never a key."""
    return wire.ProviderList(core.listing.list_providers(core.config))


@routes("POST", "/api/chat/providers")
async def save(core: Core, asked: wire.SaveProvider) -> wire.ProviderList:
    """Add a provider, or change one."""
    await core.shared.config.save_provider(asked)
    core.shared.services.web.searcher.end_rests()
    core.shared.services.models.forget_default()
    return wire.ProviderList(core.listing.list_providers(core.config), success=True)


@routes("POST", "/api/chat/providers/test")
async def test(core: Core, asked: wire.ProviderRef) -> wire.Tested:
    """Ask a model server for its models, or a search service for one fixed query."""
    name, config = asked.provider_id, core.config
    provider = config.providers.get(name)
    if provider and provider.kind == "search":
        await core.shared.services.web.searcher.try_out(config, name)
        return wire.Tested("It works: it answered a test query.")
    names = [model.id for model in await core.listing.discover(config, name)]
    if not names:
        return wire.Tested("It answers, and lists no model. Type a model's name here.", True)
    listed = ", ".join([*names[:SHOWN_MODELS], *(["…"] if names[SHOWN_MODELS:] else [])])
    untested = "No model was asked to write."
    if provider and provider.key:
        untested += " So the key is not proven: some servers list their models for any key."
    return wire.Tested(f"It lists {counted(len(names), 'model')}: {listed}. {untested}", True)


@routes("DELETE", "/api/chat/providers")
async def remove(core: Core, asked: wire.ProviderRef) -> wire.ProviderList:
    """Forget what was saved of a provider, its key included. It is an error if it stays in use."""
    name = asked.provider_id
    if name == "builtin":
        raise Conflict("The built-in models stay. `breezed models remove` frees their disk space.")
    forgotten = (
        " What was saved for it is forgotten." if name in core.config.saved.providers else ""
    )
    await core.shared.config.remove_provider(name)
    core.shared.services.models.forget_default()
    left = core.config.providers.get(name)
    if left and (left.configured or name in core.config.config.providers):
        raise Conflict(
            f"{left.name} is set in the config file or the environment, so it stays. Remove it"
            f" there.{forgotten}"
        )
    if left and core.listing.is_usable(left) and not forgotten:
        raise Conflict(
            f"{left.name} was found on this machine, so it stays. Stop its server, or set"
            " `models.detect = false`."
        )
    return wire.ProviderList(core.listing.list_providers(core.config), success=True)


@routes("POST", "/api/chat/providers/oauth")
async def login(core: Core, asked: wire.LoginRequest) -> wire.Login:
    """Start, poll, continue or cancel a login."""
    state = await core.logins.step(asked, f"http://{request.host}")
    return (
        replace(state, providers=core.listing.list_providers(core.config))
        if state.status == "success"
        else state
    )
