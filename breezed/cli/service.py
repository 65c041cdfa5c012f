"""`breezed service`: the systemd user units."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from breezed.cli import client
from breezed.config import file
from breezed.errors import Unavailable

UNITS = ("breezed.socket", "breezed.service")
_PACKAGE = Path(__file__).parent.parent


def run(options: argparse.Namespace) -> int:
    folder, named = (
        file.xdg_folder("XDG_CONFIG_HOME", ".config") / "systemd" / "user",
        file.named_path(options.config),
    )
    try:
        if options.action == "install":
            return _install(folder, named)
        return _uninstall(folder) if options.action == "uninstall" else _status(folder, named)
    except OSError as error:
        raise Unavailable(f"Cannot change {error.filename}: {error.strerror}.") from None


def _quoted(word: str) -> str:
    return (
        '"'
        + re.sub(r'["\\]', r"\\\g<0>", word)
        .replace("%", "%%")
        .replace("$", "$$")
        .replace("\n", "\\n")
        + '"'
    )


def unit_text(name: str, named: Path | None, port: int) -> str:
    packaged = (
        _PACKAGE / "service" / "units" / name
    )  # In a checkout they are beside the package instead.
    text = (packaged if packaged.exists() else _PACKAGE.parent / "systemd" / name).read_text()
    script = Path(sys.executable).with_name("breezed")
    command = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "breezed"]
    start = " ".join(
        map(_quoted, [*command, "serve", *(["--config", str(named)] if named else [])])
    )
    text = re.sub(r"^#.*\nExecStart=.*", lambda _: f"ExecStart={start}", text, flags=re.M)
    return re.sub(r"^(ListenStream=.*:)\d+", rf"\g<1>{port}", text, flags=re.M)


def _systemctl(*arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["systemctl", "--user", *arguments], capture_output=True, text=True, timeout=60
        )
    except (FileNotFoundError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(
            arguments, 1, "", "systemctl is not installed, or did not answer"
        )


def _install(folder: Path, named: Path | None) -> int:
    port = file.load(named).server.port
    folder.mkdir(parents=True, exist_ok=True)
    for name in UNITS:
        (folder / name).write_text(unit_text(name, named, port))
        print(f"Wrote {folder / name}")
    for step in (("daemon-reload",), ("enable", *UNITS), ("restart", *UNITS)):
        if (result := _systemctl(*step)).returncode:
            raise Unavailable(
                f"The units are written, but systemd did not start them: {result.stderr.strip()}\n"
                "Stop any `breezed serve`, then run in a login session:\n"
                f"  systemctl --user enable --now {' '.join(UNITS)}"
            )
    print(
        f"breezed is at http://127.0.0.1:{port}. Keys go in {file.config_folder() / 'env'},"
        " as NAME=value lines."
    )
    print(
        "To keep it running while you are logged out: loginctl enable-linger"
        f" {os.environ.get('USER', '')}".rstrip()
    )
    return 0


def _uninstall(folder: Path) -> int:
    _systemctl("disable", "--now", *UNITS)
    for path in [path for name in UNITS if (path := folder / name).exists()]:
        path.unlink()
        print(f"Removed {path}")
    _systemctl("daemon-reload")
    print("The service is not installed. Your sessions and settings are kept.")
    return 0


def _status(folder: Path, named: Path | None) -> int:
    for name in UNITS:
        result = _systemctl("is-active", name)
        state = result.stdout.strip() or f"unknown ({result.stderr.strip()})"
        print(f"{name}: {state if (folder / name).exists() else 'not installed'}")
    daemon = client.running(file.load(named))
    print(
        f"breezed answers at http://127.0.0.1:{daemon.port}"
        if daemon
        else "breezed does not answer. See `breezed logs`."
    )
    return 0 if daemon else 1
