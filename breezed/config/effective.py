"""The values in force: the environment beats what was saved, which beats the file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypeVar, get_args

import msgspec

from breezed.config import file, saved
from breezed.config.catalog import CATALOG, Known
from breezed.config.file import Api, Config, ProviderEntry
from breezed.config.saved import Keys, Saved
from breezed.config.scope import tidy
from breezed.errors import Invalid
from breezed_protocol.providers import Origin
from breezed_protocol.scope import Scope
from breezed_protocol.settings import Role, Settings, Switches

T = TypeVar("T")


class Provider(msgspec.Struct, frozen=True):
    """A model server or a search service, with where its address and key came from."""

    id: str
    name: str
    kind: Literal["model", "search"]
    api: Api
    base_url: str
    key: str = ""
    key_variable: str = ""
    window: int | None = None
    models: tuple[str, ...] = ()
    configured: bool = True
    url_origin: Origin = "default"
    key_origin: Origin | None = None

    def __repr__(self) -> str:
        return f"Provider({self.id})"  # Never the key.


class Effective:
    """One immutable view of every setting. A turn keeps the view that it started with."""

    def __init__(
        self, config: Config, stored: Saved, keys: Keys, environ: Mapping[str, str]
    ) -> None:
        self.config, self.saved, self.keys, self.environ = config, stored, keys, environ
        try:
            self.settings = msgspec.convert(stored.settings, Settings)
            self.switches = msgspec.convert(stored.switches, Switches)
            self._device_switches = {
                name: msgspec.convert(stored.switches | device.switches, Switches)
                for name, device in stored.devices.items()
            }
        except msgspec.ValidationError as error:
            raise Invalid(
                f"Invalid settings: {file.explain(error)}. They are kept in"
                f" {config.data_dir}/settings.json."
            ) from None
        self.backends = (
            config.search.backends
            if stored.search_backends is None
            else tuple(stored.search_backends)
        )
        self.file_scope = Scope(config.search.only_sites, config.search.never_sites)
        try:  # The file may have been edited by hand.
            self._scopes = {key: tidy(scope) for key, scope in stored.scopes.items()}
        except Invalid as error:
            raise Invalid(f"{config.data_dir}/settings.json, `scopes`: {error}") from None
        self.workspace = Path(
            os.path.expanduser(stored.workspace or config.server.workspace)
        ).absolute()
        self.library_folders = list(dict.fromkeys([*config.library.folders, *stored.library]))
        self.mcp_servers = stored.mcp | config.mcp
        self.providers = {
            name: self._provider(name)
            for name in {**CATALOG, **config.providers, **stored.providers}
        }
        self.roles = {role: found for role in get_args(Role) if (found := self._role(role))}

    def scopes_of(self, cwd: str | None = None) -> list[Scope]:
        """The standing scopes of a chat in this folder, or of a request that has no chat."""
        saved_ones = (self._scopes.get(key) for key in (cwd, saved.ALWAYS) if key is not None)
        return [self.file_scope, *filter(None, saved_ones)]

    def switches_of(self, device: str | None) -> Switches:
        """The switches that hold for a paired device, or for the machine itself.

        What is off on either side is off.
        """
        own = self._device_switches.get(device or "", self.switches)
        return msgspec.structs.replace(
            own,
            web_search=own.web_search and self.switches.web_search,
            library=own.library and self.switches.library,
        )

    def _role(self, role: Role) -> tuple[str, Origin] | None:
        chosen = self.saved.roles.get(role)
        if role == "default" and self.settings.default_provider and self.settings.default_model:
            chosen = f"{self.settings.default_provider}/{self.settings.default_model}"
        return _first((chosen, "saved"), (getattr(self.config.models, role), "file"))

    def _provider(self, name: str) -> Provider:
        known = CATALOG.get(name, Known(name))
        in_file = self.config.providers.get(name, ProviderEntry())
        stored = self.saved.providers.get(name, ProviderEntry())
        file_url = in_file.base_url or (
            getattr(self.config.search, f"{name}_url") if known.kind == "search" else None
        )
        ollama_host = self.environ.get("OLLAMA_HOST") if name == "ollama" else None
        url, url_origin = _first(
            (ollama_host and _ollama_url(ollama_host), "environment"),
            (stored.base_url, "saved"),
            (file_url, "file"),
        ) or (known.base_url, "default")
        url = url.rstrip("/")
        if not url and name not in CATALOG:
            raise Invalid(
                f"The provider `{name}` needs a `base_url`, such as http://127.0.0.1:8000/v1."
            )

        # A key goes only to the address that it was given for, so that changing the address cannot
        # leak it.
        variable = in_file.api_key_env or known.key_variable
        at_home = url_origin != "saved" or url == (file_url or known.base_url).rstrip("/")
        kept = self.keys.keys.get(name)
        key, key_origin = _first(
            (self.environ.get(variable, "").strip() if at_home else None, "environment"),
            (kept.key if kept and kept.base_url == url else None, "saved"),
            (in_file.api_key if at_home else None, "file"),
        ) or ("", None)
        if not (key.isascii() and key.isprintable()):
            raise Invalid(
                f"The key of `{name}` ({key_origin}) holds a character that no key has. Copy"
                " it again."
            )
        named = (
            name in self.config.providers
            or name in self.saved.providers
            or url_origin in ("file", "saved")
        )
        return Provider(
            id=name,
            name=stored.display_name or in_file.display_name or known.name,
            kind=known.kind,
            api=stored.api or in_file.api or known.api,
            base_url=url,
            key=key,
            key_variable=variable,
            window=in_file.context_window,
            models=stored.models or in_file.models,
            configured=bool(key) if known.key_variable else named,
            url_origin=url_origin,
            key_origin=key_origin,
        )


def load(named: Path | None) -> Effective:
    """Read the config file, what was saved, and the environment."""
    config = file.load(named)
    stored = saved.read(config.data_dir / "settings.json", Saved)
    environ = _credentials() | {name: value for name, value in os.environ.items() if value}
    return Effective(config, stored, saved.read(config.data_dir / "keys.json", Keys), environ)


def _credentials() -> dict[str, str]:
    """systemd's credentials, each named like the variable that it stands for."""
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    files = Path(folder).glob("*") if folder else ()
    return {
        path.name: path.read_text(encoding="utf-8-sig", errors="replace").strip() for path in files
    }


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST is what the server binds, and may lack a scheme or a port."""
    host = host.replace("0.0.0.0", "127.0.0.1")
    if "://" in host:
        return host
    name, _, port = host.rpartition(":") if ":" in host else (host, "", "11434")
    return f"http://{name or '127.0.0.1'}:{port}"


def _first(*candidates: tuple[T | None, Origin]) -> tuple[T, Origin] | None:
    return next(((value, origin) for value, origin in candidates if value), None)
