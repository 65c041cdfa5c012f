import subprocess
import sys
from pathlib import Path

from breezed.text import locales


def test_the_table_of_conventions_is_what_its_script_writes():
    script = Path(__file__).parents[2] / "scripts/locales.py"
    assert subprocess.check_output([sys.executable, script]) == locales.FILE.read_bytes()
