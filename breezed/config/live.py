"""The configuration of a running daemon, and the changes that the API and SIGHUP make to it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import trio
from msgspec.structs import replace

from breezed.config import effective, file, saved
from breezed.config.catalog import CATALOG
from breezed.config.effective import Effective
from breezed.config.file import McpServer, ProviderEntry
from breezed.config.saved import Device, Keys, Saved, StoredKey
from breezed.errors import Conflict, Invalid, NotFound
from breezed_protocol.providers import SaveProvider
from breezed_protocol.scope import Scope
from breezed_protocol.settings import Settings, SettingsPatch, Switches

_ALTERNATIVES = {
    "openai-responses": "openai-completions, which the same servers speak",
    "google-genai": f"openai-completions with the base URL {CATALOG['gemini'].base_url}",
}
_RESERVED = ("builtin", "breezed")


class LiveConfig:
    """`current` is replaced whole, and only once a change is on the disk."""

    def __init__(self, path: Path | None, current: Effective) -> None:
        self.path, self.current = path, current
        self.changed = trio.Event()  # Set, and replaced, at each change.
        self._lock = trio.Lock()

    async def reload(self) -> None:
        """Read the files again. If one is broken, the old values stay."""
        async with self._lock:
            fresh = await trio.to_thread.run_sync(effective.load, self.path)
            if fresh.config.data_dir != self.current.config.data_dir:
                raise Invalid(
                    "`server.data_dir` changed. That takes a restart; nothing was reloaded."
                )
            if fresh.config.remote.port != self.current.config.remote.port:
                raise Invalid("`remote.port` changed. That takes a restart; nothing was reloaded.")
            self._become(fresh)

    async def patch(self, patch: SettingsPatch) -> None:
        """Merge these into what was saved."""
        roles: dict[str, str | None] = {str(role): key for role, key in patch.roles.items()}
        settings = dict(patch.settings)
        for sent, shape in (
            (settings, Settings),
            (patch.switches, Switches),
        ):  # Merging would swallow a null one.
            if unknown := sent.keys() - {
                field.encode_name for field in msgspec.structs.fields(shape)
            }:
                raise Invalid(
                    f"There is no setting `{min(unknown)[:100]}`. docs/configuration.md lists them."
                )
        for role, key in roles.items():
            if key is not None and not re.fullmatch(r"[^/]+/.+", key):
                raise Invalid(f'`roles.{role}` must be a model as "provider/id", or null.')
        if "default" in roles:  # The default role and these two settings are one value.
            provider, _, model = (roles.pop("default") or "").partition("/")
            settings |= {"defaultProvider": provider or None, "defaultModel": model or None}

        def change(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            backends = (
                old.search_backends
                if patch.search_backends is msgspec.UNSET
                else patch.search_backends
            )
            new = replace(
                old, settings=saved.merged(old.settings, settings), search_backends=backends
            )
            all_roles = saved.merged({str(role): key for role, key in old.roles.items()}, roles)
            return replace(
                new, switches=saved.merged(old.switches, patch.switches), roles=all_roles
            ), keys

        await self._change(change)

    async def set_workspace(self, root: Path) -> None:
        """Save the default folder of new sessions."""
        await self._change(lambda old, keys: (replace(old, workspace=str(root)), keys))

    async def change_scope(self, key: str, change: Callable[[Scope], Scope]) -> None:
        """`key` is a project's folder, or `saved.ALWAYS`."""

        def changed(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            scopes = old.scopes | {key: change(old.scopes.get(key, Scope()))}
            return replace(old, scopes={k: v for k, v in scopes.items() if v != Scope()}), keys

        await self._change(changed)

    async def add_library_folder(self, folder: str) -> None:
        """`folder` is a real path."""

        def change(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            is_known = folder in self.current.library_folders
            return old if is_known else replace(old, library=[*old.library, folder]), keys

        await self._change(change)

    async def remove_library_folder(self, typed: str) -> None:
        """It need not exist any more."""
        folder = typed
        if folder not in self.current.library_folders and "\0" not in typed:
            folder = await trio.to_thread.run_sync(
                lambda: os.path.realpath(os.path.expanduser(typed))
            )
        if folder in self.current.config.library.folders:
            raise Conflict(f"{folder} is named in the config file. Remove it there.")
        if folder not in self.current.library_folders:
            raise NotFound(f"{typed[:500]} is not a folder of the library.")
        await self._change(
            lambda old, keys: (replace(old, library=[f for f in old.library if f != folder]), keys)
        )

    async def save_mcp_server(self, name: str, entry: McpServer | None) -> None:
        """None removes it."""
        if name in self.current.config.mcp:
            raise Conflict(f"`{name}` is set in the config file. Change it there.")
        if entry is None and name not in self.current.mcp_servers:
            raise NotFound(f"There is no server `{name[:100]}`.")
        if not re.fullmatch(r"[\w-]{1,32}", name, re.ASCII):
            raise Invalid("A server's name takes up to 32 letters, digits and dashes.")
        await self._put("mcp", name, entry)

    async def save_fingerprint(self, tool: str, fingerprint: str) -> None:
        """Note what an allowed tool was when it ran."""
        if self.current.saved.tool_fingerprints.get(tool) != fingerprint:
            await self._put("tool_fingerprints", tool, fingerprint)

    async def save_device(self, name: str, device: Device | None) -> None:
        """None removes it."""
        await self._put("devices", name, device)

    async def save_device_switches(self, name: str, switches: dict[str, Any]) -> None:
        """Merge these into the device's own."""

        def change(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            devices = dict(old.devices)
            if device := devices.get(name):  # Unless it was revoked meanwhile.
                devices[name] = replace(device, switches=saved.merged(device.switches, switches))
            return replace(old, devices=devices), keys

        await self._change(change)

    async def _put(self, table: str, key: str, value: object) -> None:
        await self._change(
            lambda old, keys: (
                replace(old, **{table: saved.merged(getattr(old, table), {key: value})}),
                keys,
            )
        )

    async def save_provider(self, request: SaveProvider) -> None:
        """Add or change one. A key is saved with the address that it is for."""
        name = self._name_for(request)
        if request.api in _ALTERNATIVES:
            raise Invalid(
                f"breezed does not speak `{request.api}`. Use {_ALTERNATIVES[request.api]}."
            )
        models = request.models or ([request.model_id] if request.model_id else None)
        given = {"api": request.api, "base_url": (request.base_url or "").strip(), "models": models}
        given["display_name"] = request.display_name

        def change(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            fields = msgspec.to_builtins(old.providers.get(name, ProviderEntry()))
            if request.models == [] and not request.api_key:  # A new key alone clears nothing.
                fields.pop("models", None)
            try:
                entry = msgspec.convert(
                    fields | {key: value for key, value in given.items() if value}, ProviderEntry
                )
            except msgspec.ValidationError as error:
                raise Invalid(f"Invalid provider: {file.explain(error)}.") from None
            new = replace(old, providers=old.providers | {name: entry})
            provider = Effective(self.current.config, new, keys, self.current.environ).providers[
                name
            ]
            if key := request.api_key.strip():
                return new, replace(
                    keys, keys=keys.keys | {name: StoredKey(key, provider.base_url)}
                )
            if not provider.configured:
                raise Invalid(
                    f"An API key is needed for {provider.name}, and again whenever its address"
                    " changes."
                )
            return new, keys

        await self._change(change)

    async def remove_provider(self, name: str) -> None:
        """Forget what was saved of it, and the roles that point at it."""
        provider = self.current.providers.get(name)
        if provider is None:
            raise NotFound(f"There is no provider `{name}`.")

        def change(old: Saved, keys: Keys) -> tuple[Saved, Keys]:
            new = replace(
                old, providers={key: entry for key, entry in old.providers.items() if key != name}
            )
            if name in old.providers and name not in self.current.config.providers:
                # Nothing may go on pointing at it.
                new = replace(
                    new,
                    roles={
                        role: key for role, key in old.roles.items() if key.split("/")[0] != name
                    },
                )
                if old.settings.get("defaultProvider") == name:
                    cleared = dict.fromkeys(("defaultProvider", "defaultModel"))
                    new = replace(new, settings=saved.merged(old.settings, cleared))
            return new, replace(
                keys, keys={key: value for key, value in keys.keys.items() if key != name}
            )

        await self._change(change)

    def _name_for(self, request: SaveProvider) -> str:
        name = request.provider_id
        if request.create_occ_instance:  # One more OpenAI-compatible server, named after its label.
            stem = (
                re.sub(r"[^a-z0-9]+", "-", (request.display_name or name).lower()).strip("-")[:50]
                or "server"
            )
            taken = {*self.current.providers, *_RESERVED}
            names = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
            name = next(candidate for candidate in names if candidate not in taken)
        if name in _RESERVED:
            raise Invalid(f"`{name}` is breezed's own, and takes no key or address.")
        if not re.fullmatch(r"[\w.+-]{1,64}", name, re.ASCII):
            raise Invalid("`providerId` takes up to 64 letters, digits, dots and dashes.")
        return name

    async def _change(self, change: Callable[[Saved, Keys], tuple[Saved, Keys]]) -> None:
        async with self._lock:
            old = self.current
            stored, keys = change(old.saved, old.keys)
            new = Effective(
                old.config, stored, keys, old.environ
            )  # Validates, before anything is written.
            with trio.CancelScope(shield=True):
                if keys != old.keys:
                    await trio.to_thread.run_sync(
                        saved.write, old.config.data_dir / "keys.json", keys
                    )
                await trio.to_thread.run_sync(
                    saved.write, old.config.data_dir / "settings.json", stored
                )
                self._become(new)

    def _become(self, new: Effective) -> None:
        self.current = new
        self.changed.set()
        self.changed = trio.Event()
