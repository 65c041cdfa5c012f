"""The models and providers that the API lists. A dead provider is marked, and delays nobody."""

import fnmatch
import math
from collections.abc import Callable
from typing import get_args

import msgspec
import structlog
import trio

from breezed.config.effective import Effective, Provider
from breezed.models.base import ModelError, ModelInfo
from breezed.models.registry import Models
from breezed_protocol import ThinkingLevel
from breezed_protocol import providers as wire
from breezed_protocol.settings import Role

PATIENCE_SECONDS = 0.7  # How long a listing waits for a provider that it knows nothing of yet.
ASK_SECONDS = 10
FRESH_SECONDS = 30
MAX_MODEL_IDS = 64  # What Qredence's client accepts.
log = structlog.get_logger()


class _Known(msgspec.Struct):
    asked: trio.Event
    models: list[ModelInfo] = []
    error: str | None = "has not answered yet"
    at: float = -math.inf


class Listing:
    """Remembers what each provider last listed."""

    def __init__(
        self, models: Models, nursery: trio.Nursery, on_change: Callable[[], None]
    ) -> None:
        self._models, self._nursery, self._on_change = models, nursery, on_change
        self._known: dict[Provider, _Known] = {}

    async def discover(self, config: Effective, name: str) -> list[wire.Model]:
        """Ask one provider now."""
        if name == "builtin":
            return [
                self._row(config, name, info, True) for info in await self._models.builtin.models()
            ]
        provider = self._models.provider(config, name)
        known = self._known[provider] = _Known(trio.Event())
        await self._ask(provider, known)
        if known.error:
            raise ModelError(known.error)
        return [self._row(config, name, info, True) for info in known.models]

    async def list_models(self, config: Effective, *, enabled_only: bool) -> wire.ModelList:
        """All that is known within a moment, and which model has which role."""
        default = await self._models.default_key(config)
        providers = [
            p
            for p in (config.providers | self._models.detected).values()
            if self.is_usable(p) and p.kind == "model"
        ]
        self._known = {
            provider: known for provider, known in self._known.items() if provider in providers
        }
        unknown = [self._refresh(provider) for provider in providers]
        with trio.move_on_after(PATIENCE_SECONDS):
            for event in [event for event in unknown if event is not None]:
                await event.wait()

        rows, diagnostics, up = {}, [], {"builtin"}
        for provider in providers:
            known = self._known.get(provider, _Known(trio.Event()))
            if known.error:
                diagnostics.append(f"{provider.id}: {known.error}")
            else:
                up.add(provider.id)
            for info in [*map(ModelInfo, provider.models), *known.models]:
                row = self._row(config, provider.id, info, not known.error)
                rows[row.key] = row
        rows |= {row.key: row for row in await self.discover(config, "builtin")}
        chosen: dict[Role, tuple[str, wire.Origin]] = {
            "default": (default, "detected"),
            **config.roles,
        }
        for key, _ in chosen.values():
            name, _, model = key.partition("/")
            rows.setdefault(key, self._row(config, name, ModelInfo(model), name in up))

        patterns = config.settings.enabled_models if enabled_only else None
        listed = [
            row
            for row in rows.values()
            if not patterns or row.key == default or _matches(row, patterns)
        ]
        roles = [
            wire.RoleModel(role, key, rows[key].local, origin)
            for role, (key, origin) in chosen.items()
        ]
        name, _, model = default.partition("/")
        level = config.settings.default_thinking_level or None
        return wire.ModelList(listed, diagnostics, roles, default, name, model, level)

    def list_providers(self, config: Effective) -> list[wire.Provider]:
        """Without their keys. Qredence's page forgets the models of a provider that is absent."""
        builtin = wire.Provider("builtin", "Built-in models", True, "", "model")
        return [builtin] + [
            wire.Provider(
                id=provider.id,
                name=provider.name,
                is_configured=self.is_usable(provider),
                env_var_name=provider.key_variable,
                kind=provider.kind,
                auth_type="apiKey",
                supports_o_auth=provider.id == "openrouter",
                display_name=provider.name,
                api=None
                if provider.kind == "search"
                else "openai-completions"
                if provider.api == "ollama"
                else provider.api,
                model_ids=list(provider.models[:MAX_MODEL_IDS]) or None,
                base_url=provider.base_url or None,
                url_origin=provider.url_origin,
                key_origin=provider.key_origin,
            )
            for provider in (
                p if p.configured else self._models.detected.get(p.id, p)
                for p in config.providers.values()
            )
        ]

    def is_usable(self, provider: Provider) -> bool:
        """Whether it is configured, or was found on this machine."""
        return provider.configured or provider.id in self._models.detected

    def _refresh(self, provider: Provider) -> trio.Event | None:
        """Ask in the background when stale.

        Only a provider that was never asked is worth waiting for.
        """
        known = self._known.get(provider)
        if known and (not known.asked.is_set() or trio.current_time() - known.at < FRESH_SECONDS):
            return None
        fresh = self._known.setdefault(provider, _Known(trio.Event()))
        fresh.asked = trio.Event()
        self._nursery.start_soon(self._ask, provider, fresh)
        return None if known else fresh.asked

    async def _ask(self, provider: Provider, known: _Known) -> None:
        before = known.models, known.error
        try:
            with trio.fail_after(ASK_SECONDS):
                known.models, known.error = await self._models.api(provider).models(), None
        except ModelError as error:
            known.error = str(error)
        except trio.TooSlowError:
            known.error = f"{provider.id} at {provider.base_url} did not answer in {ASK_SECONDS} s."
        # This runs in the daemon's own nursery, and a provider must not end the daemon.
        except Exception as error:
            log.error("listing.crashed", error=error)
            known.error = (
                f"{provider.id} could not be listed ({type(error).__name__}). `breezed logs`"
                " shows where."
            )
        finally:
            known.at = trio.current_time()
            known.asked.set()
            if (known.models, known.error) != before:
                self._on_change()

    def _row(self, config: Effective, name: str, info: ModelInfo, available: bool) -> wire.Model:
        key, provider = f"{name}/{info.id}", config.providers.get(name)
        reasoning = info.reasoning is not False  # Where the server does not say, the user may know.
        return wire.Model(
            key=key,
            provider=name,
            id=info.id,
            name=info.id.rpartition("/")[2] if name == "builtin" else info.id,
            reasoning=reasoning,
            input=["text", "image"] if info.vision else ["text"],
            available=available,
            local=self._models.is_local(config, key) and not info.hosted,
            context_window=(provider.window if provider else None) or info.window,
            max_tokens=info.max_tokens,
            thinking_levels=list(get_args(ThinkingLevel)) if reasoning else None,
            provider_name=provider.name if provider else None,
        )


def _matches(row: wire.Model, patterns: list[str]) -> bool:
    return any(
        fnmatch.fnmatch(name.lower(), pattern.lower())
        for pattern in patterns
        for name in (row.key, row.id)
    )
