import subprocess
import sys

START = """
import sys
from breezed.cli import serve
with serve._hidden(serve._OPTIONAL_IMPORTS):
    import breezed.daemon
print(*sys.modules)
"""
NOT_AT_THE_START = """numpy onnxruntime tavily selectolax markdown_it yaml httpcore w3lib
breezed.checking.drafts breezed.turn.tables breezed.turn.watch breezed.store.foreign""".split()


def test_the_daemon_starts_without_what_only_some_turns_need():
    loaded = subprocess.check_output([sys.executable, "-c", START], text=True).split()

    assert "breezed.turn.run" in loaded
    assert [name for name in NOT_AT_THE_START if name in loaded] == []
