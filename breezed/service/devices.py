"""The devices that are paired, and the codes that pair one."""

import contextlib
import hashlib
import secrets
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
import trio

from breezed.config.live import LiveConfig
from breezed.config.saved import Device
from breezed.errors import Conflict, Invalid, NotFound, TooMany, Unauthorized
from breezed_protocol.settings import Switches

CODE_SECONDS = 300
OPEN_CODES = 8
WRONG_CODES = 5  # In a minute, from all devices together: behind a proxy they have one address.


class Devices:
    """Only a token's hash is stored, so a copy of the data folder lets nobody in."""

    def __init__(self, config: LiveConfig) -> None:
        self._config = config
        self._codes: deque[tuple[str, float]] = deque(maxlen=OPEN_CODES)  # Hashes, and deadlines.
        self._mistakes: deque[float] = deque(maxlen=WRONG_CODES)
        self._requests: dict[trio.CancelScope, str] = {}

    @property
    def paired(self) -> dict[str, Device]:
        """By name."""
        return self._config.current.saved.devices

    def invite(self) -> str:
        """A code that is good once, for five minutes."""
        code = secrets.token_urlsafe(16)
        self._codes.append((_hashed(code), trio.current_time() + CODE_SECONDS))
        return code

    async def pair(self, code: str, typed_name: str) -> str:
        """The new device's token."""
        now, name = trio.current_time(), " ".join(typed_name.split())
        if len(self._mistakes) == WRONG_CODES and now - self._mistakes[0] < 60:
            raise TooMany("Too many wrong codes were tried. Wait for a minute.")
        given = _hashed(code)
        valid = next((row for row in self._codes if row[0] == given and now < row[1]), None)
        if valid is None:
            self._mistakes.append(now)
            raise Unauthorized("That link is wrong, used or too old. Run `breezed pair` again.")
        if not (name and name.isprintable()):
            raise Invalid("Give this device a name, such as phone.")
        if name in self.paired:
            raise Conflict(f"A device is called {name} already. Choose another name.")
        self._codes.remove(valid)
        token = secrets.token_urlsafe(32)
        day = datetime.now(UTC).date().isoformat()
        await self._config.save_device(name, Device(_hashed(token), day))
        return token

    async def revoke(self, name: str) -> None:
        """Its open streams end too."""
        if name not in self.paired:
            raise NotFound(f"No device is called {name[:100]}. `breezed pair list` shows them.")
        await self._config.save_device(name, None)
        for scope, owner in self._requests.items():
            if owner == name:
                scope.cancel()

    async def flip(self, name: str, switches: dict[str, Any]) -> None:
        """Remember a device's own switches. It cannot turn on what is off on the machine."""
        try:
            msgspec.convert({k: v for k, v in switches.items() if v is not None}, Switches)
        except msgspec.ValidationError as error:
            raise Invalid(f"Invalid `switches`: {error}.") from None
        for key, value in msgspec.to_builtins(self._config.current.switches).items():
            if value is False and switches.get(key) is True:
                raise Conflict("That is switched off on the machine itself. Switch it on there.")
        await self._config.save_device_switches(name, switches)

    def holder_of(self, token: str) -> str | None:
        """The name of the device that has this token."""
        given = _hashed(token)
        return next((name for name, known in self.paired.items() if known.digest == given), None)

    @contextlib.contextmanager
    def serving(self, name: str) -> Iterator[None]:
        """What runs within is cancelled if the device is revoked."""
        with trio.CancelScope() as scope:
            self._requests[scope] = name
            try:
                yield
            finally:
                del self._requests[scope]


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
