"""Finds the model that a key names, and the default one when nothing is configured."""

import contextlib
import math
from collections import deque
from collections.abc import Callable
from pathlib import Path

import httpx
import msgspec
import trio
from msgspec.structs import replace

from breezed import net
from breezed.config.catalog import CATALOG, Known
from breezed.config.effective import Effective, Provider
from breezed.errors import Invalid
from breezed.models.anthropic import Anthropic
from breezed.models.base import ModelApi, ModelError, ModelInfo, ProfileName, has_cloud_name
from breezed.models.builtin import files
from breezed.models.builtin.host import Builtin
from breezed.models.ollama import Ollama
from breezed.models.openai import OpenAi
from breezed.patterns import regex

APIS: dict[str, Callable[[httpx.AsyncBaseTransport, Provider], ModelApi]] = {
    "openai-completions": OpenAi,
    "ollama": Ollama,
    "anthropic-messages": Anthropic,
}
FALLBACK_WINDOW = 4096  # The smallest that local servers load by default.
DESCRIBE_SECONDS = 5
DETECT_SECONDS = 2
FRESH_SECONDS = 300
LEARNED_SECONDS = 3600  # The user may load the model again with a larger window.
MODELS_REMEMBERED = 256
SPEEDS_REMEMBERED = 3
TELLING_CHARS = 1500  # The wait after a shorter prompt is mostly not spent on reading it.
_HOST = regex(r"\w+://(\[[^]]*]|[^:/]*)")


class Model(msgspec.Struct, frozen=True):
    """A model, ready to be called."""

    key: str
    api: ModelApi
    info: ModelInfo
    window: int
    local: bool
    profile: ProfileName = "capable"
    chars_per_second: float | None = None  # How fast it has been seen to read a prompt.
    patience_seconds: float = 180  # For a whole reply. Enough for a local server to load a model.
    can_be_interrupted: bool = True  # If not, background work would hold up the next message.


class Models:
    """Knows the models, and what their replies have shown of them."""

    def __init__(self, data_dir: Path) -> None:
        self.builtin = Builtin()
        self.detected: dict[str, Provider] = {}
        self._router = net.Router()
        self._apis: dict[str, tuple[Provider, ModelApi]] = {}
        self._described: dict[tuple[Provider, str], tuple[float, ModelInfo]] = {}
        self._speeds: dict[str, deque[float]] = {}
        self._default: str | None = None
        self._noted: str | None = None
        self._used = trio.Path(data_dir / "detected-server")  # Names the server that was last used.

    async def aclose(self) -> None:
        """Close the connections."""
        await self._router.aclose()

    def api(self, provider: Provider) -> ModelApi:
        """The client for a provider, made anew when its settings change."""
        if provider.id not in self._apis or self._apis[provider.id][0] != provider:
            self._apis[provider.id] = (provider, APIS[provider.api](self._router, provider))
        return self._apis[provider.id][1]

    def provider(self, config: Effective, name: str) -> Provider:
        """The one of this name. Raises if it is unknown, or lacks its key."""
        provider = config.providers.get(name)
        if provider is None or provider.kind != "model":
            raise Invalid(
                f"There is no model provider `{name}`. Add it in the settings, or under"
                f" [providers.{name}]."
            )
        if provider.key_variable and not provider.key:
            raise Invalid(
                f"{provider.name} has no key. Set {provider.key_variable}, or add the key in"
                " the settings."
            )
        return provider if provider.configured else self.detected.get(name, provider)

    def check(self, config: Effective, key: str) -> None:
        """Raises unless the key names a provider that can be called."""
        name, _, model = key.partition("/")
        if not model:
            raise Invalid(
                f'`model` must be "provider/id", such as ollama/qwen3:4b, and not "{key[:100]}".'
            )
        if name != "builtin":
            self.provider(config, name)

    def is_local(self, config: Effective, key: str) -> bool:
        """Whether text that goes to this model stays on the machine."""
        name, _, model = key.partition("/")
        provider = config.providers.get(name)
        if provider is None:
            return name == "builtin"
        known = self._described.get((self.detected.get(name, provider), model))
        hosted = has_cloud_name(model) or bool(known and known[1].hosted)
        host = _HOST.match(provider.base_url)
        return not hosted and host is not None and net.is_loopback(host[1].strip("[]").lower())

    async def get(self, config: Effective, key: str) -> Model:
        """The model, with the window that it really has."""
        self.check(config, key)
        name, _, model = key.partition("/")
        if name == "builtin":
            info = await self.builtin.describe(model)
            return Model(
                key,
                self.builtin,
                info,
                info.window or FALLBACK_WINDOW,
                local=True,
                profile="small",
                patience_seconds=math.inf,  # It may have to download, and has bounds of its own.
                can_be_interrupted=False,
            )
        provider = self.provider(config, name)
        api = self.api(provider)
        until, info = self._described.get((provider, model), (0, ModelInfo(model)))
        if trio.current_time() >= until:
            with trio.move_on_after(DESCRIBE_SECONDS):
                info = await api.describe(model)
            info = replace(info, window=provider.window or info.window)
            # A server that has not loaded the model yet cannot tell its window, so it is asked
            # again soon.
            is_settled = not info.guessed and (info.window or provider.key_variable)
            self.remember(provider, info, FRESH_SECONDS if is_settled else 10)
        window = info.window or CATALOG.get(name, Known(name)).window or FALLBACK_WINDOW
        usable = min(window, info.usable_window or window)
        # The best of a few: a slow reading may have been spent on loading, or in a queue.
        speed = max(self._speeds.get(key, ()), default=None)
        info = replace(info, window=window)
        return Model(key, api, info, usable, self.is_local(config, key), chars_per_second=speed)

    def remember(self, provider: Provider, info: ModelInfo, seconds: float) -> None:
        if len(self._described) >= MODELS_REMEMBERED:
            del self._described[next(iter(self._described))]
        self._described[provider, info.id] = (trio.current_time() + seconds, info)

    def learn(self, config: Effective, model: Model, **facts: object) -> Model:
        """Keep what a reply has shown about a model: its real window, or that it cannot call
        tools.
        """
        info = replace(model.info, **facts)
        if model.api is not self.builtin:
            self.remember(self.provider(config, model.key.partition("/")[0]), info, LEARNED_SECONDS)
        return replace(model, info=info, window=info.usable_window or model.window)

    def note_speed(self, model: Model, chars: int, seconds: float) -> None:
        """It took this long from sending so many new characters to the first word of the reply."""
        if chars < TELLING_CHARS:
            return
        if model.key not in self._speeds and len(self._speeds) >= MODELS_REMEMBERED:
            del self._speeds[next(iter(self._speeds))]
        speeds = self._speeds.setdefault(model.key, deque(maxlen=SPEEDS_REMEMBERED))
        speeds.append(chars / max(seconds, 0.001))

    async def default_key(self, config: Effective, *, using: bool = False) -> str:
        """Never a cloud model unless the user named one.

        With `using`, a detected server is remembered.
        """
        if "default" in config.roles:
            return config.roles["default"][0]
        self._default = self._default or await self._detect(config)
        if self._default:
            default = self._default
            if using and default != self._noted:
                with contextlib.suppress(OSError):
                    await self._used.write_text(default)
                    self._noted = default
            return default
        with contextlib.suppress(OSError, UnicodeError):
            used = await self._used.read_text()
            provider = config.providers.get(used.partition("/")[0])
            if provider and (provider.configured or config.config.models.detect):
                return used  # Its being down is an error to show, not a reason to download.
        return f"builtin/{files.default_model()}"

    def forget_default(self) -> None:
        """Look for a server again at the next need."""
        self._default = None

    async def _detect(self, config: Effective) -> str | None:
        candidates = [
            p
            for p in config.providers.values()
            if p.configured and self.is_local(config, f"{p.id}/")
        ]
        for name, known in CATALOG.items() if config.config.models.detect else ():
            provider = config.providers[name]
            if known.probe and not provider.configured and self.is_local(config, f"{name}/"):
                named = provider.url_origin == "environment"
                candidates += (
                    [provider]
                    if named
                    else [
                        replace(provider, base_url=url, url_origin="detected")
                        for url in known.probe
                    ]
                )
        found: dict[Provider, list[ModelInfo]] = {}

        async def probe(provider: Provider) -> None:
            with contextlib.suppress(ModelError), trio.move_on_after(DETECT_SECONDS):
                found[provider] = await APIS[provider.api](self._router, provider).models()

        async with trio.open_nursery() as nursery:
            for provider in candidates:
                if provider.kind == "model":
                    nursery.start_soon(probe, provider)
        self.detected = {p.id: p for p in reversed(candidates) if p in found and not p.configured}
        for provider in candidates:
            if usable := [info for info in found.get(provider, ()) if not info.hosted]:
                return f"{provider.id}/{max(usable, key=lambda info: (info.loaded, info.tools)).id}"
        return None
