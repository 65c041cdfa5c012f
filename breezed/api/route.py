"""A route is a typed function.

Its annotations drive decoding, encoding and the OpenAPI file alike.
"""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec
import trio

from breezed.actors.shared import Shared
from breezed.actors.supervisor import Supervisor
from breezed.actors.watcher import Watcher
from breezed.actors.workers import SearchWorkers
from breezed.config.effective import Effective
from breezed.models.listing import Listing
from breezed.models.oauth import Logins
from breezed.service.devices import Devices

# In a request's ASGI scope: an ExitStack that closes with it, even if its client left early.
AT_THE_END = "breezed.at_the_end"


class Core(msgspec.Struct, frozen=True):
    """What routes can reach."""

    shared: Shared
    sessions: Supervisor
    workers: SearchWorkers
    watcher: Watcher
    listing: Listing
    logins: Logins
    devices: Devices
    nursery: trio.Nursery
    started: float

    @property
    def config(self) -> Effective:
        return self.shared.config.current


class Nothing(msgspec.Struct):
    pass


Handler = Callable[[Core, Any], Awaitable[Any]]
H = TypeVar("H", bound=Handler)


class Route(msgspec.Struct, frozen=True):
    method: str
    path: str
    handler: Handler
    in_query: bool  # Otherwise the request is a JSON body.
    media_type: str

    @property
    def request_type(self) -> Any:
        return list(self.handler.__annotations__.values())[1]


class Routes(list[Route]):
    def __call__(
        self,
        method: str,
        path: str,
        *,
        in_query: bool = False,
        media_type: str = "application/json",
    ) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self.append(Route(method, path, handler, in_query or method == "GET", media_type))
            return handler

        return register
