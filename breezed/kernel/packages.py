"""Adds a well-known library for the kernel's code, when the user asks for it.

They go into a folder of their own, so that an upgrade of breezed keeps them, and none of them can
replace a library that breezed itself runs on.
"""

import sys
from pathlib import Path

import trio

from breezed.children.child import environment
from breezed.children.installer import install_command, last_words
from breezed.config.file import cache_root
from breezed.errors import Invalid, UpstreamError

# By the name that is imported. No others: a model can invent a name, and anyone can publish it.
INSTALLABLE = {name: name for name in ("matplotlib", "pandas", "scipy", "seaborn", "sympy")}
INSTALLABLE["sklearn"] = "scikit-learn"
INSTALL_SECONDS = 600


def folder() -> Path:
    """One for each version of Python, since compiled libraries fit only theirs."""
    return cache_root() / str(sys.implementation.cache_tag)


async def install(package: str) -> None:
    """Raises with the installer's own last words."""
    if package not in INSTALLABLE.values():
        raise Invalid(f"`package` must be one of: {', '.join(INSTALLABLE.values())}.")
    command = install_command(package, folder())
    with trio.move_on_after(INSTALL_SECONDS):
        ran = await trio.run_process(
            command, capture_stdout=True, capture_stderr=True, check=False, env=environment()
        )
        if ran.returncode:
            said = last_words(ran.stderr)
            raise UpstreamError(f"{package} was not installed: {said} Check the network.")
        return
    raise UpstreamError(f"{package} was not installed in {INSTALL_SECONDS} s. Check the network.")
