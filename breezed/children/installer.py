"""The command that installs a Python package into a folder, beside breezed's own libraries."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

from breezed.errors import UpstreamError


def install_command(requirement: str, folder: Path) -> list[str]:
    """It takes only wheels, so that no package's build script runs."""
    if importlib.util.find_spec("pip"):
        installer = [sys.executable, "-P", "-m", "pip", "install", "--disable-pip-version-check"]
    elif uv := shutil.which("uv"):
        installer = [uv, "pip", "install", "--python", sys.executable]
    else:
        raise UpstreamError(f"Neither pip nor uv is here. Install {requirement} into {folder}.")
    return [*installer, "--quiet", "--only-binary", ":all:", "--target", str(folder), requirement]


def failure_of(command: list[str], seconds: float) -> str | None:
    """Run the installer. Returns why it failed, if it did."""
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=seconds)
    except subprocess.CalledProcessError as error:
        return last_words(error.stderr) or f"it ended with status {error.returncode}"
    except subprocess.TimeoutExpired:
        return f"it took over {seconds:g} s"
    return None


def last_words(stderr: bytes) -> str:
    """The line in which the installer says why it failed."""
    return stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
