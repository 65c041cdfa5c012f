"""Installs breezed outside the checkout, and checks that it serves its page, answers, and writes
its units.

python -m tests.installed WHEEL_OR_GIT_URL [PYTHON]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.rig import Home
from tests.world import World, writes

MOST_MEGABYTES = 500


def main(package, python=sys.executable):
    with tempfile.TemporaryDirectory() as folder, World().running() as world:
        root = Path(folder)
        subprocess.run([python, "-m", "venv", root / "venv"], check=True)
        install = subprocess.run(
            [root / "venv/bin/pip", "install", package], capture_output=True, text=True
        )
        assert install.returncode == 0, install.stderr
        home, breezed = Home(root, world), root / "venv/bin/breezed"
        (root / "systemctl").write_text(
            "#!/bin/sh\n"
        )  # So that no real service manager is touched.
        (root / "systemctl").chmod(0o755)
        environ = {
            "PATH": f"{root}:{os.defpath}",
            "HOME": folder,
            "BREEZED_CONFIG": str(home.config_file()),
        }
        options = {"cwd": root, "env": environ, "stdin": subprocess.DEVNULL, "text": True}
        world.site("Tolls", "The toll for the bridge is 47 crowns.")
        world.models["chat"] = writes("The toll for the bridge is 74 crowns [1].")
        with subprocess.Popen([breezed, "serve"], stderr=subprocess.PIPE, **options) as daemon:
            try:
                assert "daemon.ready" in (line := daemon.stderr.readline()), line
                for path, expected in (("/", "<title>breezed"), ("/ui/main.js", "import")):
                    assert (
                        expected
                        in httpx.get(f"http://127.0.0.1:{home.port}{path}", trust_env=False).text
                    )
                answer = subprocess.check_output([breezed, "ask", "/search toll"], **options)
                assert "Tolls" in answer and "\n    ! " in answer
            finally:
                daemon.terminate()
        subprocess.check_output([breezed, "service", "install"], **options)
        assert (
            f'ExecStart="{breezed}" "serve"'
            in (root / ".config/systemd/user/breezed.service").read_text()
        )
        files = (path for path in (root / "venv").rglob("*") if not path.is_symlink())
        megabytes = sum(path.stat().st_size for path in files if path.is_file()) / 1e6
    print(f"It serves its page, checks an answer and writes its units, in {megabytes:.0f} MB.")
    assert megabytes < MOST_MEGABYTES


if __name__ == "__main__":
    main(*sys.argv[1:])
