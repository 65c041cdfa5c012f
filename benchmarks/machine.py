"""Where this machine keeps the models, and what a process takes of its memory."""

import os
import re
from pathlib import Path

# The environment of a daemon that uses the models which were pulled.
WITH_THE_MODELS = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", f"{Path.home()}/.cache")}


def mib(pid: int, field: str = "VmRSS") -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def peak_mib(pid: int) -> float:
    return mib(pid, "VmHWM")
