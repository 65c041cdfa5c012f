"""Fetches mistralrs for the few who name a model that needs it: it would be a sixth of breezed."""

import importlib.util
import shutil
import sys

from breezed.children.installer import failure_of, install_command
from breezed.config.file import cache_root
from breezed.models import hub
from breezed.models.base import ModelError
from breezed.models.builtin import files

REQUIREMENT = "mistralrs>=0.9.5,<0.10"
INSTALL_SECONDS = 540  # Less than the silence after which the model's process is stopped.


def make_importable(tell: hub.Tell) -> None:
    """Nothing is requested if it is installed, or was fetched before."""
    if importlib.util.find_spec("mistralrs"):
        return
    folder = cache_root() / f"mistralrs-{sys.implementation.cache_tag}"
    if not (folder / files.COMPLETE).exists():
        tell("Installing mistralrs (80 MB), which runs this kind of model, once")
        shutil.rmtree(folder, ignore_errors=True)  # What a stopped install left.
        if cause := failure_of(install_command(REQUIREMENT, folder), INSTALL_SECONDS):
            raise ModelError(
                f"This kind of model needs mistralrs. It was not installed: {cause}."
                " Check the network, or use a model server."
            )
        (folder / files.COMPLETE).touch()
    sys.path.append(str(folder))
