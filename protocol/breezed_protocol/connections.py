"""The user's MCP servers, and the devices that are paired."""

from typing import Annotated, Any

from msgspec import Meta

from ._base import Wire
from .settings import Switches


class Named(Wire):
    name: str


class SaveServer(Wire):
    """With `command` or `url`, it is saved. With only a `name`, it is tried again."""

    name: str
    command: str | None = None  # A whole command line, with a shell's quoting.
    env: list[str] = []
    url: str | None = None
    headers: dict[str, str] = {}
    allow: list[str] = []


class ServerRow(Wire):
    name: str
    target: str  # Its program, or its address.
    in_config_file: bool
    tools: list[str] | None = None  # None until it has been started.
    error: str | None = None
    left_out: list[str] = []  # Tools whose description breaks the protocol's rules.
    arguments: str | None = None  # Of its program, with a shell's quoting.


class ServerList(Wire):
    servers: list[ServerRow]


class DeviceRow(Wire):
    name: str
    paired: str


class DeviceList(Wire):
    devices: list[DeviceRow]


class Invitation(Wire):
    link: str
    qr_code: str  # A `data:` URL.


class PairRequest(Wire):
    code: str
    name: Annotated[str, Meta(max_length=100)]


class ThisDevice(Wire):
    """What a paired device may know of the settings."""

    switches: Switches


class DevicePatch(Wire):
    """Merges into the device's own switches, and `null` clears one."""

    switches: dict[str, Any] = {}
