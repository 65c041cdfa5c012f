import zipfile

import pytest
import trio

from breezed.errors import Invalid, UpstreamError
from breezed.kernel import packages
from breezed.kernel.cell import Cell
from breezed.kernel.client import Kernel, Readiness
from breezed.limits import KERNEL_OUTPUT_CHARS, KERNEL_RUN_SECONDS
from tests.rig import is_alive, soon


@pytest.fixture
async def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "secret-1")
    monkeypatch.setenv("DESK_LOGIN", "secret-2")
    kernel = Kernel([str(tmp_path / "gone"), str(tmp_path)], frozenset({"DESK_LOGIN"}), Readiness())
    try:
        yield kernel
    finally:
        await kernel.stop()


async def test_it_keeps_its_state_has_no_keys_caps_its_output_and_leaves_nothing_behind(
    kernel, tmp_path
):
    first = await kernel.run(
        "import os, subprocess; child = subprocess.Popen(['sleep', '99']); print(os.environ)"
    )
    assert "PATH" in first.stdout and "secret-" not in first.stdout
    assert (await kernel.run("print(os.getcwd())")).stdout.strip() == str(tmp_path.resolve())
    assert (await kernel.run("1 / 0")).error.ename == "ZeroDivisionError"
    assert len((await kernel.run("print('x' * 10**6)")).stdout) < KERNEL_OUTPUT_CHARS + 100
    pids = (await kernel.run("print(os.getpid(), child.pid)")).stdout.split()

    await kernel.stop()

    await soon(lambda: not any(map(is_alive, pids)))


async def test_a_stop_or_the_time_limit_interrupts_the_code_and_keeps_the_variables(
    kernel, tmp_path, clock
):
    async def run(name):
        outputs.append(await kernel.run(f"open('{name}', 'w'); time.sleep(999)"))

    outputs = [await kernel.run("import time; kept = 47")]
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, "stopped")
        await soon((tmp_path / "stopped").exists)
        nursery.cancel_scope.cancel()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, "late")
        await soon((tmp_path / "late").exists)
        clock.jump(KERNEL_RUN_SECONDS)

    assert outputs[-1].error.ename == "Timeout" and (await kernel.run("kept")).result == "47"


async def test_a_dead_kernel_is_restarted_and_says_so(kernel):
    assert (await kernel.run("import os; os._exit(1)")).error.ename == "KernelDied"

    after = await kernel.run("6 * 7")

    assert (after.result, after.kernel_restarted) == ("42", True)


async def test_a_kernel_that_cannot_start_shows_in_the_health(tmp_path):
    readiness = Readiness()
    with pytest.raises(UpstreamError, match="did not start"):
        await Kernel([str(tmp_path / "gone")], frozenset(), readiness).run("1")

    assert not readiness.health.ok


async def test_output_reads_as_it_would_in_a_notebook(kernel):
    progress = "for n in range(3000): print(f'{n} of 3000', end='\\r')\nprint('\\nTotal 47')"
    assert (await kernel.run(progress)).stdout == "2999 of 3000\nTotal 47\n"
    assert "number of items" in (await kernel.run("len?")).result
    assert "nosuchmagic" in (await kernel.run("%nosuchmagic")).error.evalue
    assert "line 7" in (await kernel.run("a = 1\n" * 6 + "{}['k']")).error.traceback
    shown = await kernel.run(
        "from IPython.display import *\nprint('gone'); clear_output()\n"
        "display(Markdown('old'), display_id='a')\n"
        "update_display(Markdown('new'), display_id='a')\n"
        "display(HTML('<b>bold</b><script>x()</script>'))\n"
        "display(SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>'))"
    )
    assert (shown.stdout, shown.result) == ("", "new\nbold")
    assert shown.images[0].startswith("data:image/svg+xml;base64,")


async def test_a_missing_library_is_offered_and_then_found(kernel, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "seaborn-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("seaborn.py", "answer = 47")
        wheel.writestr(
            "seaborn-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: seaborn\nVersion: 1"
        )
        wheel.writestr("seaborn-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("seaborn-1.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    assert (await kernel.run("import made_up")).error.package is None
    await packages.install((await kernel.run("import seaborn")).error.package)

    assert (await kernel.run("import seaborn; seaborn.answer")).result == "47"
    with pytest.raises(Invalid):
        await packages.install("made_up")


def test_a_table_keeps_its_empty_cell_and_the_result_outlasts_many_displays():
    cell, table = Cell(), "<table><tr><th>a<th>b<tr><td><td>2</table>"
    for n in range(300):
        cell.add("display_data", {"data": {"text/plain": str(n)}})

    cell.add("execute_result", {"data": {"text/html": table}})

    assert cell.output().result.endswith("\na | b\n| 2") and "left out" in cell.output().stderr
