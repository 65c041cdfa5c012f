"""The flags that say where to look."""

import argparse

from breezed.config.scope import given
from breezed_protocol.scope import Scope


def scope_of(options: argparse.Namespace) -> Scope | None:
    """Raises at a site or a date that cannot be read, before any daemon is started."""
    return given(Scope(options.site, options.not_site, options.after, options.before))
