"""Where on the web breezed may look."""

from msgspec import Struct

from ._base import Wire


class Scope(Struct, frozen=True, omit_defaults=True):
    """A site covers its subdomains, and both dates are within the range."""

    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    after: str | None = None  # Such as 2026-03-31, or 30d for the last thirty days.
    before: str | None = None


class ScopeQuery(Wire):
    cwd: str | None = None


class SaveScope(Wire):
    scope: Scope
    cwd: str | None = None  # The project that it is for. Without one it holds always.
    replaces: Scope | None = None  # With this, it is refused if another has been saved meanwhile.


class SiteRequest(Wire):
    site: str


class Scopes(Wire):
    """Those that hold for a chat in one folder. A page must be within all of them."""

    config_file: Scope
    always: Scope
    project: Scope | None = None  # None for the default folder, which is no project.
